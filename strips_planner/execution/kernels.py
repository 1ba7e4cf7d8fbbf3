"""The kernels of PLANEX (Fikes, Hart and Nilsson, 1972), for the cuts of a partial order.

A cut is a set of steps that is closed under predecessors: the work that is behind. Its kernel is
the conditions on the causal links that leave it. Sets of them are the bits of an integer.
"""

from collections.abc import Iterable, Set
from typing import NamedTuple

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Comparison
from strips_planner.model.numbers import Values
from strips_planner.model.plan import Plan


class Agenda(NamedTuple):
    """The steps still to take, in the plan's order, and those of them that can come first."""

    steps: list[int]
    ready: list[int]


class Kernels:
    """A plan's causal links, indexed by step. The index `goal` stands for the goal."""

    def __init__(self, plan: Plan) -> None:
        self.goal = len(plan.steps)
        conditions = dict.fromkeys(link.condition for link in plan.links)
        self._bits = {condition: 1 << place for place, condition in enumerate(conditions)}
        self._comparisons = [each for each in conditions if isinstance(each, Comparison)]
        linked = [each for each in conditions if isinstance(each, Literal)]
        self._positive = self.mask(literal for literal in linked if literal.positive)
        self._flips = {fact: self.mask([(fact, True), (fact, False)]) for fact, _ in linked}
        self.adds = [self.mask(step.effects) for step in plan.steps]
        self.deletes = [self.mask(map(Literal.negated, step.effects)) for step in plan.steps]
        self.needs = [0] * (self.goal + 1)
        self.supplies = [0] * self.goal
        self._suppliers: list[list[tuple[int, int]]] = [[] for _ in self.needs]
        for supplier, condition, consumer in plan.placed_links:
            bit = self._bits[condition]
            self.needs[consumer] |= bit
            self._suppliers[consumer].append((bit, supplier))
            if supplier >= 0:
                self.supplies[supplier] |= bit
        self._successors: list[list[int]] = [[] for _ in self.needs]
        for before, after in plan.orderings:
            self._successors[before].append(after)

    def mask(self, literals: Iterable[tuple[Fact, bool]]) -> int:
        """The bits of those of these distinct literals that are on some link."""
        return sum([self._bits.get(Literal(*literal), 0) for literal in literals])

    def false(self, facts: Set[Fact], values: Values, assumed: Iterable[Literal] = ()) -> int:
        """The linked conditions that are false, once the `assumed` literals are made true."""
        false = self._positive ^ sum(filter(None, map(self._flips.get, facts)))
        false |= sum(self._bits[each] for each in self._comparisons if not each.holds(values, {}))
        for literal in assumed:
            false = false & ~self._bits.get(literal, 0) | self._bits.get(literal.negated(), 0)
        return false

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
