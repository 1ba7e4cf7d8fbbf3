# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The resources of which a relaxed plan uses more than there is (Do and Kambhampati, 2003).

A resource is a variable that steps both need and use up, such as a charge.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import INFINITY, ceil
from cython.cimports.libcpp.vector import vector

if TYPE_CHECKING:
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.search.state_space import StateSpace


class Shortages:
    """The balance of a relaxed plan. Stock `2 * variable` runs down, and the next one fills up."""

    if TYPE_CHECKING:
        units: vector[cython.int]
        repeats: vector[cython.int]
        short_of: vector[cython.int]
        drawn: vector[cython.int]
        amounts: vector[cython.double]
        stocks: vector[Any]

    def __init__(self, space: StateSpace) -> None:
        unit: cython.int
        k: cython.int
        self.space, self.possible = space, False
        self.repeats.resize(space.units)
        self.stocks.resize(2 * space.numerics.variables)
        for unit in range(space.operators):
            for k in range(
                space.conditions.starts[unit], space.conditions.starts[unit + space.usable[unit]]
            ):
                self.possible |= self._draw(unit, space.conditions.items[k]) > 0

    def clear(self) -> cython.void:
        for unit in self.units:
            self.repeats[unit] = 0
        self.units.clear()
        self.short_of.clear()
        self.amounts.clear()

    def count(self, unit: cython.int, repeats: cython.int) -> cython.void:
        """Note a step of the relaxed plan."""
        if not self.repeats[unit]:
            self.units.push_back(unit)
        self.repeats[unit] = max(self.repeats[unit], repeats)

    def assess(self, state: cython.p_uchar) -> cython.int:
        """How many steps go short. `short_of` gets a bound on each resource, short by `amounts`."""
        unit: cython.int
        stock: cython.int
        k: cython.int
        self._balance(True)
        for unit in self.units:
            for k in range(
                self.space.conditions.starts[unit], self.space.conditions.starts[unit + 1]
            ):
                self._come_last(unit, self.space.conditions.items[k], state)
        steps: cython.double = 0
        for stock in self.drawn:
            if -INFINITY < self.stocks[stock].left < 0:
                steps += ceil(-self.stocks[stock].left / self.stocks[stock].bite)
                self.short_of.push_back(self.stocks[stock].literal)
                self.amounts.push_back(-self.stocks[stock].left)
            self.stocks[stock].bite = 0
        self.drawn.clear()
        self._balance(False)
        return cython.cast(cython.int, min(steps, 1 << 16))

    def _balance(self, adding: cython.bint) -> cython.void:
        """Sum the steps' fixed changes to each variable, or else clear those sums."""
        numerics = self.space.numerics
        unit: cython.int
        k: cython.int
        for unit in self.units:
            for k in range(numerics.effects.starts[unit], numerics.effects.starts[unit + 1]):
                change = numerics.changes[numerics.effects.items[k]]
                if not adding:
                    self.stocks[2 * change.variable].net = 0
                elif not change.assigns:
                    amount: cython.double = numerics.nodes[change.node].number
                    self.stocks[2 * change.variable].net += self.repeats[unit] * amount

    def _come_last(
        self, unit: cython.int, literal: cython.int, state: cython.p_uchar
    ) -> cython.void:
        """Note what would be left for a condition if its step came last, where that is the most."""
        numerics = self.space.numerics
        bite: cython.double = self._draw(unit, literal)
        if not bite > 0:
            return
        bound: cython.int = numerics.bound_of[literal >> 1]
        slope: cython.double = numerics.slopes[numerics.terms.starts[bound]]
        stock: cython.int = 2 * numerics.terms.items[numerics.terms.starts[bound]]
        left: cython.double = numerics.slack(bound, self.space.values(state))
        left += bite + slope * self.stocks[stock].net
        stock += slope < 0
        if not self.stocks[stock].bite:
            self.drawn.push_back(stock)
            self.stocks[stock].left = -INFINITY
        self.stocks[stock].bite = max(self.stocks[stock].bite, bite)
        if left > self.stocks[stock].left:
            self.stocks[stock].left, self.stocks[stock].literal = left, literal

    def _draw(self, unit: cython.int, literal: cython.int) -> cython.double:
        """What a unit takes from the slack of its own condition, if that bounds one variable."""
        bound: cython.int = self.space.numerics.bound_of[literal >> 1]
        terms = self.space.numerics.terms
        if bound < 0 or literal & 1 or terms.starts[bound + 1] - terms.starts[bound] != 1:
            return 0
        return -self.space.numerics.fixed_gain(unit, bound)
