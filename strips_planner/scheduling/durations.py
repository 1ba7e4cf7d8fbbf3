"""Cutting the durations that the planner chooses down to what a plan needs, by bisection."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.formulas import Comparison
from strips_planner.model.limits import Deadline
from strips_planner.model.numbers import updated
from strips_planner.model.plan import GOAL, Plan
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.transition import SHORTEST, GroundAction
from strips_planner.model.universe import Universe
from strips_planner.planning.timing import Part, Piece, timed_order

GRAIN = 1000  # durations are tried to one such part of a unit: finer takes more trials


def trimmed(
    task: Task,
    pieces: list[Piece | TimedLiteral],
    merit: Callable[[Plan], tuple[float, ...]],
    deadline: Deadline,
    grace: Deadline,
) -> Plan:
    """The plan of these pieces, with each duration that an effect reads as short as is no loss.

    Trimming ends at the `deadline`, and ordering them at all at the end of `grace`.
    """
    best = timed_order(task, pieces, grace)
    for number, place, piece in _choices(task, pieces):
        if deadline.passed():
            break
        grains = range(round(SHORTEST * GRAIN), math.ceil(best.steps[number].duration * GRAIN))
        least = bisect_left(grains, True, key=_Numbers(task, best, number).suffice)
        if least < len(grains):
            trial = [
                *pieces[:place],
                piece._replace(duration=grains[least] / GRAIN),
                *pieces[place + 1 :],
            ]
            with suppress(InvalidPlan):
                if merit(plan := timed_order(task, trial)) <= merit(best):
                    best, pieces = plan, trial
    return best


def _choices(task: Task, pieces: list[Piece | TimedLiteral]) -> Iterator[tuple[int, int, Piece]]:
    """The steps whose effects read a chosen duration, each with its id and its piece's place."""
    starts = [
        (k, p) for k, p in enumerate(pieces) if isinstance(p, Piece) and p.part is not Part.END
    ]
    for number, (place, piece) in enumerate(starts):
        action = task.domain.actions[piece.call[0]]
        if action.longest is not None and action.reads_duration:
            yield number, place, piece


class _Numbers:
    """A plan's numbers alone, which are far quicker to try another duration of one step on."""

    def __init__(self, task: Task, plan: Plan, number: int) -> None:
        self._task, self._plan, self._number = task, plan, number
        universe = Universe(task)
        self._actions = [GroundAction(universe, step.call) for step in plan.steps]
        self._goal = [c for _, c, user in plan.links if user == GOAL and isinstance(c, Comparison)]

    def suffice(self, grains: int) -> bool:
        values, lengths = dict(self._task.values), {self._number: grains / GRAIN}
        for number, at_end in self._plan.events:
            step = self._plan.steps[number]
            needs = step.happenings[-1].comparisons if at_end and step.durative else ()
            if not all(each.holds(values, {}) for each in (needs if at_end else step.comparisons)):
                return False
            if not at_end:
                try:
                    wish = lengths.get(number, step.duration)
                    lengths[number] = self._actions[number].duration(values, wish)
                except InvalidPlan:
                    return False
            for happening in step.happenings[at_end : at_end + 1]:
                values |= updated(happening.lasting(lengths[number]).updates, values)
        return all(each.holds(values, {}) for each in self._goal)
