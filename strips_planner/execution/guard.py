"""Watching the `over all` condition of a running step."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from strips_planner.execution.belief_state import BeliefState, no_observation
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import FALSE, Condition, Formula, rewrite
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction
from strips_planner.model.universe import Universe


class Violation(NamedTuple):
    """Why a step must stop, and the false literal if one is to blame."""

    reason: str
    fact: Literal | None = None


class Guard:
    """A step's invariant, judged as it was written and on fresh observations alone.

    The step's own effects need not show at their proper moments. So those of its start are
    assumed until they have been observed, and a sensed fact that its end undoes is not watched.
    """

    def __init__(self, instance: GroundAction, step: Step, beliefs: BeliefState) -> None:
        self._invariant, self._binding = instance.action.invariant, instance.binding
        self._beliefs = beliefs
        self._reads = beliefs.domain.reads(self._invariant)
        self._started = beliefs.world.facts
        self._awaited = instance.early_effects(beliefs.state())
        self._undone = {each for each in step.invariants if each.negated() in step.effects}
        self._passed: object = None

    def violation(self) -> Violation | None:
        beliefs = self._beliefs
        if not self._reads:
            return None
        observed, stale = beliefs.state(), beliefs.stale() & self._reads
        if (observed, stale) == self._passed:
            return None
        undone = {each for each in self._undone if each.fact[0] in beliefs.sensed}
        self._awaited = {each for each in self._awaited if not beliefs.holds(each)}
        state = observed.after(self._awaited | undone)
        if not state.holds(self._invariant, self._binding):
            return self._broken(state)
        if stale and not state.holds(self._without(stale), self._binding):
            return Violation(f"its over all condition cannot be watched: {no_observation(stale)}")
        self._passed = observed, stale
        return None

    def _without(self, names: frozenset[str]) -> Formula:
        """The invariant, less the ways to meet it that read these predicates."""

        def fresh(leaf: Condition) -> Formula:
            return leaf if names.isdisjoint(self._beliefs.domain.reads(leaf)) else FALSE

        return rewrite(self._invariant, fresh)

    def _broken(self, state: State) -> Violation:
        """The violation, with a false literal if one is to blame: of those, one that was true."""
        task = replace(self._beliefs.task(), facts=state.facts)
        whole = State.of(task, Universe(task, varying=self._reads))
        false = []
        with suppress(GaveUp):  # with nothing pruned, a quantifier may be too large to expand
            false = [each.negated() for each in whole.support(self._invariant, self._binding)[1]]
        if not false:
            unmet = state.unmet(self._invariant, self._binding)
            return Violation(f"its over all condition {unmet} no longer holds")
        fact = min(false, key=lambda each: ((each.fact in self._started) != each.positive, each))
        return Violation("its over all condition no longer holds", fact)
