"""One task as the classical methods see it, with the limits and the trace of one attempt."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from heapq import heappop, heappush

from strips_planner.classic.invariants import Invariants
from strips_planner.classic.operators import (
    Facts,
    Goal,
    Operator,
    conjunction,
    holds,
    schema,
    unmet,
)
from strips_planner.classic.trace import Trace
from strips_planner.grounding.ground_task import NEVER
from strips_planner.grounding.grounder import Grounding
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Call, CallFilter, Literal
from strips_planner.model.limits import Deadline
from strips_planner.model.task import Task

type Method = Callable[[Problem], list[Call]]

MAX_OPERATORS = 50_000  # more admits larger tasks, on which these methods only run out of time
MAX_EFFORT = 2_000_000
"""More solves more, and costs memory in the methods that keep all that they have looked at."""


@dataclass
class Problem:
    """A task as STRIPS. Past that, `schemas`, `goal` and what uses them raise `Unsupported`."""

    task: Task
    deadline: Deadline = field(default_factory=Deadline)
    avoid: CallFilter = None
    trace: Trace = field(default_factory=Trace)
    _distances: dict[Facts, dict[Literal, int]] = field(default_factory=dict, init=False)

    def spend(self) -> None:
        """Count one unit of search. Raises `GaveUp` at a limit."""
        self.deadline.check()
        self.trace.effort += 1
        if self.trace.effort > MAX_EFFORT:
            raise GaveUp(f"the search passed its limit of {MAX_EFFORT:,} nodes")

    @property
    def start(self) -> Facts:
        return self.task.facts

    @cached_property
    def goal(self) -> Goal:
        return self._open(conjunction(self.task.domain, self.task.goal, "the goal"))

    @cached_property
    def schemas(self) -> dict[str, Operator]:
        return {name: schema(self.task.domain, name) for name in self.task.domain.actions}

    @cached_property
    def invariants(self) -> Invariants:
        return Invariants(self.start, self.goal, self._instances, self.deadline)

    @cached_property
    def operators(self) -> list[Operator]:
        """The instances that can ever apply, without their static conditions, as declared."""
        return [each for each in self._instances if self.invariants.allow(each.preconditions)]

    def achievers(self, literal: Literal, state: Facts) -> list[Operator]:
        """The operators that make a literal true, those nearest to applying in `state` first."""

        def remoteness(operator: Operator) -> tuple[float, int, int]:
            missing = unmet(operator.preconditions, state)
            return self.distance(missing, state), len(missing), len(operator.preconditions)

        return sorted(self._achievers[literal], key=remoteness)

    def distance(self, goal: Iterable[Literal], state: Facts) -> float:
        """The additive heuristic (Bonet and Geffner, 2001). Infinite if the goal is lost."""
        if state not in self._distances:
            if len(self._distances) > 100:
                self._distances.clear()
            self._distances[state] = self._measure(state)
        return sum(self._distances[state].get(each, math.inf) for each in unmet(goal, state))

    def _measure(self, state: Facts) -> dict[Literal, int]:
        """Dijkstra's algorithm, where an operator waits for all of its preconditions."""
        found: dict[Literal, int] = {}
        waiting = {id(each): unmet(each.preconditions, state) for each in self.operators}
        agenda = [(1, made) for op in self.operators if not waiting[id(op)] for made in op.effects]
        while agenda:
            self.deadline.tick()
            steps, literal = heappop(agenda)
            if literal not in found and not holds(literal, state):
                found[literal] = steps
                for operator in self._consumers[literal]:
                    if all(need in found for need in waiting[id(operator)]):
                        total = 1 + sum(found[need] for need in waiting[id(operator)])
                        for made in operator.effects:
                            heappush(agenda, (total, made))
        return found

    @cached_property
    def _achievers(self) -> dict[Literal, list[Operator]]:
        return self._index(lambda operator: operator.effects.difference(operator.preconditions))

    @cached_property
    def _consumers(self) -> dict[Literal, list[Operator]]:
        return self._index(lambda operator: operator.preconditions)

    def _index(
        self, keys: Callable[[Operator], Iterable[Literal]]
    ) -> dict[Literal, list[Operator]]:
        index = defaultdict(list)
        for operator in self.operators:
            for literal in keys(operator):
                index[literal].append(operator)
        return index

    @cached_property
    def _instances(self) -> list[Operator]:
        schemas = self.schemas
        ground = Grounding(self.task, self.deadline).ground
        if len(ground.calls) > MAX_OPERATORS:
            raise GaveUp(f"the classical methods take at most {MAX_OPERATORS:,} ground actions")
        instances = []
        for number in sorted(range(len(ground.calls)), key=lambda k: ground.calls[k]):
            self.deadline.tick()
            call = ground.call(number)
            if NEVER not in ground.conditions[number] and not (self.avoid and self.avoid(call)):
                full = schemas[call[0]].on(call[1:])
                instances.append(replace(full, preconditions=self._open(full.preconditions)))
        return instances

    def _open(self, goal: Goal) -> Goal:
        """The goal without the static literals that hold, since they always will."""
        static = self.task.domain.static
        return tuple([g for g in goal if g.fact[0] not in static or not holds(g, self.start)])
