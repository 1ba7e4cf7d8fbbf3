"""Partial-order plans, and the result of planning."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from strips_planner.model.facts import Call, show
from strips_planner.model.formulas import Condition
from strips_planner.model.numbers import TOTAL_COST, TOTAL_TIME, evaluate, updated
from strips_planner.model.step import Step
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.temporal_network import (
    ORIGIN,
    Constraint,
    TimePoint,
    earliest_times,
    event_order,
)

INITIAL, GOAL, TIMED = -1, -2, -3
"""The ids of the start state, of the goal, and of any timed literal as a supplier."""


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
    """One for each condition of a step or of the goal, but for those in `timed_links`."""
    timed_links: tuple[Link, ...] = ()
    """The windows of steps, and other conditions that timed literals supply."""
    timed: tuple[TimedLiteral, ...] = field(default=(), compare=False, repr=False)
    """The timed literals of its task."""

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
        times = earliest_times(self.network(self.constraints))
        return tuple(times[TimePoint(step.id, False)] for step in self.steps)

    @cached_property
    def events(self) -> dict[TimePoint, tuple[float, int]]:
        """The starts and the ends in their order at the earliest times, each with its sort key."""
        times = {
            TimePoint(step.id, at_end): round(start + at_end * step.duration, 9)
            for step, start in zip(self.steps, self.starts, strict=True)
            for at_end in (False, True)
        }
        keys = event_order(self.network(self.constraints), times)
        return dict(sorted(keys.items(), key=lambda item: item[1]))

    @property
    def is_timed(self) -> bool:
        """Whether it has more than orderings: windows, deadlines, or steps that must overlap."""
        return bool(self.timed) or len(self.orderings) < len(self.constraints)

    def network(
        self, constraints: Iterable[Constraint], *, stretching: bool = False
    ) -> list[Constraint]:
        """These constraints with the steps' durations, in the order that settles them soonest."""
        network = [
            Constraint(
                TimePoint(step.id, False),
                TimePoint(step.id, True),
                step.duration,
                step.duration + (step.stretch if stretching else 0.0),
            )
            for step in self.steps
        ]
        network += constraints
        network.sort(key=lambda each: (self.places[each.later.step], each.later.at_end))
        return network

    @property
    def makespan(self) -> float:
        ends = (start + step.duration for start, step in zip(self.starts, self.steps, strict=True))
        return max(ends, default=0.0)

    @property
    def cost(self) -> float:
        return sum(step.cost for step in self.steps)

    def metric(self, task: Task) -> float | None:
        """The value of the task's metric, if it has one, and that is defined."""
        if task.metric is None:
            return None
        values = dict(task.values)
        for number, at_end in self.events:
            step = self.steps[self.places[number]]
            for happening in step.happenings[at_end : at_end + 1]:
                values |= updated(happening.lasting(step.duration).updates, values)
        values[TOTAL_COST] = task.values.get(TOTAL_COST, 0.0) + self.cost
        value = evaluate(task.metric.expression, {}, values | {TOTAL_TIME: self.makespan})
        return value if math.isfinite(value) else None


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
    metric: float | None = None
    """The value of the problem's metric, unless that is the makespan or the cost."""

    def to_dict(self) -> dict[str, Any]:
        head: dict[str, Any] = {"status": self.status.value, "message": self.message}
        if self.plan is None:
            return head
        steps = self.plan.steps
        if self.metric is not None:
            head["metric"] = self.metric
        if self.plan.is_timed:
            head["constraints"] = list(map(_constraint_record, self.plan.constraints))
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


def _constraint_record(constraint: Constraint) -> dict[str, Any]:
    def event(point: TimePoint) -> list[int | str] | None:
        return None if point == ORIGIN else [point.step, "end" if point.at_end else "start"]

    earlier, later, least, most = constraint
    bounds = {name: n for name, n in (("least", least), ("most", most)) if math.isfinite(n)}
    return {"from": event(earlier), "to": event(later), **bounds}
