"""The monitor's reports on disk."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import BoundedSemaphore

from strips_planner.files.outputs import HTML, Output, numbered, require_room_beside, write_new
from strips_planner.files.text import FilePath
from strips_planner.views.index import Index
from strips_planner.views.pacing import next_turn
from strips_planner.views.recording import Recording
from strips_planner.views.report import report

_BACKLOG = 100  # reports that may wait for the disk: more lose fewer, and take memory


class Archive:
    """A file for each goal, written in the background: `run.html`, `run-2.html` and so on.

    Until a goal ends it has a draft, such as `run.unfinished.html`, which is what a crash leaves.
    The folder gets an `Index`. No other file is ever replaced, not even one from before a restart.
    """

    def __init__(
        self, path: FilePath, tell: Callable[[str], object], complain: Callable[[str], object]
    ) -> None:
        first = Path(path, "run.html") if Path(path).is_dir() else Path(path)
        require_room_beside(first)
        self._names = numbered(first)
        self._first_draft = first.with_stem(f"{first.stem}.unfinished")
        self._index = Index(first.parent)
        self._stale, self._next_index = False, -math.inf
        self._drafts: dict[str, Path] = {}  # by goal; only the writer uses them
        self._drafted: dict[str, int] = {}
        self._next_draft = -math.inf
        self._tell, self._complain = tell, complain
        self._writer = ThreadPoolExecutor(1)
        self._room = BoundedSemaphore(_BACKLOG)
        self._latest: Future[None] | None = None

    @property
    def idle(self) -> bool:
        return self._latest is None or self._latest.done()

    def keep(self, recording: Recording) -> None:
        if self._room.acquire(blocking=False):
            self._latest = self._writer.submit(self._write, recording)
            self._stale = True
        else:
            self._complain(f"a report is dropped: {_BACKLOG} are still waiting for the disk")

    def wait(self) -> None:
        """Block until all is written."""
        if self._latest:
            self._latest.result()

    def draft(self, recordings: list[Recording]) -> None:
        """Write those that have changed, unless the writer is busy or has just done so."""
        if not self.idle or time.monotonic() < self._next_draft:
            return
        before, self._drafted = self._drafted, {r.goal_id: len(r.moments) for r in recordings}
        if changed := [r.snapshot() for r in recordings if len(r.moments) != before.get(r.goal_id)]:
            self._latest = self._writer.submit(self._write_drafts, changed)
            self._stale |= bool(self._drafted.keys() - before.keys())

    def index(self, now: bool = False) -> None:
        """Bring the index up to date, unless that has just been done and need not be `now`."""
        if self._stale and (now or time.monotonic() >= self._next_index):
            self._stale, self._next_index = False, math.inf
            self._latest = self._writer.submit(self._write_index)

    def _write_index(self) -> None:
        start = time.monotonic()
        try:
            self._index.write()
        except Exception as error:  # the executor would hide it
            self._complain(f"the index of the reports is not written: {error}")
        self._next_index = next_turn(start)

    def _write_drafts(self, snapshots: list[Recording]) -> None:
        start = time.monotonic()
        try:
            for snapshot in snapshots:
                if (key := snapshot.goal_id) in self._drafts:
                    Output(self._drafts[key], HTML).write(report(snapshot))
                else:
                    self._drafts[key] = write_new(numbered(self._first_draft), report(snapshot))
        except Exception as error:  # the executor would hide it
            self._complain(f"the draft of a report is lost: {error}")
        self._next_draft = next_turn(start)

    def _write(self, recording: Recording) -> None:
        try:
            draft = self._drafts.pop(recording.goal_id, None)
            file = write_new(self._names, report(recording))
            if draft:
                draft.unlink(missing_ok=True)
            self._tell(f"wrote the report {file}")
        except Exception as error:  # the executor would hide it
            self._complain(f"a report is lost: {error}")
        finally:
            self._room.release()
