"""A plan without its moves, cut into errands: the steps that serve one goal and no other."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from strips_planner.grounding.ground_task import ALWAYS
from strips_planner.scheduling.roads import Roads
from strips_planner.search.state_space import StateSpace

MAX_RECIPES = 24  # of one leg: more gives it more movers and tools, and slows each insertion


class Stop(NamedTuple):
    """A visit to `places`, for whichever of `operators` applies then, if it has any."""

    places: tuple[int, ...]
    operators: tuple[int, ...]


type Recipe = tuple[Stop, ...]
"""Stops of one mover that together do a leg of an errand, such as a pick and a drop."""


class _Link(NamedTuple):
    """A step of the plan, by its place, and the literal for which an errand needs it."""

    place: int
    product: int


class Errands:
    """`stops` are the plan's, each with the number of its errand, or -1 if it has to stay.

    An errand in `legs` has, for each mover that it passes through, the recipes that do that part.
    """

    def __init__(self, space: StateSpace, plan: list[int], roads: Roads) -> None:
        self._space, self._plan, self._roads = space, plan, roads
        self._facts = space.ground.facts
        self._suppliers: list[dict[int, int]] = []
        self._stops: dict[int, Stop] = {}
        latest = self._find_suppliers()
        goals = [goal for goal in space.goal if goal in latest and not roads.is_place(goal)]
        chains = [self._chain(_Link(latest[goal], goal)) for goal in goals]
        uses = Counter(link.place for chain in chains for link in chain)
        self.legs: list[list[list[Recipe]]] = []
        owners: dict[int, int] = {}
        for chain in chains:
            while any(uses[link.place] > 1 for link in chain):
                del chain[0]
            legs = [
                self._leg(list(links), chain[-1].product)
                for _, links in groupby(chain, self._mover)
            ]
            if legs and all(legs):
                owners |= dict.fromkeys([link.place for link in chain], len(self.legs))
                self.legs.append(legs)
        needed = {latest[goal] for goal in goals}
        self.stops = [
            (self._stops.get(operator) or self._stop([operator]), owners.get(place, -1))
            for place, operator in enumerate(plan)
            if place in needed or not roads.is_move(operator)
        ]

    @property
    def work(self) -> int:
        return 3000 * len(self._plan) + 1500 * len(self._stops)

    @property
    def places(self) -> list[int]:
        """Those that any stop needs."""
        stops = [*self._stops.values(), *[stop for stop, _ in self.stops]]
        return sorted({place for stop in stops for place in stop.places})

    def _find_suppliers(self) -> dict[int, int]:
        """Fill in the supplier of each step's conditions, and return those of the last state."""
        latest: dict[int, int] = {}
        for place, operator in enumerate(self._plan):
            needs = [n for n in self._space.conditions[operator] if not self._roads.is_place(n)]
            self._suppliers.append({need: latest[need] for need in needs if need in latest})
            for effect in sorted(self._space.effects[operator], key=lambda each: not each & 1):
                if effect & 1:
                    latest.pop(effect ^ 1, None)
                elif effect not in needs:
                    latest.setdefault(effect, place)
        return latest

    def _concerns(self, literal: int, goal: int) -> bool:
        """Whether a literal is about one of a goal's objects, and is no place."""
        names = self._facts[literal >> 1][1:]
        shared = any(name in names for name in self._facts[goal >> 1][1:])
        return shared and not self._roads.is_place(literal)

    def _chain(self, last: _Link) -> list[_Link]:
        """The steps that lead to a goal through facts that concern it."""
        chain = [last]
        while links := [
            _Link(supplier, need)
            for need, supplier in self._suppliers[chain[-1].place].items()
            if self._concerns(need, last.product) and not self._roads.is_move(self._plan[supplier])
        ]:
            chain.append(max(links))
        return chain[::-1]

    def _mover(self, link: _Link) -> int:
        places = self._roads.needs(self._plan[link.place])
        return self._roads.mover_of(places[0]) if places else -1

    def _leg(self, links: list[_Link], goal: int) -> list[Recipe]:
        return list(islice(self._recipes(links, links[-1].product, goal), MAX_RECIPES))

    def _recipes(self, links: list[_Link], product: int, goal: int) -> Iterator[Recipe]:
        """The ways to a product by as many steps as the plan takes, through facts like its own."""
        ways: dict[tuple[tuple[int, ...], int], list[int]] = {}
        for operator, need in self._stand_ins(links, product, goal):
            if places := self._roads.needs(operator):
                ways.setdefault((places, need), []).append(operator)
        for (places, need), operators in ways.items():
            stop, mover = self._stop(operators), self._roads.mover_of(places[0])
            self._stops |= dict.fromkeys(operators, stop)
            for head in self._recipes(links[:-1], need, goal) if links[1:] else [()]:
                if not head or self._roads.mover_of(head[0].places[0]) == mover:
                    yield (*head, stop)

    def _stand_ins(self, links: list[_Link], product: int, goal: int) -> Iterator[tuple[int, int]]:
        """The operators that can replace the last link, each with its need of the link before."""
        space = self._space
        operators = [unit for unit in space.achievers[product] if unit < space.operators]
        if not links[1:]:
            for need in space.conditions[self._plan[links[0].place]]:
                if self._concerns(need, goal):
                    operators = sorted(set(space.watchers[need]).intersection(operators))
            yield from ((operator, ALWAYS) for operator in operators)
            return
        predicate = self._facts[links[-2].product >> 1][0]
        for operator in operators:
            for need in space.conditions[operator]:
                if self._facts[need >> 1][0] == predicate and self._concerns(need, goal):
                    yield operator, need

    def _stop(self, operators: list[int]) -> Stop:
        visit = self._roads.is_move(operators[0])
        return Stop(self._roads.needs(operators[0]), () if visit else tuple(operators))
