"""The stated limits on input, and the deadline that every long computation watches."""

import math
import time
from collections.abc import Callable

from strips_planner.model.errors import GaveUp

MAX_FILE_BYTES = 16 * 2**20
MAX_NESTING = 100
MAX_GROUND_ACTIONS = 3_000_000
MAX_GROUND_LITERALS = 50_000_000
MAX_EXPANSION = 500_000
MAX_SEARCH_BYTES = 2**30


class Deadline:
    """The end of the time for some work: after `seconds`, or once `canceled` returns true."""

    def __init__(
        self, seconds: float = math.inf, canceled: Callable[[], bool] | None = None
    ) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds
        self._canceled = canceled
        self._ticks = 0

    def sooner(self, seconds: float) -> "Deadline":
        """A deadline that leaves so much of this one's time."""
        early = Deadline(self.seconds, self._canceled)
        early._end = self._end - seconds
        return early

    def passed(self) -> bool:
        return time.monotonic() >= self._end or bool(self._canceled and self._canceled())

    def check(self) -> None:
        """Raise `GaveUp` if it is time to stop."""
        if self.passed():
            if self._canceled and self._canceled():
                raise GaveUp("planning was canceled")
            raise GaveUp(f"the time limit of {self.seconds:g} s was reached")

    def tick(self) -> None:
        """A cheap `check` for inner loops."""
        self._ticks += 1
        if not self._ticks & 255:
            self.check()
