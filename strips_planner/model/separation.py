"""Times for a plan that validators accept: two events that touch one fact are kept apart."""

import math
from collections import defaultdict
from collections.abc import Iterator

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Fact
from strips_planner.model.plan import Plan
from strips_planner.model.task import TimedLiteral
from strips_planner.model.temporal_network import (
    ORIGIN,
    SEPARATION,
    Constraint,
    TimePoint,
    earliest_times,
)

type _Event = TimePoint | TimedLiteral


def separated(plan: Plan, gap: float = SEPARATION) -> list[tuple[float, float]]:
    """The start and the duration of each step. `InvalidPlan` if a deadline leaves no room.

    Where there is room, all events that are ordered are apart too, so that rounding does no harm.
    """
    needed = [*plan.constraints, *[c for pair in _rivals(plan) for c in _apart(*pair, gap)]]
    roomy = [c._replace(least=c.least + gap) for c in plan.constraints if c.earlier != ORIGIN]
    try:
        times = earliest_times(plan.network(needed + roomy, stretching=True))
    except InvalidPlan:
        times = earliest_times(plan.network(needed, stretching=True))
    spans = [(times[TimePoint(s.id, False)], times[TimePoint(s.id, True)]) for s in plan.steps]
    return [
        (start, round(end - start, 9) if step.stretch else step.duration)
        for step, (start, end) in zip(plan.steps, spans, strict=True)
    ]


def _apart(earlier: _Event, later: _Event, gap: float) -> list[Constraint]:
    if isinstance(later, TimedLiteral):
        if isinstance(earlier, TimedLiteral):
            return []
        return [Constraint(ORIGIN, earlier, -math.inf, later.time - gap)]
    if isinstance(earlier, TimedLiteral):
        return [Constraint(ORIGIN, later, earlier.time + gap)]
    return [] if earlier.step == later.step else [Constraint(earlier, later, gap)]


def _rivals(plan: Plan) -> Iterator[tuple[_Event, _Event]]:
    """Pairs of events of which one writes what the other touches, in the order of their times."""
    events: list[tuple[tuple[float, int], _Event, set[Fact], set[Fact]]] = [
        ((each.time, 0), each, set(), {each.literal.fact}) for each in plan.timed
    ]
    for step in plan.steps:
        for at_end, happening in zip((False, True), step.happenings, strict=False):
            point, part = TimePoint(step.id, at_end), happening.as_step(step.id, step.call)
            read = part.terms.union([fact for fact, _ in part.preconditions])
            written = {fact for fact, _ in part.effects} | {each.term for each in part.updates}
            events.append((plan.events[point], point, read, written))
    writers: dict[Fact, _Event] = {}
    readers: dict[Fact, list[_Event]] = defaultdict(list)
    for _, event, read, written in sorted(events, key=lambda each: each[0]):
        rivals = [writers[key] for key in read | written if key in writers]
        rivals += [reader for key in written for reader in readers.pop(key, ())]
        yield from ((rival, event) for rival in dict.fromkeys(rivals))
        writers |= dict.fromkeys(written, event)
        for key in read - written:
            readers[key].append(event)
