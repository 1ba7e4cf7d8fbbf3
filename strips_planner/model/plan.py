"""Steps, partial-order plans, and the result of planning."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from strips_planner.model.facts import Call, Fact, Literal, show


@dataclass(frozen=True)
class Step:
    """An action as it works at one place in a plan, reduced to plain literals.

    Wherever `needs` hold, the action applies and has just these `effects`, whatever disjunctions,
    quantifiers, derived predicates and conditional effects it was written with. Of static facts,
    `needs` has only those that the action names outright, outside any of these.
    """

    call: Call
    needs: frozenset[Literal]
    effects: frozenset[Literal]
    """What it has made true when it ends."""
    keeps: frozenset[Literal] = frozenset()
    """What must go on holding while it runs: its `over all` condition."""
    locks: frozenset[Fact] = frozenset()
    """The facts that it both adds and deletes: resources that it has to itself while it runs."""
    duration: float = 1.0
    cost: float = 1.0
    durative: bool = False

    def __str__(self) -> str:
        return show(self.call)

    @property
    def deletes(self) -> set[Literal]:
        """What it makes false at some moment: both values of a fact that it locks."""
        locked = [Literal(fact, value) for fact in self.locks for value in (True, False)]
        return {*map(Literal.negated, self.effects), *locked}

    def interferes(self, other: "Step") -> bool:
        """Whether two steps may not overlap, since one deletes what the other needs or makes."""
        pairs = (self, other), (other, self)
        return any(not one.deletes.isdisjoint(two.needs | two.effects) for one, two in pairs)


class Link(NamedTuple):
    """A causal link. The supplier -1 is the start state; the consumer `len(steps)` is the goal."""

    supplier: int
    literal: Literal
    consumer: int


@dataclass(frozen=True)
class Plan:
    """Steps in a valid order. Any order, or overlap, that respects `orderings` is valid too."""

    steps: tuple[Step, ...]
    orderings: tuple[tuple[int, int], ...]
    """`(a, b)`: step `a` ends before step `b` starts. Always `a < b`; none follows from others."""
    links: tuple[Link, ...]
    """One for each literal that a step or the goal needs."""
    starts: tuple[float, ...]
    """The earliest time at which each step can start."""

    @property
    def makespan(self) -> float:
        ends = (start + step.duration for start, step in zip(self.starts, self.steps, strict=True))
        return max(ends, default=0.0)

    @property
    def cost(self) -> float:
        return sum(step.cost for step in self.steps)


class Level(NamedTuple):
    """The plan as it stood when ABSTRIPS had met every condition of this criticality or more."""

    criticality: int
    steps: tuple[Call, ...]


class Status(StrEnum):
    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    GAVE_UP = "gave_up"
    INVALID_INPUT = "invalid_input"


@dataclass(frozen=True)
class PlanResult:
    """A plan if `status` is `SOLVED`, else a message that says why there is none."""

    status: Status
    message: str = ""
    plan: Plan | None = None
    strategy: str = ""
    levels: tuple[Level, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        head = {"status": self.status.value, "message": self.message}
        if self.plan is None:
            return head
        timed = enumerate(zip(self.plan.steps, self.plan.starts, strict=True))
        return head | {
            "strategy": self.strategy,
            "makespan": self.plan.makespan,
            "cost": float(self.plan.cost),
            "steps": [
                {
                    "id": index,
                    "action": step.call[0],
                    "args": list(step.call[1:]),
                    "start": start,
                    "duration": step.duration,
                }
                for index, (step, start) in timed
            ],
            "orderings": [list(pair) for pair in self.plan.orderings],
            "levels": [
                {"criticality": level.criticality, "steps": [show(call) for call in level.steps]}
                for level in self.levels
            ],
        }
