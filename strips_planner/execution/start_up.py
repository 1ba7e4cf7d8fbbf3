"""Holding goals back while the rest of the system is still starting."""

import math

from strips_planner.execution.events import EventKind
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings

_WORTH_TELLING = 1.0  # steady seconds; a shorter wait is only the first messages on their way


class StartUp:
    """The time from the monitor's start until all is up, or nothing has come for a long while."""

    def __init__(self, settings: MonitorSettings, out: Outbox) -> None:
        self.over = False
        self.waiting = ""
        """What a goal has been told that it waits for."""
        self._timeout = settings.start_timeout
        self._out = out
        self._began: float | None = None
        self._fewest, self._gained = math.inf, 0.0  # the faults, and when they last became fewer

    def review(self, faults: list[str], goal_id: str | None) -> None:
        now = self._out.now.steady
        self._began = now if self._began is None else self._began
        if len(faults) < self._fewest:
            self._fewest, self._gained = len(faults), now
        self.over = not faults or now - self._gained >= self._timeout
        told, self.waiting = self.waiting, ""
        if goal_id is not None and not self.over and now - self._began >= _WORTH_TELLING:
            self.waiting = f"the system is still starting: {'; '.join(faults)}"
            if self.waiting != told:
                self._out.report(EventKind.WAITING, self.waiting, goal_id=goal_id)
