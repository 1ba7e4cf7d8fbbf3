"""Cutting steps out of a partial-order plan, and joining a new plan to what is left of an old."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import replace
from graphlib import TopologicalSorter

from strips_planner.model.facts import Fact
from strips_planner.model.formulas import Comparison, Condition
from strips_planner.model.plan import GOAL, INITIAL, TIMED, Link, Plan
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import ORIGIN, Constraint, TimePoint

NO_PLAN = Plan((), (), ())


def followers(plan: Plan, ids: Iterable[int]) -> set[int]:
    """These steps, and all that have to wait for one of them."""
    later = defaultdict(list)
    for constraint in plan.constraints:
        later[constraint.earlier.step].append(constraint.later.step)
    return _closure(ids, later) - {INITIAL}


def suppliers(plan: Plan, wanted: Callable[[Condition], bool]) -> set[int]:
    """The steps that the wanted conditions of the goal rest on: by causal links, or by numbers."""
    earlier: dict[int, list[int]] = defaultdict(list)
    writer: dict[Fact, int] = {}
    for step in plan.steps:
        touched = step.terms.union(update.term for update in step.updates)
        earlier[step.id] += [writer[term] for term in touched if term in writer]
        writer |= {update.term: step.id for update in step.updates}
    for supplier, condition, consumer in plan.links:
        if consumer == GOAL and isinstance(condition, Comparison) and wanted(condition):
            earlier[GOAL] += [writer[term] for term in condition.terms() if term in writer]
        elif consumer != GOAL or wanted(condition):
            earlier[consumer].append(supplier)
    return _closure([GOAL], earlier) - {INITIAL, GOAL}


def forerunners(plan: Plan, ids: Iterable[int]) -> set[int]:
    """These steps, and all that one of them has to wait for before it can end."""
    earlier = defaultdict(list)
    for constraint in plan.constraints:
        earlier[constraint.later.step].append(constraint.earlier.step)
    return _closure(ids, earlier) - {INITIAL}


def restricted(
    plan: Plan, ids: Set[int], wanted: Callable[[Condition], bool] = lambda _: True
) -> Plan:
    """The plan of these steps, in the same order, for the wanted conditions of its goal.

    What any other step supplied is expected of the start state.
    """
    kept = {*ids, INITIAL, TIMED}

    def needed(links: Iterable[Link]) -> tuple[Link, ...]:
        return tuple(
            Link(supplier if supplier in kept else INITIAL, condition, consumer)
            for supplier, condition, consumer in links
            if (wanted(condition) if consumer == GOAL else consumer in ids)
        )

    return replace(
        plan,
        steps=tuple(step for step in plan.steps if step.id in ids),
        constraints=_bridged(plan, kept),
        links=needed(plan.links),
        timed_links=needed(plan.timed_links),
    )


def _bridged(plan: Plan, kept: Set[int]) -> tuple[Constraint, ...]:
    """The constraints among the kept steps, and the orderings that ran through the others."""
    if all(step.id in kept for step in plan.steps):
        return plan.constraints
    own = [Constraint(TimePoint(s.id, False), TimePoint(s.id, True)) for s in plan.steps]
    network = [*plan.constraints, *(each for each in own if each.later.step not in kept)]
    order = TopologicalSorter[TimePoint]()
    for each in [*plan.constraints, *own]:
        order.add(each.later, each.earlier)
    rank = {point: place for place, point in enumerate(order.static_order())}
    nearest: dict[TimePoint, dict[TimePoint, float]] = defaultdict(dict)
    constraints = []
    for each in sorted(network, key=lambda each: rank[each.later]):
        direct = each.earlier.step in kept
        sources = {each.earlier: each.least} if direct else nearest[each.earlier]
        if each.later.step not in kept:
            known = nearest[each.later]
            known |= {
                point: max(least, known.get(point, least)) for point, least in sources.items()
            }
        elif direct:
            constraints.append(each)
        else:
            bridges = [Constraint(point, each.later, least) for point, least in sources.items()]
            constraints += [c for c in bridges if c.earlier.step != c.later.step]
    return tuple(dict.fromkeys(constraints))


def renumbered(plan: Plan, ids: Mapping[int, int]) -> Plan:
    def point(event: TimePoint) -> TimePoint:
        return TimePoint(ids.get(event.step, event.step), event.at_end)

    def links(old: Iterable[Link]) -> tuple[Link, ...]:
        return tuple(Link(ids.get(a, a), condition, ids.get(b, b)) for a, condition, b in old)

    return replace(
        plan,
        steps=tuple(replace(step, id=ids[step.id]) for step in plan.steps),
        constraints=tuple(
            each._replace(earlier=point(each.earlier), later=point(each.later))
            for each in plan.constraints
        ),
        links=links(plan.links),
        timed_links=links(plan.timed_links),
    )


def shifted(plan: Plan, seconds: float) -> Plan:
    """The plan with its times counted from so much later."""
    constraints = [
        each._replace(least=each.least - seconds, most=each.most - seconds)
        if each.earlier == ORIGIN
        else each
        for each in plan.constraints
    ]
    timed = [each._replace(time=each.time - seconds) for each in plan.timed]
    return replace(plan, constraints=tuple(constraints), timed=tuple(timed))


def spliced(old: Plan, new: Plan) -> Plan:
    """`old`, then `new`, which was planned from the state that `old` leaves and has the goal.

    A new step waits only for the old ones that it interferes with.
    """
    if not old.steps:
        return new
    last: dict[Condition, int] = {each: step.id for step in old.steps for each in step.effects}
    links = [link for link in old.links if link.consumer != GOAL]
    links += [
        link._replace(supplier=last.get(link.condition, INITIAL))
        if link.supplier == INITIAL
        else link
        for link in new.links
    ]
    return replace(
        new,
        steps=old.steps + new.steps,
        constraints=(*old.constraints, *_orderings(old, new), *new.constraints),
        links=tuple(links),
        timed_links=(
            *(each for each in old.timed_links if each.consumer != GOAL),
            *new.timed_links,
        ),
    )


def _orderings(old: Plan, new: Plan) -> list[Constraint]:
    """The orderings of old steps before new ones, less those that others imply.

    Sets of old steps are the bits of an integer.
    """
    touching: dict[Fact, int] = defaultdict(int)
    for place, step in enumerate(old.steps):
        for fact in _touched(step):
            touching[fact] |= 1 << place
    ancestors = [1 << place for place in range(len(old.steps))]
    for before, after in sorted(old.orderings, key=lambda pair: pair[1]):
        ancestors[after] |= ancestors[before]
    predecessors = defaultdict(list)
    for before, after in new.orderings:
        predecessors[after].append(before)
    orderings, follows = [], [0] * len(new.steps)
    for place, step in enumerate(new.steps):
        candidates = 0
        for fact in _touched(step):
            candidates |= touching[fact]
        for before in predecessors[place]:
            follows[place] |= follows[before]
        while candidates := candidates & ~follows[place]:
            latest = candidates.bit_length() - 1
            candidates ^= 1 << latest
            if old.steps[latest].interference(step):
                orderings.append(_ordering(old.steps[latest].id, step.id))
                follows[place] |= ancestors[latest]
    return orderings


def _touched(step: Step) -> set[Fact]:
    facts = {literal.fact for literal in step.uses} | step.resources
    return facts.union(step.terms, [update.term for update in step.updates])


def _ordering(first: int, second: int) -> Constraint:
    return Constraint(TimePoint(first, True), TimePoint(second, False))


def _closure(roots: Iterable[int], edges: Mapping[int, list[int]]) -> set[int]:
    found, left = set(roots), list(roots)
    while left:
        fresh = set(edges.get(left.pop(), ())) - found
        found |= fresh
        left += fresh
    return found
