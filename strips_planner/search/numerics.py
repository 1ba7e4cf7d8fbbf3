# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The numbers in a search state: evaluating expressions, applying updates, keeping bounds true."""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import NAN, fabs, isfinite, isnan, rint
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.numeric import NumericPart
from strips_planner.model.numbers import TOLERANCE

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
else:
    from cython.cimports.strips_planner.grounding.table import Table


class Numerics:
    """A `NumericPart` in compiled form. The last of `bounds` is no fact: it is the metric's.

    `terms` has each bound's variables, beside their `slopes`, and `watchers` the reverse. `inputs`
    has the variables that a unit's amounts and duration read, and `writers` each variable's units.
    """

    if TYPE_CHECKING:
        nodes: vector[Any]
        bounds: vector[Any]
        changes: vector[Any]
        bound_of: vector[cython.int]
        durations: vector[cython.int]
        longest: vector[cython.int]
        slopes: vector[cython.double]
        amounts: vector[cython.double]
        saved: vector[cython.double]

    def __init__(self, part: NumericPart, facts: int) -> None:
        count = len(part.variables)
        self.variables, self.tallies, self.metric = count, part.tallies, part.metric
        self.time = self.cost = 0.0
        self.undefined = part.undefined
        self.nodes.resize(len(part.nodes))
        k: cython.int
        for k, (operation, left, right, number) in enumerate(part.nodes):
            self.nodes[k].operation, self.nodes[k].number = operation, number
            self.nodes[k].left, self.nodes[k].right = left + count * (left < 0), right
        self.changes.resize(len(part.updates))
        for k, (variable, node, assigns) in enumerate(part.updates):
            self.changes[k].variable = variable % count
            self.changes[k].node, self.changes[k].assigns = node, assigns
        self.bound_of.assign(facts, -1)
        self.bounds.resize(len(part.bounds) + 1)
        self.terms = Table()
        for k, (fact, node, strict, slopes) in enumerate([*part.bounds, (0, 0, False, part.gains)]):
            self.bounds[k].fact, self.bounds[k].node = fact, node
            self.bounds[k].least = TOLERANCE * (1.000001 if strict else -1)
            self.bound_of[fact] = k if fact else -1
            self.terms.append([variable % count for variable in slopes])
            for slope in slopes.values():
                self.slopes.push_back(slope)
        facts_only: vector[cython.uchar]
        facts_only.assign(len(part.bounds), True)
        facts_only.push_back(False)
        self.watchers = self.terms.inverted(count, facts_only.data())
        self.effects, self.durations, self.longest = part.effects, part.durations, part.longest
        self.inputs = Table()
        written: Table = Table()
        unit: cython.int
        for unit in range(len(self.effects)):
            for k in range(self.effects.starts[unit], self.effects.starts[unit + 1]):
                self._collect(self.changes[self.effects.items[k]].node)
                if not written.is_open_with(self.changes[self.effects.items[k]].variable):
                    written.items.push_back(self.changes[self.effects.items[k]].variable)
            if unit < cython.cast(cython.int, self.durations.size()):
                self._collect(self.durations[unit])
                self._collect(self.longest[unit])
            self.inputs.close()
            written.close()
        self.writers = written.inverted(count, cython.NULL)

    def value(self, node: cython.int, values: cython.p_double) -> cython.double:
        """The value of an expression, or NaN. Operations are numbered as in `NumericPart`."""
        operation: cython.int = self.nodes[node].operation
        if operation < 2:
            return values[self.nodes[node].left] if operation else self.nodes[node].number
        if operation > 7:
            return self.time if operation == 8 else self.cost
        left: cython.double = self.value(self.nodes[node].left, values)
        right: cython.double = self.value(self.nodes[node].right, values)
        if operation < 4:
            return left + right if operation == 2 else left - right
        if operation < 6:
            return left * right if operation == 4 else left / right if right else NAN
        return left if isnan(left) or (left < right if operation == 6 else left > right) else right

    def slack(self, bound: cython.int, values: cython.p_double) -> cython.double:
        """How far a bound is from failing. It holds if that is 0 or more."""
        return self.value(self.bounds[bound].node, values) - self.bounds[bound].least

    def slope(self, bound: cython.int, variable: cython.int) -> cython.double:
        k: cython.int
        for k in range(self.terms.starts[bound], self.terms.starts[bound + 1]):
            if self.terms.items[k] == variable:
                return self.slopes[k]
        return 0

    def refresh(
        self, state: cython.p_uchar, values: cython.p_double, bound: cython.int
    ) -> cython.void:
        fact: cython.int = self.bounds[bound].fact
        state[fact >> 3] &= ~(1 << (fact & 7))
        state[fact >> 3] |= (self.slack(bound, values) >= 0) << (fact & 7)

    def apply(
        self, state: cython.p_uchar, values: cython.p_double, units: cython.p_int, count: cython.int
    ) -> cython.bint:
        """Make the updates of an operator and its fired effects. False if one is undefined."""
        n: cython.int
        k: cython.int
        watcher: cython.int
        if (
            self.durations[units[0]] >= 0
            and not self.value(self.durations[units[0]], values) > -1e-9
        ):
            return False
        defined: cython.bint = self._write(values, units, count)
        for n in range(count):
            for k in range(self.effects.starts[units[n]], self.effects.starts[units[n] + 1]):
                variable: cython.int = self.changes[self.effects.items[k]].variable
                for watcher in range(
                    self.watchers.starts[variable], self.watchers.starts[variable + 1]
                ):
                    self.refresh(state, values, self.watchers.items[watcher])
        return defined

    def fixed_gain(self, unit: cython.int, bound: cython.int) -> cython.double:
        """What a unit adds to a bound's slack, or NaN if that depends on the state."""
        gain: cython.double = 0
        k: cython.int
        for k in range(self.effects.starts[unit], self.effects.starts[unit + 1]):
            change = self.changes[self.effects.items[k]]
            slope: cython.double = self.slope(bound, change.variable)
            if slope and (change.assigns or self.nodes[change.node].operation):
                return NAN
            gain += slope * self.nodes[change.node].number if slope else 0
        return gain

    def is_reset(self, unit: cython.int, bound: cython.int) -> cython.bint:
        """Whether a unit leaves a bound the same in every state, by assigning its one variable."""
        fixed: cython.bint = False
        k: cython.int
        for k in range(self.effects.starts[unit], self.effects.starts[unit + 1]):
            change = self.changes[self.effects.items[k]]
            if self.slope(bound, change.variable):
                fixed = change.assigns and not self.nodes[change.node].operation
        return fixed and self.terms.starts[bound + 1] - self.terms.starts[bound] == 1

    def slack_after(
        self, unit: cython.int, bound: cython.int, values: cython.p_double
    ) -> cython.double:
        k: cython.int
        first: cython.int = self.effects.starts[unit]
        self.saved.clear()
        for k in range(first, self.effects.starts[unit + 1]):
            self.saved.push_back(values[self.changes[self.effects.items[k]].variable])
        self._write(values, cython.address(unit), 1)
        slack: cython.double = self.slack(bound, values)
        for k in range(first, self.effects.starts[unit + 1]):
            values[self.changes[self.effects.items[k]].variable] = self.saved[k - first]
        return slack

    def _write(
        self, values: cython.p_double, units: cython.p_int, count: cython.int
    ) -> cython.bint:
        """`numbers.updated`, in place."""
        n: cython.int
        k: cython.int
        self.amounts.clear()
        for n in range(count):
            for k in range(self.effects.starts[units[n]], self.effects.starts[units[n] + 1]):
                self.amounts.push_back(self.value(self.changes[self.effects.items[k]].node, values))
        defined: cython.bint = True
        done: cython.int = 0
        for n in range(count):
            for k in range(self.effects.starts[units[n]], self.effects.starts[units[n] + 1]):
                change = self.changes[self.effects.items[k]]
                new: cython.double = self.amounts[done] + (
                    0 if change.assigns else values[change.variable]
                )
                rounded: cython.double = rint(new * 1e6) / 1e6 + 0.0
                values[change.variable] = (
                    rounded if fabs(rounded - new) <= 1e-14 * (1 + fabs(new)) else new
                )
                defined &= isfinite(new) != 0
                done += 1
        return defined

    def _collect(self, node: cython.int) -> cython.void:
        """Add an expression's variables to the open row of `inputs`."""
        if node < 0 or not 0 < self.nodes[node].operation < 8:
            return
        if self.nodes[node].operation > 1:
            self._collect(self.nodes[node].left)
            self._collect(self.nodes[node].right)
        elif not self.inputs.is_open_with(self.nodes[node].left):
            self.inputs.items.push_back(self.nodes[node].left)
