"""What the steps under way will leave behind, which masks the facts and numbers in flux."""

import math
from collections.abc import Collection
from typing import NamedTuple

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.envelopes import token
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.numbers import Update, updated


class _Flux(NamedTuple):
    """A sensed number's last reading at rest, and the attempts that have changed it since."""

    reading: float
    attempts: list[Attempt]


class Projection:
    """The expected effects of attempts. Of those that are `opened`, only the start's count.

    A reading does not tell how much of a running step's change it has in it. So a sensed number is
    reckoned from its last reading at rest, until it is seen to go further than expected.
    """

    def __init__(self, beliefs: BeliefState) -> None:
        self._beliefs = beliefs
        self._flux: dict[Fact, _Flux] = {}

    def start(self, attempt: Attempt, under_way: Collection[Attempt]) -> None:
        self._forget(under_way)
        for term in {each.term for each in attempt.updates if each.term[0] in self._beliefs.sensed}:
            reading = self._beliefs.world.values.get(term, math.nan)
            self._flux.setdefault(term, _Flux(reading, [])).attempts.append(attempt)

    def literals(self, under_way: list[Attempt], opened: Collection[Attempt]) -> list[Literal]:
        literals: list[Literal] = []
        for each in under_way:
            literals += [*each.unseen, token(each.step)] if each in opened else each.step.effects
        return literals

    def values(self, under_way: list[Attempt], opened: Collection[Attempt]) -> dict[Fact, float]:
        def updates(attempt: Attempt) -> tuple[Update, ...]:
            return attempt.early.updates if attempt in opened else attempt.updates

        self._forget(under_way)
        observed = self._beliefs.world.values
        pending = [u for each in under_way for u in updates(each) if u.term not in self._flux]
        values = updated(pending, observed)
        for term, (reading, attempts) in self._flux.items():
            counted = [each for each in attempts if each in under_way or not each.failure]
            changes = [u for each in counted for u in updates(each) if u.term == term]
            expected = updated(changes, {term: reading}).get(term, reading)
            now = observed.get(term, reading)
            beyond = len(changes) == 1 and (now - expected) * (expected - reading) > 0
            values[term] = now if beyond else expected
        return {term: value for term, value in values.items() if not math.isnan(value)}

    def _forget(self, under_way: Collection[Attempt]) -> None:
        self._flux = {
            term: flux
            for term, flux in self._flux.items()
            if any(attempt in under_way for attempt in flux.attempts)
        }
