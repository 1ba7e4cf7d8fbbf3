# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""List scheduling (Graham, 1966): each step in turn gets the arm that ends it soonest.

The list is made of genes, an encoding of this project's own. Gene `2 * operator + 1` stands for any
variant of that operator, the one that ends first; `2 * operator` prefers the operator itself; `-1 -
literal` asks for any step that achieves the literal. A step whose conditions are a few steps away
gets those put before it, so a list need not spell out the reaching and moving that another order or
arm would change.
"""

from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import Kind
from strips_planner.scheduling.variants import families

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.timeline import Timeline
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.timeline import Timeline

MAX_PATCHES = cython.declare(cython.int, 3)  # steps before a gene: more mend more lists, slowly
MAX_ACHIEVERS = cython.declare(cython.int, 400)  # more find more patches, by longer scans
MISFIT = cython.declare(cython.int, -2)
END = cython.declare(cython.int, Kind.END)


class ListScheduler:
    """A decoder from a list of genes to a timed plan.

    After `play`, `timeline` has the steps, `kept` the genes that gave one, and `origins` each
    step's gene as a place in `kept`.
    """

    if TYPE_CHECKING:
        family: vector[cython.int]
        hint: vector[cython.int]
        origins: vector[cython.int]
        kept: vector[cython.int]
        horizon: float

    def __init__(self, space: StateSpace, start: bytes) -> None:
        self.space, self.timeline = space, Timeline(space, start)
        owners: Table = families(space, start)
        self.variants = owners.inverted(space.operators, space.usable.data())
        self.family = owners.items
        self.hint.assign(space.literals, -1)

    def play(self, genes: cython.p_int, count: cython.size_t, strict: cython.bint) -> cython.bint:
        """Whether the genes reach the goal by `horizon`, and if `strict`, with none left out."""
        line: Timeline = self.timeline
        n: cython.size_t
        k: cython.size_t
        line.reset()
        self.origins.clear()
        self.kept.clear()
        line.work += 20 + count // 4 + self.space.width // 64
        for n in range(count):
            taken: cython.size_t = line.steps.size()
            operator: cython.int = self._express(genes[n])
            if operator == MISFIT or (operator >= 0 and not self._take(operator)):
                return False
            if operator < 0:  # its patches stay, as genes of their own
                for k in range(taken, line.steps.size()):
                    self.origins[k] = self.kept.size()
                    self.kept.push_back(2 * line.steps[k] + 1)
            else:
                self.kept.push_back(2 * operator + (genes[n] & 1 or genes[n] < 0))
            if (strict and operator < 0) or line.makespan > self.horizon:
                return False
        return self._close() and self.space.reaches_goal(line.state.data())

    def _express(self, gene: cython.int) -> cython.int:
        """The operator to take for a gene, after any patches that it needs; or -1, or `MISFIT`."""
        if gene < 0:
            return self._lightest(-1 - gene)
        patches: cython.int
        for patches in range(MAX_PATCHES + 1):
            operator: cython.int = self._earliest(gene >> 1, gene & 1)
            if operator >= 0 or patches == MAX_PATCHES or self._is_done(gene >> 1):
                return operator
            if self.space.timed and self.space.kinds[gene >> 1] >= END:
                break  # its start has been dropped
            operator = self._enabler(gene >> 1, gene & 1)
            if operator < 0:
                break
            if not self._take(operator):
                return MISFIT
        return -1

    def _earliest(self, operator: cython.int, free: cython.bint) -> cython.int:
        """The variant that applies and ends soonest, or -1."""
        best: cython.int = (
            operator if self._applies(operator) and not self._is_idle(operator) else -1
        )
        family: cython.int = self.family[operator]
        if not free or self.variants.starts[family + 1] - self.variants.starts[family] == 1:
            return best
        soonest: cython.double = self.timeline.end(best) if best >= 0 else 0
        k: cython.int
        for k in range(self.variants.starts[family], self.variants.starts[family + 1]):
            variant: cython.int = self.variants.items[k]
            if variant != operator and self._applies(variant) and not self._is_idle(variant):
                end: cython.double = self.timeline.end(variant)
                if best < 0 or end < soonest:
                    best, soonest = variant, end
        return best

    def _is_done(self, operator: cython.int) -> cython.bint:
        """Whether all the effects of some variant hold already."""
        if self._counts(operator) and not self._adds(operator):
            return False
        family: cython.int = self.family[operator]
        k: cython.int
        n: cython.int
        for k in range(self.variants.starts[family], self.variants.starts[family + 1]):
            variant: cython.int = self.variants.items[k]
            self.timeline.work += 1
            for n in range(
                self.space.effects.starts[variant], self.space.effects.starts[variant + 1]
            ):
                effect: cython.int = self.space.effects.items[n]
                if not effect & 1 and not self.space.holds(self.timeline.state.data(), effect):
                    break
            else:
                return (
                    self.space.children.starts[variant] == self.space.children.starts[variant + 1]
                )
        return False

    def _adds(self, operator: cython.int) -> cython.bint:
        k: cython.int
        for k in range(
            self.space.effects.starts[operator], self.space.effects.starts[operator + 1]
        ):
            if not self.space.effects.items[k] & 1:
                return True
        return False

    def _enabler(self, operator: cython.int, free: cython.bint) -> cython.int:
        """A step towards a condition of the operator, or of the variant that can end soonest."""
        family: cython.int = self.family[operator]
        best: cython.int = -1
        soonest: cython.double = 0
        fewest: cython.int = 0
        k: cython.int
        n: cython.int
        for k in range(self.variants.starts[family], self.variants.starts[family + 1]):
            variant: cython.int = self.variants.items[k]
            if not free and variant != operator:
                continue
            patch: cython.int = -1
            unmet: cython.int = 0
            for n in range(
                self.space.conditions.starts[variant], self.space.conditions.starts[variant + 1]
            ):
                if not self.space.holds(self.timeline.state.data(), self.space.conditions.items[n]):
                    unmet += 1
                    if patch < 0:
                        patch = self._achiever(self.space.conditions.items[n])
            if patch >= 0:
                end: cython.double = self.timeline.end(patch) + self.timeline.durations[variant]
                if best < 0 or unmet < fewest or (unmet == fewest and end < soonest):
                    best, soonest, fewest = patch, end, unmet
        return best

    def _achiever(self, literal: cython.int) -> cython.int:
        """An operator that achieves the literal now: if it can, the one that did last time."""
        if self.hint[literal] >= 0 and self._applies(self.hint[literal]):
            return self.hint[literal]
        makers = self.space.achievers
        if makers.starts[literal + 1] - makers.starts[literal] > MAX_ACHIEVERS:
            return -1
        operator: cython.int = self._lightest(literal)
        if operator >= 0:
            self.hint[literal] = operator
        return operator

    def _lightest(self, literal: cython.int) -> cython.int:
        """Of the operators that achieve the literal now, the one with the fewest conditions."""
        best: cython.int = -1
        fewest: cython.int = 1 << 30
        k: cython.int
        makers = self.space.achievers
        self.timeline.work += (makers.starts[literal + 1] - makers.starts[literal]) // 4
        for k in range(makers.starts[literal], makers.starts[literal + 1]):
            unit: cython.int = makers.items[k]
            size: cython.int = (
                self.space.conditions.starts[unit + 1] - self.space.conditions.starts[unit]
            )
            light: cython.bint = size < fewest and unit < self.space.operators
            if light and self._applies(unit) and not self._is_idle(unit):
                best, fewest = unit, size
        return best

    def _is_idle(self, operator: cython.int) -> cython.bint:
        """Whether an operator makes true only what it needs, as a drive to where it starts does."""
        space: StateSpace = self.space
        k: cython.int
        for k in range(space.effects.starts[operator], space.effects.starts[operator + 1]):
            effect: cython.int = space.effects.items[k]
            undone: cython.bint = effect & 1 and space.effects.has(operator, effect ^ 1)
            if not undone and not space.conditions.has(operator, effect):
                return False
        if space.children.starts[operator] < space.children.starts[operator + 1]:
            return False
        return not self._counts(operator)

    def _counts(self, operator: cython.int) -> cython.bint:
        """Whether an operator changes a number."""
        if not self.space.numeric:
            return False
        updates: Table = self.space.numerics.effects
        return updates.starts[operator] < updates.starts[operator + 1]

    def _applies(self, operator: cython.int) -> cython.bint:
        self.timeline.work += 2
        if not self.space.meets(self.timeline.state.data(), operator):
            return False
        return not self.timeline.closing or self.timeline.end(operator) < INFINITY

    def _take(self, operator: cython.int) -> cython.bint:
        self.origins.push_back(self.kept.size())
        return self.timeline.take(operator)

    def _close(self) -> cython.bint:
        """End the steps that are still running, last first, and let the timed literals come."""
        n: cython.int = self.timeline.running.size() - 1
        while n >= 0:
            operator: cython.int = self._lightest(2 * self.timeline.running[n].mark + 1)
            if operator < 0:
                n -= 1
                continue
            if not self._take(operator):
                return False
            self.kept.push_back(2 * operator + 1)
            n = self.timeline.running.size() - 1
        return True
