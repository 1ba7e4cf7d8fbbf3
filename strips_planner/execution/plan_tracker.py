"""Where the world stands in one plan."""

import heapq
from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from strips_planner.execution.agenda_search import AgendaSearch
from strips_planner.execution.breaks import Break, Cause, change_that_broke
from strips_planner.execution.envelopes import halved, is_end, other_half, whole
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.numbers import Values, updated
from strips_planner.model.plan import Plan
from strips_planner.model.state import State
from strips_planner.model.step import Step


class PlanTracker:
    """A plan's progress: the steps that are left in each world state.

    While the world does as the plan says, the cut moves on step by step, and nothing is searched.
    Outside, a step goes by its id. Inside, each half of a split step has a place of its own.
    """

    def __init__(self, plan: Plan, due: Iterable[int] | None = None) -> None:
        self.plan = plan
        self.searches = 0
        """How often the steps that are due have been worked out afresh."""
        self._halves = halved(plan)
        self._places = self._halves.places
        ids = {step.id for step in plan.steps} if due is None else set(due)
        halves = list(enumerate(step.id for step in self._halves.steps))
        self._due = {place for place, each in halves if each in ids or whole(each) in ids}
        self._ends = {place for place, each in halves if is_end(each)}
        self._search = AgendaSearch(self._halves)
        self._kernels, self._numbers = self._search.kernels, self._search.numbers
        self._state: State | None = None
        self._observed = 0  # the linked literals that are false in that state
        self._false = -1  # those that are false once the steps under way have had their effects
        self._values: dict[Fact, float] = {}  # likewise
        self._left: set[int] | None = None
        self._ready: set[int] = set()
        self._running: Set[int] = frozenset()
        self._is_cut = False

    def __len__(self) -> int:
        """The number of steps that are due."""
        return len(self._due) - len(self._due & self._ends)

    def due_places(self, plan: Plan) -> Set[int]:
        """Where those steps are in a plan that has them all."""
        if plan is self._halves:
            return self._due
        return frozenset(plan.places[step.id] for step in self.due())

    def is_due(self, number: int) -> bool:
        return self._places[number] in self._due

    def due(self) -> list[Step]:
        """The steps that were left when a kernel last held and are not under way, in order."""
        return self._wholes(self._due)

    def ready(self) -> Iterator[Step]:
        """Those of them that can come first, in the order of their planned starts."""
        places = sorted(self._ready - self._running - self._ends, key=self._ranks.__getitem__)
        return (self.plan.steps[self.plan.places[self._halves.steps[p].id]] for p in places)

    def coming(self, count: int) -> list[Step]:
        """The first few of those that are due, in that order too."""
        places = heapq.nsmallest(count, self._due - self._ends, key=self._ranks.__getitem__)
        return [self.plan.steps[self.plan.places[self._halves.steps[p].id]] for p in places]

    def halves(self) -> list[Step]:
        """All that is yet to happen, in order: whole steps, and starts and ends of split ones."""
        places = self._due if self._left is None else self._left
        return [self._halves.steps[place] for place in sorted(places)]

    def supplies(self, step: Step) -> list[Literal]:
        """What a step supplies: first what is needed latest."""
        return self._supplies.get(step.id, [])

    def supplied(self, step: Step, facts: Set[Fact], true: bool) -> list[Literal]:
        """The true or the false literals that a step supplies: first what is needed latest."""
        return [s for s in self.supplies(step) if ((s.fact in facts) == s.positive) == true]

    def locate(
        self, state: State, assumed: list[Literal], values: Values, running: Iterable[int]
    ) -> list[Step]:
        """Find what is left once the steps under way have had their effects, or raise `Break`.

        Assuming those effects pins the running steps and masks the facts that they are changing.
        Returns the steps that were due, and are needed no longer.
        """
        false = self._kernels.assuming(self._observe(state), assumed)
        values, places = self._numbers.reading(values), {self._places[each] for each in running}
        if afresh := (false, values) != (self._false, self._values):
            self._false, self._values = false, values
            found = self._search.find(false, values, self._due)
            self._left = set(found.agenda.steps) if found else None
            self._ready = set(found.agenda.ready if found else ())
            self._is_cut = bool(found and found.is_cut)
        moved, self._running = places ^ self._running, places
        if self._left is None:
            raise self._broken_literals(state) or self._broken_numbers(state)
        if not afresh and self._left.isdisjoint(moved):
            return []
        self.searches += 1
        before, self._due = self._due, self._left - places
        return self._wholes(before - self._left - places)

    def would_hold(self, state: State) -> bool:
        """Whether no kernel holds only because of the effects that are assumed."""
        found = self._left is None and self._search.by_literals(self._observe(state), self._due)
        return bool(found and not self._numbers.shortfall(found.agenda.steps, state.values))

    def start(self, step: Step) -> None:
        """Note that a step is under way, and move the cut past it if that leaves no doubt."""
        kernels, left, place = self._kernels, self._left, self._places[step.id]
        self._due.discard(place)
        self._running = {*self._running, place}
        if not (left and self._is_cut and place in self._ready):
            self._false = -1
            return
        half = self._halves.steps[place]
        left.remove(place)
        self._ready.remove(place)
        self._ready.update(released := kernels.released(place, left))
        windfall = kernels.adds[place] & self._false & ~kernels.supplies[place]
        self._values |= self._numbers.reading(updated(half.updates, self._values))
        self._false = kernels.assuming(self._false, half.effects)
        if not all(
            kernels.supplies[each] & self._false for each in (self._ready if windfall else released)
        ):
            self._false = -1

    def end(self, step: Step, failed: bool) -> None:
        """Note that a step is over. If it did not do its work, it is due again."""
        halves = {self._places[each] for each in (step.id, other_half(step.id))[: 1 + step.split]}
        if failed:
            self._due, self._false = self._due | halves, -1
        elif self._left is None:
            self._due -= halves

    @cached_property
    def _ranks(self) -> list[int]:
        starts, places = self.plan.starts, self.plan.places
        times = [starts[places[whole(step.id)]] for step in self._halves.steps]
        ranks = {
            place: rank
            for rank, place in enumerate(sorted(range(len(times)), key=times.__getitem__))
        }
        return [ranks[place] for place in range(len(times))]

    @cached_property
    def _supplies(self) -> dict[int, list[Literal]]:
        supplies: dict[int, list[Literal]] = {}
        for supplier, condition, _ in sorted(self.plan.placed_links, key=lambda x: -x.consumer):
            if supplier >= 0 and isinstance(condition, Literal):
                supplies.setdefault(self.plan.steps[supplier].id, []).append(condition)
        return supplies

    def _wholes(self, places: Iterable[int]) -> list[Step]:
        ids = [self._halves.steps[place].id for place in sorted(places)]
        return [self.plan.steps[self.plan.places[each]] for each in ids if not is_end(each)]

    def _observe(self, state: State) -> int:
        old, self._state = self._state, state
        if old is None or old.universe is not state.universe:
            self._observed = self._kernels.false(state.facts)
        elif old is not state:
            self._observed ^= self._kernels.flips(old.fluents ^ state.fluents)
        return self._observed

    def _broken_literals(self, state: State) -> Break | None:
        """The false literals of the kernel that was expected. One that no step mends is named."""
        steps, goal, domain = self._halves.steps, self._kernels.goal, state.universe.domain
        broken = [
            (literal, consumer)
            for supplier, literal, consumer in self._halves.placed_links
            if (consumer in self._due or consumer == goal) and supplier not in self._due
            if isinstance(literal, Literal) and self._kernels.bit(literal) & self._false
            if literal.fact[0] in domain.predicates
        ]
        if not broken:
            return None
        literals = frozenset(each for each, _ in broken)
        false = min((each for each, _ in broken), key=lambda each: each.fact[0] in domain.fluent)
        return Break(
            Cause("no kernel holds", false, change_that_broke(false, {}), literals),
            [whole(steps[consumer].id) for _, consumer in broken if consumer != goal],
            [literal for literal, consumer in broken if consumer == goal],
        )

    def _broken_numbers(self, state: State) -> Break:
        """The false comparison of that kernel. It is lost with every step that would drain it."""
        steps, order = self._halves.steps, sorted(self._due)
        short = self._numbers.shortfall(order, self._values)
        if short is None:
            return Break(Cause("no kernel holds"), [step.id for step in self.due()])
        false, at_goal = self._numbers.regressed(short, order), short.place == len(steps)
        lost = self._numbers.harmful(short, order, self._values) + [short.place] * (not at_goal)
        return Break(
            Cause(
                "no kernel holds", false, change_that_broke(false, {**state.values, **self._values})
            ),
            [whole(steps[place].id) for place in lost],
            [short.comparison] * at_goal,
        )
