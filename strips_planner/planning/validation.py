"""Judging a plan, whoever made it: as a sequence, as a partial order, or by its start times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Literal, show
from strips_planner.model.plan import Step
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import GroundAction, require, take
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.planning.truth_criterion import TruthCriterion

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

    def sequence(self, order: Sequence[int]) -> dict[int, Step]:
        state, steps = self._start, {}
        for index in order:
            with self._at(index):
                steps[index], state = take(state, self._written[index].call)
                self._duration(index)
        require(state, self._task.goal, "goal")
        return steps

    def partial_order(self, orderings: Sequence[tuple[int, int]]) -> None:
        """Judge every order and overlap that the orderings allow, and the start times by them."""
        ancestors = self._ancestors(orderings)
        order = list(range(len(self._written)))
        if any(before > after for before, after in orderings):
            order.sort(key=lambda index: ancestors[index].bit_count())
        descendants = self._ancestors([(after, before) for before, after in orderings])
        steps = self.sequence(order)
        self._every_order(order, TruthCriterion(self._start.facts, steps, ancestors, descendants))
        for before, after in orderings:
            begins, follows = self._written[before].start, self._written[after].start
            if begins is not None and follows is not None:
                ends = begins + self._duration(before)
                if follows < ends - TOLERANCE:
                    raise InvalidPlan(
                        f"{self._name(after)} starts before {self._name(before)} ends"
                    )

    def _every_order(self, order: list[int], criterion: TruthCriterion) -> None:
        """Find for each step a way to meet its conditions that no order or overlap can spoil."""
        state = self._start
        for index in order:
            doubtful = partial(criterion.is_doubtful, index)
            call = self._written[index].call
            step, state = take(State(state.universe, state.fluents, doubtful), call)
            if flaw := criterion.flaw(index, step):
                first, second = sorted((index, flaw.rival), key=order.index)
                unordered = f"nothing orders {self._name(first)} before {self._name(second)}"
                raise InvalidPlan(f"{flaw.message}, since {unordered}")

    def timed(self) -> None:
        """At each time, steps end and then steps start. Those that do so at once must not clash."""
        events = []
        for index, step in enumerate(self._written):
            with self._at(index):
                start = round(step.start or 0.0, 6)
                events.append((start, 1, index))
                if self._instance(index).action.durative:
                    end = round(start + self._duration(index), 6)
                    events.append((end, 0 if end > start else 2, index))
        state, running = self._start, dict[int, State]()
        for time, moment in groupby(sorted(events), key=lambda event: event[0]):
            for phase, together in groupby(moment, key=lambda event: event[1]):
                indexes = [event[2] for event in together]
                state = self._happen(state, indexes, running, ending=phase != 1, time=time)
            for index in running:
                with self._at(index, time):
                    self._instance(index).invariant(state)
        require(state, self._task.goal, "goal")

    def _happen(
        self, state: State, indexes: list[int], running: dict[int, State], ending: bool, time: float
    ) -> State:
        needed: dict[Literal, int] = {}
        made: dict[Literal, int] = {}
        changes: list[Literal] = []
        for index in indexes:
            instance = self._instance(index)
            with self._at(index, time):
                if ending:
                    needs, own = instance.end(running.pop(index), state)
                else:
                    needs, own = instance.start(state)
                    running |= {index: state} if instance.action.durative else {}
                for literal in [*needs, *own]:
                    rival = made.get(literal.negated())
                    if literal in own and rival is None:
                        rival = needed.get(literal.negated())
                    if rival is not None:
                        clash = f"{self._name(rival)} uses {show(literal.fact)} at the same moment"
                        raise InvalidPlan(clash)
            needed |= dict.fromkeys(needs, index)
            made |= dict.fromkeys(own, index)
            changes += own
        return state.after(changes)

    def _instance(self, index: int) -> GroundAction:
        return GroundAction(self._start.universe, self._written[index].call)

    def _duration(self, index: int) -> float:
        step, instance = self._written[index], self._instance(index)
        duration = instance.duration(self._start.universe)
        if instance.action.durative and step.duration is not None:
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
