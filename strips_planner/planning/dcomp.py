"""DCOMP's adder and deleter analysis (Nilsson, 1980): the orderings that a sequence really needs.

A condition is safe if each of its deleters comes after its consumer, or has an adder between them.
Here a valid sequence says which. The `dcomp` strategy has none yet, and searches for one.
Sets of steps are the bits of an integer.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from strips_planner.model.facts import Call, Literal
from strips_planner.model.formulas import Comparison, Condition
from strips_planner.model.plan import GOAL, INITIAL, Link, Plan
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.task import Task
from strips_planner.model.temporal_network import Constraint, TimePoint
from strips_planner.model.transition import apply_sequence
from strips_planner.planning.bounds import Bounds


def partial_order(task: Task, calls: list[Call], start: State | None = None) -> Plan:
    """The calls as a partial-order plan, in the order given. Raises `InvalidPlan`."""
    start = start or State.of(task)
    return deorder(start, *apply_sequence(start, calls, task.goal))


def deorder(start: State, steps: Sequence[Step], goal: Iterable[Condition]) -> Plan:
    """A plan in which a step follows only its suppliers, and the steps that it interferes with.

    Steps that change a number by the same call are taken one after the other.
    """
    bounds = Bounds(start) if start.universe.changing else None
    twins: dict[Call, int] = {}
    helpers: dict[Comparison, int] = {}
    users: dict[Literal, int] = defaultdict(int)
    deleters: dict[Literal, int] = defaultdict(int)
    suppliers: dict[Condition, int] = {}  # of a literal, its first adder since its last deleter
    ids = [*[step.id for step in steps], INITIAL]
    ends = [TimePoint(step.id, True) for step in steps]
    links: list[Link] = []
    constraints: list[Constraint] = []
    ancestors: list[int] = []
    for place, step in enumerate(steps):
        own, before, deletes = 1 << place, 0, step.deletes
        for literal in sorted(step.preconditions):
            supplier = suppliers.get(literal, -1)
            links.append(Link(ids[supplier], literal, step.id))
            before |= 0 if supplier < 0 else 1 << supplier
        if bounds:
            numeric, helpers = bounds.add(step, own)
            before |= numeric | twins.get(step.call, 0)
            twins[step.call] = own if step.updates else 0
        for comparison in step.comparisons:
            links.append(
                Link(ids[helpers.get(comparison, 0).bit_length() - 1], comparison, step.id)
            )
        for literal in step.uses:
            before |= deleters[literal]
            users[literal] |= own
        for literal in deletes:
            before |= users[literal]
            deleters[literal] |= own
            suppliers.pop(literal, None)
        for effect in step.effects:
            if deleters[effect] or (effect.fact in start.fluents) != effect.positive:
                suppliers.setdefault(effect, place)
        direct, implied = _reduce(before & ~own, ancestors)
        ancestors.append(implied)
        begins = TimePoint(step.id, False)
        constraints += [Constraint(ends[earlier], begins) for earlier in direct]
    for condition in goal:
        supplier = suppliers.get(condition, -1)
        if bounds and isinstance(condition, Comparison):
            supplier = bounds.read(condition, []).bit_length() - 1
        links.append(Link(ids[supplier], condition, GOAL))
    return Plan(tuple(steps), tuple(constraints), tuple(links))


def _reduce(before: int, ancestors: list[int]) -> tuple[list[int], int]:
    """Of a bit set of predecessors, those that the others do not imply; and all the ancestors."""
    direct, implied = [], 0
    while before:
        latest = before.bit_length() - 1
        direct.append(latest)
        implied |= ancestors[latest] | 1 << latest
        before &= ~implied
    return direct, implied
