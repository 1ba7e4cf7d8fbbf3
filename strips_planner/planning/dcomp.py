"""DCOMP's adder and deleter analysis: only the orderings that a sequential plan really needs.

A condition is safe if each of its deleters comes after its consumer, or has an adder between them.
Here a valid sequence says which. The `dcomp` strategy has none yet, and searches the same table.
Sets of steps are the bits of an integer.
"""

from collections.abc import Iterable, Sequence, Set

from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.plan import Link, Plan, Step
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import trace


class Roles:
    """The steps that add, delete and consume one literal."""

    __slots__ = ("adders", "consumers", "deleters", "opposite", "supplier")

    def __init__(self, supplier: int | None, opposite: "Roles | None" = None) -> None:
        self.adders = self.deleters = self.consumers = 0
        self.supplier = supplier
        """The first adder entered since the last deleter. -1 is the start state."""
        self.opposite: Roles = opposite or Roles(None if supplier else -1, self)


class Interactions(dict[Literal, Roles]):
    """The roles of the steps entered so far, for each literal."""

    def __init__(self, start: Set[Fact]) -> None:
        self._start = start
        self._facts: dict[Fact, Roles] = {}

    def __missing__(self, literal: Literal) -> Roles:
        fact, positive = literal
        if (true := self._facts.get(fact)) is None:
            true = self._facts[fact] = Roles(-1 if fact in self._start else None)
        self[literal] = roles = true if positive else true.opposite
        return roles

    def write(self, step: int, effects: Iterable[Literal], locks: Set[Fact] = frozenset()) -> int:
        """Enter a step's effects, and return the steps that it may not overlap.

        They are those that consume what it deletes, or that pull the same fact the other way. A
        step deletes both values of a fact that it locks.
        """
        own, rivals = 1 << step, 0
        for effect in effects:
            made = self[effect]
            lost = made.opposite
            rivals |= lost.consumers | made.deleters
            if locks and effect.fact in locks:
                rivals |= made.consumers | lost.deleters
                made.deleters |= own
                made.supplier = None
            if made.supplier is None:
                made.supplier, lost.supplier = step, None
            made.adders |= own
            lost.deleters |= own
        return rivals & ~own


def partial_order(task: Task, calls: list[Call], start: State | None = None) -> Plan:
    """The calls as a partial-order plan, in the order given. Raises `InvalidPlan`."""
    start = start or State.of(task)
    return deorder(start, *trace(start, calls, task.goal))


def deorder(start: State, steps: Sequence[Step], goal: Iterable[Literal]) -> Plan:
    """Order traced steps by their causal links, and by what would threaten those links."""
    table = Interactions(start.fluents)
    links: list[Link] = []
    orderings: list[tuple[int, int]] = []
    ancestors: list[int] = []
    starts: list[float] = []

    def link(needs: Iterable[Literal], consumer: int) -> int:
        own, suppliers = 1 << consumer, 0
        for literal in sorted(needs):
            roles = table[literal]
            roles.consumers |= own
            if (supplier := roles.supplier) is None or supplier < 0:
                supplier = -1  # a static fact is not among the fluents
            else:
                suppliers |= 1 << supplier
            links.append(Link(supplier, literal, consumer))
        return suppliers

    for index, step in enumerate(steps):
        before = link(step.needs, index) | table.write(index, step.effects, step.locks)
        direct, implied = _reduce(before, ancestors)
        ancestors.append(implied)
        orderings += [(earlier, index) for earlier in direct]
        starts.append(max([round(starts[k] + steps[k].duration, 9) for k in direct], default=0.0))
    link(set(goal), len(steps))
    return Plan(tuple(steps), tuple(sorted(orderings)), tuple(links), tuple(starts))


def _reduce(before: int, ancestors: list[int]) -> tuple[list[int], int]:
    """Of a bit set of predecessors, those that the others do not imply; and all the ancestors."""
    direct, implied = [], 0
    while before:
        latest = before.bit_length() - 1
        direct.append(latest)
        implied |= ancestors[latest] | 1 << latest
        before &= ~implied
    return direct, implied
