# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The steps that can no longer make their windows, even if deletes are ignored.

This is the temporal relaxed planning graph of Coles et al. (2010), built by Dijkstra's algorithm.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.pair import pair
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import Kind

if TYPE_CHECKING:
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.timeline import Timeline
else:
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.timeline import Timeline

START = cython.declare(cython.int, Kind.START)


class Deadlines:
    """After `run`, `late` has those operators. Bounds and derived facts are taken to hold."""

    if TYPE_CHECKING:
        late: vector[cython.int]
        missing: vector[cython.int]
        blank: vector[cython.int]
        literals: vector[cython.int]
        unconditional: vector[cython.int]
        times: vector[cython.double]
        queue: Any

    def __init__(self, timeline: Timeline) -> None:
        space: StateSpace = timeline.space
        self.timeline, self.space = timeline, space
        strata = space.ground.strata
        literal: cython.int
        operator: cython.int
        k: cython.int
        self.blank.resize(space.units)
        for literal in range(space.literals):
            if (
                space.relevant[literal]
                and not space.is_bound(literal)
                and literal >> 1 not in strata
            ):
                self.literals.push_back(literal)
                for k in range(space.watchers.starts[literal], space.watchers.starts[literal + 1]):
                    self.blank[space.watchers.items[k]] += 1
        for operator in range(space.operators):
            if space.usable[operator] and not self.blank[operator]:
                self.unconditional.push_back(operator)

    def run(self) -> cython.void:
        space: StateSpace = self.space
        literal: cython.int
        k: cython.int
        self.late.clear()
        self.missing = self.blank
        self.times.assign(space.literals, -1)
        for literal in self.literals:
            self.times[literal] = INFINITY
            if space.holds(self.timeline.state.data(), literal):
                self._offer(literal, self.timeline.clocks[literal >> 1].written - self.timeline.gap)
        for k in self.unconditional:
            self._fire(k, 0)
        while not self.queue.empty():
            time: cython.double = -self.queue.top().first
            literal = self.queue.top().second
            self.queue.pop()
            if time == self.times[literal]:
                for k in range(space.watchers.starts[literal], space.watchers.starts[literal + 1]):
                    unit: cython.int = space.watchers.items[k]
                    self.missing[unit] -= 1
                    if not self.missing[unit] and unit < space.operators:
                        self._fire(unit, time)

    def _fire(self, operator: cython.int, time: cython.double) -> cython.void:
        space: StateSpace = self.space
        varies: cython.bint = space.numerics.durations[operator] >= 0
        length: cython.double = 0 if varies else self.timeline.duration(operator)
        time = self.timeline.openings.fit(operator, time, length)
        if time == INFINITY:
            self.late.push_back(operator)
            return
        starts: cython.bint = space.kinds[operator] == START
        n: cython.int
        k: cython.int
        for n in range(space.children.starts[operator] - 1, space.children.starts[operator + 1]):
            own: cython.bint = n < space.children.starts[operator]
            unit: cython.int = operator if own else space.operators + space.children.items[n]
            for k in range(space.effects.starts[unit], space.effects.starts[unit + 1]):
                early: cython.bint = starts and space.effects.items[k] >> 1 != space.marks[operator]
                self._offer(space.effects.items[k], time if early else time + length)

    def _offer(self, literal: cython.int, time: cython.double) -> cython.void:
        time = max(time, 0)
        if time < self.times[literal]:
            self.times[literal] = time
            entry: pair[cython.double, cython.int]
            entry.first, entry.second = -time, literal
            self.queue.push(entry)
