"""The execution of one goal: start what is ready, and plan again when nothing else will do."""

import math
from dataclasses import replace

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.events import Event, EventKind, Progress, ResultCode
from strips_planner.execution.failure_history import not_repeatable
from strips_planner.execution.goal_check import unconfirmed
from strips_planner.execution.in_doubt import StepsInDoubt, cut_short
from strips_planner.execution.kernels import Agenda
from strips_planner.execution.messages import PlanAdopted
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.plan_tracker import PlanTracker
from strips_planner.execution.planner_link import PlannerLink
from strips_planner.execution.premises import unlinked_parts
from strips_planner.execution.replan_policy import ReplanPolicy, has_gone
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import Formula
from strips_planner.model.plan import Plan
from strips_planner.model.step import Step
from strips_planner.model.transition import apply


class _Unfit(Exception):
    """The plan cannot be seen through, so no more of it should be started."""

    def __init__(self, reason: str, fact: Literal | None = None) -> None:
        self.reason, self.fact = reason, fact


class GoalExecutor:
    """The executor of one goal. It succeeds or replans only while no step is under way."""

    def __init__(
        self,
        goal_id: str,
        goal: Formula,
        beliefs: BeliefState,
        dispatcher: Dispatcher,
        link: PlannerLink,
        settings: MonitorSettings,
        out: Outbox,
    ) -> None:
        self.goal_id = goal_id
        self.attempts: set[Attempt] = set()
        self.policy = ReplanPolicy(goal, beliefs, dispatcher, link, settings, out)
        self._beliefs = beliefs
        self._dispatcher = dispatcher
        self._settings = settings
        self._out = out
        self._in_doubt = StepsInDoubt(beliefs, dispatcher, settings)
        self._tracker: PlanTracker | None = None
        self._performers: list[Performer] = []
        self._put_off = math.inf
        self._waiting = self._told = ""
        # A goal of plain literals is the last kernel itself. Any other can hold in other ways.
        self._plain = not unlinked_parts(beliefs.domain, goal)

    def progress(self) -> Progress:
        tracker, replans = self._tracker, self.policy.replans
        kernel, steps = (tracker.kernel, len(tracker.plan.steps)) if tracker else (0, 0)
        ahead = tracker.ahead if tracker else None
        running = tuple(each.step.call for each in self._dispatcher.running())
        return Progress(self.goal_id, kernel, steps, running, replans, ahead, self._waiting)

    def record(self, attempt: Attempt) -> None:
        if attempt in self.attempts:
            self.attempts.remove(attempt)
            self.policy.failures.record(attempt)

    def advance(self) -> bool:
        """Act on a trustworthy world state. Returns whether the goal holds, or raises `Abort`."""
        awaited = self._dispatcher.awaited()
        self._told, self._waiting = self._waiting, ""
        if self._tracker is None and not self.policy.under_way:
            if awaited:
                return False
            if self._reached():
                return self._confirmed()
            if self._waits_for_sight():
                return False
            self.policy.begin()
        if self._tracker is None:
            self._adopt()
        return self._tracker is not None and self._follow(self._tracker, awaited)

    def _adopt(self) -> None:
        result = self.policy.poll()
        if result and result.plan:
            self._performers = [self._performer(step) for step in result.plan.steps]
            self._tracker = PlanTracker(self.policy.task, result.plan, self._out)
            self._out.send(PlanAdopted(self.goal_id, result))
            self._out.report(EventKind.PLANNED, _summary(result.plan, result.strategy))

    def _performer(self, step: Step) -> Performer:
        if performer := self._settings.performer(step.call):
            return performer
        raise Abort(ResultCode.PERFORMER_LOST, f"no performer serves {step}")

    def _follow(self, tracker: PlanTracker, awaited: list[Attempt]) -> bool:
        world = self._beliefs.world
        agenda = tracker.locate(world, awaited)
        if not awaited and not (self._plain and agenda and agenda.steps) and self._reached():
            if confirmed := self._confirmed():
                tracker.finish(world.facts)
            return confirmed
        try:
            if agenda is None:
                raise _Unfit("no kernel holds")
            self._check(tracker, agenda)
            self._dispatch(tracker, agenda)
        except _Unfit as unfit:
            if not self._dispatcher.awaited() and not self._waits_for_sight():
                self._tracker = None
                false = unfit.fact if agenda else tracker.broken(self._beliefs.state())
                self.policy.again(unfit.reason, false)
                self._adopt()
        return False

    def _reached(self) -> bool:
        return self._beliefs.state().holds(self.policy.goal)

    def _confirmed(self) -> bool:
        """Whether the goal, which holds, is known to. Raises `Abort` when waiting will not tell."""
        doubt = unconfirmed(self.policy.goal, self._beliefs, self._in_doubt)
        if doubt and not (doubt.code is ResultCode.PERCEPTION_LOST and self._wait(doubt.message)):
            raise Abort(*doubt)
        return doubt is None

    def _waits_for_sight(self) -> bool:
        """Whether to put off planning, since some object may not be where it was."""
        if unseen := self._beliefs.awaited_objects():
            return self._wait(f"'{min(unseen)}' is out of sight")
        self._put_off = math.inf
        return False

    def _wait(self, reason: str) -> bool:
        """Whether there is patience left. If so, say what for."""
        now = self._out.now.robot
        self._put_off = min(self._put_off, now)
        if now - self._put_off >= self._settings.patience:
            return False
        if now - self._put_off >= self._settings.settle_time:  # a flicker is not worth telling
            self._waiting = reason
            if reason != self._told:
                self._out.report(EventKind.WAITING, reason)
        return True

    def _check(self, tracker: PlanTracker, agenda: Agenda) -> None:
        """Raise `_Unfit` if a step of the agenda must not be taken, or cannot be."""
        failures, in_doubt = self.policy.failures, self._in_doubt.changes()
        given_up, gone = self._dispatcher.given_up(), self._beliefs.world.gone
        if not agenda.steps:
            raise _Unfit("the plan is done, but the goal does not hold")
        if not (failures.banned or failures.spent or given_up or gone or in_doubt):
            return
        for index in agenda.steps:
            step = tracker.plan.steps[index]
            call = step.call
            if lost := set(call[1:]) & gone:
                raise _Unfit(has_gone(lost))
            if call in failures.spent and index in tracker.starts:
                raise _Unfit(not_repeatable(call))
            once = call[0] in self._settings.not_repeatable
            if once and (earlier := self._in_doubt.repeated_by(step, tracker.supplies[index])):
                failures.in_doubt[call] = cut_short(earlier)
                raise _Unfit(cut_short(earlier))
            if reason := failures.banned.get(call) or given_up.get(self._performers[index].name):
                raise _Unfit(reason)

    def _dispatch(self, tracker: PlanTracker, agenda: Agenda) -> None:
        """Start every ready step that is free to go. Raises `_Unfit` if one of them never will."""
        dispatcher, ready = self._dispatcher, {i: tracker.plan.steps[i] for i in agenda.ready}
        if any(dispatcher.can_start(step, self._performers[i]) for i, step in ready.items()):
            ready = self._rehearsed(tracker, agenda) or ready
            for index in sorted(ready, key=tracker.plan.starts.__getitem__):
                if dispatcher.can_start(ready[index], self._performers[index]):
                    self._start(tracker, index, ready[index])
        obstacles = [dispatcher.obstacle(step, self._performers[i]) for i, step in ready.items()]
        if not dispatcher.awaited() and all(obstacles) and (first := obstacles[0]):
            cause = dispatcher.given_up()[first.performer]
            raise Abort(ResultCode.PERFORMER_LOST, f"{cause}, and {first.step} may be running")

    def _rehearsed(self, tracker: PlanTracker, agenda: Agenda) -> dict[int, Step] | None:
        """The ready steps as they work now, if what the plan took for granted has changed."""
        state, premises = self._beliefs.state(), tracker.premises
        if premises.hold(state.universe):
            return None
        assumed = [effect for each in self._dispatcher.awaited() for effect in each.step.effects]
        try:
            return premises.rehearse(state.after(assumed), agenda)
        except InvalidPlan as error:
            raise _Unfit(str(error), premises.changed_fact(state.universe)) from None

    def _start(self, tracker: PlanTracker, index: int, step: Step) -> None:
        """Start a step, after a last check of the action's own conditions in the observed world."""
        if tracker.starts[index] > self._settings.max_repeats:
            raise _Unfit(f"{step} has been repeated {self._settings.max_repeats} times")
        try:
            step = replace(step, duration=apply(self._beliefs.state(), step.call)[0].duration)
        except InvalidPlan as error:
            raise _Unfit(f"{step} cannot start: {error}") from None
        performer = self._performers[index].name
        failures, now = self.policy.failures, self._out.now.robot
        fact = tracker.supplied(index, self._beliefs.world.facts, False)
        again = index in tracker.starts or failures.has_failed(step.call)
        for kind in [EventKind.REPEATED] * again + [EventKind.STARTED]:
            self._out.send(Event(now, kind, "", step.call, index, performer, tracker.kernel, fact))
        self._put_off = math.inf
        failures.start(step.call)
        self.attempts.add(attempt := self._dispatcher.start(step, index, performer))
        tracker.start(attempt)


def _summary(plan: Plan, strategy: str) -> str:
    steps = "1 step" if len(plan.steps) == 1 else f"{len(plan.steps)} steps"
    return f"{steps}, makespan {plan.makespan:g}, by {strategy}"
