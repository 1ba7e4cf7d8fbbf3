"""Finding the steps that are left, by the highest kernel that holds."""

from collections.abc import Iterable, Set
from dataclasses import replace
from typing import NamedTuple

from strips_planner.execution.kernels import Agenda, Kernels
from strips_planner.execution.numeric_kernels import NumericKernels
from strips_planner.execution.shortcuts import has_surplus, shortcut
from strips_planner.execution.splice import suppliers
from strips_planner.model.facts import Literal
from strips_planner.model.numbers import Values
from strips_planner.model.plan import GOAL, Link, Plan


class Location(NamedTuple):
    """An agenda, and whether it is all that lies beyond a cut."""

    agenda: Agenda
    is_cut: bool
    owed: frozenset[int] = frozenset()
    """The steps that it has for their numeric effects."""


class AgendaSearch:
    """A plan's kernels, with both their literals and their comparisons.

    No literal tells whether a step that changes a number is behind. So each such step supplies a
    token to the goal, which counts as false when the numbers cannot do without the step. One that
    the goal does not rest on at all is in the plan for its metric, and is taken if it can be.
    """

    def __init__(self, plan: Plan) -> None:
        self.numbers = NumericKernels(plan)
        self._extras = {place for place, step in enumerate(plan.steps) if step.updates}
        if self._extras:
            self._extras -= {plan.places[each] for each in suppliers(plan, lambda _: True)}
        places = self.numbers.writers | self._extras
        tokens = {place: Literal((";owed", str(place)), False) for place in sorted(places)}
        if tokens:
            steps = [
                replace(step, effects=step.effects | {tokens[place]}) if place in tokens else step
                for place, step in enumerate(plan.steps)
            ]
            links = [Link(steps[place].id, token, GOAL) for place, token in tokens.items()]
            plan = replace(plan, steps=tuple(steps), links=(*plan.links, *links))
        self.kernels = Kernels(plan)
        self._bits = {place: self.kernels.bit(token) for place, token in tokens.items()}
        self._owed: frozenset[int] | None = None

    def find(self, false: int, values: Values, due: Set[int]) -> Location | None:
        """The steps that are left, given the false literals and the steps that were expected."""
        extras = sum(self._bits[place] for place in self._extras & due)
        return (extras and self._find(false | extras, values, due)) or self._find(
            false, values, due
        )

    def _find(self, false: int, values: Values, due: Set[int]) -> Location | None:
        bare = self.by_literals(false, due)
        if not self.numbers.terms:
            return bare
        writers = frozenset(self.numbers.writers & due)
        if self._owed is None:
            self._owed = writers.difference(bare.agenda.steps if bare else ())
        search = _NumericSearch(self, false, values, due)
        owed = self._owed & due
        found = search.valid(owed) or search.mended(frozenset()) or search.valid(writers)
        found = found and search.leanest(found)
        if found:
            self._owed = found.owed
        return found

    def by_literals(self, false: int, due: Set[int], owed: Iterable[int] = ()) -> Location | None:
        kernels, owed = self.kernels, frozenset(owed)
        false |= sum(self._bits[place] for place in owed)
        cut = kernels.highest(false)
        if cut is None:
            other = shortcut(kernels, sorted(due), false)
            other = other or shortcut(kernels, range(kernels.goal), false)
            return other and Location(other, False, owed)
        shorter = has_surplus(kernels, cut.steps, false) and shortcut(kernels, cut.steps, false)
        if shorter and shorter.steps != cut.steps:
            return Location(shorter, False, owed)
        return Location(cut, True, owed)


class _NumericSearch:
    """The choice of the steps that are owed, in one world state."""

    def __init__(self, search: AgendaSearch, false: int, values: Values, due: Set[int]) -> None:
        self._search, self._false, self._values, self._due = search, false, values, due
        self._numbers = search.numbers

    def valid(self, owed: frozenset[int]) -> Location | None:
        found = self._search.by_literals(self._false, self._due, owed)
        return (
            None
            if not found or self._numbers.shortfall(found.agenda.steps, self._values)
            else found
        )

    def mended(self, owed: frozenset[int]) -> Location | None:
        """Owe one helpful step after another: first those that are due, and the latest of them."""
        found = self._search.by_literals(self._false, self._due, owed)
        while found and (short := self._numbers.shortfall(found.agenda.steps, self._values)):
            spare = set(self._numbers.bearing_on(short)).difference(found.agenda.steps)
            for place in sorted(spare, key=lambda each: (each in self._due, each), reverse=True):
                more = self._search.by_literals(self._false, self._due, found.owed | {place})
                if more and short.is_worse_than(
                    self._numbers.shortfall(more.agenda.steps, self._values)
                ):
                    found = more
                    break
            else:
                return None
        return found

    def leanest(self, found: Location) -> Location:
        """Leave out what the numbers can spare. A step is not judged before it is next."""
        while found.owed:
            ready = set(found.agenda.ready)
            spare = [frozenset[int](), found.owed - {max(found.owed & ready, default=-1)}]
            leaner = (self.valid(owed) for owed in spare if owed != found.owed)
            better = next(
                (each for each in leaner if each and ready - set(each.agenda.steps)), None
            )
            if better is None:
                break
            found = better
        return found
