"""Whether a literal holds for a step in every order that a partial order allows.

This is Chapman's modal truth criterion (1987) for steps that may also overlap, so that a deleter
which is not ordered with a step spoils it, whatever else comes between. Sets of steps are the bits
of an integer.
"""

from collections import Counter
from collections.abc import Mapping, Set
from typing import NamedTuple

from strips_planner.model.facts import Fact, Literal, show
from strips_planner.model.step import Step


class Flaw(NamedTuple):
    """What can go wrong for a step, and the step that it would have to be ordered with."""

    message: str
    rival: int


class TruthCriterion:
    """The adders and deleters of each literal, among steps that work in at least one order."""

    def __init__(
        self,
        start: Set[Fact],
        steps: Mapping[int, Step],
        ancestors: list[int],
        descendants: list[int],
    ) -> None:
        self._start, self._steps = start, steps
        self._ancestors, self._descendants = ancestors, descendants
        self._adders: Counter[Literal] = Counter()
        self._deleters: Counter[Literal] = Counter()
        for index, step in steps.items():
            self._adders.update(dict.fromkeys(step.effects, 1 << index))
            self._deleters.update(dict.fromkeys(step.deletes, 1 << index))

    def is_doubtful(self, index: int, literal: Literal) -> bool:
        """Whether a literal that is true for a step in one order may be false in another."""
        return bool(self._threat(index, literal) or self._unsupplied(index, literal))

    def flaw(self, index: int, step: Step) -> Flaw | None:
        flaws = [self._unsupplied(index, literal) for literal in sorted(step.preconditions)]
        flaws += [self._threat(index, literal) for literal in sorted(step.uses)]
        return next(filter(None, flaws), None)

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
