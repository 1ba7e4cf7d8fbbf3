# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The state space of a ground task.

A state is `bytes`: `width` with one bit for each fact, and then a double for each variable. Only
the first `key` tell states apart. Fact 0 is true in a state that an undefined number has broken.
"""

from array import array
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.math import isnan
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import GroundTask, Kind
from strips_planner.model.facts import Call
from strips_planner.model.numbers import Values

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.numerics import Numerics
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.numerics import Numerics

START = cython.declare(cython.int, Kind.START)
TIMED = cython.declare(cython.int, Kind.TIMED)


class StateSpace:
    """The successor function for one goal. Only units that can matter are `usable` and indexed.

    A plan also has to make `closing` true: every step has ended, and every timed literal has come.
    `helps` has the bounds that a unit may bring nearer, by `gains`, or by NaN if that varies.
    In a `lenient` space, steps may overrun their windows.
    """

    if TYPE_CHECKING:
        goal: vector[cython.int]
        closing: vector[cython.int]
        marks: vector[cython.int]
        kinds: vector[cython.uchar]
        exact: vector[cython.uchar]
        gains: vector[cython.double]
        owner: vector[cython.int]
        usable: vector[cython.uchar]
        relevant: vector[cython.uchar]
        inputs: vector[cython.int]
        derived: vector[cython.int]
        missing: vector[cython.int]
        all_missing: vector[cython.int]
        agenda: vector[cython.int]
        fired: vector[cython.int]

    def __init__(
        self,
        ground: GroundTask,
        goal: list[int],
        avoid: Callable[[Call], bool] | None = None,
        lenient: bool = False,
    ) -> None:
        owners: Table = ground.owners
        unit: cython.int
        self.ground, self.goal, self.lenient = ground, goal, lenient
        self.conditions, self.effects = ground.conditions, ground.effects
        self.operators = len(ground.calls)
        self.first_axiom = self.operators + len(owners)
        self.units = len(self.effects)
        self.literals = 2 * len(ground.facts)
        self.width = self.key = self.size = (len(ground.facts) + 63) // 64 * 8
        self.numeric, self.timed = ground.numeric is not None, ground.timed
        if ground.numeric is not None:
            self.numerics = Numerics(ground.numeric, len(ground.facts))
            self.size += 8 * self.numerics.variables
            self.key = self.size - 8 * self.numerics.tallies
        if self.timed:
            self._index_parts()
        self.children = owners.inverted(self.operators, cython.NULL)
        self.owner.assign(self.units, -1)
        for unit in range(self.first_axiom):
            self.owner[unit] = (
                unit if unit < self.operators else owners.items[unit - self.operators]
            )

        allowed: vector[cython.uchar]
        allowed.assign(self.units + 1, True)
        for unit in range(self.units):
            if self.conditions.has(unit, 0):
                allowed[unit] = False
            elif unit < self.operators:
                fated: cython.bint = self.timed and self.kinds[unit] == TIMED
                allowed[unit] = avoid is None or fated or not avoid(ground.call(unit))
            elif unit < self.first_axiom:
                allowed[unit] = allowed[self.owner[unit]]
        self._focus(allowed.data())
        made: Table = self._index_helpers() if self.numeric else self.effects
        self.achievers = made.inverted(self.literals, self.usable.data())
        self.watchers = self.conditions.inverted(self.literals, self.usable.data())
        self._index_axioms()

    def state(self, facts: Iterable[int], values: Values | None = None) -> bytes:
        bits = bytearray(self.width)
        for fact in facts:
            bits[fact >> 3] |= 1 << (fact & 7)
        if self.ground.numeric is not None:
            bits += array("d", self.ground.numeric.start(values or {})).tobytes()
            for bound in range(self.numerics.bounds.size() - 1):
                self.numerics.refresh(bits, self.values(bits), bound)
        self._derive(bits)
        return bytes(bits)

    def after(self, state: bytes, operators: Iterable[int]) -> bytes:
        bits = bytearray(state)
        for operator in operators:
            self.apply(bits, operator)
        return bytes(bits)

    def operators_for(self, state: bytes, calls: list[Call]) -> list[int]:
        """The operators of a valid plan's calls."""
        table: Table = self.ground.calls
        operator: cython.int
        numbers = {name: number for number, name in enumerate(self.ground.objects)}
        operators = []
        for call in calls:
            row = [self.ground.actions.index(call[0]), *[numbers[name] for name in call[1:]]]
            for operator in range(self.operators):
                if self.meets(state, operator) and table[operator] == row:
                    operators.append(operator)
                    break
            state = self.after(state, operators[len(operators) - 1 :])
        return operators

    def kernel(self, operators: list[int]) -> list[int]:
        """What must hold for these steps to reach the goal, by their unconditional effects."""
        needed: vector[cython.uchar]
        needed.resize(self.literals)
        literals: vector[cython.int] = self.goal
        literals.insert(literals.end(), self.closing.begin(), self.closing.end())
        operator: cython.int
        k: cython.int
        for k in literals:
            needed[k] = True
        for operator in reversed(operators):
            for k in range(self.effects.starts[operator], self.effects.starts[operator + 1]):
                needed[self.effects.items[k]] = False
            for k in range(self.conditions.starts[operator], self.conditions.starts[operator + 1]):
                needed[self.conditions.items[k]] = True
                literals.push_back(self.conditions.items[k])
        return [k for k in literals if needed[k]]

    def bases(self, fact: int) -> list[int]:
        """The facts that decide a derived one."""
        found, seen = [fact], {fact}
        for each in found:
            if each in self.ground.strata:
                parts = {
                    part >> 1 for unit in self.achievers[2 * each] for part in self.conditions[unit]
                }
                found += sorted(parts - seen)
                seen |= parts
        return [each for each in found if each not in self.ground.strata]

    def values(self, state: cython.p_uchar) -> cython.p_double:
        return cython.cast(cython.p_double, state + self.width)

    def is_bound(self, literal: cython.int) -> cython.bint:
        return self.numeric and self.numerics.bound_of[literal >> 1] >= 0

    def is_true(self, state: bytes, literal: cython.int) -> bool:
        return bool(self.holds(state, literal))

    def holds(self, state: cython.p_uchar, literal: cython.int) -> cython.bint:
        return (state[literal >> 4] >> (literal >> 1 & 7) ^ literal) & 1

    def meets(self, state: cython.p_uchar, unit: cython.int) -> cython.bint:
        """Whether the unit's own conditions hold."""
        k: cython.int
        for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
            if not self.holds(state, self.conditions.items[k]):
                return False
        return True

    def reaches_goal(self, state: cython.p_uchar) -> cython.bint:
        k: cython.size_t
        for k in range(self.goal.size()):
            if not self.holds(state, self.goal[k]):
                return False
        for k in range(self.closing.size()):
            if not self.holds(state, self.closing[k]):
                return False
        return not state[0] & 1

    def destroys(self, operator: cython.int, literal: cython.int) -> cython.bint:
        """Whether the operator's unconditional effects leave the literal false. An add wins."""
        if not self.effects.has(operator, literal ^ 1):
            return False
        return literal & 1 or not self.effects.has(operator, literal)

    def apply(self, state: cython.p_uchar, operator: cython.int) -> cython.void:
        """Change the state in place, and leave the units that took effect in `fired`."""
        k: cython.int
        n: cython.size_t
        negative: cython.int
        self.fired.clear()
        self.fired.push_back(operator)
        for k in range(self.children.starts[operator], self.children.starts[operator + 1]):
            if self.meets(state, self.operators + self.children.items[k]):
                self.fired.push_back(self.operators + self.children.items[k])
        for negative in range(1, -1, -1):
            for n in range(self.fired.size()):
                unit: cython.int = self.fired[n]
                for k in range(self.effects.starts[unit], self.effects.starts[unit + 1]):
                    literal: cython.int = self.effects.items[k]
                    if literal & 1 == negative and not self.holds(state, literal):
                        state[literal >> 4] ^= 1 << (literal >> 1 & 7)
        if self.numeric:
            units: cython.p_int = self.fired.data()
            if not self.numerics.apply(state, self.values(state), units, self.fired.size()):
                state[0] |= 1
        self._derive(state)

    def _derive(self, state: cython.p_uchar) -> cython.void:
        """Run the axioms. `inputs` are ordered so that each negation is final when it is read."""
        n: cython.size_t
        k: cython.int
        if self.derived.empty():
            return
        for n in range(self.derived.size()):
            state[self.derived[n] >> 3] &= ~(1 << (self.derived[n] & 7))
        self.missing = self.all_missing
        watchers: Table = self.axiom_watchers
        for n in range(self.inputs.size()):
            if self.holds(state, self.inputs[n]):
                self.agenda.push_back(self.inputs[n])
            while not self.agenda.empty():
                literal: cython.int = self.agenda.back()
                self.agenda.pop_back()
                for k in range(watchers.starts[literal], watchers.starts[literal + 1]):
                    axiom: cython.int = watchers.items[k]
                    self.missing[axiom] -= 1
                    if not self.missing[axiom]:
                        head: cython.int = self.effects.items[
                            self.effects.starts[self.first_axiom + axiom]
                        ]
                        if not self.holds(state, head):
                            state[head >> 4] |= 1 << (head >> 1 & 7)
                            self.agenda.push_back(head)

    def _focus(self, allowed: cython.p_uchar) -> cython.void:
        """Mark what is relevant, back from the goal."""
        makers: Table = self.effects.inverted(self.literals, allowed)
        k: cython.int
        self.usable.assign(self.units + 1, False)
        self.relevant.assign(self.literals, False)
        self.agenda = self.goal
        self.agenda.insert(self.agenda.end(), self.closing.begin(), self.closing.end())
        if self.numeric:
            self.exact.resize(self.numerics.variables)
            terms: Table = self.numerics.terms
            metric: cython.int = self.numerics.bounds.size() - 1
            for k in range(terms.starts[metric], terms.starts[metric + 1]):
                self._want_writers(terms.items[k], metric, 1, allowed)
        while not self.agenda.empty():
            literal: cython.int = self.agenda.back()
            self.agenda.pop_back()
            if literal < 0:
                self._want_inputs(-1 - literal, allowed)
            if literal < 0 or self.relevant[literal]:
                continue
            self.relevant[literal] = True
            if self.is_bound(literal):
                bound: cython.int = self.numerics.bound_of[literal >> 1]
                for k in range(terms.starts[bound], terms.starts[bound + 1]):
                    self._want_writers(terms.items[k], bound, -1 if literal & 1 else 1, allowed)
            for k in range(makers.starts[literal], makers.starts[literal + 1]):
                unit: cython.int = makers.items[k]
                self._want(unit, unit >= self.operators)
                if self.operators <= unit < self.first_axiom:
                    self._want(self.owner[unit], False)
            for k in range(makers.starts[literal ^ 1], makers.starts[(literal ^ 1) + 1]):
                if makers.items[k] >= self.operators:  # it may have to be kept from firing
                    self._want(makers.items[k], True)

    def _want(self, unit: cython.int, both_ways: cython.bint) -> cython.void:
        k: cython.int
        if self.usable[unit]:
            return
        self.usable[unit] = True
        if self.numeric and unit < self.first_axiom:
            self.agenda.push_back(-1 - unit)
        if self.timed and unit < self.operators and self.kinds[unit] == START:
            self.agenda.push_back(2 * self.marks[unit] + 1)
            self.closing.push_back(2 * self.marks[unit] + 1)
        for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
            literal: cython.int = self.conditions.items[k]
            if not self.relevant[literal]:
                self.agenda.push_back(literal)
            if both_ways and not self.relevant[literal ^ 1]:
                self.agenda.push_back(literal ^ 1)

    def _want_writers(
        self, variable: cython.int, bound: cython.int, sign: cython.int, allowed: cython.p_uchar
    ) -> cython.void:
        """Want a variable's writers: those that may move a bound this way, or with -1 all."""
        writers: Table = self.numerics.writers
        k: cython.int
        for k in range(writers.starts[variable], writers.starts[variable + 1]):
            unit: cython.int = writers.items[k]
            if allowed[unit] and not self.usable[self.owner[unit]]:
                if bound < 0 or not sign * self.numerics.fixed_gain(unit, bound) <= 0:
                    self._want(self.owner[unit], False)

    def _want_inputs(self, unit: cython.int, allowed: cython.p_uchar) -> cython.void:
        """Want all that decides a unit's updates, and whether they are defined."""
        numerics: Numerics = self.numerics
        k: cython.int
        for k in range(numerics.inputs.starts[unit], numerics.inputs.starts[unit + 1]):
            if self.exact[numerics.inputs.items[k]] < 2:
                self.exact[numerics.inputs.items[k]] = 2
                self._want_writers(numerics.inputs.items[k], -1, 0, allowed)
        for k in range(numerics.effects.starts[unit], numerics.effects.starts[unit + 1]):
            variable: cython.int = numerics.changes[numerics.effects.items[k]].variable
            if not self.exact[variable]:
                self.exact[variable] = 1
                if variable in numerics.undefined:
                    self._want_writers(variable, -1, 0, allowed)
        if unit < self.operators:
            for k in range(self.children.starts[unit], self.children.starts[unit + 1]):
                if allowed[self.operators + self.children.items[k]]:
                    self._want(self.operators + self.children.items[k], True)

    def _index_helpers(self) -> Table:
        """Fill `helps` and `gains`. Return each unit's effects, with the bounds that it helps."""
        numerics: Numerics = self.numerics
        made: Table = Table()
        seen: vector[cython.int]
        seen.assign(numerics.bounds.size(), -1)
        self.helps = Table()
        unit: cython.int
        k: cython.int
        n: cython.int
        literal: cython.int
        for unit in range(self.units):
            for k in range(self.effects.starts[unit], self.effects.starts[unit + 1]):
                made.items.push_back(self.effects.items[k])
            if self.usable[unit] and unit < self.first_axiom:
                for k in range(numerics.effects.starts[unit], numerics.effects.starts[unit + 1]):
                    variable: cython.int = numerics.changes[numerics.effects.items[k]].variable
                    for n in range(
                        numerics.watchers.starts[variable], numerics.watchers.starts[variable + 1]
                    ):
                        bound: cython.int = numerics.watchers.items[n]
                        if seen[bound] == unit:
                            continue
                        seen[bound] = unit
                        gain: cython.double = numerics.fixed_gain(unit, bound)
                        for literal in range(
                            2 * numerics.bounds[bound].fact, 2 * numerics.bounds[bound].fact + 2
                        ):
                            if self.relevant[literal] and (gain > 0 or isnan(gain)):
                                made.items.push_back(literal)
                                self.helps.items.push_back(literal)
                                self.gains.push_back(gain)
                            gain = -gain
            made.close()
            self.helps.close()
        return made

    def _index_parts(self) -> None:
        calls: Table = self.ground.calls
        marks: Table = self.ground.marks
        kinds: vector[cython.int] = [role.kind for role in self.ground.roles]
        operator: cython.int
        for operator in range(self.operators):
            self.kinds.push_back(kinds[calls.items[calls.starts[operator]]])
            marked: cython.bint = marks.starts[operator] < marks.starts[operator + 1]
            self.marks.push_back(marks.items[marks.starts[operator]] if marked else 0)
            if self.kinds[operator] == TIMED:
                self.closing.push_back(2 * self.marks[operator] + 1)

    def _index_axioms(self) -> None:
        """Number the axioms from 0, and give any without conditions a literal that always holds."""
        bodies: Table = Table()
        unit: cython.int
        k: cython.int
        literal: cython.int
        for unit in range(self.first_axiom, self.units):
            for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
                bodies.items.push_back(self.conditions.items[k])
            if self.conditions.starts[unit] == self.conditions.starts[unit + 1]:
                bodies.items.push_back(1)
            self.all_missing.push_back(bodies.items.size() - bodies.starts.back())
            bodies.close()
        self.axiom_watchers = bodies.inverted(self.literals, self.usable.data() + self.first_axiom)
        strata: dict[int, int] = self.ground.strata
        inputs = []
        for literal in range(self.literals if strata else 0):
            if literal & 1 and (self.relevant[literal] or self.relevant[literal ^ 1]):
                if literal >> 1 in strata:
                    self.derived.push_back(literal >> 1)
            if self.axiom_watchers.starts[literal] < self.axiom_watchers.starts[literal + 1]:
                if literal & 1 or literal >> 1 not in strata:
                    inputs.append((strata.get(literal >> 1, -1), literal))
        self.inputs = [pair[1] for pair in sorted(inputs)]
