# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Lookahead (Vidal, 2004): following a relaxed plan, which saves an evaluation at each step."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.libcpp.vector import vector

if TYPE_CHECKING:
    from strips_planner.search.ff_heuristic import FFHeuristic
else:
    from cython.cimports.strips_planner.search.ff_heuristic import FFHeuristic

REPEATS = cython.declare(cython.int, 200)  # of one step: more saves evaluations, and strays further


class Lookahead:
    """A run of the relaxed plan in the real state, as far as it goes.

    `pending` has its literals that are yet to be achieved, and `demand` counts the goals and the
    pending supporters that need each literal.
    """

    if TYPE_CHECKING:
        path: vector[cython.int]
        pending: vector[cython.int]
        demand: vector[cython.int]
        refills: vector[cython.int]
        misfits: vector[cython.int]
        trial: vector[cython.uchar]

    def __init__(self, heuristic: FFHeuristic) -> None:
        self.heuristic = heuristic
        self.space = heuristic.space
        self.misfits.resize(self.space.operators)
        self.demand.resize(self.space.literals + 1)

    def run(self, state: cython.p_uchar) -> cython.void:
        """Advance the state that was just evaluated, in place, and leave the steps in `path`."""
        n: cython.size_t
        self.path.clear()
        self.pending.clear()
        for n in range(self.heuristic.goal.size()):
            self.demand[self.heuristic.goal[n]] += 1
        for n in range(self.heuristic.plan.size()):
            literal: cython.int = self.heuristic.plan[n] & 0xFFFFFFFF
            self.pending.push_back(literal)
            self._count(literal, 1)
        self.refills = self.heuristic.refills
        self._refill(state)
        while self._take_harmless(state) or self._take_best(state):
            pass
        for n in range(self.pending.size()):
            self._count(self.pending[n], -1)
        for n in range(self.heuristic.goal.size()):
            self.demand[self.heuristic.goal[n]] -= 1

    def _take(
        self, state: cython.p_uchar, operator: cython.int, literal: cython.int
    ) -> cython.bint:
        """Take a step for a literal, if it fits: for a bound, as often as is counted and needed."""
        taken: cython.bint = False
        repeats: cython.int = (
            min(self.heuristic.repeats[literal], REPEATS) if self.space.is_bound(literal) else 1
        )
        while repeats and self._fits(operator):
            taken = True
            self.space.apply(state, operator)
            self.path.push_back(operator)
            if self.heuristic.timeline is not None:
                self.heuristic.timeline.take(operator)
            repeats -= 1
            if repeats and (self.space.holds(state, literal) or not self._applies(state, operator)):
                break
        return taken

    def _count(self, literal: cython.int, change: cython.int) -> cython.void:
        unit: cython.int = self.heuristic.supporter[literal]
        k: cython.int
        if unit < 0:
            self.demand[-2 - unit] += change
        while unit >= 0:
            for k in range(
                self.space.conditions.starts[unit], self.space.conditions.starts[unit + 1]
            ):
                self.demand[self.space.conditions.items[k]] += change
            unit = self.space.owner[unit] if unit >= self.space.operators else -1

    def _refill(self, state: cython.p_uchar) -> cython.void:
        """Take the chance to restore what the relaxed plan is short of."""
        n: cython.long
        for n in range(cython.cast(cython.long, self.refills.size()) - 1, -1, -1):
            operator: cython.int = self.refills[n]
            if self._applies(state, operator) and not self._harm(state, operator, operator):
                self._take(state, operator, 0)
                self.refills.erase(self.refills.begin() + n)

    def _take_harmless(self, state: cython.p_uchar) -> cython.bint:
        """Take the steps that delete nothing in demand, and drop those no longer needed."""
        n: cython.size_t
        kept: cython.size_t = 0
        for n in range(self.pending.size()):
            literal: cython.int = self.pending[n]
            unit: cython.int = self.heuristic.supporter[literal]
            if literal != self.heuristic.finish:
                done: cython.bint = not self.demand[literal] or self.space.holds(state, literal)
                if not done and self._applies(state, unit):
                    if not self._harm(state, self.space.owner[unit], unit):
                        done = self._take(state, self.space.owner[unit], literal)
                        self._refill(state)
                if done:
                    self._count(literal, -1)
                    continue
            self.pending[kept] = literal
            kept += 1
        progress: cython.bint = kept < self.pending.size()
        self.pending.resize(kept)
        return progress

    def _take_best(self, state: cython.p_uchar) -> cython.bint:
        """Take one step towards a pending literal: if possible, one that lets another follow."""
        n: cython.size_t
        best: cython.int = -1
        place: cython.size_t = 0
        for n in range(self.pending.size()):
            operator: cython.int = self._achiever(state, self.pending[n])
            if operator >= 0:
                enables: cython.bint = self._enables(state, operator, self.pending[n])
                if enables or best < 0:
                    best, place = operator, n
                if enables:
                    break
        if best < 0:
            return False
        if self._take(state, best, self.pending[place]):
            self._count(self.pending[place], -1)
            self.pending.erase(self.pending.begin() + place)
            self._refill(state)
        return True

    def _applies(self, state: cython.p_uchar, unit: cython.int) -> cython.bint:
        if not 0 <= unit < self.space.first_axiom or not self.space.meets(state, unit):
            return False
        operator: cython.int = self.space.owner[unit]
        if self.heuristic.is_banned(operator) or self.misfits[operator] == self.heuristic.stamp:
            return False
        return operator == unit or self.space.meets(state, operator)

    def _fits(self, operator: cython.int) -> cython.bint:
        """Whether there is time for an operator. If not, it no longer applies in this run."""
        if self.heuristic.timeline is None or self.heuristic.timeline.fits(operator):
            return True
        self.misfits[operator] = self.heuristic.stamp
        return False

    def _harm(self, state: cython.p_uchar, operator: cython.int, unit: cython.int) -> cython.int:
        """How many demands the operator would undo, other than those of the supporter `unit`."""
        harm: cython.int = 0
        k: cython.int
        for k in range(
            self.space.effects.starts[operator], self.space.effects.starts[operator + 1]
        ):
            lost: cython.int = self.space.effects.items[k] ^ 1
            if self.demand[lost] and self.space.holds(state, lost):
                if self.space.destroys(operator, lost):
                    own: cython.bint = self.space.conditions.has(self.space.owner[unit], lost)
                    harm += self.demand[lost] - own
        return harm

    def _achiever(self, state: cython.p_uchar, literal: cython.int) -> cython.int:
        """The supporter's operator if it applies, else the least harmful other that does, or -1."""
        unit: cython.int = self.heuristic.supporter[literal]
        if literal == self.heuristic.finish or not 0 <= unit < self.space.first_axiom:
            return -1
        if self._applies(state, unit):
            return self.space.owner[unit]
        best: cython.int = -1
        least: cython.int = 0
        k: cython.int
        for k in range(
            self.space.achievers.starts[literal], self.space.achievers.starts[literal + 1]
        ):
            other: cython.int = self.space.achievers.items[k]
            if self._applies(state, other):
                harm: cython.int = self._harm(state, self.space.owner[other], unit)
                if best < 0 or harm < least:
                    best, least = self.space.owner[other], harm
        return best

    def _enables(
        self, state: cython.p_uchar, operator: cython.int, literal: cython.int
    ) -> cython.bint:
        """Whether a pending supporter that needs the literal would apply after the operator."""
        n: cython.size_t
        if self.heuristic.is_goal[literal] or not self.space.derived.empty():
            return True
        self.trial.assign(state, state + self.space.size)
        self.space.apply(self.trial.data(), operator)
        for n in range(self.pending.size()):
            unit: cython.int = self.heuristic.supporter[self.pending[n]]
            if self._applies(self.trial.data(), unit) and not self._applies(state, unit):
                return True
        return False
