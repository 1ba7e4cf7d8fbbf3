"""The methods that improve a plan, and their turns. Those that have gained lately get more."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from strips_planner.grounding.ground_task import Kind
from strips_planner.model.limits import Deadline
from strips_planner.planning.abstrips import MANY_GOALS, Hierarchy
from strips_planner.planning.attempts import TURN, Working, by_width, greedy, race
from strips_planner.planning.first_plan import hierarchy_of
from strips_planner.planning.search_task import SearchTask
from strips_planner.scheduling.annealing import Annealer, pruned
from strips_planner.scheduling.errands import Errands
from strips_planner.scheduling.neighborhood_search import NeighborhoodSearch
from strips_planner.scheduling.roads import Roads
from strips_planner.scheduling.routing import Router
from strips_planner.scheduling.shortcuts import Shortcuts
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.dice import Dice
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.successors import Successors
from strips_planner.search.timeline import Timeline

ANNEALING_WORK = 4_000_000  # of a turn: more finds better orders and arms, and leaves fewer turns
PAIR_WORK = 30_000  # of a turn, for each pair of steps, so that a short plan is soon done with
ROUTING_PATIENCE = 200_000  # work without a gain, for each pair of errands
REWARD = 8  # the share that follows the latest gains: more neglects the methods that are slow
MEMORY = 50_000_000  # of its own work, over which a method loses most of its credit
NUMERIC_WORK = 3  # times what a search counts, since it does not count its arithmetic
RESTART_EVALUATIONS = 2000  # of the first restart. Each later one gets as many more


@dataclass(eq=False)
class _Method:
    turns: Iterator[int]
    share: float
    credit: float = 0.0
    """Its part in the latest gains, from 0 to 1."""
    due: float = 0.0


class Improvement:
    """A search for a better plan. `annealer` has the best, which depends only on the work."""

    def __init__(
        self,
        problem: SearchTask,
        criticality: Mapping[str, int],
        annealer: Annealer,
        by_price: bool,
    ) -> None:
        """The aim is the annealer's. A step's amount is its duration or, `by_price`, its cost."""
        self._problem, self._criticality = problem, criticality
        self._space, self._start = problem.space, problem.start
        self.annealer, self._by_price = annealer, by_price
        self._amounts = self._space.ground.costs if self._by_price else self._space.ground.durations
        self._shortest: list[int] = annealer.best
        """The plan with the least sum of amounts, which may yet be badly scheduled."""
        self._dice, self._routed = Dice(), False

    def offer(self, operators: list[int]) -> int:
        """Go on from a plan if it is the best so far. Return the work of finding that out."""
        annealer = pruned(
            self._space, self._start, operators, self.annealer.by_cost, self.annealer.haste
        )
        if annealer.merit < self.annealer.merit:
            self.annealer = annealer
        self._shortest = min(self._shortest, operators, key=self._sum)
        return int(annealer.work) + 15 * self._space.operators + 30_000

    def turns(self, deadline: Deadline) -> Iterator[int]:
        """The work of each turn, without end. A search that meets the deadline raises `GaveUp`."""
        methods = [_Method(self._anneal(deadline), 1 if self._by_price else 3)]
        if all(role.kind in (Kind.WHOLE, Kind.INSTANT) for role in self._space.ground.roles):
            methods.insert(0, _Method(self._route(deadline), 1, 0.4))
        if not self._space.timed:
            methods.insert(1, _Method(self._refine(), 12))
            dearer = NUMERIC_WORK if self._space.numeric else 1
            for search in (self._shorten(deadline), self._restart(deadline)):
                methods.append(_Method((dearer * work for work in search), 1))
        while True:
            method, before = min(methods, key=lambda each: each.due), self.annealer.merit[0]
            if (work := next(method.turns, None)) is None:
                methods.remove(method)
                continue
            if self.annealer.merit[0] < before:
                gain = 1 - self.annealer.merit[0] / before if before > 0 else 0
                weight = min(0.9, 0.1 + 10 * gain)
                for each in methods:
                    each.credit += weight * ((each is method) - each.credit)
            method.credit /= 1 + work / MEMORY
            method.due += work / (method.share + REWARD * method.credit)
            yield work

    def _sum(self, operators: list[int]) -> tuple[float, int]:
        return round(sum(map(self._amounts.__getitem__, operators)), 9), len(operators)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return hierarchy_of(self._problem, self._criticality)

    @cached_property
    def _successors(self) -> Successors:
        return Successors(self._space, self._start)

    def _anneal(self, deadline: Deadline) -> Iterator[int]:
        while True:
            annealer, before = self.annealer, self.annealer.work
            neighborhood = NeighborhoodSearch(self._space, self._start, annealer, self._by_price)
            neighborhood.release_resources(deadline)
            extra = annealer.work - before
            while annealer is self.annealer:
                work = min(ANNEALING_WORK, PAIR_WORK * (8 + len(annealer.best) ** 2))
                annealer.anneal(work, deadline)
                neighborhood.run(work // 4, deadline)
                yield work + work // 4 + extra
                extra = 0

    def _route(self, deadline: Deadline) -> Iterator[int]:
        """Route the errands of the best plan, and again whenever another method has beaten that."""
        space, start = self._space, self._start
        while True:
            plan = self.annealer.best
            roads = Roads(space, start, plan, self._amounts)
            if not roads or not (errands := Errands(space, plan, roads)).legs:
                return
            self._routed = True
            yield errands.work
            yield from map(roads.survey, errands.places)
            router = Router(Timeline(space, start), roads, errands, plan, self.annealer.by_cost)
            before, gained, extra = 0, 0, 0
            while router.merit <= self.annealer.merit[0] + 1e-6 or before < 2 * gained + 4 * TURN:
                if before > 4 * gained + ROUTING_PATIENCE * len(errands.legs) ** 2:
                    return
                router.run(min(2 * TURN, ROUTING_PATIENCE * len(errands.legs) ** 2), deadline)
                if router.best != plan:
                    plan, gained = router.best, router.work
                    if router.merit < self.annealer.merit[0] + 1e-6:
                        extra += self.offer(plan)
                work, before, extra = router.work - before + extra, router.work, 0
                yield work

    def _refine(self) -> Iterator[int]:
        """Take the goals nearest first, if there were too many for that to give the first plan."""
        many = len(self._space.goal) > MANY_GOALS
        untried = many and not self._routed and self._hierarchy.is_flat
        if untried and (found := (yield from self._hierarchy.revise())):
            yield self.offer(found.operators)

    def _shorten(self, deadline: Deadline) -> Iterator[int]:
        shortcuts, plan = Shortcuts(self._successors, self._start, self._amounts), None
        while True:
            self._shortest = min(self._shortest, self.annealer.best, key=self._sum)
            if plan != self._shortest:
                plan = self._shortest
                shortcuts.offer(plan)
            before = shortcuts.work
            shortcuts.run(TURN, deadline)
            work = max(shortcuts.work - before, TURN)
            if shortcuts.best != plan:
                plan = shortcuts.best
                work += self.offer(plan)
            yield work

    def _restart(self, deadline: Deadline) -> Iterator[int]:
        """Plan from the start in other ways. A new plan is shortened before it is judged."""
        yield TURN  # a task that is over by now is spared the setting up
        shortcuts = Shortcuts(self._successors, self._start, self._amounts)
        wide = self._polished(by_width(FFHeuristic(self._space), self._start, deadline), shortcuts)
        yield from race([self._by_goals(shortcuts), self._flat(shortcuts, deadline), wide])

    def _by_goals(self, shortcuts: Shortcuts) -> Working[None]:
        def revised(number: int) -> Working[list[int] | None]:
            found = yield from self._hierarchy.revise(
                lambda heuristic: self._weigh(heuristic, number)
            )
            return found and found.operators

        for number in count() if len(self._space.goal) > 1 else ():
            yield from self._polished(revised(number), shortcuts)

    def _flat(self, shortcuts: Shortcuts, deadline: Deadline) -> Working[None]:
        for number in count():
            heuristic = FFHeuristic(self._space)
            self._weigh(heuristic, number + 1)
            search = BestFirstSearch(heuristic, self._start, deadline, (), False)
            attempt = greedy(heuristic, search, RESTART_EVALUATIONS * (number + 1) ** 2)
            yield from self._polished(attempt, shortcuts)

    def _weigh(self, heuristic: FFHeuristic, number: int) -> None:
        """The first search counts steps, the second their amounts, and the others add chance."""
        total, steps = self._sum(self._shortest)
        if number and total:
            heuristic.weigh(self._amounts, total / steps / 4, self._dice if number > 1 else None)

    def _polished(self, attempt: Working[list[int] | None], shortcuts: Shortcuts) -> Working[None]:
        yield 50_000 + 10 * self._space.units
        if (plan := (yield from attempt)) is not None:
            before = shortcuts.work
            shortcuts.offer(plan)
            shortcuts.run(min(4 * TURN, 50_000 * len(plan)), self._problem.deadline)
            yield shortcuts.work - before + self.offer(shortcuts.best)
