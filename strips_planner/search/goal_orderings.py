# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""How goals bear on each other: which must come first, and which cannot hold together."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.libcpp.vector import vector

from strips_planner.model.limits import Deadline

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.state_space import StateSpace

MAX_PAIRED_FACTS = 12_000  # more finds conflicts in larger tasks, at quadratic time and memory


def goal_orderings(space: StateSpace, deadline: Deadline) -> dict[int, set[int]]:
    """For each goal, the goals that seem out of reach once it holds, unless it is undone.

    This is the direct analysis of Koehler and Hoffmann (2000): a guide, and not a proof.
    """
    aftermath: _Aftermath = _Aftermath(space)
    goal: cython.int
    other: cython.int
    earlier: dict[int, set[int]] = {}
    for goal in space.goal:
        deadline.check()
        aftermath.consider(goal)
        earlier[goal] = {
            other for other in aftermath.touched() if other != goal and aftermath.bars(other)
        }
    return earlier


@cython.final
@cython.cclass
class _Aftermath:
    """What stays false for as long as one goal is kept, after it has been achieved."""

    space: StateSpace
    goal: cython.int
    stuck: vector[cython.uchar]
    lost: list[int]
    verdicts: vector[cython.int]
    """For each literal, twice the `stamp` of its last test at depth 0, plus the result."""
    stamp: cython.int
    made: vector[cython.int]
    noted: vector[cython.int]
    is_goal: vector[cython.uchar]

    def __init__(self, space: StateSpace) -> None:
        self.space = space
        self.stuck.resize(space.literals)
        self.verdicts.resize(space.literals)
        self.noted.resize(space.literals)
        self.is_goal.resize(space.literals)
        for goal in space.goal:
            self.is_goal[goal] = True
        self.lost = []

    def consider(self, goal: cython.int) -> None:
        space: StateSpace = self.space
        k: cython.int
        for literal in self.lost:
            self.stuck[literal] = False
        self.goal, self.lost = goal, []
        self.stamp += 1
        for k in range(space.achievers.starts[goal], space.achievers.starts[goal + 1]):
            operator: cython.int = space.owner[space.achievers.items[k]]
            if operator < 0:
                return
            if k == space.achievers.starts[goal]:
                self.lost = [effect ^ 1 for effect in space.effects[operator]]
            self.lost = [literal for literal in self.lost if space.destroys(operator, literal)]
            if not self.lost:
                break
        for literal in self.lost:
            self.stuck[literal] = True
        while freed := [each for each in self.lost if self.stuck[each] and self._possible(each)]:
            self.stamp += 1
            for literal in freed:
                self.stuck[literal] = False

    @cython.cfunc
    def touched(self) -> set[int]:
        """The goals that it may bar: those that a barred step achieves, or a step after one."""
        literal: cython.int
        self.made.clear()
        self._note_effects(self.space.achievers, self.goal ^ 1)
        for literal in self.lost:
            if self.stuck[literal]:
                self._note_effects(self.space.watchers, literal)
        first: vector[cython.int] = self.made
        for literal in first:
            if self._has_achievers(literal) and not self._possible(literal, 0):
                self._note_effects(self.space.watchers, literal)
        return {literal for literal in self.made if self.is_goal[literal]}

    @cython.cfunc
    def _note_effects(self, units: Table, literal: cython.int) -> cython.void:
        """Add to `made` all that the units in a literal's row achieve."""
        space: StateSpace = self.space
        k: cython.int
        n: cython.int
        for k in range(units.starts[literal], units.starts[literal + 1]):
            unit: cython.int = units.items[k]
            self._note_own(unit)
            if unit < space.operators:
                for n in range(space.children.starts[unit], space.children.starts[unit + 1]):
                    self._note_own(space.operators + space.children.items[n])

    @cython.cfunc
    def _note_own(self, unit: cython.int) -> cython.void:
        k: cython.int
        for k in range(self.space.effects.starts[unit], self.space.effects.starts[unit + 1]):
            effect: cython.int = self.space.effects.items[k]
            if self.noted[effect] != self.stamp:
                self.noted[effect] = self.stamp
                self.made.push_back(effect)

    @cython.cfunc
    def bars(self, literal: cython.int) -> cython.bint:
        return self._has_achievers(literal) and not self._possible(literal)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _has_achievers(self, literal: cython.int) -> cython.bint:
        return self.space.achievers.starts[literal] < self.space.achievers.starts[literal + 1]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _possible(self, literal: cython.int, depth: cython.int = 1) -> cython.bint:
        """Whether some achiever keeps the goal and needs, to this depth, nothing impossible."""
        k: cython.int
        for k in range(
            self.space.achievers.starts[literal], self.space.achievers.starts[literal + 1]
        ):
            unit: cython.int = self.space.achievers.items[k]
            operator: cython.int = self.space.owner[unit]
            if operator < 0:
                return True
            if self._open(unit, depth) and not self.space.destroys(operator, self.goal):
                if operator == unit or self._open(operator, depth):
                    return True
        return False

    @cython.cfunc
    @cython.exceptval(check=False)
    def _open(self, unit: cython.int, depth: cython.int) -> cython.bint:
        k: cython.int
        for k in range(self.space.conditions.starts[unit], self.space.conditions.starts[unit + 1]):
            needed: cython.int = self.space.conditions.items[k]
            if self.stuck[needed]:
                return False
            if depth and needed != self.goal and self._has_achievers(needed):
                if self.verdicts[needed] >> 1 != self.stamp:
                    self.verdicts[needed] = 2 * self.stamp + self._possible(needed, 0)
                if not self.verdicts[needed] & 1:
                    return False
        return True


def conflict(space: StateSpace, start: bytes, deadline: Deadline) -> list[int]:
    """Goals that can never all hold, or none if that cannot be shown.

    Some step would have to achieve the last of them while the others hold. Goals that could be
    that last one are set aside, and what remains is the conflict.
    """
    goals = agenda(space, start, deadline)[0]
    return [] if all([space.holds(start, goal) for goal in goals]) else goals


def agenda(space: StateSpace, start: bytes, deadline: Deadline) -> list[list[int]]:
    """The goals in layers, each of those that could be achieved while all the earlier ones hold.

    The first layer has those that are left over, of which none could be the last.
    """
    if space.literals > 2 * MAX_PAIRED_FACTS:
        return [[]]
    pairs: _Pairs = _Pairs(space, start, deadline)
    goals, layers = [goal for goal in space.goal if pairs.is_plain(goal)], []
    while last := [goal for goal in goals if pairs.may_be_last(goal, goals)]:
        deadline.check()
        goals = [goal for goal in goals if goal not in last]
        layers.append(last)
    return [goals, *reversed(layers)]


@cython.final
@cython.cclass
class _Pairs:
    """The fact pairs that h² reaches (Haslum and Geffner, 2000). Row 0 has the single facts."""

    space: StateSpace
    width: cython.int
    rows: vector[cython.uchar]
    beside: vector[cython.uchar]
    adds: vector[cython.int]
    derived: vector[cython.uchar]

    def __init__(self, space: StateSpace, start: bytes, deadline: Deadline) -> None:
        fact: cython.int
        k: cython.int
        operator: cython.int
        self.space, self.width = space, space.width
        self.derived.resize(space.literals // 2)
        for fact in space.ground.strata:
            self.derived[fact] = True
        for fact in range(space.literals // 2):
            self.derived[fact] |= space.is_bound(2 * fact)
        self.rows.resize(space.literals // 2 * self.width)
        for fact in range(space.literals // 2):
            if not fact or space.holds(start, 2 * fact):
                for k in range(self.width):
                    self.rows[fact * self.width + k] = start[k]
        changed: cython.bint = True
        while changed:
            changed = False
            for operator in range(space.operators):
                if not operator & 1023:
                    deadline.check()
                if space.usable[operator] and self._after(operator):
                    changed |= self._record()

    @cython.cfunc
    def is_plain(self, literal: cython.int) -> cython.bint:
        return not literal & 1 and not self.derived[literal >> 1]

    @cython.cfunc
    def may_be_last(self, goal: cython.int, goals: list[int]) -> cython.bint:
        other: cython.int
        for unit in self.space.achievers[goal]:
            if self._after(self.space.owner[unit]):
                if all([self.space.holds(self.beside.data(), other) for other in goals]):
                    return True
        return False

    @cython.cfunc
    def _after(self, operator: cython.int) -> cython.bint:
        """Whether the operator may apply. Fills `adds`, and `beside` with what may then hold."""
        space: StateSpace = self.space
        k: cython.int
        n: cython.int
        self.beside.assign(self.rows.begin(), self.rows.begin() + self.width)
        beside: cython.p_uchar = self.beside.data()
        for k in range(space.conditions.starts[operator], space.conditions.starts[operator + 1]):
            if self.is_plain(space.conditions.items[k]):
                if not space.holds(beside, space.conditions.items[k]):
                    return False
                row: cython.p_uchar = (
                    self.rows.data() + (space.conditions.items[k] >> 1) * self.width
                )
                for n in range(self.width):
                    beside[n] &= row[n]
        self.adds.clear()
        for n in range(space.children.starts[operator] - 1, space.children.starts[operator + 1]):
            own: cython.bint = n < space.children.starts[operator]
            unit: cython.int = operator if own else space.operators + space.children.items[n]
            for k in range(space.effects.starts[unit], space.effects.starts[unit + 1]):
                fact: cython.int = space.effects.items[k] >> 1
                if not space.effects.items[k] & 1:
                    self.adds.push_back(fact)
                elif own:
                    beside[fact >> 3] &= ~(1 << (fact & 7))
        for fact in self.adds:
            beside[fact >> 3] |= 1 << (fact & 7)
        return True

    @cython.cfunc
    def _record(self) -> cython.bint:
        changed: cython.bint = False
        fact: cython.int
        n: cython.int
        bit: cython.int
        for fact in self.adds:
            self.rows[fact >> 3] |= 1 << (fact & 7)
            row: cython.p_uchar = self.rows.data() + fact * self.width
            for n in range(self.width):
                fresh: cython.uchar = self.beside[n] & ~row[n]
                if fresh:
                    changed = True
                    row[n] |= fresh
                    for bit in range(8):
                        if fresh >> bit & 1:
                            self.rows[(8 * n + bit) * self.width + (fact >> 3)] |= 1 << (fact & 7)
        return changed
