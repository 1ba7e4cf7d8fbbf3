"""Steps that others lie inside, as two steps each, so that a cut can pass between their events.

The start adds a token that the end needs and deletes, and the goal needs the token gone. So no
kernel has one half without the other, unless the step is running.
"""

from collections import defaultdict
from dataclasses import replace
from heapq import heapify, heappop, heappush

from strips_planner.model.facts import Literal
from strips_planner.model.formulas import Condition
from strips_planner.model.plan import GOAL, INITIAL, Link, Plan
from strips_planner.model.step import Step, net
from strips_planner.model.temporal_network import ORIGIN, Constraint, TimePoint

_FIRST_END = -10  # ends count down from here, clear of the ids that plans give a meaning


def is_end(number: int) -> bool:
    return number <= _FIRST_END


def other_half(number: int) -> int:
    """The id of a step's end, given its own, or the reverse."""
    return _FIRST_END - number


def whole(number: int) -> int:
    return other_half(number) if is_end(number) else number


def opening(step: Step) -> Step:
    """A split step's start, which has its id and its duration. Any other step is itself."""
    if not step.split:
        return step
    half = step.happenings[0].lasting(step.duration).as_step(step.id, step.call)
    effects = half.effects | {token(step)}
    needs = half.preconditions | (step.invariants & step.preconditions) - half.effects
    half = replace(half, preconditions=needs, effects=effects, comparisons=step.comparisons)
    return replace(half, duration=step.duration, split=True)


def closing(step: Step) -> Step:
    half = step.happenings[1].lasting(step.duration).as_step(other_half(step.id), step.call)
    return replace(half, effects=half.effects | {token(step).negated()}, split=True)


def encloses(outer: Step, inner: Step) -> bool:
    """Whether `inner` needs, until its end, something that `outer` supplies only while it runs."""
    if not outer.split:
        return False
    lasting = inner.invariants.union(*[each.conditions for each in inner.happenings[1:]])
    needs = lasting if inner.durative else inner.preconditions
    passing = net(outer.happenings[0].changes) - outer.effects
    return not passing.isdisjoint(needs)


def halved(plan: Plan) -> Plan:
    """The plan with each split step in two, and a plain ordering for each constraint on steps."""
    split = {step.id: step for step in plan.steps if step.split}
    if not split and not plan.is_timed:
        return plan

    def half(event: TimePoint) -> int:
        return other_half(event.step) if event.at_end and event.step in split else event.step

    def supplier(number: int, condition: Condition) -> int:
        late = number in split and condition not in split[number].happenings[0].changes
        return other_half(number) if late else number

    def consumer(number: int, condition: Condition) -> int:
        step = split.get(number)
        early = not step or condition in {*step.happenings[0].conditions, *step.invariants}
        return number if early else other_half(number)

    pairs = {(half(c.earlier), half(c.later)) for c in plan.constraints if c.earlier != ORIGIN}
    links = [Link(supplier(a, each), each, consumer(b, each)) for a, each, b in plan.links]
    for number, step in split.items():
        running, end = token(step), other_half(number)
        pairs.add((number, end))
        links += [Link(INITIAL, running.negated(), number), Link(number, running, end)]
        links.append(Link(end, running.negated(), GOAL))
    steps = [h for s in plan.steps for h in ([opening(s), closing(s)] if s.split else [s])]
    orderings = [Constraint(TimePoint(a, True), TimePoint(b, False)) for a, b in sorted(pairs)]
    return Plan(_in_order(steps, pairs), tuple(orderings), tuple(links))


def token(step: Step) -> Literal:
    return Literal((";running", str(step.id)))  # no predicate can have this name


def _in_order(steps: list[Step], pairs: set[tuple[int, int]]) -> tuple[Step, ...]:
    """The steps in an order that the pairs allow, and as near to their own as that is."""
    places = {step.id: place for place, step in enumerate(steps)}
    successors, waiting = defaultdict(list), [0] * len(steps)
    for before, after in pairs:
        successors[places[before]].append(places[after])
        waiting[places[after]] += 1
    free = [place for place, count in enumerate(waiting) if not count]
    heapify(free)
    order = []
    while free:
        order.append(steps[place := heappop(free)])
        for successor in successors[place]:
            waiting[successor] -= 1
            if not waiting[successor]:
                heappush(free, successor)
    return tuple(order)
