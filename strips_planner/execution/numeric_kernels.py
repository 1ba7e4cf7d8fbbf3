"""The numeric part of a kernel: each comparison that is ahead, regressed through the steps before.

A regressed comparison holds now just if the original does once those steps have made their changes.
So a kernel is tested by running the numbers forward, and only one that fails is regressed, by name.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from strips_planner.model.facts import Fact
from strips_planner.model.formulas import Comparison
from strips_planner.model.numbers import Values, evaluate, updated
from strips_planner.model.plan import GOAL, Plan


class Shortfall(NamedTuple):
    """A comparison that would fail at a place, and by how much. The goal's place is the last."""

    place: int
    slack: float
    comparison: Comparison

    def is_worse_than(self, other: "Shortfall | None") -> bool:
        return other is None or self[:2] < other[:2]


class NumericKernels:
    """The comparisons and the numeric effects of a plan's steps, which go by their places."""

    def __init__(self, plan: Plan) -> None:
        self._steps = plan.steps
        goal = [c for _, c, to in plan.links if to == GOAL and isinstance(c, Comparison)]
        self._needs = [*(step.comparisons for step in plan.steps), tuple(goal)]
        read = {term for needs in self._needs for each in needs for term in each.terms()}
        self.terms = read.union(*[step.terms for step in plan.steps]) if read else set()
        """All that some kernel reads. Any other value may drift as it will."""
        self.writers = {
            place
            for place, step in enumerate(plan.steps)
            if any(update.term in self.terms for update in step.updates)
        }

    def reading(self, values: Values) -> dict[Fact, float]:
        return {term: values[term] for term in self.terms if term in values}

    def shortfall(self, places: Sequence[int], values: Values) -> Shortfall | None:
        """The first comparison that fails if these steps are taken in turn."""
        for place, before in self._run(places, values):
            for each in self._needs[place]:
                if not each.holds(before, {}):
                    return Shortfall(place, _slack(each, before), each)
        return None

    def bearing_on(self, shortfall: Shortfall) -> list[int]:
        """The steps before a shortfall that change what it reads."""
        terms = shortfall.comparison.terms()
        return [
            place
            for place in self.writers
            if place < shortfall.place and any(u.term in terms for u in self._steps[place].updates)
        ]

    def harmful(self, shortfall: Shortfall, places: Sequence[int], values: Values) -> list[int]:
        """Those of the steps before a shortfall that make it worse."""
        slacks = [(p, _slack(shortfall.comparison, v)) for p, v in self._run(places, values)]
        pairs = pairwise(slacks)
        return [p for (p, before), (_, after) in pairs if p < shortfall.place and after < before]

    def regressed(self, shortfall: Shortfall, places: Sequence[int]) -> Comparison:
        """What would have to hold now for the shortfall not to come."""
        comparison = shortfall.comparison
        for place in reversed([place for place in places if place < shortfall.place]):
            comparison = comparison.regressed(self._steps[place].updates)
        return comparison

    def _run(self, places: Sequence[int], values: Values) -> Iterator[tuple[int, Values]]:
        """Each step and then the goal, with the values just before it."""
        current = dict(values)
        for place in places:
            yield place, current
            if place in self.writers:
                current.update(updated(self._steps[place].updates, current))
        yield len(self._steps), current


def _slack(comparison: Comparison, values: Values) -> float:
    """A number that grows as a comparison gets nearer to holding, or holds with more to spare."""
    gap, sense = evaluate(comparison.difference, {}, values), comparison.sense
    slack = {">": gap, "<": -gap, "=": -abs(gap), "/": abs(gap)}[sense[0]]
    return -math.inf if math.isnan(slack) else slack
