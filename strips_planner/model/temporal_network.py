"""Simple temporal networks (Dechter, Meiri and Pearl, 1991) over the starts and ends of steps."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.numbers import TOLERANCE

SEPARATION = 0.001
"""Validators want events that depend on each other to be this far apart."""


class TimePoint(NamedTuple):
    """The start event or the end event of the step with this id."""

    step: int
    at_end: bool


ORIGIN = TimePoint(-1, True)
"""Time 0, at which the start state has come about."""


class Constraint(NamedTuple):
    """A bound on the time from one event to another: an ordering, a duration or a window."""

    earlier: TimePoint
    later: TimePoint
    least: float = 0.0
    most: float = math.inf


def earliest_times(constraints: Iterable[Constraint]) -> dict[TimePoint, float]:
    """The earliest time of each event, by Bellman and Ford. `InvalidPlan` if there is none."""
    gaps = []
    for earlier, later, least, most in constraints:
        gaps.append((earlier, later, least))
        if most < math.inf:
            gaps.append((later, earlier, -most))
    times: dict[TimePoint, float] = defaultdict(float)
    for _ in range(len(gaps) + 1):
        settled = True
        for earlier, later, gap in gaps:
            if (time := times[earlier] + gap) > times[later] + TOLERANCE:
                times[later], settled = time, False
        if times[ORIGIN]:
            break
        if settled:
            return defaultdict(float, {point: round(time, 9) for point, time in times.items()})
    raise InvalidPlan("its time constraints contradict each other")


def event_order(
    constraints: Collection[Constraint], times: Mapping[TimePoint, float]
) -> dict[TimePoint, tuple[float, int]]:
    """A key that sorts events by time, and then as the constraints order them.

    A timed literal has the key `(time, 0)`. Only events with that time as a deadline go before it.
    """
    earlier: dict[TimePoint, list[TimePoint]] = {point: [] for point in times}
    for each in constraints:
        earlier[each.later].append(each.earlier)
    try:
        order = [point for point in TopologicalSorter(earlier).static_order() if point != ORIGIN]
    except CycleError:
        raise InvalidPlan("its constraints order an event before itself") from None
    times = dict(times)
    for point in order:  # against rounding
        times[point] = max(times.get(each, 0.0) for each in [point, *earlier[point]])
    due = {c.later for c in constraints if c.earlier == ORIGIN and times[c.later] >= c.most}
    for point in reversed(order):
        if point in due:
            due.update(each for each in earlier[point] if times.get(each) == times[point])
    return {
        point: (times[point], rank - len(order) if point in due else rank + 1)
        for rank, point in enumerate(order)
    }
