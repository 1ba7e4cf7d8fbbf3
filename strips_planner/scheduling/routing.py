# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Ruin and recreate on a plan without its moves, after Christiaens and Vanden Berghe (2020).

Some errands that lie close together are taken out, and each is put back where it adds the least
travel and its steps apply. The moves are then filled in, and the timeline judges the whole plan.
"""

import math
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import INFINITY, log, pow
from cython.cimports.libcpp.vector import vector

from strips_planner.model.limits import Deadline
from strips_planner.scheduling.errands import Errands, Stop

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.scheduling.roads import Roads
    from strips_planner.search.dice import Dice
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.timeline import Timeline

    Visit: Any
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.scheduling.roads import Roads
    from cython.cimports.strips_planner.search.dice import Dice
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.timeline import Timeline

    Visit = cython.struct(stop=cython.int, errand=cython.int, mover=cython.int, place=cython.int)

# Temperatures are in units of the mean errand's share of the energy.
HOT = cython.declare(cython.double, 1.0)  # hotter leaves deeper local minima, and wanders more
COLD = cython.declare(cython.double, 0.05)
CYCLE = cython.declare(cython.int, 4)  # trials an errand in the first cooling
STRINGS = cython.declare(cython.int, 3)  # runs of stops in one ruin
STRING = cython.declare(cython.int, 10)  # stops in one run: more changes more, in slower trials
SPAN = cython.declare(cython.int, 16)  # a mover's stops between a recipe's first and last
BLINK = cython.declare(cython.int, 50)  # one place in so many is passed over, for variety
OVERTIME = cython.declare(cython.double, 1.0)  # the added weight of work past the makespan
TINY = cython.declare(cython.double, 1e-6)


@cython.final
@cython.cclass
class Router:
    """A local search from a valid plan. `best` stays valid, and depends only on the work done."""

    space: StateSpace
    roads: Roads
    timeline: Timeline
    dice: Dice
    by_cost: cython.bint
    places: Table
    """Of each stop."""
    operators: Table
    recipes: Table
    """The stops of each."""
    legs: Table
    """The recipes of each."""
    errands: Table
    """The legs of each."""
    stops: vector[Visit]
    efforts: vector[cython.double]
    tour: vector[Visit]
    trial: vector[Visit]
    best_tour: vector[Visit]
    removed: vector[cython.int]
    finals: vector[cython.int]
    where: vector[cython.int]
    ahead: vector[cython.int]
    onward: vector[cython.int]
    loads: vector[cython.double]
    state: vector[cython.uchar]
    probe: vector[cython.uchar]
    probed: vector[cython.int]
    energy: cython.double
    first: cython.double
    second: cython.double
    trials: cython.long
    cycle: cython.long
    effort: cython.longlong
    least: cython.double
    choice: cython.int
    opening: cython.int
    closing: cython.int
    best = cython.declare(vector[cython.int], visibility="readonly")

    def __init__(
        self, timeline: Timeline, roads: Roads, errands: Errands, plan: list[int], by_cost: bool
    ) -> None:
        self.space, self.timeline, self.roads = timeline.space, timeline, roads
        self.by_cost, self.dice, self.best = by_cost, Dice(), plan
        self.places, self.operators, self.recipes = Table(), Table(), Table()
        self.legs, self.errands = Table(), Table()
        numbers: dict[Stop, int] = {}
        for legs in errands.legs:
            self.errands.append(range(len(self.legs), len(self.legs) + len(legs)))
            for leg in legs:
                self.legs.append(range(len(self.recipes), len(self.recipes) + len(leg)))
                for recipe in leg:
                    self.recipes.append([self._number(each, numbers) for each in recipe])
        for stop, errand in errands.stops:
            number: cython.int = self._number(stop, numbers)
            self.trial.push_back(self.stops[number])
            self.trial[self.trial.size() - 1].errand = errand
        self.finals.assign(roads.homes.size(), -1)
        for goal in self.space.goal:
            if roads.is_place(goal):
                self.finals[roads.mover[goal >> 1]] = goal >> 1
        self.energy = self.first = self.second = math.inf
        self.tour = self.best_tour = self.trial
        self.cycle = CYCLE * len(self.errands)
        self._offer(math.inf)

    def _number(self, stop: Stop, numbers: dict[Stop, int]) -> int:
        if stop not in numbers:
            numbers[stop] = len(numbers)
            self.places.append(stop.places)
            self.operators.append(stop.operators)
            place: cython.int = stop.places[0] if stop.places else -1
            mover: cython.int = self.roads.mover[place] if stop.places else -1
            self.stops.push_back(Visit(numbers[stop], -1, mover, place))
            self.efforts.push_back(self.roads.amounts[stop.operators[0]] if stop.operators else 0)
        return numbers[stop]

    @property
    def work(self) -> int:
        return self._work()

    @property
    def merit(self) -> float:
        """What is minimized, in `best`."""
        return self.first

    @cython.cfunc
    def _work(self) -> cython.longlong:
        return self.effort + self.timeline.work + self.roads.work

    def run(self, work: cython.longlong, deadline: Deadline) -> None:
        """Cool again and again from the best plan, each time more slowly."""
        limit: cython.longlong = self._work() + work
        while self._work() < limit and len(self.errands) and not deadline.passed():
            if self.trials == self.cycle:
                self.trials, self.cycle, self.trial = 0, 2 * self.cycle, self.best_tour
                self._offer(INFINITY)
            self.trials += 1
            self.trial = self.tour
            self._ruin()
            if self._recreate():
                heat: cython.double = HOT * pow(
                    COLD / HOT, cython.cast(cython.double, self.trials) / self.cycle
                )
                scale: cython.double = abs(self.energy) / len(self.errands)
                self._offer(self.energy - scale * heat * log(self.dice.chance()))

    @cython.cfunc
    def _ruin(self) -> cython.void:
        """Take out the errands of some runs of stops, all near one errand."""
        n: cython.size_t
        self.removed.clear()
        leg: cython.int = self._any(self.errands, self.dice.below(len(self.errands)))
        for _ in range(1 + self.dice.below(STRINGS)):
            near: Visit = self.stops[self._any(self.recipes, self._any(self.legs, leg))]
            at: cython.int = -1
            nearest: cython.double = INFINITY
            for n in range(self.trial.size()):
                if self.trial[n].mover == near.mover and self.trial[n].errand >= 0:
                    distance: cython.double = self.roads.distance(near.place, self.trial[n].place)
                    distance += TINY * self.dice.chance()
                    if distance < nearest:
                        at, nearest = n, distance
            if at >= 0:
                self._remove_string(at)

    @cython.cfunc
    def _any(self, table: Table, row: cython.int) -> cython.int:
        return table.items[
            table.starts[row] + self.dice.below(table.starts[row + 1] - table.starts[row])
        ]

    @cython.cfunc
    def _remove_string(self, at: cython.int) -> cython.void:
        mover: cython.int = self.trial[at].mover
        length: cython.int = 1 + self.dice.below(STRING)
        before: cython.int = self.dice.below(length)
        n: cython.size_t
        while at and before:
            at -= 1
            before -= self.trial[at].mover == mover
        gone: vector[cython.uchar]
        gone.resize(len(self.errands))
        for n in range(at, self.trial.size()):
            errand: cython.int = self.trial[n].errand
            if length and self.trial[n].mover == mover:
                length -= 1
                if errand >= 0 and not gone[errand]:
                    gone[errand] = True
                    self.removed.push_back(errand)
        kept: cython.size_t = 0
        for n in range(self.trial.size()):
            if self.trial[n].errand < 0 or not gone[self.trial[n].errand]:
                self.trial[kept] = self.trial[n]
                kept += 1
        self.trial.resize(kept)
        self.effort += 50 + 3 * kept

    @cython.cfunc
    def _recreate(self) -> cython.bint:
        k: cython.int
        while not self.removed.empty():
            k = self.dice.below(self.removed.size())
            errand: cython.int = self.removed[k]
            self.removed.erase(self.removed.begin() + k)
            for k in range(self.errands.starts[errand], self.errands.starts[errand + 1]):
                if not self._insert(self.errands.items[k], errand):
                    return False
        return True

    @cython.cfunc
    def _insert(self, leg: cython.int, errand: cython.int) -> cython.bint:
        """Put a leg where it costs least, by the best of its recipes. False if it fits nowhere."""
        at: cython.int
        k: cython.int
        self._measure()
        self.least, self.state, self.where = INFINITY, self.timeline.start, self.roads.homes
        size: cython.int = self.trial.size()
        for at in range(size + 1):
            for k in range(self.legs.starts[leg], self.legs.starts[leg + 1]):
                self._consider(self.legs.items[k], at)
            if at < size:
                self._take(self.state.data(), self.where.data(), self.trial[at].stop)
                if self.trial[at].mover >= 0:
                    self.ahead[self.trial[at].mover] = self.onward[at]
        if self.least == INFINITY:
            return False
        last: cython.int = self.recipes.starts[self.choice + 1] - 1
        for k in range(last, self.recipes.starts[self.choice] - 1, -1):
            visit: Visit = self.stops[self.recipes.items[k]]
            visit.errand = errand
            self.trial.insert(
                self.trial.begin() + (self.closing if k == last else self.opening), visit
            )
        return True

    @cython.cfunc
    def _measure(self) -> cython.void:
        """Fill `loads`, each mover's first place in `ahead`, and each visit's next in `onward`."""
        at: cython.int
        mover: cython.size_t
        self.ahead = self.finals
        self.loads.assign(self.finals.size(), 0)
        self.onward.resize(self.trial.size())
        for at in range(cython.cast(cython.int, self.trial.size()) - 1, -1, -1):
            visit: Visit = self.trial[at]
            if visit.mover >= 0:
                self.onward[at], self.ahead[visit.mover] = self.ahead[visit.mover], visit.place
                self.loads[visit.mover] += self.efforts[visit.stop] + self._gap(
                    visit.place, self.onward[at]
                )
        for mover in range(self.finals.size()):
            self.loads[mover] += self._gap(self.roads.homes[mover], self.ahead[mover])
        self.effort += 20 + 2 * self.trial.size()

    @cython.cfunc
    @cython.exceptval(check=False)
    def _gap(self, source: cython.int, target: cython.int) -> cython.double:
        return self.roads.distance(source, target) if target >= 0 else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _price(self, mover: cython.int, added: cython.double) -> cython.double:
        if self.by_cost:
            return added
        return added + OVERTIME * max(0, min(added, self.loads[mover] + added - 0.97 * self.first))

    @cython.cfunc
    @cython.exceptval(check=False)
    def _consider(self, recipe: cython.int, at: cython.int) -> cython.void:
        """Try a recipe's stops at a place in `trial`, and the last of them at later places too."""
        first: cython.int = self.recipes.starts[recipe]
        end: cython.int = self.recipes.starts[recipe + 1] - 1
        last: Visit = self.stops[self.recipes.items[end]]
        mover: cython.int = last.mover
        here: cython.int = self.where[mover]
        ahead: cython.int = self.ahead[mover]
        added: cython.double = self.efforts[last.stop]
        k: cython.int
        self.effort += 3
        if (
            at
            and self.trial[at - 1].mover != mover
            and self.trial[at - 1].errand >= 0
            and len(self.legs) == len(self.errands)
        ):
            return  # the same place in this mover's tour as the one before
        for k in range(first, end):
            place: cython.int = self.stops[self.recipes.items[k]].place
            added += self.efforts[self.recipes.items[k]] + self._detour(here, place, ahead)
            here = place
        bound: cython.double = (
            added if first < end else added + self._detour(here, last.place, ahead)
        )
        if not self._price(mover, bound) < self.least - TINY or not self.dice.below(BLINK):
            return
        self.probe, self.probed = self.state, self.where
        self.effort += 10 + self.space.size // 32
        for k in range(first, end):
            if not self._take(self.probe.data(), self.probed.data(), self.recipes.items[k]):
                return
        left: cython.int = SPAN if first < end else 0
        for k in range(at, self.trial.size() + 1):
            price: cython.double = self._price(mover, added + self._detour(here, last.place, ahead))
            if price < self.least - TINY and self._applies(last.stop):
                self.least, self.choice, self.opening, self.closing = price, recipe, at, k
            if not left or k == cython.cast(cython.int, self.trial.size()):
                return
            taken: cython.bint = self._take(
                self.probe.data(), self.probed.data(), self.trial[k].stop
            )
            if self.trial[k].mover == mover:
                if not taken:
                    return
                here, ahead, left = self.trial[k].place, self.onward[k], left - 1

    @cython.cfunc
    @cython.exceptval(check=False)
    def _detour(self, source: cython.int, place: cython.int, target: cython.int) -> cython.double:
        return self._gap(source, place) + self._gap(place, target) - self._gap(source, target)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _applies(self, stop: cython.int) -> cython.bint:
        """Whether a stop could be made in `probe`, wherever the movers are."""
        return self._is_visit(stop) or self._operator(self.probe.data(), stop) >= 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_visit(self, stop: cython.int) -> cython.bint:
        return self.operators.starts[stop] == self.operators.starts[stop + 1]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _operator(self, state: cython.p_uchar, stop: cython.int) -> cython.int:
        """The first of a stop's operators whose conditions hold, but for places, or -1."""
        k: cython.int
        n: cython.int
        for k in range(self.operators.starts[stop], self.operators.starts[stop + 1]):
            operator: cython.int = self.operators.items[k]
            self.effort += 3
            for n in range(
                self.space.conditions.starts[operator], self.space.conditions.starts[operator + 1]
            ):
                need: cython.int = self.space.conditions.items[n]
                if self.roads.mover[need >> 1] < 0 and not self.space.holds(state, need):
                    break
            else:
                return operator
        return -1

    @cython.cfunc
    @cython.exceptval(check=False)
    def _take(self, state: cython.p_uchar, where: cython.p_int, stop: cython.int) -> cython.bint:
        """Make a stop with no moves before it, and say whether it applied."""
        k: cython.int
        for k in range(self.places.starts[stop], self.places.starts[stop + 1]):
            where[self.roads.mover[self.places.items[k]]] = self.places.items[k]
        operator: cython.int = self._operator(state, stop)
        if operator >= 0:
            self.space.apply(state, operator)
            self.effort += self.timeline.step_work // 2
        return operator >= 0 or self._is_visit(stop)

    @cython.cfunc
    def _offer(self, threshold: cython.double) -> cython.void:
        """Adopt `trial` if, with its moves, it reaches the goal with no more than this energy."""
        line: Timeline = self.timeline
        if not self._refine():
            return
        first: cython.double = line.metric() if self.by_cost else line.makespan
        second: cython.double = line.makespan if self.by_cost else line.busy
        if first < self.first - TINY or (first < self.first + TINY and second < self.second - TINY):
            self.first, self.second, self.best, self.best_tour = (
                first,
                second,
                line.steps,
                self.trial,
            )
        energy: cython.double = first if self.by_cost else first + line.busy / self.finals.size()
        if energy <= threshold:
            self.energy, self.tour = energy, self.trial

    @cython.cfunc
    def _refine(self) -> cython.bint:
        """Play `trial` on the timeline, with a shortest way in each gap."""
        line: Timeline = self.timeline
        n: cython.size_t
        k: cython.int
        line.reset()
        self.where = self.roads.homes
        for n in range(self.trial.size()):
            stop: cython.int = self.trial[n].stop
            for k in range(self.places.starts[stop], self.places.starts[stop + 1]):
                if not self._go(self.places.items[k]):
                    return False
            if not self._is_visit(stop) and not self._step(self._operator(line.state.data(), stop)):
                return False
        for n in range(self.finals.size()):
            if self.finals[n] >= 0 and not self._go(self.finals[n]):
                return False
        return self.space.reaches_goal(line.state.data())

    @cython.cfunc
    def _go(self, place: cython.int) -> cython.bint:
        mover: cython.int = self.roads.mover[place]
        self.roads.way(self.where[mover], place)
        while not self.roads.moves.empty():
            if not self._step(self.roads.moves.back()):
                return False
            self.where[mover] = self.roads.destination[self.roads.moves.back()]
            self.roads.moves.pop_back()
        return self.where[mover] == place

    @cython.cfunc
    def _step(self, operator: cython.int) -> cython.bint:
        line: Timeline = self.timeline
        return (
            operator >= 0 and self.space.meets(line.state.data(), operator) and line.take(operator)
        )
