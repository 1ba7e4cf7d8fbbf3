"""DCOMP's adder and deleter analysis: only the orderings that a sequential plan really needs.

A condition is safe if each of its deleters comes after its consumer, or has an adder between them.
Here a valid sequence says which. The `dcomp` strategy has none yet, and searches the same table.
Sets of steps are the bits of an integer.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.plan import Link, Plan, Step
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import trace


class Interactions:
    """The steps that add, delete and consume each literal, of those entered so far."""

    def __init__(self) -> None:
        self.adders: dict[tuple[Fact, bool], int] = defaultdict(int)
        self.deleters: dict[tuple[Fact, bool], int] = defaultdict(int)
        self.consumers: dict[tuple[Fact, bool], int] = defaultdict(int)

    def enter(
        self,
        index: int,
        needs: Iterable[Literal],
        effects: Iterable[Literal],
        locks: Set[Fact] = frozenset(),
    ) -> int:
        """Add a step, and return the steps that it may not overlap.

        They are those that consume what it deletes, or that pull the same fact the other way. A
        step deletes both values of a fact that it locks.
        """
        own, rivals = 1 << index, 0
        for literal in needs:
            self.consumers[literal] |= own
        for effect in effects:
            opposite = effect[0], not effect[1]
            rivals |= self.consumers[opposite] | self.deleters[effect]
            if effect[0] in locks:
                rivals |= self.consumers[effect] | self.deleters[opposite]
                self.deleters[effect] |= own
            self.adders[effect] |= own
            self.deleters[opposite] |= own
        return rivals & ~own

    def supplier(self, literal: Literal, start: Set[Fact]) -> int:
        """The first adder since the last deleter, in the order of entry. -1 is the start."""
        adders, last = self.adders[literal], self.deleters[literal].bit_length() - 1
        if last >= 0:
            adders = adders >> last << last
        elif (literal.fact in start) == literal.positive:
            return -1
        return (adders & -adders).bit_length() - 1


def partial_order(task: Task, calls: list[Call], start: State | None = None) -> Plan:
    """The calls as a partial-order plan, in the order given. Raises `InvalidPlan`."""
    start = start or State.of(task)
    return deorder(start, *trace(start, calls, task.goal))


def deorder(start: State, steps: Sequence[Step], goal: Iterable[Literal]) -> Plan:
    """Order traced steps by their causal links, and by what would threaten those links."""
    table, facts = Interactions(), start.fluents
    links: list[Link] = []
    orderings: list[tuple[int, int]] = []
    ancestors: list[int] = []
    starts: list[float] = []
    for index, step in enumerate(steps):
        before = 0
        for literal in sorted(step.needs):
            supplier = table.supplier(literal, facts)
            links.append(Link(supplier, literal, index))
            before |= 1 << supplier if supplier >= 0 else 0
        before |= table.enter(index, step.needs, step.effects, step.locks)
        direct, implied = _reduce(before, ancestors)
        ancestors.append(implied)
        orderings += [(earlier, index) for earlier in direct]
        starts.append(max([round(starts[k] + steps[k].duration, 9) for k in direct], default=0.0))
    links += [Link(table.supplier(each, facts), each, len(steps)) for each in sorted(set(goal))]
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
