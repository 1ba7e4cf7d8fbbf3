"""The monitor's dealings with the planner, in which there is no endless wait."""

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import (
    Avoid,
    CancelPlan,
    PlannerAlive,
    PlanReply,
    PlanRequest,
)
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.watchdog import Watchdog
from strips_planner.model.plan import PlanResult
from strips_planner.model.task import Task

_RETRY_PERIOD = 0.5  # seconds: the delay after a dropped request, against flooding the planner


class PlannerLink:
    """The open queries. Each is sent again if the planner drops it, restarts or comes back."""

    def __init__(self, settings: MonitorSettings, out: Outbox) -> None:
        self.watchdog = Watchdog("the planner", settings, out)
        self.latency = 0.0
        """The robot time that the last answer took."""
        self.sent: dict[str, Query] = {}
        """By their tags, the queries that the planner is thought to have."""
        self._timeout = settings.plan_timeout
        self._out = out
        self._epoch = ""

    def hear(self, heartbeat: PlannerAlive) -> None:
        for query in list(self.sent.values()):
            if heartbeat.epoch != self._epoch:
                query.withdraw()
            elif self.watchdog.lost and not query.asked_twice:
                query.asked_twice = True  # only once: it may be this very request that silences it
                query.withdraw()
        self._epoch = heartbeat.epoch
        self.watchdog.hear()

    def receive(self, reply: PlanReply) -> None:
        if query := self.sent.pop(reply.request, None):
            query.answer(reply.result)

    def ask(self, task: Task, avoid: Avoid | None) -> "Query":
        return Query(self, PlanRequest("", task, avoid), self._timeout, self._out)


class Query:
    """One call of the planner."""

    def __init__(
        self, link: PlannerLink, request: PlanRequest, timeout: float, out: Outbox
    ) -> None:
        self.asked_twice = False
        self._link, self._request, self._timeout, self._out = link, request, timeout, out
        self._tag = ""
        self._result: PlanResult | None = None
        self._asked = out.now
        self._retry = out.now.steady

    def answer(self, result: PlanResult | None) -> None:
        self._tag, self._result = "", result
        self._retry = self._out.now.steady + _RETRY_PERIOD
        self._link.latency = max(0.0, self._out.now.robot - self._asked.robot)

    def poll(self) -> PlanResult | None:
        """The answer, once it is there. Raises `Abort` when there will be none."""
        now, watchdog = self._out.now.steady, self._link.watchdog
        if self._result:
            return self._result
        if watchdog.given_up or now - self._asked.steady > self._timeout:
            self.withdraw()
            late = f"the planner has not answered in {self._timeout:g} s"
            raise Abort(ResultCode.PLANNER_LOST, watchdog.complaint if watchdog.given_up else late)
        if not self._tag and watchdog.alive and now >= self._retry:
            self._tag = self._out.tag()
            self._link.sent[self._tag] = self
            self._out.send(PlanRequest(self._tag, self._request.task, self._request.avoid))
        return None

    def withdraw(self) -> None:
        if self._tag:
            self._out.send(CancelPlan(self._tag))
            del self._link.sent[self._tag]
            self._tag = ""
