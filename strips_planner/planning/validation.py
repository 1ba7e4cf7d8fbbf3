"""Plan validation: as a sequence, as a partial order, or by start times (Fox and Long, 2003)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import show
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.task import Task
from strips_planner.model.transition import GroundAction, apply, require
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.planning.truth_criterion import TruthCriterion

TOLERANCE = 0.0011
"""Planners print times to three decimals."""


def validate(task: Task, plan: WrittenPlan) -> None:
    """Raise `InvalidPlan`, naming the first step and condition that fail."""
    validator = _Validator(task, plan.steps)
    if plan.orderings is not None:
        validator.partial_order(plan.orderings)
    elif all(step.start is not None for step in plan.steps):
        validator.timed()
    else:
        validator.sequence(range(len(plan.steps)))


class _Validator:
    def __init__(self, task: Task, written: Sequence[WrittenStep]) -> None:
        self._task, self._written = task, written
        self._start = State.of(task)

    def sequence(self, order: Sequence[int]) -> dict[int, Step]:
        state, steps = self._start, {}
        for index in order:
            with self._at(index):
                steps[index], state = apply(state, self._written[index].call)
                self._duration(index)
        require(state, self._task.goal, "goal")
        return steps

    def partial_order(self, orderings: Sequence[tuple[int, int]]) -> None:
        """Check every order and overlap that the orderings allow, and the start times by them."""
        ancestors = self._ancestors(orderings)
        order = list(range(len(self._written)))
        if any(before > after for before, after in orderings):
            order.sort(key=lambda index: ancestors[index].bit_count())
        descendants = self._ancestors([(after, before) for before, after in orderings])
        steps = self.sequence(order)
        self._every_order(order, TruthCriterion(self._start.facts, steps, ancestors, descendants))
        for before, after in orderings:
            begins, follows = self._written[before].start, self._written[after].start
            if begins is None or follows is None:
                continue
            if follows < begins + self._duration(before) - TOLERANCE:
                raise InvalidPlan(f"{self._name(after)} starts before {self._name(before)} ends")

    def _every_order(self, order: list[int], criterion: TruthCriterion) -> None:
        """Find for each step a way to meet its conditions that no order or overlap can spoil."""
        state = self._start
        for index in order:
            doubtful = partial(criterion.is_doubtful, index)
            call = self._written[index].call
            step, state = apply(State(state.universe, state.fluents, doubtful), call)
            if flaw := criterion.flaw(index, step):
                first, second = sorted((index, flaw.rival), key=order.index)
                unordered = f"nothing orders {self._name(first)} before {self._name(second)}"
                raise InvalidPlan(f"{flaw.message}, since {unordered}")

    def timed(self) -> None:
        """Check the steps at their times. All that starts or ends at one time is one happening."""
        events = []
        for index, step in enumerate(self._written):
            with self._at(index):
                start = round(step.start or 0.0, 6)
                events.append((start, False, index))
                if self._instance(index).action.durative:
                    end = round(start + self._duration(index), 6)
                    events.append((end, end == start, index))  # one that lasts 0 ends just after
        state, running = self._start, dict[int, State]()
        for (time, _), together in groupby(sorted(events), key=lambda event: event[:2]):
            state = self._happen(state, [event[2] for event in together], running, time)
            for index in running:
                with self._at(index, time):
                    self._instance(index).invariant(state)
        require(state, self._task.goal, "goal")

    def _happen(
        self, state: State, indexes: list[int], running: dict[int, State], time: float
    ) -> State:
        """The state after these steps start or end at once. None may depend on another."""
        parts: list[Step] = []
        for index in indexes:
            instance = self._instance(index)
            with self._at(index, time):
                if index in running:
                    happening = instance.end(running.pop(index), state)
                else:
                    happening = instance.start(state)
                    running |= {index: state} if instance.action.durative else {}
            parts.append(happening.as_step(index, instance.call))
        writers = defaultdict(list)
        for part in parts:
            for fact, _ in part.effects:
                writers[fact].append(part)
        for part in reversed(parts):
            for rival in (writer for fact, _ in sorted(part.uses) for writer in writers[fact]):
                if rival is not part and (shared := rival.interference(part)):
                    fact = min(shared).fact
                    clash = f"{self._name(rival.id)} uses {show(fact)} at the same moment"
                    raise InvalidPlan(f"{self._name(part.id)} at time {time:g}: {clash}")
        return state.after(effect for part in parts for effect in part.effects)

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
