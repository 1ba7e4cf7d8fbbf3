"""Simple temporal networks (Dechter, Meiri and Pearl, 1991) over the starts and ends of steps."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from strips_planner.model.errors import InvalidPlan

_DECIMALS = 9  # so that sums of durations such as 0.1 meet their bounds exactly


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
            if (time := round(times[earlier] + gap, _DECIMALS)) > times[later]:
                times[later], settled = time, False
        if times[ORIGIN]:
            break
        if settled:
            return times
    raise InvalidPlan("its time constraints contradict each other")
