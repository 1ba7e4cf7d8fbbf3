"""Working out which of a step's conditional effects came about."""

import math
from dataclasses import dataclass

from strips_planner.execution.belief_state import BeliefState
from strips_planner.model.facts import Literal
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction

_JUST_BEFORE = 0.3
"""Seconds before a step's end within which an observation tells how things stood at that end.
More would trust older readings; less would doubt a step whenever a condition changes just after."""


@dataclass
class _Spell:
    """A time during which the step, had it ended, would have had these effects."""

    effects: frozenset[Literal]
    since: float
    until: float


class EffectTracker:
    """The effects that a running step would have, by each observation of what decides them.

    Its outcome can arrive later than observations made after its end, so the past is kept.
    """

    def __init__(self, instance: GroundAction, step: Step, beliefs: BeliefState) -> None:
        action = instance.action
        late = action.end_effects if action.durative else action.effects
        self._instance, self._beliefs = instance, beliefs
        self._reads = beliefs.domain.reads(*[effect.condition for effect in late])
        self._varies = bool(self._reads) or any(effect.variables for effect in late)
        self._started = self._judged = started = beliefs.state()
        # Its own effects may show before it has ended, and must not be taken for their causes.
        flipped = [effect.fact for effect in step.effects if not beliefs.holds(effect)]
        own = {fact: fact in started.fluents for fact in flipped if fact[0] in beliefs.sensed}
        own.update(instance.early_effects(started))
        self._own = [Literal(*each) for each in own.items()]
        self._expected = instance.final_effects(started, started.after(self._own))
        self._spells = [_Spell(self._expected, -math.inf, beliefs.observed(self._reads))]

    def observe(self) -> None:
        if not self._varies:
            return
        state, stamp = self._beliefs.state(), self._beliefs.observed(self._reads)
        if state is not self._judged:
            self._judged = state
            effects = self._instance.final_effects(self._started, state.after(self._own))
            if effects != self._spells[-1].effects:
                self._spells.append(_Spell(effects, stamp, stamp))
        self._spells[-1].until = stamp

    def effects(self, end: float) -> frozenset[Literal]:
        """What it did, if it ended at `end`. Where nobody looked in time, it went wrong."""
        last = max(place for place, spell in enumerate(self._spells) if spell.since < end)
        before, after = self._spells[last], self._spells[min(last + 1, len(self._spells) - 1)]
        if before.until >= end - _JUST_BEFORE:
            return before.effects
        return before.effects & after.effects | (before.effects | after.effects) - self._expected
