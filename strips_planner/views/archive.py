"""The monitor's reports on disk."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import BoundedSemaphore

from strips_planner.files.outputs import HTML, Output, require_room_beside, write_new
from strips_planner.files.text import FilePath
from strips_planner.views.recording import Recording
from strips_planner.views.report import report

_BACKLOG = 100  # reports that may wait for the disk: more lose fewer, and take memory
_DRAFT_PERIOD = 1.0  # seconds between drafts: less loses less in a crash, and writes more
_DRAFT_SHARE = 0.05  # of the time, at most, goes to drafts: a long run's are written less often


class Archive:
    """A file for each goal, written in the background: `run.html`, `run-2.html` and so on.

    Until a goal ends it has a draft, such as `run.unfinished.html`, which is what a crash leaves.
    No other file is ever replaced, not even one from before a restart.
    """

    def __init__(
        self, path: FilePath, tell: Callable[[str], object], complain: Callable[[str], object]
    ) -> None:
        first = Path(path)
        require_room_beside(first)
        self._names, self._first_draft = (
            _numbered(first),
            first.with_stem(f"{first.stem}.unfinished"),
        )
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
        else:
            self._complain(f"a report is dropped: {_BACKLOG} are still waiting for the disk")

    def draft(self, recordings: list[Recording]) -> None:
        """Write those that have changed, unless the writer is busy or has just done so."""
        if not self.idle or time.monotonic() < self._next_draft:
            return
        before, self._drafted = self._drafted, {r.goal_id: len(r.moments) for r in recordings}
        if changed := [r.snapshot() for r in recordings if len(r.moments) != before.get(r.goal_id)]:
            self._latest = self._writer.submit(self._write_drafts, changed)

    def _write_drafts(self, snapshots: list[Recording]) -> None:
        start = time.monotonic()
        try:
            for snapshot in snapshots:
                if (key := snapshot.goal_id) in self._drafts:
                    Output(self._drafts[key], HTML).write(report(snapshot))
                else:
                    self._drafts[key] = write_new(_numbered(self._first_draft), report(snapshot))
        except Exception as error:  # the executor would hide it
            self._complain(f"the draft of a report is lost: {error}")
        self._next_draft = start + max(_DRAFT_PERIOD, (time.monotonic() - start) / _DRAFT_SHARE)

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


def _numbered(first: Path) -> Iterator[Path]:
    return (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
