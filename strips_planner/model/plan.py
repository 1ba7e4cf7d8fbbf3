"""Partial-order plans, and the result of planning."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from strips_planner.model.facts import Call, show
from strips_planner.model.formulas import Condition
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import Constraint, TimePoint, earliest_times

INITIAL, GOAL = -1, -2
"""The ids of the start state, which supplies, and of the goal, which consumes."""


class Link(NamedTuple):
    """A causal link: one step makes a condition true for another."""

    supplier: int
    condition: Condition
    consumer: int


@dataclass(frozen=True)
class Plan:
    """A partial-order plan. Any timing of its steps that keeps to its constraints is valid."""

    steps: tuple[Step, ...]
    """In one valid order."""
    constraints: tuple[Constraint, ...]
    """Between the events of different steps. A step's own two are its duration apart."""
    links: tuple[Link, ...]
    """One for each condition of a step or of the goal."""

    @cached_property
    def places(self) -> dict[int, int]:
        """Each id's place in `steps`. The start state is before them all, and the goal after."""
        places = {step.id: place for place, step in enumerate(self.steps)}
        return places | {INITIAL: -1, GOAL: len(self.steps)}

    @cached_property
    def orderings(self) -> tuple[tuple[int, int], ...]:
        """The pairs of places `(a, b)` where step `a` ends before step `b` starts."""
        pairs = [
            (self.places[earlier.step], self.places[later.step])
            for earlier, later, least, _ in self.constraints
            if earlier.step != INITIAL and earlier.at_end and not later.at_end and least >= 0
        ]
        return tuple(sorted(pairs))

    @cached_property
    def placed_links(self) -> list[Link]:
        """The links with places for ids."""
        return [Link(self.places[a], condition, self.places[b]) for a, condition, b in self.links]

    @cached_property
    def starts(self) -> tuple[float, ...]:
        """The earliest time at which each step can start."""
        network = [
            Constraint(TimePoint(step.id, False), TimePoint(step.id, True), *[step.duration] * 2)
            for step in self.steps
        ]
        # In the order of the events, the first pass settles all that no upper bound moves.
        network += self.constraints
        network.sort(key=lambda each: (self.places[each.later.step], each.later.at_end))
        times = earliest_times(network)
        return tuple(times[TimePoint(step.id, False)] for step in self.steps)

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
    """How a call of the planner ended."""

    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    GAVE_UP = "gave_up"
    INVALID_INPUT = "invalid_input"


@dataclass(frozen=True)
class PlanResult:
    """The outcome of planning: a plan if `status` is `SOLVED`, else a message that says why not."""

    status: Status
    message: str = ""
    plan: Plan | None = None
    strategy: str = ""
    levels: tuple[Level, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        head = {"status": self.status.value, "message": self.message}
        if self.plan is None:
            return head
        steps = self.plan.steps
        return head | {
            "strategy": self.strategy,
            "makespan": self.plan.makespan,
            "cost": float(self.plan.cost),
            "steps": [
                {
                    "id": step.id,
                    "action": step.call[0],
                    "args": list(step.call[1:]),
                    "start": start,
                    "duration": step.duration,
                }
                for step, start in zip(steps, self.plan.starts, strict=True)
            ],
            "orderings": [[steps[a].id, steps[b].id] for a, b in self.plan.orderings],
            "levels": [
                {"criticality": level.criticality, "steps": [show(call) for call in level.steps]}
                for level in self.levels
            ],
        }
