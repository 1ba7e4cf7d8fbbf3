# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The state space of a ground task. A state is `bytes`, with one bit for each fact."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import cython
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import GroundTask
from strips_planner.model.facts import Call

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
else:
    from cython.cimports.strips_planner.grounding.table import Table


class StateSpace:
    """The successor function for one goal. Only units that can matter are `usable` and indexed."""

    if TYPE_CHECKING:
        goal: vector[cython.int]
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
        self, ground: GroundTask, goal: list[int], avoid: Callable[[Call], bool] | None = None
    ) -> None:
        owners: Table = ground.owners
        unit: cython.int
        self.ground, self.goal = ground, goal
        self.conditions, self.effects = ground.conditions, ground.effects
        self.operators = len(ground.calls)
        self.first_axiom = self.operators + len(owners)
        self.units = len(self.effects)
        self.literals = 2 * len(ground.facts)
        self.width = (len(ground.facts) + 63) // 64 * 8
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
                allowed[unit] = avoid is None or not avoid(ground.call(unit))
            elif unit < self.first_axiom:
                allowed[unit] = allowed[self.owner[unit]]
        self._focus(allowed.data())
        self.achievers = self.effects.inverted(self.literals, self.usable.data())
        self.watchers = self.conditions.inverted(self.literals, self.usable.data())
        self._index_axioms()

    def state(self, facts: Iterable[int]) -> bytes:
        bits = bytearray(self.width)
        for fact in facts:
            bits[fact >> 3] |= 1 << (fact & 7)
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
        return True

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
        while not self.agenda.empty():
            literal: cython.int = self.agenda.back()
            self.agenda.pop_back()
            if self.relevant[literal]:
                continue
            self.relevant[literal] = True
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
        for k in range(self.conditions.starts[unit], self.conditions.starts[unit + 1]):
            literal: cython.int = self.conditions.items[k]
            if not self.relevant[literal]:
                self.agenda.push_back(literal)
            if both_ways and not self.relevant[literal ^ 1]:
                self.agenda.push_back(literal ^ 1)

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
