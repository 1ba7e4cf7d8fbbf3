"""Phase 2 of DCOMP (Nilsson, 1980): ordering steps by their adders and deleters.

Each deleter of a condition must come after its consumer, or have an adder between them. The start
is a step before all others, which deletes what is false in it. A step enters the plan only as such
an adder, so one that another adder makes needless is dropped.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from strips_planner.classic.operators import Facts, Goal, Operator, holds
from strips_planner.classic.problem import Problem
from strips_planner.model.facts import Literal

START, GOAL = 0, 1
BUDGET = 100
"""Orderings to look at for each step. More find safer ones, slowly, and leave less to phase 3."""


type Conflict = tuple[int, Literal, int]
"""A consumer, a condition of it, and a deleter that threatens that."""


class Order(NamedTuple):
    """A partial order, in bit sets of steps. `later` has, for each step, all those after it."""

    used: int
    later: tuple[int, ...]
    waived: frozenset[tuple[int, Literal]] = frozenset()
    """The consumers and conditions that it leaves for phase 3."""

    def chained(self, *steps: int) -> "Order | None":
        """The order with these steps in it in sequence, or None if that makes a cycle."""
        used, later = self.used, self.later
        for first, second in pairwise(steps):
            if first == second or later[second] >> first & 1:
                return None
            used |= 1 << first
            tail = later[second] | 1 << second
            grown = [r | tail if k == first or r >> first & 1 else r for k, r in enumerate(later)]
            later = tuple(grown)
        return Order(used, later, self.waived)

    def sequence(self) -> list[int]:
        """Its steps without the start and the goal, the lowest number first where that is free."""
        waiting, done = members(self.used)[2:], []
        while waiting:
            ready = next(k for k in waiting if not any(self.later[j] >> k & 1 for j in waiting))
            done.append(ready)
            waiting.remove(ready)
        return done


class Analysis:
    """The adders and deleters of every condition of `steps`, which begin with start and goal."""

    def __init__(
        self, problem: Problem, state: Facts, goal: Goal, steps: Sequence[Operator]
    ) -> None:
        self._problem = problem
        self.steps = [Operator(("start",), (), (), ()), Operator(("goal",), goal, (), ()), *steps]
        self.adders: Counter[Literal] = Counter()
        needs = {need for step in self.steps for need in step.preconditions}
        initial = {need if holds(need, state) else need.negated() for need in needs}
        for index, effects in enumerate([initial, *[step.effects for step in self.steps[1:]]]):
            self.adders.update(dict.fromkeys(effects, 1 << index))

    def orders(self) -> list[Order]:
        """One safe order if there is any, else those that leave the fewest conditions unsafe."""
        size = len(self.steps)
        stack = [Order(1 << START | 1 << GOAL, ((1 << size) - 2, 0, *[1 << GOAL] * (size - 2)))]
        best: list[Order] = []
        for allowed in (0, size * size):
            agenda, budget = stack[:], BUDGET * size
            while agenda and budget:
                order = agenda.pop()
                if len(order.waived) > (len(best[0].waived) if best else allowed):
                    continue
                self._problem.spend()
                budget -= 1
                if (following := self._refinements(order)) is not None:
                    agenda += reversed(following)
                elif not order.waived:
                    return [self._without_needless(order)]
                else:
                    best = [*[old for old in best if len(old.waived) == len(order.waived)], order]
        return best

    def _refinements(self, order: Order) -> list[Order] | None:
        """The ways to settle the conflict that has the fewest, or None if there is no conflict."""
        options = ((each, self._remedies(order, each)) for each in self._conflicts(order))
        found = min(options, key=lambda option: len(option[1]), default=None)
        if found is None:
            return None
        (consumer, literal, deleter), remedies = found
        waiver = order._replace(waived=order.waived | {(consumer, literal)})
        return remedies if deleter == START else [*remedies, waiver]

    def _conflicts(self, order: Order) -> Iterator[Conflict]:
        later = order.later
        for consumer in members(order.used):
            for literal in self.steps[consumer].preconditions:
                adders = members(self.adders[literal] & order.used)
                before = sum(1 << adder for adder in adders if later[adder] >> consumer & 1)
                threats = self.adders[literal.negated()] & order.used & ~later[consumer]
                for deleter in members(threats & ~(1 << consumer)):
                    waived = deleter != START and (consumer, literal) in order.waived
                    if not later[deleter] & before and not waived:
                        yield consumer, literal, deleter

    def _remedies(self, order: Order, conflict: Conflict) -> list[Order]:
        """The orders that put the deleter last or an adder between, first one that is in use."""
        consumer, literal, deleter = conflict
        adders = self.adders[literal]
        spare = {self.steps[k].call: k for k in reversed(members(adders & ~order.used))}
        between = members(adders & order.used) + sorted(spare.values())
        ways = [order.chained(consumer, deleter)]
        ways += [order.chained(deleter, adder, consumer) for adder in between]
        return [way for way in ways if way is not None]

    def _without_needless(self, order: Order) -> Order:
        for step in reversed(order.sequence()):
            fewer = order._replace(used=order.used & ~(1 << step))
            if not any(self._conflicts(fewer)):
                order = fewer
        return order


def members(steps: int) -> list[int]:
    return [index for index in range(steps.bit_length()) if steps >> index & 1]
