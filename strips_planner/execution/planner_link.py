"""The monitor's dealings with the planner: one request at a time, and no endless wait."""

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import CancelPlan, PlannerAlive, PlanReply, PlanRequest
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.watchdog import Watchdog
from strips_planner.model.plan import PlanResult

_RETRY_PERIOD = 0.5  # seconds: the delay after a dropped request, against flooding the planner


class PlannerLink:
    """The open plan request. It is sent again if the planner drops it, restarts or comes back."""

    def __init__(self, settings: MonitorSettings, out: Outbox) -> None:
        self.watchdog = Watchdog("the planner", settings, out)
        self.request: PlanRequest | None = None
        self._settings = settings
        self._out = out
        self._epoch = ""
        self._tag = ""  # of the request, while the planner is thought to have it
        self._result: PlanResult | None = None
        self._asked = self._retry = 0.0
        self._asked_twice = False

    def hear(self, heartbeat: PlannerAlive) -> None:
        if heartbeat.epoch != self._epoch:
            self._withdraw()
        elif self.watchdog.lost and self._tag and not self._asked_twice:
            self._asked_twice = True  # only once: it may be this very request that silences it
            self._withdraw()
        self._epoch = heartbeat.epoch
        self.watchdog.hear()

    def receive(self, reply: PlanReply) -> None:
        if self._tag and reply.request == self._tag:
            self._tag, self._result = "", reply.result
            self._retry = self._out.now.steady + _RETRY_PERIOD

    def ask(self, request: PlanRequest) -> None:
        self.request = request
        self._asked_twice = False
        self._asked = self._retry = self._out.now.steady

    def cancel(self) -> None:
        self._withdraw()
        self.request = self._result = None

    def poll(self) -> PlanResult | None:
        """The answer, once it is there. Raises `Abort` when there will be none."""
        now, limit = self._out.now.steady, self._settings.plan_timeout
        if result := self._result:
            self.cancel()
            return result
        if self.watchdog.given_up:
            raise Abort(ResultCode.PLANNER_LOST, self.watchdog.complaint)
        if now - self._asked > limit:
            raise Abort(ResultCode.PLANNER_LOST, f"the planner has not answered in {limit:g} s")
        if self.request and not self._tag and self.watchdog.alive and now >= self._retry:
            self._tag = self._out.tag()
            self._out.send(PlanRequest(self._tag, self.request.task, self.request.avoid))
        return None

    def _withdraw(self) -> None:
        if self._tag:
            self._out.send(CancelPlan(self._tag))
            self._tag = ""
