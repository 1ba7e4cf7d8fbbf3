"""The execution monitor, as a state machine: inputs and the time go in, commands come out."""

import math
from collections.abc import Sequence

from strips_planner.execution.belief_state import BeliefState, Fault
from strips_planner.execution.context import Context
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.events import EventKind, Progress, ResultCode
from strips_planner.execution.goal_queue import GoalParser, GoalQueue
from strips_planner.execution.messages import (
    Achieve,
    Cancel,
    CutOff,
    Input,
    Now,
    Order,
    Output,
    Pause,
    PlannerAlive,
    PlanReply,
    Resume,
    Shutdown,
    Unreachable,
)
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.planner_link import PlannerLink
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.start_up import StartUp
from strips_planner.execution.status import GoalState, MonitorState, Status
from strips_planner.execution.timetable import Timetable
from strips_planner.model.task import Domain, TimedLiteral
from strips_planner.model.world import (
    RESET,
    Heartbeat,
    Preview,
    StepOutcome,
    StepWaiting,
    WorldState,
)

_CLOCK_RESET = Fault(ResultCode.INTERRUPTED, "the clock was set back, as by a reset of the world")


class Monitor:
    """The execution monitor. Each goal ends in one `GoalResult`, after its steps have stopped.

    The `timed` literals count from the arrival of a goal that finds it idle.
    """

    def __init__(
        self,
        domain: Domain,
        settings: MonitorSettings,
        parse_goal: GoalParser,
        session: str,
        timed: Sequence[TimedLiteral] = (),
    ) -> None:
        settings.check(domain)
        self._settings = settings
        self._out = out = Outbox(session)
        self._beliefs = BeliefState(domain, settings, out, {each.literal.fact[0] for each in timed})
        self._dispatcher = Dispatcher(self._beliefs, settings, out)
        self._link = PlannerLink(settings, out)
        self._timetable = Timetable(timed, self._beliefs, settings, out)
        parts = self._beliefs, self._dispatcher, self._link, self._timetable
        self._goals = GoalQueue(Context(settings, out, *parts), parse_goal)
        self._doubted: tuple[ResultCode, Now] | None = None
        self._doubt = ""
        self._paused_at: float | None = None
        self._start_up = StartUp(settings, out)
        self._previewing = any(each.prepares for each in settings.performers)
        self._preview = Preview()

    @property
    def idle(self) -> bool:
        """Whether there is no goal, other than those that are cut off."""
        return self._goals.idle

    @property
    def alarm(self) -> float:
        """The robot time by which to call `handle` again, for the next timer to be on time."""
        return self._out.alarm

    def progress(self) -> Progress | None:
        """Feedback on the oldest goal that has any."""
        return next(iter(self.progresses()), None)

    def progresses(self) -> list[Progress]:
        return self._goals.progresses(self._start_up.waiting)

    def status(self) -> Status:
        executor, goals = (
            self._goals.executor,
            self._goals.statuses(self._start_up.waiting or self._doubt),
        )
        steps = [each.status() for each in self._dispatcher.attempts.values()]
        states = {goal.state for goal in goals}
        if self._paused_at is not None:
            state = MonitorState.PAUSED
        elif self.idle:
            state = MonitorState.IDLE
        elif GoalState.STOPPING in states and not (executor and executor.live):
            state = MonitorState.STOPPING
        elif steps:
            state = MonitorState.EXECUTING
        else:
            state = (
                MonitorState.PLANNING if executor and executor.is_planning else MonitorState.WAITING
            )
        return Status(
            state,
            tuple(goals),
            (*steps, *(executor.held_steps(self._paused_at is not None) if executor else ())),
        )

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
        goals = self._goals
        before, self._out.now, self._out.alarm = self._out.now, now, math.inf
        if now.robot < before.robot - RESET:
            goals.end(_CLOCK_RESET)
        for message in inputs:
            self._receive(message)
        if self._dispatcher.interruption:
            goals.end(Fault(ResultCode.INTERRUPTED, self._dispatcher.interruption))
            self._dispatcher.interruption = ""
        self._link.watchdog.review()
        self._timetable.review()
        for attempt in self._dispatcher.review():
            if goals.executor:
                goals.executor.record(attempt)
        self._beliefs.review()
        if not self._start_up.over:
            self._start_up.review(self.faults(), goals.oldest)
        goals.conclude()
        if not self.idle and self._start_up.over:
            self._decide()
        if self.idle:
            self._doubted, self._doubt = None, ""
        self._beliefs.send_updates()
        if self._previewing:
            self._send_preview()
        return self._out.drain()

    def _send_preview(self) -> None:
        """There is none in a pause, nor while the world is in doubt."""
        executor = self._paused_at is None and not self._doubt and self._goals.executor
        if (preview := executor.preview() if executor else Preview()) != self._preview:
            self._preview = preview
            self._out.send(preview)

    def _decide(self) -> None:
        goals, paused = self._goals, self._paused_at is not None
        goals.read()
        goals.conclude()
        while self._trusts_world(patient=paused) and (executor := goals.executor):
            executor.advance(paused)
            goals.conclude()
            if goals.executor is executor:
                break

    def _receive(self, message: Input) -> None:
        match message:
            case WorldState():
                self._beliefs.receive(message)
            case Heartbeat():
                self._dispatcher.hear(message)
            case Unreachable(performer):
                self._dispatcher.watchdogs[performer].unreachable = True
            case StepOutcome():
                self._dispatcher.end(message)
            case StepWaiting(tag, reason):
                self._dispatcher.hold(tag, reason)
            case PlannerAlive():
                self._link.hear(message)
            case PlanReply():
                self._link.receive(message)
            case _:
                self._obey(message)

    def _obey(self, message: Order) -> None:
        match message:
            case Achieve():
                self._goals.accept(message)
            case Cancel():
                self._goals.end(
                    Fault(ResultCode.CANCELED, "the goal was canceled"), message.goal_id
                )
            case CutOff():
                self._goals.cut_off += message.goals
            case Pause() if self._paused_at is None:
                self._paused_at = self._out.now.robot
                self._out.report(EventKind.PAUSED, "no step starts until a resume")
            case Resume():
                self._resume()
            case Shutdown():
                self._goals.close()

    def _resume(self) -> None:
        if self._paused_at is not None or self._goals.cut_off:
            self._out.report(EventKind.RESUMED)
        if self._paused_at is not None and self._goals.executor:
            self._goals.executor.postpone(max(0.0, self._out.now.robot - self._paused_at))
        self._paused_at = None
        self._goals.take_up_cut_off()

    def _trusts_world(self, patient: bool) -> bool:
        """Whether to act on the world state. A doubt that lasts ends the goals that it is about."""
        executor, now = self._goals.executor, self._out.now
        self._beliefs.watched = executor.watched if executor else frozenset()
        doubt = self._beliefs.doubt(self._goals.since())
        if doubt is None and (unaccounted := self._dispatcher.unaccounted()):
            doubt = Fault(ResultCode.PERFORMER_LOST, unaccounted)
        if doubt is None:
            self._doubted, self._doubt = None, ""
            return True
        if patient or self._doubted is None or self._doubted[0] is not doubt.code:
            self._doubted = doubt.code, now
        since = self._doubted[1]
        pausable = doubt.code is ResultCode.PERCEPTION_LOST
        waited = now.robot - since.robot if pausable else now.steady - since.steady
        told, self._doubt = self._doubt, doubt.message * (waited >= self._settings.settle_time)
        if self._doubt and self._doubt != told:
            goal_id = self._out.goal_id or self._goals.oldest or ""
            self._out.report(EventKind.WAITING, self._doubt, goal_id=goal_id)
        if waited > self._settings.patience + self._settings.liveness_timeout:
            self._doubted = None
            if pausable and executor and (readers := executor.readers(self._beliefs.stale())):
                executor.end(readers, doubt)
            else:
                self._goals.end(doubt)
            self._goals.conclude()
        return False
