"""A step of a plan, and when two steps interfere."""

from dataclasses import dataclass, field
from typing import NamedTuple

from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.formulas import Comparison
from strips_planner.model.numbers import DURATION, Update, function_terms


class Happening(NamedTuple):
    """The start or the end of a step: what it relies on at that moment, and what it writes."""

    conditions: list[Literal]
    changes: list[Literal]
    comparisons: tuple[Comparison, ...] = ()
    updates: tuple[Update, ...] = ()
    inputs: frozenset[Fact] = frozenset()

    def lasting(self, duration: float) -> "Happening":
        """The happening with a number for `?duration`."""
        updates = tuple([update.given({DURATION: duration}) for update in self.updates])
        return self._replace(updates=updates) if updates else self

    def as_step(self, number: int, call: Call) -> "Step":
        """The happening as a step that takes no time."""
        return Step(
            number,
            call,
            frozenset(self.conditions),
            frozenset(net(self.changes)),
            both_ways(self.changes),
            comparisons=self.comparisons,
            duration=0.0,
            updates=self.updates,
            inputs=self.inputs,
        )


@dataclass(frozen=True)
class Step:
    """An action as it works at one place in a plan, reduced to plain literals and numbers.

    Wherever its preconditions and comparisons hold, the action applies and has just these effects,
    whatever disjunctions, quantifiers, derived predicates and conditional effects it was written
    with. The static facts and the numbers that these read are the premises of its plan.
    """

    id: int
    """What a plan knows it by. It stays the same wherever a later plan puts the step."""
    call: Call
    preconditions: frozenset[Literal]
    effects: frozenset[Literal]
    """What it has made true when it ends."""
    resources: frozenset[Fact] = frozenset()
    """The facts that it both adds and deletes, and so has to itself while it runs."""
    invariants: frozenset[Literal] = frozenset()
    """What must go on holding while it runs: its `over all` condition."""
    comparisons: tuple[Comparison, ...] = ()
    """On the values before it. Those that it needs later are regressed through its start."""
    duration: float = 1.0
    cost: float = 1.0
    durative: bool = False
    updates: tuple[Update, ...] = ()
    """Those of its start and then of its end. Their amounts too are on the values before it."""
    inputs: frozenset[Fact] = frozenset()
    """The changing terms whose exact value it reads, as for its duration or for an amount."""
    stretch: float = 0.0
    """How much longer than `duration` it may last, with no other effects."""
    split: bool = False
    """Whether the plan orders its start and its end apart, so that others may lie inside it."""
    happenings: tuple[Happening, ...] = field(default=(), compare=False, repr=False)
    """Its start and, if it is durative, its end, each on the values just before it."""

    def __str__(self) -> str:
        return show(self.call)

    @property
    def uses(self) -> frozenset[Literal]:
        """What it relies on or makes true."""
        return self.preconditions | self.effects

    @property
    def deletes(self) -> set[Literal]:
        """What it makes false at some moment. Of a resource, that is both values."""
        undone = {Literal(fact, not positive) for fact, positive in self.effects}
        undone.update([Literal(fact, value) for fact in self.resources for value in (True, False)])
        return undone

    @property
    def terms(self) -> set[Fact]:
        """The function terms that it reads."""
        amounts = [term for update in self.updates for term in function_terms(update.amount)]
        return {*self.inputs, *amounts, *[t for each in self.comparisons for t in each.terms()]}

    def interference(self, other: "Step") -> set[Literal]:
        """The literals for which `other` may not start while this step is under way.

        They are those that one of the two deletes and the other uses, and those that this supplies.
        A term that one writes and the other reads or assigns stands there as a literal too.
        """
        threatened = self.deletes & other.uses | other.deletes & self.uses
        if self.updates or other.updates:
            threatened.update(map(Literal, self._disturbs(other) | other._disturbs(self)))
        return threatened | self.effects & other.preconditions

    def _disturbs(self, other: "Step") -> set[Fact]:
        exposed = other.terms.union([update.term for update in other.updates if update.assigns])
        return exposed.intersection([update.term for update in self.updates])


def net(changes: list[Literal]) -> set[Literal]:
    """What changes that are made at one moment come to: an add wins."""
    made = set(changes)
    return {change for change in made if change.positive or (change.fact, True) not in made}


def both_ways(changes: list[Literal]) -> frozenset[Fact]:
    made = set(changes)
    return frozenset([fact for fact, positive in made if positive and (fact, False) in made])
