"""Telling, by steady time, whether another process is still there."""

from strips_planner.execution.events import EventKind
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings


class Watchdog:
    """One peer's heartbeat. Silence makes it `lost`, and after some patience `given_up`."""

    def __init__(
        self, title: str, settings: MonitorSettings, out: Outbox, performer: str = ""
    ) -> None:
        self._title = title
        self._performer = performer
        self._settings = settings
        self._out = out
        self._since: float | None = None
        self.heard = self.lost = self.given_up = False

    @property
    def alive(self) -> bool:
        return self.heard and not self.lost

    @property
    def complaint(self) -> str:
        return f"{self._title} {'has gone silent' if self.heard else 'is missing'}"

    def hear(self) -> None:
        if self.lost:
            self._out.report(
                EventKind.RECOVERED, f"{self._title} answers", performer=self._performer
            )
        self._since = self._out.now.steady
        self.heard = True
        self.lost = self.given_up = False

    def review(self) -> None:
        if self._since is None:
            self._since = self._out.now.steady
        overdue = self._out.now.steady - self._since - self._settings.liveness_timeout
        if overdue > 0 and not self.lost:
            self.lost = True
            self._out.report(EventKind.LOST, self.complaint, performer=self._performer)
        self.given_up = overdue > self._settings.patience
