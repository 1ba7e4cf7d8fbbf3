"""The execution monitor, as a state machine: inputs and the time go in, commands come out."""

from collections.abc import Callable, Mapping

from strips_planner.execution.belief_state import BeliefState, Fault
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.events import EventKind, GoalResult, Progress, ResultCode
from strips_planner.execution.goal_executor import GoalExecutor
from strips_planner.execution.messages import (
    Achieve,
    Cancel,
    Input,
    Now,
    Output,
    PlannerAlive,
    PlanReply,
    Shutdown,
)
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.planner_link import PlannerLink
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.start_up import StartUp
from strips_planner.execution.status import MonitorState, Status
from strips_planner.model.errors import GaveUp, InputError
from strips_planner.model.formulas import Formula
from strips_planner.model.task import Domain
from strips_planner.model.world import Heartbeat, StepOutcome, WorldState

GoalParser = Callable[[str, Domain, Mapping[str, str]], Formula]

_SHUT_DOWN = "the monitor is shutting down"


class Monitor:
    """The execution monitor. Each goal ends in one `GoalResult`, after its steps have stopped.

    A goal is read once the world state is up to date. Only if it is well formed does it preempt
    the active goal, and it takes over when that one has ended.
    """

    def __init__(
        self, domain: Domain, settings: MonitorSettings, parse_goal: GoalParser, session: str
    ) -> None:
        settings.check(domain)
        self._domain = domain
        self._settings = settings
        self._parse_goal = parse_goal
        self._out = Outbox(session)
        self._beliefs = BeliefState(domain, settings, self._out)
        self._dispatcher = Dispatcher(self._beliefs, settings, self._out)
        self._link = PlannerLink(settings, self._out)
        self._unread: list[Achieve] = []
        self._next: GoalExecutor | None = None
        self._active: GoalExecutor | None = None
        self._ending: tuple[ResultCode, str] | None = None
        self._closed = False
        self._arrival = 0.0
        self._doubted: tuple[ResultCode, Now] | None = None
        self._start_up = StartUp(settings, self._out)

    @property
    def idle(self) -> bool:
        return not (self._unread or self._next or self._active)

    def progress(self) -> Progress | None:
        if self._active:
            return self._active.progress()
        if self._unread and (waiting := self._start_up.waiting):
            return Progress(self._unread[0].goal_id, 0, 0, (), 0, waiting=waiting)
        return None

    def progresses(self) -> list[Progress]:
        return [progress] if (progress := self.progress()) else []

    def status(self) -> Status:
        return Status(MonitorState.IDLE if self.idle else MonitorState.EXECUTING)

    def faults(self) -> list[str]:
        """What is wrong around the monitor, whether or not there is a goal."""
        watchdogs = [self._link.watchdog, *self._dispatcher.watchdogs.values()]
        faults = [watchdog.complaint for watchdog in watchdogs if not watchdog.alive]
        faults += self._dispatcher.given_up().values()
        if fault := self._beliefs.fault():
            faults.append(fault.message)
        return list(dict.fromkeys(faults))

    def handle(self, now: Now, *inputs: Input) -> list[Output]:
        """Take in all the inputs, then decide. Call it often with none, to let timeouts run."""
        self._out.now = now
        self._arrival = min(self._arrival, now.robot)  # the clock may have been reset
        for message in inputs:
            self._receive(message)
        if self._dispatcher.interruption:
            self._end(ResultCode.INTERRUPTED, self._dispatcher.interruption)
            self._dispatcher.interruption = ""
        self._link.watchdog.review()
        for attempt in self._dispatcher.review():
            if self._active:
                self._active.record(attempt)
        self._beliefs.review()
        if not self._start_up.over:
            self._start_up.review(self.faults(), has_goal=not self.idle)
        trusted = not self.idle and self._start_up.over and self._trusts_world()
        while trusted and self._unread:
            self._read(self._unread.pop(0))
        self._conclude()
        if trusted and self._active and not self._ending:
            self._advance(self._active)
            self._conclude()
        if self.idle:
            self._doubted = None
        self._beliefs.send_updates()
        return self._out.drain()

    def _receive(self, message: Input) -> None:
        match message:
            case WorldState():
                self._beliefs.receive(message)
            case Heartbeat():
                self._dispatcher.hear(message)
            case StepOutcome():
                self._dispatcher.end(message)
            case PlannerAlive():
                self._link.hear(message)
            case PlanReply():
                self._link.receive(message)
            case Achieve():
                self._accept(message)
            case Cancel():
                self._end(ResultCode.CANCELED, "the goal was canceled", message.goal_id)
            case Shutdown():
                self._closed = True
                self._end(ResultCode.SHUT_DOWN, _SHUT_DOWN)

    def _accept(self, goal: Achieve) -> None:
        if self._closed:
            self._report(GoalResult(goal.goal_id, ResultCode.SHUT_DOWN, _SHUT_DOWN))
            return
        self._out.report(EventKind.ACCEPTED, goal.text)
        self._unread.append(goal)
        self._arrival = self._out.now.robot
        self._beliefs.updates.synchronise()  # so that an update sent just before the goal is seen

    def _trusts_world(self) -> bool:
        """Whether to act on the world state. A doubt that lasts ends every goal."""
        doubt, now = self._beliefs.doubt(self._arrival), self._out.now
        if doubt is None and (unaccounted := self._dispatcher.unaccounted()):
            doubt = Fault(ResultCode.PERFORMER_LOST, unaccounted)
        if doubt is None:
            self._doubted = None
            return True
        if self._doubted is None or self._doubted[0] is not doubt.code:
            self._doubted = doubt.code, now
        since = self._doubted[1]
        pausable = doubt.code is ResultCode.PERCEPTION_LOST
        waited = now.robot - since.robot if pausable else now.steady - since.steady
        if waited > self._settings.patience + self._settings.liveness_timeout:
            self._end(*doubt)
        return False

    def _read(self, goal: Achieve) -> None:
        try:
            formula = self._parse_goal(goal.text, self._domain, self._beliefs.world.objects)
        except InputError as error:
            self._report(GoalResult(goal.goal_id, ResultCode.INVALID_GOAL, str(error)))
            return
        for older in (self._next, self._active):
            if older:
                self._end(ResultCode.PREEMPTED, "a newer goal took its place", older.goal_id)
        parts = self._beliefs, self._dispatcher, self._link, self._settings, self._out
        self._next = GoalExecutor(goal.goal_id, formula, *parts)

    def _advance(self, executor: GoalExecutor) -> None:
        try:
            if executor.advance():
                self._end(ResultCode.SUCCEEDED, "the goal was observed to hold", executor.goal_id)
        except Abort as abort:
            self._end(abort.code, str(abort), executor.goal_id)
        except GaveUp as limit:
            self._end(ResultCode.PLANNER_GAVE_UP, str(limit), executor.goal_id)

    def _end(self, code: ResultCode, message: str, goal_id: str | None = None) -> None:
        """End the goal with this id, or every goal. The active one first has its steps stopped."""
        for goal in [goal for goal in self._unread if goal_id in (None, goal.goal_id)]:
            self._unread.remove(goal)
            self._report(GoalResult(goal.goal_id, code, message))
        if self._next and goal_id in (None, self._next.goal_id):
            self._report(GoalResult(self._next.goal_id, code, message))
            self._next = None
        if self._active and goal_id in (None, self._active.goal_id) and not self._ending:
            self._ending = code, message
            self._link.cancel()
            for attempt in self._dispatcher.attempts.values():
                attempt.stop(message)

    def _conclude(self) -> None:
        """Report the ending goal once its steps have stopped, and let the next one take over."""
        if self._active and self._ending:
            if any(attempt.running for attempt in self._dispatcher.awaited()):
                return
            code, message = self._ending
            for attempt in self._dispatcher.running():
                if code is ResultCode.CANCELED and attempt in self._active.attempts:
                    cause = self._dispatcher.given_up()[attempt.performer]
                    code, message = ResultCode.PERFORMER_LOST, f"{message}, but {cause}"
            replans = self._active.policy.replans
            self._report(GoalResult(self._active.goal_id, code, message, replans))
            self._active = self._ending = None
        if self._active is None:
            self._active, self._next = self._next, None

    def _report(self, result: GoalResult) -> None:
        self._out.report(result.code.status, result.message)
        self._out.send(result)
