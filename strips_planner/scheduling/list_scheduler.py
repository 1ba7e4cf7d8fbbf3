# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""List scheduling (Graham, 1966): each step in turn gets the arm that ends it soonest.

The list is made of genes, an encoding of this project's own. Gene `2 * operator + 1` stands for any
variant of that operator, the one that ends first; `2 * operator` prefers the operator itself; `-1 -
literal` asks for any step that achieves the literal. A step whose conditions are a few steps away
gets those put before it, so a list need not spell out the reaching and moving that another order or
arm would change.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libcpp.vector import vector

from strips_planner.scheduling.variants import families

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.state_space import StateSpace

MAX_PATCHES = cython.declare(cython.int, 3)  # steps before a gene: more mend more lists, slowly
MAX_ACHIEVERS = cython.declare(cython.int, 400)  # more find more patches, by longer scans


class ListScheduler:
    """A decoder from a list of genes to a timed plan.

    After `play`, `steps` has the operators, `kept` the genes that gave one, and `origins` each
    step's gene as a place in `kept`. `work` counts effort in units of a few nanoseconds, the same
    on every machine.
    """

    if TYPE_CHECKING:
        family: vector[cython.int]
        hint: vector[cython.int]
        touched: vector[cython.int]
        durations: vector[cython.double]
        costs: vector[cython.double]
        start: vector[cython.uchar]
        state: vector[cython.uchar]
        clocks: vector[Any]
        steps: vector[cython.int]
        origins: vector[cython.int]
        kept: vector[cython.int]
        horizon: float

    def __init__(self, space: StateSpace, start: bytes) -> None:
        self.space = space
        self.start = start
        durations: cython.double[::1] = space.ground.durations
        costs: cython.double[::1] = space.ground.costs
        operator: cython.int
        for operator in range(space.operators):
            self.durations.push_back(durations[operator])
            self.costs.push_back(costs[operator])
        owners: Table = families(space, start)
        self.variants = owners.inverted(space.operators, space.usable.data())
        self.family = owners.items
        self.hint.assign(space.literals, -1)
        self.clocks.resize(space.literals // 2)
        self.work = 0
        self.step_work = 16 + (space.units - space.first_axiom + space.derived.size()) // 2

    def play(self, genes: cython.p_int, count: cython.size_t, strict: cython.bint) -> cython.bint:
        """Whether the genes reach the goal by `horizon`, and if `strict`, with none left out."""
        n: cython.size_t
        k: cython.size_t
        for n in range(self.touched.size()):
            self.clocks[self.touched[n]].written = self.clocks[self.touched[n]].used = 0
        self.touched.clear()
        self.steps.clear()
        self.origins.clear()
        self.kept.clear()
        self.state = self.start
        self.makespan = self.cost = self.busy = self.ends = 0
        self.work += 20 + count // 4 + self.space.width // 64
        for n in range(count):
            taken: cython.size_t = self.steps.size()
            operator: cython.int = self._express(genes[n])
            if operator < 0:  # its patches stay, as genes of their own
                for k in range(taken, self.steps.size()):
                    self.origins[k] = self.kept.size()
                    self.kept.push_back(2 * self.steps[k] + 1)
            if operator >= 0:
                self._take(operator)
                self.kept.push_back(2 * operator + (genes[n] & 1 or genes[n] < 0))
            if (strict and operator < 0) or self.makespan > self.horizon:
                return False
        return self.space.reaches_goal(self.state.data())

    def _express(self, gene: cython.int) -> cython.int:
        """The operator to take for a gene, after any patches that it needs; or -1."""
        if gene < 0:
            return self._lightest(-1 - gene)
        patches: cython.int
        for patches in range(MAX_PATCHES + 1):
            operator: cython.int = self._earliest(gene >> 1, gene & 1)
            if operator >= 0 or patches == MAX_PATCHES or self._is_done(gene >> 1):
                return operator
            operator = self._enabler(gene >> 1, gene & 1)
            if operator < 0:
                break
            self._take(operator)
        return -1

    def _earliest(self, operator: cython.int, free: cython.bint) -> cython.int:
        """The variant that applies and ends soonest, or -1."""
        best: cython.int = operator if self._applies(operator) else -1
        family: cython.int = self.family[operator]
        if not free or self.variants.starts[family + 1] - self.variants.starts[family] == 1:
            return best
        soonest: cython.double = self._end(best) if best >= 0 else 0
        k: cython.int
        for k in range(self.variants.starts[family], self.variants.starts[family + 1]):
            variant: cython.int = self.variants.items[k]
            if variant != operator and self._applies(variant):
                end: cython.double = self._end(variant)
                if best < 0 or end < soonest:
                    best, soonest = variant, end
        return best

    def _is_done(self, operator: cython.int) -> cython.bint:
        """Whether all the effects of some variant hold already."""
        family: cython.int = self.family[operator]
        k: cython.int
        n: cython.int
        for k in range(self.variants.starts[family], self.variants.starts[family + 1]):
            variant: cython.int = self.variants.items[k]
            self.work += 1
            for n in range(
                self.space.effects.starts[variant], self.space.effects.starts[variant + 1]
            ):
                effect: cython.int = self.space.effects.items[n]
                if not effect & 1 and not self.space.holds(self.state.data(), effect):
                    break
            else:
                return (
                    self.space.children.starts[variant] == self.space.children.starts[variant + 1]
                )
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
                if not self.space.holds(self.state.data(), self.space.conditions.items[n]):
                    unmet += 1
                    if patch < 0:
                        patch = self._achiever(self.space.conditions.items[n])
            if patch >= 0:
                end: cython.double = self._end(patch) + self.durations[variant]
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
        self.work += (makers.starts[literal + 1] - makers.starts[literal]) // 4
        for k in range(makers.starts[literal], makers.starts[literal + 1]):
            unit: cython.int = makers.items[k]
            size: cython.int = (
                self.space.conditions.starts[unit + 1] - self.space.conditions.starts[unit]
            )
            if size < fewest and unit < self.space.operators and self._applies(unit):
                best, fewest = unit, size
        return best

    def _applies(self, operator: cython.int) -> cython.bint:
        self.work += 2
        return self.space.meets(self.state.data(), operator)

    def _end(self, operator: cython.int) -> cython.double:
        space: StateSpace = self.space
        ready: cython.double = self._ready(operator, True)
        k: cython.int
        for k in range(space.children.starts[operator], space.children.starts[operator + 1]):
            unit: cython.int = space.operators + space.children.items[k]
            ready = max(ready, self._ready(unit, space.meets(self.state.data(), unit)))
        return ready + self.durations[operator]

    def _ready(self, unit: cython.int, fires: cython.bint) -> cython.double:
        """When the unit's conditions are supplied, and what it changes is no longer in use."""
        ready: cython.double = 0
        k: cython.int
        self.work += 6
        for k in range(self.space.conditions.starts[unit], self.space.conditions.starts[unit + 1]):
            ready = max(ready, self.clocks[self.space.conditions.items[k] >> 1].written)
        for k in range(self.space.effects.starts[unit], self.space.effects.starts[unit + fires]):
            effect: cython.int = self.space.effects.items[k]
            if self.space.holds(self.state.data(), effect) and not self.space.conditions.has(
                unit, effect
            ):
                ready = max(ready, self.clocks[effect >> 1].written)
            else:
                ready = max(ready, self.clocks[effect >> 1].used)
        return ready

    def _take(self, operator: cython.int) -> cython.void:
        space: StateSpace = self.space
        end: cython.double = self._end(operator)
        k: cython.int
        self._occupy(operator, True, end)
        for k in range(space.children.starts[operator], space.children.starts[operator + 1]):
            unit: cython.int = space.operators + space.children.items[k]
            self._occupy(unit, space.meets(self.state.data(), unit), end)
        space.apply(self.state.data(), operator)
        self.steps.push_back(operator)
        self.origins.push_back(self.kept.size())
        self.makespan = max(self.makespan, end)
        self.cost += self.costs[operator]
        self.busy += self.durations[operator]
        self.ends += end
        self.work += self.step_work

    def _occupy(self, unit: cython.int, fires: cython.bint, end: cython.double) -> cython.void:
        k: cython.int
        fact: cython.int
        for k in range(self.space.conditions.starts[unit], self.space.conditions.starts[unit + 1]):
            fact = self.space.conditions.items[k] >> 1
            self.clocks[fact].used = max(self.clocks[fact].used, end)
            self.touched.push_back(fact)
        for k in range(self.space.effects.starts[unit], self.space.effects.starts[unit + fires]):
            effect: cython.int = self.space.effects.items[k]
            fact = effect >> 1
            self.clocks[fact].used = max(self.clocks[fact].used, end)
            if not self.space.holds(self.state.data(), effect) or self.space.conditions.has(
                unit, effect
            ):
                self.clocks[fact].written = end
            self.touched.push_back(fact)
