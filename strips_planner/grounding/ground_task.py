"""A task without variables, in integers: the form that search works on."""

from array import array
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from strips_planner.grounding.numeric import NumericPart
from strips_planner.grounding.table import Table
from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.task import TimedLiteral
from strips_planner.model.windows import Moment, Span

NEVER, ALWAYS = 0, 1
"""The two literals of fact 0, which stands for every fact that can never be true."""


class Kind(IntEnum):
    """What part of a step an operator is. `DURING` is never taken: it has the invariant."""

    WHOLE = 0
    INSTANT = 1
    START = 2
    DURING = 3
    END = 4
    TIMED = 5


class Role(NamedTuple):
    """What one of the ground task's actions stands for."""

    action: str
    kind: Kind
    mark: Literal | None = None
    """What holds while its step runs."""
    lasting: frozenset[str] = frozenset()
    """The predicates that it needs only over all, and so not at the very moment of its events."""
    windows: tuple[tuple[Moment, Literal], ...] = ()
    timed: TimedLiteral | None = None


@dataclass
class GroundTask:
    """A ground task. Fact `f` has the literals `2 * f` (it is true) and `2 * f + 1` (it is false).

    A unit makes its `effects` true where its `conditions` hold. The operators come first, then
    their conditional effects, then the axioms that derive facts. A durative action is one
    operator, from its start to its end, unless it is split. A comparison is a fact too, a bound.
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
    roles: list[Role] = field(default_factory=list)
    """For each of `actions`."""
    numeric: NumericPart | None = None
    timed: bool = False
    """Whether a sequence of operators that works may yet not fit in time."""
    marks: Table = field(default_factory=Table)
    """If `timed`, for each operator its mark as a fact, if it has one."""
    windows: Table = field(default_factory=Table)
    """If `timed`, for each operator its places in `spans`."""
    spans: list[tuple[Moment, Literal, list[Span]]] = field(default_factory=list)

    def call(self, operator: int) -> Call:
        call: Call = self.calls.named(operator, self.actions, self.objects)
        return call

    def role(self, operator: int) -> Role:
        return self.roles[self.calls[operator][0]]

    def encode(self, literal: Literal) -> int:
        return 2 * self.numbers.get(literal.fact, 0) + (not literal.positive)

    def decode(self, literal: int) -> Literal:
        return Literal(self.facts[literal >> 1], not literal & 1)
