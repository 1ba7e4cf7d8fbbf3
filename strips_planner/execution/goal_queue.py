"""The goals in all their states: unread, queued, being pursued, dry, and cut off."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from strips_planner.execution import given_plans
from strips_planner.execution.belief_state import Fault
from strips_planner.execution.context import Context
from strips_planner.execution.dry_run import DryRun
from strips_planner.execution.events import EventKind, GoalResult, Progress, ResultCode
from strips_planner.execution.goal_executor import GoalExecutor
from strips_planner.execution.goals import Goal
from strips_planner.execution.messages import Achieve, Mode
from strips_planner.execution.status import GoalState, GoalStatus
from strips_planner.model.errors import InputError
from strips_planner.model.formulas import Formula
from strips_planner.model.task import Domain
from strips_planner.pddl.plan_file import parse_plan

GoalParser = Callable[[str, Domain, Mapping[str, str]], Formula]

_SHUT_DOWN = Fault(ResultCode.SHUT_DOWN, "the monitor is shutting down")
_PREEMPTED = Fault(ResultCode.PREEMPTED, "a newer goal took its place")


class _Unread(NamedTuple):
    order: Achieve
    arrival: float


class GoalQueue:
    """Every goal that has had no result.

    A goal is read once the world state is as new as it is. Only if it is well formed does it
    preempt others, and it takes over when those have ended.
    """

    def __init__(self, context: Context, parse_goal: GoalParser) -> None:
        self.executor: GoalExecutor | None = None
        self.cut_off: list[Achieve] = []
        self._context, self._out, self._parse_goal = context, context.out, parse_goal
        self._unread: list[_Unread] = []
        self._queued: list[Goal] = []
        self._dry: list[DryRun] = []
        self._closed = False

    @property
    def idle(self) -> bool:
        return not (self._unread or self._queued or self.executor or self._dry)

    @property
    def oldest(self) -> str | None:
        """The id of the oldest goal that is unread, and is not a dry run."""
        return next((each.order.goal_id for each in self._unread if not each.order.dry_run), None)

    def since(self) -> float:
        """The robot time since which the world must have been observed, for a decision."""
        goals = self.executor.live if self.executor else self._unread
        return min(self._out.now.robot, max((goal.arrival for goal in goals), default=-math.inf))

    def progresses(self, starting: str) -> list[Progress]:
        executor = self.executor
        active = [executor.progress(goal) for goal in executor.goals] if executor else []
        waiting = [(goal.id, goal.waiting) for goal in self._queued]
        waiting += [(each.order.goal_id, starting) for each in self._unread if starting]
        return active + [Progress(key, 0, 0, (), 0, waiting=reason) for key, reason in waiting]

    def statuses(self, doubt: str) -> list[GoalStatus]:
        """`doubt` is what they all wait for."""
        statuses = [_status(order, GoalState.CUT_OFF, "a resume") for order in self.cut_off]
        for goal in self.executor.goals if self.executor else ():
            waiting = "" if goal.ending else goal.waiting or doubt
            state = GoalState.WAITING if waiting else GoalState.ACTIVE
            status = goal.status(GoalState.STOPPING if goal.ending else state)
            statuses.append(replace(status, waiting=waiting))
        statuses += [goal.status(GoalState.QUEUED) for goal in self._queued]
        orders = [each.order for each in self._unread if not each.order.dry_run]
        return statuses + [_status(order, GoalState.ACCEPTED, doubt) for order in orders]

    def accept(self, order: Achieve) -> None:
        if self._closed:
            self._report(order, GoalResult(order.goal_id, *_SHUT_DOWN))
            return
        if not order.dry_run:
            if not (self.executor or self._queued or self.oldest):
                self._context.timetable.restart()
            self._out.report(EventKind.ACCEPTED, order.text, goal_id=order.goal_id)
        self._unread.append(_Unread(order, self._out.now.robot))
        self._context.beliefs.updates.synchronise()  # so an update sent just before it is seen

    def take_up_cut_off(self) -> None:
        """Accept them again. None replaces another: had it been read, those would have ended."""
        orders, self.cut_off = self.cut_off, []
        for order in orders:
            self.accept(replace(order, mode=Mode.QUEUE) if order.mode is Mode.REPLACE else order)

    def close(self) -> None:
        self._closed = True
        self.end(_SHUT_DOWN)

    def end(self, ending: Fault, goal_id: str | None = None) -> None:
        """End the goal with this id, or every one that is not cut off."""
        for each in [each for each in self._unread if goal_id in (None, each.order.goal_id)]:
            self._unread.remove(each)
            self._report(each.order, GoalResult(each.order.goal_id, *ending))
        for dry in [dry for dry in self._dry if goal_id in (None, dry.goal.id)]:
            dry.search.cancel()
            self._dry.remove(dry)
            self._report(dry.goal.order, dry.goal.result(*ending))
        self._end_cut_off(ending, lambda key: key == goal_id)
        self._end_read(ending, lambda key: goal_id in (None, key))

    def read(self) -> None:
        """Read the goals that the world state has caught up with, and see to the dry runs."""
        beliefs, now = self._context.beliefs, self._out.now.robot
        self._unread = [each._replace(arrival=min(each.arrival, now)) for each in self._unread]
        while self._unread and not beliefs.doubt(self._unread[0].arrival):
            if not self._read(*self._unread[0]):
                break
            del self._unread[0]
        for dry in list(self._dry):
            if result := dry.poll():
                self._dry.remove(dry)
                self._report(dry.goal.order, result)

    def conclude(self) -> None:
        """Give the results of goals whose steps have stopped, and let the next ones take over."""
        if self.executor:
            orders = {goal.id: goal.order for goal in self.executor.goals}
            for result in self.executor.conclude():
                self._report(orders[result.goal_id], result)
            if not self.executor.goals:
                self.executor, self._out.goal_id = None, ""
        if not self.executor and self._queued:
            self.executor, (first, *others) = GoalExecutor(self._context), self._queued
            self._queued = [goal for goal in others if goal.order.mode is not Mode.JOIN]
            for goal in [first, *(goal for goal in others if goal not in self._queued)]:
                goal.waiting = ""
                self.executor.join(goal)

    def _read(self, order: Achieve, arrival: float) -> bool:
        """Returns whether it is read. An object that it names may have come in a gap in sensing."""
        beliefs = self._context.beliefs
        try:
            formula = self._parse_goal(order.text, beliefs.domain, beliefs.world.objects)
            written = parse_plan(order.plan, "the given plan") if order.plan.strip() else None
            if written:
                timed = self._context.timetable.since(self._out.now.robot)
                given_plans.check(replace(beliefs.task(), goal=formula, timed=timed), written)
        except InputError as error:
            if beliefs.has_gap():
                return False
            self._report(order, GoalResult(order.goal_id, ResultCode.INVALID_GOAL, str(error)))
        else:
            self._place(Goal(order, formula, arrival, written))
        return True

    def _place(self, goal: Goal) -> None:
        order = goal.order
        if order.dry_run:
            self._dry.append(DryRun(goal, self._context))
        elif order.mode is Mode.JOIN and self.executor and self.executor.live:
            self.executor.join(goal)
        else:
            if order.mode is Mode.REPLACE:
                self._end_cut_off(_PREEMPTED, lambda _: True)
                self._end_read(_PREEMPTED, lambda _: True)
            elif order.mode is Mode.QUEUE and (self._queued or self.executor):
                goal.waiting = "the goals before it"
            self._queued.append(goal)

    def _end_cut_off(self, ending: Fault, picks: Callable[[str], bool]) -> None:
        for order in [order for order in self.cut_off if picks(order.goal_id)]:
            self.cut_off.remove(order)
            self._report(order, GoalResult(order.goal_id, *ending))

    def _end_read(self, ending: Fault, picks: Callable[[str], bool]) -> None:
        for goal in [goal for goal in self._queued if picks(goal.id)]:
            self._queued.remove(goal)
            self._report(goal.order, goal.result(*ending))
        if self.executor:
            self.executor.end([goal for goal in self.executor.goals if picks(goal.id)], ending)

    def _report(self, order: Achieve, result: GoalResult) -> None:
        if not order.dry_run:
            self._out.report(result.code.status, result.message, goal_id=order.goal_id)
        self._out.send(result)


def _status(order: Achieve, state: GoalState, waiting: str) -> GoalStatus:
    return GoalStatus(order.goal_id, order.text, state, waiting)
