"""The kernels of PLANEX (Fikes, Hart and Nilsson, 1972), for the cuts of a partial order.

A cut is a set of steps that is closed under predecessors: the work that is behind. Its kernel is
the conditions on the causal links that leave it. Sets of them are the bits of an integer.
"""

from collections.abc import Iterable, Set
from typing import NamedTuple

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Condition
from strips_planner.model.plan import Plan


class Agenda(NamedTuple):
    """The steps still to take, in the plan's order, and those of them that can come first."""

    steps: list[int]
    ready: list[int]


class Kernels:
    """A plan's causal links for literals, indexed by step. The index `goal` stands for the goal."""

    def __init__(self, plan: Plan) -> None:
        self.goal = len(plan.steps)
        links = [(a, each, b) for a, each, b in plan.placed_links if isinstance(each, Literal)]
        linked = dict.fromkeys(literal for _, literal, _ in links)
        self._bits: dict[Condition, int] = {each: 1 << place for place, each in enumerate(linked)}
        self._positive = self.mask(literal for literal in linked if literal.positive)
        self._flips = {fact: self.mask([(fact, True), (fact, False)]) for fact, _ in linked}
        self.adds = [self.mask(step.effects) for step in plan.steps]
        self.deletes = [self.mask(map(Literal.negated, step.effects)) for step in plan.steps]
        self.needs = [0] * (self.goal + 1)
        self.supplies = [0] * self.goal
        self._suppliers: list[list[tuple[int, int]]] = [[] for _ in self.needs]
        for supplier, literal, consumer in links:
            bit = self._bits[literal]
            self.needs[consumer] |= bit
            self._suppliers[consumer].append((bit, supplier))
            if supplier >= 0:
                self.supplies[supplier] |= bit
        self._successors: list[list[int]] = [[] for _ in self.needs]
        self._predecessors: list[list[int]] = [[] for _ in self.needs]
        for before, after in plan.orderings:
            self._successors[before].append(after)
            self._predecessors[after].append(before)

    def bit(self, condition: Condition) -> int:
        return self._bits.get(condition, 0)

    def mask(self, literals: Iterable[tuple[Fact, bool]]) -> int:
        """The bits of those of these distinct literals that are on some link."""
        return sum([self.bit(Literal(*literal)) for literal in literals])

    def flips(self, facts: Set[Fact]) -> int:
        """The linked literals that change when these facts do."""
        return sum(filter(None, map(self._flips.get, facts)))

    def false(self, facts: Set[Fact]) -> int:
        """The linked literals that are false."""
        return self._positive ^ self.flips(facts)

    def assuming(self, false: int, literals: Iterable[Literal]) -> int:
        """Those that are false once these literals are made true."""
        for literal in literals:
            false = false & ~self.bit(literal) | self.bit(literal.negated())
        return false

    def released(self, step: int, left: Set[int]) -> list[int]:
        """The successors of a step that follow none of the steps that are left."""
        return [s for s in self._successors[step] if left.isdisjoint(self._predecessors[s])]

    def highest(self, false: int) -> Agenda | None:
        """What is left after the largest cut whose kernel is true, if any is.

        The union of two true cuts is true, so there is one largest, and no search is needed. A step
        is left if it supplies a false literal to the goal or to a step that is left, or if it
        follows a step that is left. No cut is true if that reaches the start state.
        """
        left, waiting = {self.goal}, {self.goal}
        found = [self.goal]
        for step in found:
            for bit, supplier in self._suppliers[step]:
                if supplier not in left and bit & false:
                    if supplier < 0:
                        return None
                    left.add(supplier)
                    found.append(supplier)
            for successor in self._successors[step]:
                waiting.add(successor)
                if successor not in left:
                    left.add(successor)
                    found.append(successor)
        return Agenda(sorted(found[1:]), sorted(left - waiting))
