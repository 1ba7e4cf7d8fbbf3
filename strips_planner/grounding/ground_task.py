"""A task without variables, in integers: the form that search works on."""

from array import array
from dataclasses import dataclass, field

from strips_planner.grounding.table import Table
from strips_planner.model.facts import Call, Fact, Literal

NEVER, ALWAYS = 0, 1
"""The two literals of fact 0, which stands for every fact that can never be true."""


@dataclass
class GroundTask:
    """A ground task. Fact `f` has the literals `2 * f` (it is true) and `2 * f + 1` (it is false).

    A unit makes its `effects` true where its `conditions` hold. The operators come first, then
    their conditional effects, then the axioms that derive facts. A durative action is one
    operator, which runs from its start to its end.
    """

    objects: list[str]
    actions: list[str]
    facts: list[Fact] = field(default_factory=list)
    numbers: dict[Fact, int] = field(default_factory=dict)
    strata: dict[int, int] = field(default_factory=dict)
    """The stratum of each derived fact."""
    conditions: Table = field(default_factory=Table)
    effects: Table = field(default_factory=Table)
    calls: Table = field(default_factory=Table)
    """For each operator, its place in `actions` and then those of its arguments in `objects`."""
    owners: Table = field(default_factory=Table)
    """For each conditional effect, its one operator."""
    durations: "array[float]" = field(default_factory=lambda: array("d"))
    costs: "array[float]" = field(default_factory=lambda: array("d"))

    def call(self, operator: int) -> Call:
        action, *args = self.calls[operator]
        return (self.actions[action], *[self.objects[arg] for arg in args])

    def encode(self, literal: Literal) -> int:
        return 2 * self.numbers.get(literal.fact, 0) + (not literal.positive)

    def decode(self, literal: int) -> Literal:
        return Literal(self.facts[literal >> 1], not literal & 1)
