"""Which steps that read or change a number must be ordered, by this project's own rule.

Increases commute. A step with a bound follows the helpful changes before it only if it cannot do
without them, and a harmful change follows the bounds before it only when their slack is used up.
So every order that is left keeps every bound. Sets of steps are the bits of an integer.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass

from strips_planner.model.facts import Fact
from strips_planner.model.formulas import Comparison
from strips_planner.model.linear import slopes, with_constants
from strips_planner.model.numbers import TOLERANCE, Values, evaluate, updated
from strips_planner.model.state import State
from strips_planner.model.step import Step


@dataclass
class _Side:
    """One term, as the steps see it that want it high, or else those that want it low."""

    supplied: int = 0
    """The helpful changes that each reader follows."""
    pending: int = 0
    """Those that no reader has needed yet. They come to `margin`."""
    margin: float = 0.0
    gate: int = 0
    """The readers that each harmful change follows."""
    readers: int = 0
    """The later readers, which can all bear a further harm of `slack`."""
    slack: float = math.inf

    def rely(self) -> None:
        self.supplied, self.pending, self.margin = self.supplied | self.pending, 0, 0.0

    def harm(self, amount: float) -> int:
        self.slack -= amount
        if not self.slack >= -TOLERANCE:
            self.gate, self.readers, self.slack = self.gate | self.readers, 0, math.inf
        return self.gate


class Bounds:
    """The numbers along a valid sequence, whose steps are given to `add` in turn."""

    def __init__(self, start: State) -> None:
        self._values, self._changing = dict(start.values), start.universe.changing
        self._sides: dict[tuple[Fact, bool], _Side] = defaultdict(_Side)

    def add(self, step: Step, own: int) -> tuple[int, dict[Comparison, int]]:
        """The steps that this one must follow, and those that each of its comparisons relies on."""
        reads: list[tuple[_Side, float]] = []
        suppliers = {each: self.read(each, reads) for each in step.comparisons}
        assigned = {update.term for update in step.updates if update.assigns}
        before = self._read_exactly(step.inputs | assigned, reads)
        for supplied in suppliers.values():
            before |= supplied
        for term, amount, assigns in step.updates:
            change = math.nan if assigns else evaluate(amount, {}, self._values)
            for high in (True, False):
                side, gain = self._sides[term, high], change if high else -change
                if assigns:
                    before |= side.harm(math.nan)
                    side.supplied, side.gate = side.supplied | own, side.gate | own
                elif gain > 0:
                    side.pending, side.margin = side.pending | own, side.margin + gain
                else:
                    before |= side.harm(-gain)
        for side, slack in reads:
            side.readers, side.slack = side.readers | own, min(side.slack, slack)
        self._values |= updated(step.updates, self._values)
        return before, suppliers

    def read(self, comparison: Comparison, reads: list[tuple[_Side, float]]) -> int:
        """The steps that a comparison relies on. `reads` gets the harm that it can bear."""
        if (bound := linear_bound(comparison, self._values, self._changing)) is None:
            return self._read_exactly(
                {t for t in comparison.terms() if t[0] in self._changing}, reads
            )
        weights, slack = bound
        sides = [(self._sides[term, weight > 0], abs(weight)) for term, weight in weights.items()]
        if (doubt := sum(side.margin * weight for side, weight in sides)) <= slack + TOLERANCE:
            slack -= doubt
        else:
            for side, _ in sides:
                side.rely()
        supplied = 0
        for side, weight in sides:
            reads.append((side, slack / weight / len(sides)))
            supplied |= side.supplied
        return supplied

    def _read_exactly(self, terms: Set[Fact], reads: list[tuple[_Side, float]]) -> int:
        supplied = 0
        for side in self._both_sides(terms):
            side.rely()
            reads.append((side, 0.0))
            supplied |= side.supplied
        return supplied

    def _both_sides(self, terms: Set[Fact]) -> Iterator[_Side]:
        return (self._sides[term, high] for term in terms for high in (True, False))


def linear_bound(
    comparison: Comparison, values: Values, changing: Set[str]
) -> tuple[dict[Fact, float], float] | None:
    """A true comparison as the weight of each changing term, and how far their sum may fall.

    None if it is an equation, or not linear.
    """
    difference = with_constants(comparison.difference, values, changing)
    weights, value = slopes(difference), evaluate(difference, {}, values)
    sense = comparison.sense
    if sense == "=" or not all(map(math.isfinite, weights.values())):
        return None
    sign = -1 if sense[0] == "<" or (sense == "/=" and value < 0) else 1
    slack = sign * value - (0 if sense in ("<=", ">=") else 3 * TOLERANCE)
    return {term: sign * weight for term, weight in weights.items() if weight}, slack
