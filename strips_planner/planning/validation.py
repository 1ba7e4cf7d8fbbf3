"""Judging a plan, whoever made it: as a sequence, as a partial order, or by its start times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal, show
from strips_planner.model.plan import Step
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import amount, fire, require, resolve, take
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.planning.dcomp import deorder

TOLERANCE = 0.0011
"""Planners print times to three decimals."""


def validate(task: Task, plan: WrittenPlan) -> None:
    """Raise `InvalidPlan`, naming the first step and condition that fail."""
    judge = _Judge(task, plan.steps)
    if plan.orderings is not None:
        judge.partial_order(plan.orderings)
    elif all(step.start is not None for step in plan.steps):
        judge.timed()
    else:
        judge.sequence(range(len(plan.steps)))


class _Judge:
    def __init__(self, task: Task, written: Sequence[WrittenStep]) -> None:
        self._task, self._written = task, written
        self._start = State.of(task)

    def sequence(self, order: Sequence[int]) -> tuple[list[Step], list[Literal]]:
        state, steps = self._start, []
        for index in order:
            with self._at(index):
                step, state = take(state, self._written[index].call)
                self._duration(index)
            steps.append(step)
        return steps, require(state, self._task.goal, {}, "goal")

    def partial_order(self, orderings: Sequence[tuple[int, int]]) -> None:
        """Each ordering that the sequence needs must be implied, or else harmless to reverse."""
        ancestors = self._ancestors(orderings)
        order = list(range(len(self._written)))
        if any(before > after for before, after in orderings):
            order.sort(key=lambda index: ancestors[index].bit_count())
        steps, goal = self.sequence(order)
        for before, after in deorder(self._start, steps, goal).orderings:
            first, second = order[before], order[after]
            if not ancestors[second] >> first & 1:
                sooner = ancestors[second] | 1 << second
                try:
                    self.sequence(sorted(order, key=lambda index: not sooner >> index & 1))
                    _check_apart(steps[before], steps[after])
                except InvalidPlan as error:
                    unordered = f"nothing orders {self._name(first)} before {self._name(second)}"
                    raise InvalidPlan(f"{error}, since {unordered}") from None
        for before, after in orderings:
            begins, follows = self._written[before].start, self._written[after].start
            if begins is not None and follows is not None:
                ends = begins + self._duration(before)
                if follows < ends - TOLERANCE:
                    raise InvalidPlan(
                        f"{self._name(after)} starts before {self._name(before)} ends"
                    )

    def timed(self) -> None:
        """At each time, steps end and then steps start. Those that do so at once must not clash."""
        events = []
        for index, step in enumerate(self._written):
            with self._at(index):
                start = round(step.start or 0.0, 6)
                events.append((start, 1, index))
                if resolve(self._start.universe, step.call)[0].durative:
                    end = round(start + self._duration(index), 6)
                    events.append((end, 0 if end > start else 2, index))
        state, running = self._start, dict[int, State]()
        for time, moment in groupby(sorted(events), key=lambda event: event[0]):
            for phase, together in groupby(moment, key=lambda event: event[1]):
                indexes = [event[2] for event in together]
                state = self._happen(state, indexes, running, ending=phase != 1, time=time)
            for index in running:
                action, binding = resolve(state.universe, self._written[index].call)
                with self._at(index, time):
                    require(state, action.invariant, binding, "over all condition")
        require(state, self._task.goal, {}, "goal")

    def _happen(
        self, state: State, indexes: list[int], running: dict[int, State], ending: bool, time: float
    ) -> State:
        needed: dict[Literal, int] = {}
        made: dict[Literal, int] = {}
        changes: list[Literal] = []
        for index in indexes:
            action, binding = resolve(state.universe, self._written[index].call)
            with self._at(index, time):
                if ending:
                    needs = require(state, action.end_condition, binding, "at end condition")
                    own, reasons = fire(action.end_effects, binding, running.pop(index), state)
                else:
                    needs = require(state, action.precondition, binding, "condition")
                    own, reasons = fire(action.effects, binding, state, state)
                    running |= {index: state} if action.durative else {}
                for literal in [*needs, *reasons, *own]:
                    rival = made.get(literal.negated())
                    if literal in own and rival is None:
                        rival = needed.get(literal.negated())
                    if rival is not None:
                        clash = f"{self._name(rival)} uses {show(literal.fact)} at the same moment"
                        raise InvalidPlan(clash)
            needed |= dict.fromkeys(needs + reasons, index)
            made |= dict.fromkeys(own, index)
            changes += own
        return state.after(changes)

    def _duration(self, index: int) -> float:
        step = self._written[index]
        action, binding = resolve(self._start.universe, step.call)
        duration = amount(self._start.universe, action.duration, binding, "duration")
        if action.durative and step.duration is not None:
            if abs(step.duration - duration) > TOLERANCE:
                raise InvalidPlan(f"it lasts {duration:g}, not {step.duration:g}")
            return step.duration
        return duration

    def _ancestors(self, orderings: Sequence[tuple[int, int]]) -> list[int]:
        """For each step, the steps ordered before it, as a bit set."""
        before: dict[int, list[int]] = {index: [] for index in range(len(self._written))}
        for first, second in orderings:
            before[second].append(first)
        ancestors = [0] * len(before)
        try:
            for index in TopologicalSorter(before).static_order():
                for first in before[index]:
                    ancestors[index] |= ancestors[first] | 1 << first
        except CycleError as error:
            raise InvalidPlan(f"{self._name(error.args[1][0])} is ordered before itself") from None
        return ancestors

    def _name(self, index: int) -> str:
        return f"step {index + 1} {show(self._written[index].call)}"

    @contextmanager
    def _at(self, index: int, time: float | None = None) -> Iterator[None]:
        try:
            yield
        except InvalidPlan as error:
            when = "" if time is None else f" at time {time:g}"
            raise InvalidPlan(f"{self._name(index)}{when}: {error}") from None


def _check_apart(one: Step, other: Step) -> None:
    """Raise `InvalidPlan` if two steps could not run at the same time."""
    for a, b in ((one, other), (other, one)):
        used = b.needs | b.keeps | b.effects
        for literal in sorted(used):
            if literal.fact in a.locks or literal.negated() in a.effects:
                raise InvalidPlan(f"{a} changes {show(literal.fact)} while {b} may be using it")
