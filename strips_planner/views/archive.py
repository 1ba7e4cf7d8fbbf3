"""The monitor's reports on disk."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import BoundedSemaphore

from strips_planner.files.outputs import require_room_beside, write_new
from strips_planner.files.text import FilePath
from strips_planner.views.recording import Recording
from strips_planner.views.report import report

_BACKLOG = 100  # reports that may wait for the disk: more lose fewer, and take memory


class Archive:
    """A file for each goal, written in the background: `run.html`, `run-2.html` and so on.

    No file is ever replaced, not even one from before a restart.
    """

    def __init__(
        self, path: FilePath, tell: Callable[[str], object], complain: Callable[[str], object]
    ) -> None:
        first = Path(path)
        require_room_beside(first)
        self._names = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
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

    def _write(self, recording: Recording) -> None:
        try:
            file = write_new(self._names, report(recording))
            self._tell(f"wrote the report {file}")
        except Exception as error:  # the executor would hide it
            self._complain(f"a report is lost: {error}")
        finally:
            self._room.release()
