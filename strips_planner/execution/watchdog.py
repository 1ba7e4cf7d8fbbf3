"""Telling, by steady time, whether another process is still there."""

from functools import partial

from strips_planner.execution.events import EventKind
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings


class Watchdog:
    """A timer on one peer's heartbeat. Silence makes it `lost`, and then `given_up`."""

    def __init__(
        self, title: str, settings: MonitorSettings, out: Outbox, performer: str = ""
    ) -> None:
        self._title = title
        self._report = partial(out.report, performer=performer)
        self._settings = settings
        self._out = out
        self._since: float | None = None
        self.heard = self.lost = self.given_up = False
        self.unreachable = False
        """Whether it is known to be away, though it may not have been silent for long."""

    @property
    def alive(self) -> bool:
        return self.heard and not self.away

    @property
    def away(self) -> bool:
        return self.lost or self.unreachable

    @property
    def complaint(self) -> str:
        return f"{self._title} {'has gone silent' if self.heard else 'is missing'}"

    def hear(self) -> None:
        if self.lost:
            self._report(EventKind.RECOVERED, f"{self._title} answers")
        self._since = self._out.now.steady
        self.heard = True
        self.lost = self.given_up = self.unreachable = False

    def review(self) -> None:
        if self._since is None:
            self._since = self._out.now.steady
        overdue = self._out.now.steady - self._since - self._settings.liveness_timeout
        if overdue > 0 and not self.lost:
            self.lost = True
            self._report(EventKind.LOST, self.complaint)
        self.given_up = overdue > self._settings.patience
