"""Working out which of a step's conditional effects came about, and by what amounts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from strips_planner.execution.belief_state import BeliefState
from strips_planner.model.facts import Literal
from strips_planner.model.numbers import Update, Values, evaluate, function_terms, updated
from strips_planner.model.state import State
from strips_planner.model.step import Step, net
from strips_planner.model.transition import GroundAction, overlay

_JUST_BEFORE = 0.3
"""Seconds before a step's end within which an observation tells how things stood at that end.
More would trust older readings; less would doubt a step whenever a condition changes just after."""


class Effects(NamedTuple):
    """What a step does. The amounts of its updates are numbers."""

    literals: frozenset[Literal] = frozenset()
    updates: tuple[Update, ...] = ()


@dataclass
class _Spell:
    """A time during which the step's end, had it come, would have had these effects."""

    effects: Effects
    since: float
    until: float


def supposing(state: State, literals: Iterable[Literal], updates: Iterable[Update] = ()) -> State:
    """The state after these changes, of which a later one wins. A value may become undefined."""
    state = state.after(map(Literal._make, dict(literals).items()))
    if values := updated(updates, state.values):
        return State(state.universe, state.fluents, changed={**state.changed, **values})
    return state


def assignments(values: Values) -> list[Update]:
    return [Update(term, value, assigns=True) for term, value in values.items()]


def whole_effects(ground: GroundAction, state: State, duration: float) -> Effects:
    """What a step does if it starts in this state, and nothing else happens."""
    early = _early(ground, state, duration)
    late = _late(ground, state, supposing(state, *early), duration, early)
    return Effects(late.literals, early.updates + late.updates)


class EffectTracker:
    """The effects that a running step would have, by each observation of what decides them.

    Its outcome can arrive later than observations made after its end, so the past is kept.
    """

    def __init__(
        self, instance: GroundAction, step: Step, beliefs: BeliefState, started: State
    ) -> None:
        action, sensed = instance.action, beliefs.sensed
        late = action.end_effects if action.durative else action.effects
        amounts = [t[0] for e in late for each in e.updates for t in function_terms(each.amount)]
        self._instance, self._beliefs, self._duration = instance, beliefs, step.duration
        self._reads = beliefs.domain.reads(*[effect.condition for effect in late]).union(amounts)
        self._varies = bool(self._reads) or any(effect.variables for effect in late)
        self._started = self._judged = started
        self.early = _early(instance, started, step.duration)
        # Its own effects may show before it has ended, and must not be taken for their causes.
        flipped = [each.negated() for each in step.effects if not started.holds(each)]
        self._own = [*(each for each in flipped if each.fact[0] in sensed), *self.early.literals]
        during = supposing(started, (), self.early.updates).values
        written = [each.term for each in step.updates if each.term[0] in sensed]
        self._own_values = {term: during[term] for term in written if term in during}
        self._expected = self._ending_in(started)
        self._spells = [_Spell(self._expected, -math.inf, beliefs.observed(self._reads))]

    @property
    def updates(self) -> tuple[Update, ...]:
        """All that it is expected to do to numbers."""
        return self.early.updates + self._expected.updates

    def observe(self, state: State) -> None:
        if not self._varies:
            return
        stamp = self._beliefs.observed(self._reads)
        if state is not self._judged:
            self._judged = state
            if (effects := self._ending_in(state)) != self._spells[-1].effects:
                self._spells.append(_Spell(effects, stamp, stamp))
        self._spells[-1].until = stamp

    def effects(self, end: float) -> Effects:
        """What it did, if it ended at `end`. Where nobody looked in time, it went wrong."""
        last = max(place for place, spell in enumerate(self._spells) if spell.since < end)
        before, after = self._spells[last], self._spells[min(last + 1, len(self._spells) - 1)]
        (old, updates), (new, later) = before.effects, after.effects
        if before.until < end - _JUST_BEFORE:
            old = old & new | (old | new) - self._expected.literals
            updates = later if updates == self._expected.updates else updates
        return Effects(old, self.early.updates + updates)

    def _ending_in(self, state: State) -> Effects:
        believed = [each for each in self.early.updates if each.term not in self._own_values]
        ending = supposing(state, self._own, [*believed, *assignments(self._own_values)])
        return _late(self._instance, self._started, ending, self._duration, self.early)


def _early(ground: GroundAction, started: State, duration: float) -> Effects:
    start = ground.early(started).lasting(duration)
    return Effects(frozenset(net(start.changes)), _evaluated(start.updates, started.values))


def _late(
    ground: GroundAction, started: State, ending: State, duration: float, early: Effects
) -> Effects:
    """The literals that it leaves in the end, and the updates of that end."""
    end = ground.late(started, ending).lasting(duration)
    return Effects(
        overlay(set(early.literals), end.changes), _evaluated(end.updates, ending.values)
    )


def _evaluated(updates: Iterable[Update], values: Values) -> tuple[Update, ...]:
    return tuple(each._replace(amount=evaluate(each.amount, {}, values)) for each in updates)
