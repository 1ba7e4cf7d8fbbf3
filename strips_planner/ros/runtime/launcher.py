"""Noticing that whoever started this process has died. `ros2` leaves its children running."""

import os
import select
import stat
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

PARENT = "STRIPS_PLANNER_PARENT"
"""An environment variable with a process id. The node ends when that is no longer its parent."""

_STDIN, _STDOUT, _STDERR = 0, 1, 2


class Launcher:
    """What started a node: `launch`, `ros2 run` or `spawning`. A node may outlive a mere shell.

    launch holds the far ends of a node's input and output. That tells of its death through any
    prefix or wrapper script, and even if it died before the node could look.
    """

    def __init__(self) -> None:
        self._parent = os.environ.get(PARENT) or _ros2_run()
        self._streams, self._muted = select.poll(), False
        with suppress(OSError):
            if stat.S_ISFIFO(os.fstat(_STDIN).st_mode):
                self._streams.register(_STDIN, 0)  # a hang-up is reported unasked
                self._streams.register(_STDOUT, 0)

    def has_died(self) -> bool:
        self.mute()
        return self._muted or self._parent not in (None, str(os.getppid()))

    def mute(self) -> None:
        """Discard output that nobody reads, or a `print` could raise before a robot is halted."""
        if {stream for stream, _ in self._streams.poll(0)} == {_STDIN, _STDOUT}:
            self._muted = True
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, _STDOUT)
            os.dup2(nowhere, _STDERR)


def _ros2_run() -> str | None:
    """The parent's process id, if it is `ros2 run`."""
    parent = str(os.getppid())
    with suppress(OSError):
        words = os.fsdecode(Path("/proc", parent, "cmdline").read_bytes()).split("\0")
        if ("ros2", "run") in pairwise(Path(word).name for word in words):
            return parent
    return None
