# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The FF heuristic (Hoffmann and Nebel, 2001): the length of a plan that ignores deletes.

Supporters are chosen by additive costs (Keyder and Geffner, 2008). A bound is a subgoal, which a
step achieves by being repeated (Scala, Haslum and Thiébaux, 2016).
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Optional

import cython
from cython.cimports.libc.math import ceil, isnan
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import Kind
from strips_planner.grounding.table import Ints

if TYPE_CHECKING:
    from strips_planner.search.deadlines import Deadlines
    from strips_planner.search.dice import Dice
    from strips_planner.search.shortages import Shortages
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.timeline import Timeline
else:
    from cython.cimports.strips_planner.search.deadlines import Deadlines
    from cython.cimports.strips_planner.search.dice import Dice
    from cython.cimports.strips_planner.search.shortages import Shortages
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.timeline import Timeline

UNREACHED = cython.declare(cython.int, 1 << 30)
DEAREST = cython.declare(cython.int, 1 << 14)  # costs can double at each step; more takes buckets
BAN = cython.declare(cython.int, 1 << 26)
LONGEST = cython.declare(cython.int, 1 << 17)  # of an estimate: each takes room in the queues
DETOUR = cython.declare(cython.int, 4)
"""The steps that a step counts for if it cannot help just now. Fewer trusts it more."""
REFILLS = cython.declare(cython.int, 50)  # at one visit: more saves trips, and slows lookahead
START = cython.declare(cython.int, Kind.START)
END = cython.declare(cython.int, Kind.END)


class FFHeuristic:
    """A relaxed planner. `evaluate` fills `plan`, and `applicable` with the operators that apply.

    An entry of `plan` is a cost in the high half and a literal in the low half, cheapest first.
    The literal's `supporter` is a unit, or `-2 - other` if it follows from another literal. With a
    `timeline`, that must be at the state that is evaluated, and what does not fit does not apply.
    """

    if TYPE_CHECKING:
        goal: vector[cython.int]
        hidden: vector[cython.int]
        negatives: vector[cython.int]
        unconditional: vector[cython.int]
        is_goal: vector[cython.uchar]
        is_target: vector[cython.int]
        weights: vector[cython.uchar]
        tally: vector[Any]
        blank: vector[Any]
        cost: vector[cython.int]
        unreached: vector[cython.int]
        supporter: vector[cython.int]
        marks: vector[cython.int]
        stack: vector[cython.int]
        buckets: vector[vector[cython.int]]
        applicable: vector[cython.int]
        lengths: vector[cython.double]
        repeats: vector[cython.int]
        refills: vector[cython.int]
        plan: vector[cython.longlong]
        work: int

    def __init__(self, space: StateSpace, timeline: Optional[Timeline] = None) -> None:
        unit: cython.int
        literal: cython.int
        self.space, self.timeline = space, timeline
        if timeline is not None and timeline.closing:
            self.deadlines = Deadlines(timeline)
        if space.numeric:
            self.shortages, self.lengths = Shortages(space), space.ground.durations
            self.repeats.assign(space.literals + 1, 1)
        self.finish = space.literals  # a literal that only the targets achieve
        self.stamp = self.dearest = 0
        self.blank.resize(space.units)
        for unit in range(space.units):
            missing: cython.int = space.conditions.starts[unit + 1] - space.conditions.starts[unit]
            missing += space.operators <= unit < space.first_axiom  # it waits for its operator too
            self.blank[unit].missing = missing if space.usable[unit] else UNREACHED
            if not self.blank[unit].missing:
                self.unconditional.push_back(unit)
        for literal in range(space.literals):
            self.unreached.push_back(UNREACHED if space.relevant[literal] else -1)
            if literal & 1 and space.relevant[literal]:
                self.negatives.push_back(literal)
        self.unreached.push_back(UNREACHED)
        self.cost = self.unreached
        self.supporter.resize(space.literals + 1)
        self.marks.resize(space.literals + 1 + space.units)
        self.buckets.resize(64)
        self.weights.assign(space.operators, 1)
        self.aim(list(space.goal) + list(space.closing))

    def aim(self, goal: Iterable[int], targets: Iterable[Ints] = ()) -> None:
        """Estimate the way to `goal` and, if there are `targets`, to where one of them applies.

        The targets come in groups.
        """
        item: cython.int
        number: cython.int
        self.goal.clear()
        self.is_goal.assign(self.finish + 1, False)
        self.is_target.assign(self.space.operators, 0)
        self.has_targets = False
        for number, group in enumerate(targets):
            address: cython.size_t = group.buffer_info()[0]
            for item in range(len(group)):
                self.is_target[cython.cast(cython.p_int, address)[item]] = number + 1
                self.has_targets = True
            self.work += 20 + len(group) // 2
        for item in (*goal, self.finish) if self.has_targets else goal:
            if not self.is_goal[item]:
                self.is_goal[item] = True
                self.goal.push_back(item)

    def group_of(self, target: cython.int) -> int:
        return self.is_target[target] - 1

    def hide(self, literals: Iterable[int]) -> None:
        """Take these literals to hold in every state, as an abstraction does."""
        self.hidden = literals

    def protect(self, literal: cython.int, change: cython.int = 1) -> int:
        """Ban the operators that destroy a literal, and count them. A change of -1 undoes it."""
        banned = 0
        makers = self.space.achievers
        k: cython.int
        for k in range(makers.starts[literal ^ 1], makers.starts[(literal ^ 1) + 1]):
            unit: cython.int = makers.items[k]
            if unit < self.space.operators and self.space.destroys(unit, literal):
                self.ban(unit, change)
                banned += 1
        return banned

    def ban(self, operator: cython.int, change: cython.int) -> cython.void:
        """Ban an operator, or with -1 undo that. Bans count below zero, in its unused cost."""
        before: cython.int = self.blank[operator].cost
        self.blank[operator].cost -= change
        self.blank[operator].missing += BAN * ((before < change) - (before < 0))

    def weigh(
        self, amounts: cython.double[::1], unit: cython.double, dice: Optional[Dice] = None
    ) -> None:
        """Choose supporters by these durations or costs, in steps of `unit`, and by any luck."""
        operator: cython.int
        for operator in range(self.space.operators):
            steps: cython.double = amounts[operator] / unit
            steps *= 1 if dice is None else 0.6 + 0.8 * dice.chance()
            self.weights[operator] = cython.cast(cython.int, max(1, min(steps + 0.5, 250)))

    def is_banned(self, operator: cython.int) -> cython.bint:
        return self.blank[operator].missing >= BAN

    def in_plan(self, operator: cython.int) -> cython.bint:
        return self.marks[self.finish + 1 + operator] == self.stamp

    def relaxed_plan(self, state: bytes) -> list[int] | None:
        """The relaxed plan's operators, cheapest first, or None if the goal is out of reach."""
        if self.evaluate(state) < 0:
            return None
        units = [self.supporter[entry & 0xFFFFFFFF] for entry in self.plan]
        owners = [self.space.owner[unit] for unit in units if unit >= 0]
        return [operator for operator in dict.fromkeys(owners) if operator >= 0]

    def reaches(self, state: bytes) -> bool:
        """Whether there is a relaxed plan."""
        return self.evaluate(state) >= 0

    def at_target(self, state: bytes) -> bool:
        """Whether the goal holds, and `target` applies."""
        if self.evaluate(state) or not self.has_targets:
            return False
        return not self.cost[self.finish] and self.plan.size() == 1

    def unreached_literals(self) -> set[int]:
        """The relevant literals that the last evaluation could not get to, if it failed."""
        literal: cython.int
        return {literal for literal in range(self.finish) if self.cost[literal] == UNREACHED}

    def evaluate(self, state: cython.p_uchar) -> cython.int:
        """The number of operators in the relaxed plan, or -1 if there is none."""
        if state[0] & 1:
            return -1
        self.state = state
        self.work += 200 + self.space.units // 12 + self.space.literals // 4
        self._seed(state)
        return self._extract() if self._explore(state) else -1

    def _seed(self, state: cython.p_uchar) -> cython.void:
        n: cython.size_t
        k: cython.int
        bit: cython.int
        for k in range(self.dearest + 1):
            self.buckets[k].clear()
        self.dearest = 0
        self.tally = self.blank
        self.cost = self.unreached
        self.applicable.clear()
        if self.deadlines is not None:
            self._ban_the_late()
        for k in range(self.space.width):
            if state[k]:
                for bit in range(8):
                    if state[k] >> bit & 1:
                        self._offer(16 * k + 2 * bit, 0, -1)
        for n in range(self.negatives.size()):
            if self.space.holds(state, self.negatives[n]):
                self._offer(self.negatives[n], 0, -1)
        for n in range(self.hidden.size()):
            self._offer(self.hidden[n], 0, -1)
        for n in range(self.unconditional.size()):
            if not self.tally[self.unconditional[n]].missing:
                self._fire(self.unconditional[n])

    def _ban_the_late(self) -> cython.void:
        operator: cython.int
        self.deadlines.run()
        for operator in self.deadlines.late:
            self.tally[operator].missing += BAN

    def _explore(self, state: cython.p_uchar) -> cython.bint:
        """Dijkstra's algorithm over literals, until the dearest goal."""
        starts: cython.p_int = self.space.watchers.starts.data()
        watchers: cython.p_int = self.space.watchers.items.data()
        tally = self.tally.data()
        has_axioms: cython.bint = not self.space.derived.empty()
        goals: cython.int = self.goal.size()
        thorough: cython.bint = (
            self.space.numeric and self.shortages.possible and self.hidden.empty()
        )
        cost: cython.int = 0
        k: cython.int
        while cost <= self.dearest:
            n: cython.size_t = 0
            while n < self.buckets[cost].size():
                literal: cython.int = self.buckets[cost][n]
                n += 1
                if self.cost[literal] < cost:
                    continue
                goals -= self.is_goal[literal]
                if cost and not goals and not thorough:
                    return True
                if literal == self.finish:
                    continue
                self.work += 8 + starts[literal + 1] - starts[literal]
                for k in range(starts[literal], starts[literal + 1]):
                    unit: cython.int = watchers[k]
                    tally[unit].cost += cost
                    tally[unit].missing -= 1
                    if not tally[unit].missing:
                        self._fire(unit)
                if has_axioms and self.supporter[literal] != -1:
                    self._undermine(state, literal)
            if not goals and not (cost and thorough):
                return True
            cost += 1
        return not goals

    def _fire(self, unit: cython.int) -> cython.void:
        cost: cython.int = self.tally[unit].cost
        k: cython.int
        if unit < self.space.operators:
            if not cost and self.timeline is not None and not self.timeline.fits(unit):
                cost = DETOUR * self.weights[unit]
            if not cost:
                self.applicable.push_back(unit)
            if self.has_targets and self.is_target[unit]:
                self._offer(self.finish, min(cost, DEAREST), unit)
            cost += self.weights[unit]
            if self.space.first_axiom > self.space.operators:
                for k in range(
                    self.space.children.starts[unit], self.space.children.starts[unit + 1]
                ):
                    child: cython.int = self.space.operators + self.space.children.items[k]
                    self.tally[child].cost += cost
                    self.tally[child].missing -= 1
                    if not self.tally[child].missing:
                        self._fire(child)
        cost = min(cost, DEAREST)
        effects: cython.p_int = self.space.effects.items.data()
        for k in range(self.space.effects.starts[unit], self.space.effects.starts[unit + 1]):
            if cost <= self.cost[effects[k]]:
                self._offer(effects[k], cost, unit)
        if self.space.numeric:
            self._help(unit, cost)

    def _help(self, unit: cython.int, cost: cython.int) -> cython.void:
        """Offer each bound that the unit brings nearer, for as many repeats as that takes."""
        space: StateSpace = self.space
        k: cython.int
        for k in range(space.helps.starts[unit], space.helps.starts[unit + 1]):
            literal: cython.int = space.helps.items[k]
            if cost >= self.cost[literal]:
                continue
            bound: cython.int = space.numerics.bound_of[literal >> 1]
            sign: cython.double = -1 if literal & 1 else 1
            lack: cython.double = -sign * space.numerics.slack(bound, space.values(self.state))
            gain: cython.double = space.gains[k]
            if isnan(gain):
                after: cython.double = sign * space.numerics.slack_after(
                    unit, bound, space.values(self.state)
                )
                if after < 0 and space.numerics.is_reset(unit, bound):
                    continue
                gain = after + lack
                if after >= 0:
                    gain = lack = 1
            repeats: cython.double = DETOUR + (2 * ceil(lack) if lack >= 0 else 0)
            if gain > 0 and lack >= 0:
                repeats = max(1, ceil(lack / gain))
            repeats = min(repeats, LONGEST)
            total: cython.double = cost + (repeats - 1) * self.weights[space.owner[unit]]
            if min(total, DEAREST) < self.cost[literal]:
                self.repeats[literal] = cython.cast(cython.int, repeats)
                self._offer(literal, cython.cast(cython.int, min(total, DEAREST)), unit)

    def _offer(self, literal: cython.int, cost: cython.int, supporter: cython.int) -> cython.void:
        """Keep the cheaper supporter, or at one cost that with fewer conditions to tie up."""
        if cost < self.cost[literal]:
            self.cost[literal] = cost
            self.supporter[literal] = supporter
            if cost > self.dearest:
                self.dearest = cost
                if cost >= cython.cast(cython.int, self.buckets.size()):
                    self.buckets.resize(2 * cost)
            self.buckets[cost].push_back(literal)
        elif cost == self.cost[literal] and cost < DEAREST:
            rival: cython.int = self.supporter[literal]
            if 0 <= supporter < self.space.operators and rival >= 0 and literal != self.finish:
                fewer: cython.int = self.blank[rival].missing - self.blank[supporter].missing
                if fewer > 0 or (
                    self.space.timed and not fewer and self._outlasts(supporter, rival)
                ):
                    self.supporter[literal] = supporter

    def _outlasts(self, operator: cython.int, rival: cython.int) -> cython.bint:
        """Whether both are starts, and more fits into the first."""
        if rival >= self.space.operators or self.space.kinds[operator] != START:
            return False
        return self.space.kinds[rival] == START and self.lengths[operator] > self.lengths[rival]

    def _undermine(self, state: cython.p_uchar, literal: cython.int) -> cython.void:
        """Offer the negation of each derived fact whose rule holds now and loses a condition."""
        watchers = self.space.axiom_watchers
        k: cython.int
        for k in range(watchers.starts[literal ^ 1], watchers.starts[(literal ^ 1) + 1]):
            axiom: cython.int = self.space.first_axiom + watchers.items[k]
            head: cython.int = self.space.effects.items[self.space.effects.starts[axiom]]
            if self.cost[head ^ 1] > self.cost[literal] and self.space.meets(state, axiom):
                self._offer(head ^ 1, self.cost[literal], -2 - literal)

    def _extract(self) -> cython.int:
        n: cython.size_t
        self.stamp += 1
        self.plan.clear()
        self.stack = self.goal
        self.target = self.supporter[self.finish] if self.has_targets else -1
        self.refills.clear()
        if self.space.numeric:
            self.shortages.clear()
        length: cython.int = self._trace()
        if self.space.numeric and length and self.hidden.empty():
            length += self.shortages.assess(self.state)
            for n in range(self.shortages.short_of.size()):
                length += self._refill(self.shortages.short_of[n], self.shortages.amounts[n])
        sort(self.plan.begin(), self.plan.end())
        return min(length, LONGEST)

    def _refill(self, literal: cython.int, amount: cython.double) -> cython.int:
        """Add the nearest step that restores a resource to the plan, and count the new steps."""
        makers = self.space.achievers
        best: cython.int = -1
        k: cython.int
        for k in range(makers.starts[literal], makers.starts[literal + 1]):
            unit: cython.int = makers.items[k]
            if unit < self.space.operators and not self.tally[unit].missing:
                if best < 0 or self.tally[unit].cost < self.tally[best].cost:
                    best = unit
        if best < 0:
            return 0
        gain: cython.double = self.space.numerics.fixed_gain(
            best, self.space.numerics.bound_of[literal >> 1]
        )
        for _ in range(
            cython.cast(cython.int, min(ceil(amount / gain), REFILLS)) if gain > 0 else 1
        ):
            self.refills.push_back(best)
        if self.in_plan(best):
            return 0
        self.marks[self.finish + 1 + best] = self.stamp
        self._need(best)
        return self._trace()

    def _trace(self) -> cython.int:
        """Add the supporters of the literals on the stack to the plan, and count its new steps."""
        length: cython.int = 0
        while not self.stack.empty():
            literal: cython.int = self.stack.back()
            self.stack.pop_back()
            unit: cython.int = self.supporter[literal]
            if unit == -1 or self.marks[literal] == self.stamp:
                continue
            self.marks[literal] = self.stamp
            self.plan.push_back(cython.cast(cython.longlong, self.cost[literal]) << 32 | literal)
            if unit < 0:
                self.stack.push_back(-2 - unit)
                continue
            operator: cython.int = self.space.owner[unit]
            if literal != self.finish and operator >= 0:
                fresh: cython.bint = not self.in_plan(operator)
                self.marks[self.finish + 1 + operator] = self.stamp
                length += fresh
                if self.space.numeric:
                    repeats: cython.int = (
                        self.repeats[literal] if self.space.is_bound(literal) else 1
                    )
                    length = min(
                        length + repeats - 1 + (self.space.is_bound(literal) and not fresh), LONGEST
                    )
                    self.shortages.count(unit, repeats)
                if fresh and self.space.timed and self.space.kinds[operator] == START:
                    length += 1  # for its end
                elif fresh and self.space.timed and self.space.kinds[operator] == END:
                    length -= not self.space.holds(self.state, 2 * self.space.marks[operator])
            if operator >= 0 and operator != unit:
                self._need(operator)
            self._need(unit)
        return length

    def _need(self, unit: cython.int) -> cython.void:
        k: cython.int
        for k in range(self.space.conditions.starts[unit], self.space.conditions.starts[unit + 1]):
            self.stack.push_back(self.space.conditions.items[k])
