"""A step of a plan, and when two steps interfere."""

from dataclasses import dataclass

from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.formulas import Comparison


@dataclass(frozen=True)
class Step:
    """An action as it works at one place in a plan, reduced to plain literals.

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
    duration: float = 1.0
    cost: float = 1.0
    durative: bool = False

    def __str__(self) -> str:
        return show(self.call)

    @property
    def uses(self) -> frozenset[Literal]:
        """What it relies on or makes true."""
        return self.preconditions | self.effects

    @property
    def deletes(self) -> set[Literal]:
        """What it makes false at some moment. Of a resource, that is both values."""
        held = [Literal(fact, value) for fact in self.resources for value in (True, False)]
        return {*map(Literal.negated, self.effects), *held}

    def interference(self, other: "Step") -> set[Literal]:
        """The literals for which `other` may not start while this step is under way.

        They are those that one of the two deletes and the other uses, and those that this supplies.
        """
        threatened = self.deletes & other.uses | other.deletes & self.uses
        return threatened | self.effects & other.preconditions
