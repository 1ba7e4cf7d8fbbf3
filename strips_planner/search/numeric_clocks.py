# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""When numbers let a step start: the rule of `planning.bounds`, with times for sets of steps."""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import INFINITY, NAN, fabs, isnan
from cython.cimports.libcpp.vector import vector

if TYPE_CHECKING:
    from strips_planner.search.numerics import Numerics
else:
    from cython.cimports.strips_planner.search.numerics import Numerics


class NumericClocks:
    """Side `2 * variable` is for the steps that want it high, and the next for the others.

    A step is first only tried. To take it, give its bounds and its changes again, and `commit`.
    """

    if TYPE_CHECKING:
        sides: vector[Any]
        blank: vector[Any]
        read: vector[cython.int]
        bearable: vector[cython.double]

    def __init__(self, numerics: Numerics) -> None:
        side: cython.int
        self.numerics = numerics
        self.blank.resize(2 * numerics.variables)
        for side in range(2 * numerics.variables):
            self.blank[side].slack = INFINITY

    def reset(self) -> cython.void:
        self.sides = self.blank

    def bound(
        self, bound: cython.int, values: cython.p_double, exact: cython.bint, commit: cython.bint
    ) -> cython.double:
        """When a bound holds in every order or, if `exact`, its variables have settled."""
        first: cython.int = self.numerics.terms.starts[bound]
        last: cython.int = self.numerics.terms.starts[bound + 1]
        variables: cython.p_int = self.numerics.terms.items.data()
        slopes: cython.p_double = self.numerics.slopes.data()
        doubt: cython.double = 0
        ready: cython.double = 0
        k: cython.int
        for k in range(first, last):
            doubt += self.sides[2 * variables[k] + (slopes[k] < 0)].margin * fabs(slopes[k])
        slack: cython.double = self.numerics.slack(bound, values)
        wholly: cython.bint = not doubt <= slack
        slack -= 0 if wholly else doubt
        for k in range(first, last):
            side: cython.int = 2 * variables[k] + (slopes[k] < 0)
            if exact or isnan(doubt):
                ready = max(
                    ready, self._rely(side, 0, True, commit), self._rely(side ^ 1, 0, True, commit)
                )
            else:
                share: cython.double = slack / fabs(slopes[k]) / (last - first)
                ready = max(ready, self._rely(side, share, wholly, commit))
        return ready

    def changes(
        self, unit: cython.int, values: cython.p_double, end: cython.double
    ) -> cython.double:
        """When a unit may read its inputs and make its updates. It does, unless `end` is -1."""
        numerics: Numerics = self.numerics
        commit: cython.bint = end >= 0
        ready: cython.double = 0
        k: cython.int
        side: cython.int
        for k in range(numerics.inputs.starts[unit], numerics.inputs.starts[unit + 1]):
            for side in range(2 * numerics.inputs.items[k], 2 * numerics.inputs.items[k] + 2):
                ready = max(ready, self._rely(side, 0, True, commit))
        for k in range(numerics.effects.starts[unit], numerics.effects.starts[unit + 1]):
            change = numerics.changes[numerics.effects.items[k]]
            gain: cython.double = NAN if change.assigns else numerics.value(change.node, values)
            for side in range(2 * change.variable, 2 * change.variable + 2):
                if change.assigns:
                    ready = max(ready, self._rely(side, 0, True, commit))
                if not gain > 0:
                    ready = max(ready, self._harm(side, -gain, commit))
                elif commit:
                    self.sides[side].pending = max(self.sides[side].pending, end)
                    self.sides[side].margin += gain
                if commit and change.assigns:
                    self.sides[side].supplied = self.sides[side].gate = end
                gain = -gain
        return ready

    def commit(self, end: cython.double) -> cython.void:
        """Make the step a reader of all that it has relied on."""
        n: cython.size_t
        for n in range(self.read.size()):
            self.sides[self.read[n]].readers = max(self.sides[self.read[n]].readers, end)
            self.sides[self.read[n]].slack = min(self.sides[self.read[n]].slack, self.bearable[n])
        self.read.clear()
        self.bearable.clear()

    def _rely(
        self, side: cython.int, slack: cython.double, wholly: cython.bint, commit: cython.bint
    ) -> cython.double:
        ready: cython.double = max(self.sides[side].supplied, self.sides[side].pending * wholly)
        if commit:
            self.read.push_back(side)
            self.bearable.push_back(slack)
        if commit and wholly:
            self.sides[side].supplied, self.sides[side].margin = ready, 0
        return ready

    def _harm(self, side: cython.int, amount: cython.double, commit: cython.bint) -> cython.double:
        spent: cython.bint = not amount <= self.sides[side].slack
        ready: cython.double = max(self.sides[side].gate, self.sides[side].readers * spent)
        if commit:
            self.sides[side].gate = ready
            self.sides[side].slack = INFINITY if spent else self.sides[side].slack - amount
        return ready
