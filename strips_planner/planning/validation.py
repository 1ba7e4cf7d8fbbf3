"""Plan validation: as a sequence, as a partial order, or by start times (Fox and Long, 2003)."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from graphlib import CycleError, TopologicalSorter

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import show
from strips_planner.model.state import State
from strips_planner.model.step import Happening, Step
from strips_planner.model.task import Task
from strips_planner.model.temporal_network import TimePoint
from strips_planner.model.transition import GroundAction, apply, require
from strips_planner.pddl.plan_file import DECIMALS, WrittenPlan, WrittenStep
from strips_planner.planning.truth_criterion import TruthCriterion

ROUNDING = 0.0011
"""How far a written time may be off, since planners print three decimals."""


def validate(task: Task, plan: WrittenPlan) -> list[float]:
    """The steps' durations. Else `InvalidPlan`, naming the first step and condition that fail."""
    validator, timed = _Validator(task, plan.steps), plan.has_times
    if (task.timed or plan.constraints) and not timed:
        raise InvalidPlan("the plan is bound to the clock, so each step needs a start time")
    if plan.constraints is not None:
        validator.network(plan)
    elif plan.orderings is not None and not task.timed:
        validator.partial_order(plan.orderings)
    elif timed:
        validator.timed({})
    else:
        validator.sequence(range(len(plan.steps)))
    return [validator.durations[index] for index in range(len(plan.steps))]


class _Validator:
    """The checks of one plan. It knows steps by their places, and timed literals by those after."""

    def __init__(self, task: Task, written: Sequence[WrittenStep]) -> None:
        self._task, self._written = task, written
        self._start = State.of(task)
        self.durations: dict[int, float] = {}

    def sequence(self, order: Sequence[int]) -> dict[int, Step]:
        state, steps = self._start, {}
        for index in order:
            with self._at(index):
                before, (call, _, duration) = state, self._written[index]
                steps[index], state = apply(state, call, index, duration)
                self._duration(index, before)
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
        self._every_order(order, TruthCriterion(self._start, steps, ancestors, descendants))
        for before, after in orderings:
            begins, follows = self._written[before].start, self._written[after].start
            if begins is None or follows is None:
                continue
            if follows < begins + self.durations[before] - ROUNDING:
                raise InvalidPlan(f"{self._name(after)} starts before {self._name(before)} ends")

    def _every_order(self, order: list[int], criterion: TruthCriterion) -> None:
        """Find for each step a way to meet its conditions that no order or overlap can spoil."""
        state = self._start
        for index in order:
            doubtful = partial(criterion.is_doubtful, index, state)
            before = State(state.universe, state.fluents, doubtful, state.changed)
            step, state = apply(before, self._written[index].call, index, self.durations[index])
            if flaw := criterion.flaw(index, before, step):
                first, second = sorted((index, flaw.rival), key=order.index)
                unordered = f"nothing orders {self._name(first)} before {self._name(second)}"
                raise InvalidPlan(f"{flaw.message}, since {unordered}")

    def network(self, plan: WrittenPlan) -> None:
        """Check the steps at their times, where constraints order the events of one moment."""
        times, constraints = plan.times(), plan.constraints or ()
        for earlier, later, least, most in constraints:
            if not least - ROUNDING <= times[later] - times[earlier] <= most + ROUNDING:
                event = f"{self._name(later.step)} {'ends' if later.at_end else 'starts'}"
                raise InvalidPlan(
                    f"{event} at {times[later]:g}, which its constraints do not allow"
                )
        self.timed(plan.ranks())

    def timed(self, ranks: Mapping[TimePoint, int]) -> None:
        """Check the steps at their times. The events of one time and rank are one happening."""
        count = len(self._written)
        events = [(each.time, 0, count + place) for place, each in enumerate(self._task.timed)]
        events += [
            (round(step.start or 0.0, DECIMALS), ranks.get(TimePoint(index, False), 0), index)
            for index, step in enumerate(self._written)
        ]
        heapq.heapify(events)
        state, running = self._start, dict[int, State]()
        while events:
            time, rank, _ = events[0]
            together = []
            while events and events[0][:2] == (time, rank):
                together.append(heapq.heappop(events)[2])
            state = self._happen(state, together, running, time)
            for index in running.keys() & together:
                end = round((self._written[index].start or 0.0) + self.durations[index], DECIMALS)
                # One that lasts 0 ends just after it starts.
                heapq.heappush(events, (end, ranks.get(TimePoint(index, True), end == time), index))
            if not ranks or not events or events[0][0] > time:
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
            with self._at(index, time):
                parts.append(self._happening(index, state, running).as_step(index, ()))
                state.after((), parts[-1].updates)
        writers = defaultdict(list)
        for part in parts:
            for key in [fact for fact, _ in part.effects] + [each.term for each in part.updates]:
                writers[key].append(part)
        for part in reversed(parts):
            keys = part.terms.union([fact for fact, _ in part.uses], [u.term for u in part.updates])
            for rival in (writer for key in sorted(keys) for writer in writers[key]):
                if rival is not part and (shared := rival.interference(part)):
                    fact = min(shared).fact
                    clash = f"{self._name(rival.id)} uses {show(fact)} at the same moment"
                    raise InvalidPlan(f"{self._name(part.id)} at time {time:g}: {clash}")
        updates = [update for part in parts for update in part.updates]
        return state.after((effect for part in parts for effect in part.effects), updates)

    def _happening(self, index: int, state: State, running: dict[int, State]) -> Happening:
        if index >= len(self._written):
            return Happening([], [self._task.timed[index - len(self._written)].literal])
        instance = self._instance(index)
        if index in running:
            return instance.end(running.pop(index), state).lasting(self.durations[index])
        happening = instance.start(state)
        if instance.action.durative:
            running[index] = state
        return happening.lasting(self._duration(index, state))

    def _instance(self, index: int) -> GroundAction:
        return GroundAction(self._start.universe, self._written[index].call)

    def _duration(self, index: int, state: State) -> float:
        written, instance = self._written[index].duration, self._instance(index)
        least, most = instance.durations(state.values)
        if not instance.action.durative or written is None:
            if least < most:
                raise InvalidPlan(f"it needs a duration, from {least:g} to {most:g}")
            written = least
        elif not least - ROUNDING <= written <= most + ROUNDING:
            allowed = f"from {least:g} to {most:g}" if least < most else f"{least:g}"
            raise InvalidPlan(f"it lasts {allowed}, not {written:g}")
        self.durations[index] = written
        return written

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
        if index >= len(self._written):
            return f"the timed literal {self._task.timed[index - len(self._written)]}"
        return f"step {index + 1} {show(self._written[index].call)}"

    @contextmanager
    def _at(self, index: int, time: float | None = None) -> Iterator[None]:
        try:
            yield
        except InvalidPlan as error:
            when = "" if time is None else f" at time {time:g}"
            raise InvalidPlan(f"{self._name(index)}{when}: {error}") from None
