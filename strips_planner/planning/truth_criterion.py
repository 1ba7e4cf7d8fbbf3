"""Whether a condition holds for a step in every order that a partial order allows.

This is Chapman's modal truth criterion (1987) for steps that may also overlap, so that a deleter
which is not ordered with a step spoils it, whatever else comes between. Sets of steps are the bits
of an integer.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from strips_planner.model.facts import Fact, Literal, show
from strips_planner.model.formulas import Comparison, Condition
from strips_planner.model.numbers import TOLERANCE, evaluate
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.planning.bounds import linear_bound


class Flaw(NamedTuple):
    """What can go wrong for a step, and the step that it would have to be ordered with."""

    message: str
    rival: int


class TruthCriterion:
    """The adders and deleters of each literal, among steps that work in the order given."""

    def __init__(
        self,
        start: State,
        steps: Mapping[int, Step],
        ancestors: list[int],
        descendants: list[int],
    ) -> None:
        self._start, self._steps = start.facts, steps
        self._ancestors, self._descendants = ancestors, descendants
        self._adders: Counter[Literal] = Counter()
        self._deleters: Counter[Literal] = Counter()
        self._places = {index: place for place, index in enumerate(steps)}
        self._writers: Counter[Fact] = Counter()
        self._changes: dict[tuple[Fact, int], list[float | None]] = defaultdict(list)
        """How much a step adds to a term, or None for an assignment."""
        for index, step in steps.items():
            self._writers.update(dict.fromkeys([each.term for each in step.updates], 1 << index))
            for term, amount, assigns in step.updates:
                self._changes[term, index].append(
                    None if assigns else evaluate(amount, {}, start.values)
                )
            start = start.after((), step.updates)
            self._adders.update(dict.fromkeys(step.effects, 1 << index))
            self._deleters.update(dict.fromkeys(step.deletes, 1 << index))

    def is_doubtful(self, index: int, state: State, condition: Condition) -> bool:
        """Whether a condition that is true for a step in one order may be false in another."""
        if isinstance(condition, Comparison):
            return bool(self._shortfall(index, state, condition))
        return bool(self._threat(index, condition) or self._unsupplied(index, condition))

    def flaw(self, index: int, state: State, step: Step) -> Flaw | None:
        flaws = [self._unsupplied(index, literal) for literal in sorted(step.preconditions)]
        flaws += [self._threat(index, literal) for literal in sorted(step.uses)]
        flaws += [self._shortfall(index, state, comparison) for comparison in step.comparisons]
        exact = step.inputs.union([update.term for update in step.updates if update.assigns])
        flaws += [self._race(index, term) for term in sorted(exact)]
        return next(filter(None, flaws), None)

    def _shortfall(self, index: int, state: State, comparison: Comparison) -> Flaw | None:
        """The flaw, if a bound fails when all that helps it is late and all that harms it early."""
        bound = linear_bound(comparison, state.values, state.universe.changing)
        if bound is None:
            return next(filter(None, (self._race(index, t) for t in comparison.terms())), None)
        weights, slack = bound
        for term, weight in weights.items():
            for rival in self._rivals(index, term):
                sign = 1 if self._places[rival] < self._places[index] else -1
                for change in self._changes[term, rival]:
                    slack -= math.inf if change is None else max(0.0, sign * weight * change)
                if slack < -TOLERANCE:
                    return Flaw(f"{self._steps[index]} may lack {comparison}", rival)
        return None

    def _race(self, index: int, term: Fact) -> Flaw | None:
        for rival in (n for n in self._rivals(index, term) if set(self._changes[term, n]) != {0}):
            writer, user = self._steps[rival], self._steps[index]
            return Flaw(f"{writer} changes {show(term)} while {user} may be using it", rival)
        return None

    def _rivals(self, index: int, term: Fact) -> Iterator[int]:
        rivals = self._writers[term] & self._unordered(index)
        while rivals:
            yield rivals.bit_length() - 1
            rivals ^= 1 << rivals.bit_length() - 1

    def _threat(self, index: int, literal: Literal) -> Flaw | None:
        if not (threats := self._deleters[literal] & self._unordered(index)):
            return None
        rival = threats.bit_length() - 1
        deleter, user = self._steps[rival], self._steps[index]
        return Flaw(f"{deleter} changes {show(literal.fact)} while {user} may be using it", rival)

    def _unsupplied(self, index: int, literal: Literal) -> Flaw | None:
        """The flaw, if only an adder that is not ordered before the step makes the literal true."""
        before = self._ancestors[index]
        deleters, adders = self._deleters[literal] & before, self._adders[literal] & before
        loose = self._adders[literal] & self._unordered(index)
        if not loose or (not deleters and (literal.fact in self._start) == literal.positive):
            return None
        while adders:
            adder = adders.bit_length() - 1
            if not deleters & self._descendants[adder]:
                return None
            adders ^= 1 << adder
        return Flaw(f"{self._steps[index]} may lack {literal}", loose.bit_length() - 1)

    def _unordered(self, index: int) -> int:
        return ~(self._ancestors[index] | self._descendants[index] | 1 << index)
