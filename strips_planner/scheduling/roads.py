# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Conditions that can be left out of a plan and met later: safe abstraction (Haslum, 2007).

A move trades one fact for another of the same predicate, and undoes nothing else. Facts that moves
join, and nothing else changes, are the places of one mover. The gap before a step that needs a
place is refined by the shortest way there, which is found once.
"""

from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.queue import priority_queue
from cython.cimports.libcpp.utility import pair
from cython.cimports.libcpp.vector import vector

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.state_space import StateSpace

MAX_PLACES = 2500  # of one mover: the ways between them take quadratic memory
HOP = cython.declare(
    cython.double, 1e-7
)  # so that of two ways that cost the same, the shorter wins


class Roads:
    """The movers of a task, each with its `places` and its place at the start, in `homes`."""

    if TYPE_CHECKING:
        origin: vector[cython.int]
        destination: vector[cython.int]
        mover: vector[cython.int]
        rank: vector[cython.int]
        homes: vector[cython.int]
        moves: vector[cython.int]
        amounts: vector[cython.double]
        places: vector[vector[cython.int]]
        arrivals: vector[vector[cython.int]]
        distances: vector[vector[cython.double]]
        work: int

    def __init__(
        self, space: StateSpace, start: bytes, plan: list[int], amounts: cython.double[::1]
    ) -> None:
        """`amounts` are what operators cost. Moves may need what those of the `plan` need."""
        operator: cython.int
        facts: cython.int = space.literals // 2
        self.space, self.work = space, 20 * space.operators
        self.origin.assign(space.operators, -1)
        self.destination.assign(space.operators, -1)
        self.mover.assign(facts, -1)
        self.rank.resize(facts)
        self.distances.resize(facts)
        self.arrivals.resize(facts)
        for operator in range(space.operators):
            self.amounts.push_back(amounts[operator])
        self._find_moves()
        self._find_movers(start)
        self._index_exits(start, plan)

    def __bool__(self) -> bool:
        return not self.homes.empty()

    def is_move(self, operator: cython.int) -> bool:
        return self.origin[operator] >= 0 and self.mover[self.origin[operator]] >= 0

    def is_place(self, literal: cython.int) -> bool:
        return not literal & 1 and self.mover[literal >> 1] >= 0

    def mover_of(self, place: cython.int) -> int:
        return self.mover[place]

    def needs(self, operator: cython.int) -> tuple[int, ...]:
        """The places that an operator needs, or that a move leads to. The widest range is first."""
        if self.is_move(operator):
            return (self.destination[operator],)
        found = [
            (-cython.cast(cython.long, self.places[self.mover[each >> 1]].size()), each >> 1)
            for each in self.space.conditions[operator]
            if self.is_place(each)
        ]
        return tuple([entry[1] for entry in sorted(found)])

    def survey(self, place: cython.int) -> int:
        """Find the ways from a place now, and return the work that this took."""
        before: cython.longlong = self.work
        self.distance(place, place)
        spent, self.work = self.work - before, before
        return spent

    def distance(self, source: cython.int, target: cython.int) -> cython.double:
        if self.distances[source].empty():
            self._explore(source)
        return self.distances[source][self.rank[target]]

    def way(self, source: cython.int, target: cython.int) -> cython.void:
        """Put a shortest way in `moves`, with the last move first."""
        self.moves.clear()
        if self.distance(source, target) < INFINITY:
            while target != source:
                self.moves.push_back(self.arrivals[source][self.rank[target]])
                target = self.origin[self.moves.back()]

    def _explore(self, source: cython.int) -> cython.void:
        """Dijkstra's algorithm."""
        count: cython.size_t = self.places[self.mover[source]].size()
        self.distances[source].assign(count, INFINITY)
        self.arrivals[source].resize(count)
        distances: cython.p_double = self.distances[source].data()
        queue: priority_queue[pair[cython.double, cython.int]]
        queue.push(pair[cython.double, cython.int](0, source))
        distances[self.rank[source]] = 0
        k: cython.int
        while not queue.empty():
            so_far: cython.double = -queue.top().first
            place: cython.int = queue.top().second
            queue.pop()
            if so_far > distances[self.rank[place]]:
                continue
            self.work += 20 + self.exits.starts[place + 1] - self.exits.starts[place]
            for k in range(self.exits.starts[place], self.exits.starts[place + 1]):
                move: cython.int = self.exits.items[k]
                target: cython.int = self.destination[move]
                further: cython.double = so_far + self.amounts[move] + HOP
                if further < distances[self.rank[target]]:
                    distances[self.rank[target]] = further
                    self.arrivals[source][self.rank[target]] = move
                    queue.push(pair[cython.double, cython.int](-further, target))

    def _find_moves(self) -> None:
        space: StateSpace = self.space
        numbers: dict[str, int] = {}
        predicates: vector[cython.int] = [
            numbers.setdefault(fact[0], len(numbers)) for fact in space.ground.facts
        ]
        operator: cython.int
        k: cython.int
        for operator in range(space.operators):
            simple: cython.bint = (
                space.children.starts[operator] == space.children.starts[operator + 1]
            )
            left: cython.int = -1
            for k in range(space.effects.starts[operator], space.effects.starts[operator + 1]):
                effect: cython.int = space.effects.items[k]
                if effect & 1 and space.destroys(operator, effect ^ 1):
                    simple &= left < 0 and space.conditions.has(operator, effect ^ 1)
                    left = effect >> 1
            if not (simple and left >= 0 and space.usable[operator]):
                continue
            for k in range(space.effects.starts[operator], space.effects.starts[operator + 1]):
                effect = space.effects.items[k]
                if not effect & 1 and predicates[effect >> 1] == predicates[left]:
                    self.origin[operator], self.destination[operator] = left, effect >> 1

    def _find_movers(self, start: bytes) -> None:
        """From each true fact, the places that moves reach, unless something else changes one."""
        space: StateSpace = self.space
        home: cython.int
        place: cython.int
        literal: cython.int
        k: cython.int
        seen: vector[cython.uchar]
        seen.resize(space.literals // 2)
        for home in range(space.literals // 2):
            if seen[home] or not space.holds(start, 2 * home):
                continue
            places, safe, seen[home] = [home], True, True
            for place in places:
                safe = safe and (place == home or not space.holds(start, 2 * place))
                for literal in range(2 * place, 2 * place + 2):
                    for k in range(
                        space.achievers.starts[literal], space.achievers.starts[literal + 1]
                    ):
                        unit: cython.int = space.achievers.items[k]
                        if unit >= space.operators or self.origin[unit] < 0:
                            kept: cython.bint = space.effects.has(unit, 2 * place)
                            safe = safe and kept and space.conditions.has(unit, 2 * place)
                            continue
                        other: cython.int = (
                            self.destination[unit] if literal & 1 else self.origin[unit]
                        )
                        if not seen[other]:
                            seen[other] = True
                            places.append(other)
            if safe and 1 < len(places) <= MAX_PLACES:
                for k, place in enumerate(places):
                    self.mover[place], self.rank[place] = self.homes.size(), k
                self.homes.push_back(home)
                self.places.push_back(places)

    def _index_exits(self, start: bytes, plan: list[int]) -> None:
        """Index the moves whose other conditions are bounds, hold at first, or are the plan's."""
        space: StateSpace = self.space
        granted: vector[cython.uchar]
        granted.resize(space.literals)
        operator: cython.int
        k: cython.int
        for operator in plan:
            if self.is_move(operator):
                for k in space.conditions[operator]:
                    granted[k] = True
        origins: Table = Table()
        for operator in range(space.operators):
            place: cython.int = self.origin[operator]
            if place >= 0 and self.mover[place] >= 0:
                for k in range(
                    space.conditions.starts[operator], space.conditions.starts[operator + 1]
                ):
                    need: cython.int = space.conditions.items[k]
                    if not (
                        need == 2 * place
                        or granted[need]
                        or space.is_bound(need)
                        or space.holds(start, need)
                    ):
                        break
                else:
                    origins.items.push_back(place)
            origins.close()
        self.exits = origins.inverted(space.literals // 2, cython.NULL)
