"""Two reasons to drop a goal: it can never hold, or an easier one is already being sought."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from strips_planner.classic.operators import Facts, Goal, Operator, holds
from strips_planner.model.facts import Literal
from strips_planner.model.limits import Deadline


class Invariants:
    """The mutexes: pairs of literals that no reachable state has, as `holding a` and `handempty`.

    The early planners were told these. Here h² (Haslum and Geffner, 2000) finds them: a pair is
    possible if the start has it, or if an operator makes one and makes or keeps the other. It knows
    the literals of the goal and of the operators' preconditions.
    """

    def __init__(
        self, start: Facts, goal: Goal, operators: Sequence[Operator], deadline: Deadline
    ) -> None:
        known = dict.fromkeys([*goal, *[need for each in operators for need in each.preconditions]])
        self._bits = {literal: 1 << place for place, literal in enumerate(known)}
        self._reached = self._mask(literal for literal in known if holds(literal, start))
        self._beside = {
            bit: self._reached * bool(bit & self._reached) for bit in self._bits.values()
        }
        grown = True
        while grown:
            grown = False
            for operator in operators:
                deadline.tick()
                grown |= self._apply(operator)

    def allow(self, goal: Iterable[Literal]) -> bool:
        """Whether a goal may hold. False only if no reachable state satisfies it."""
        goal = list(goal)
        wanted = self._mask(goal)
        return self._compatible(goal) & wanted == wanted

    def clash(self, goal: Iterable[Literal]) -> Goal:
        """One literal, or else two, that make a goal impossible. Empty if there are none."""
        goal = list(goal)
        parts = (part for size in (1, 2) for part in combinations(goal, size))
        return () if self.allow(goal) else next(part for part in parts if not self.allow(part))

    def _mask(self, literals: Iterable[Literal]) -> int:
        return sum({self._bits.get(literal, 0) for literal in literals})

    def _compatible(self, goal: Iterable[Literal]) -> int:
        """The literals that can hold beside each of these."""
        compatible = self._reached
        for literal in goal:
            compatible &= self._beside.get(self._bits.get(literal, 0), 0)
        return compatible

    def _apply(self, operator: Operator) -> bool:
        """Record the pairs that can hold after an operator, and say if any is new."""
        if not self.allow(operator.preconditions):
            return False
        made = self._mask(operator.effects)
        lost = self._mask(map(Literal.negated, operator.effects))
        after = self._compatible(operator.preconditions) & ~lost | made
        self._reached |= made
        grown = False
        for bit in filter(None, map(self._bits.get, operator.effects)):
            while new := after & ~self._beside[bit]:
                other = new & -new
                self._beside[bit] |= other
                self._beside[other] |= bit
                grown = True
        return grown


class SubsumptionIndex:
    """Ground goals, in a trie that finds one that is a part of another."""

    def __init__(self) -> None:
        self._owner: int | None = None
        self._next: dict[Literal, SubsumptionIndex] = {}

    def add(self, goal: Iterable[Literal], owner: int) -> None:
        node = self
        for literal in sorted(goal):
            node = node._next.get(literal) or node._next.setdefault(literal, SubsumptionIndex())
        node._owner = owner

    def subsumer(self, goal: frozenset[Literal]) -> int | None:
        """The owner of a goal that asks for no more than this one."""
        nodes = [self]
        while nodes:
            node = nodes.pop()
            if node._owner is not None:
                return node._owner
            nodes += [child for literal, child in node._next.items() if literal in goal]
        return None
