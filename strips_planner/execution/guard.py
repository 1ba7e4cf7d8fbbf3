"""Watching the `over all` condition of a running step."""

from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from strips_planner.execution.belief_state import BeliefState, no_observation
from strips_planner.execution.effects import supposing
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Fact, Literal, is_variable, show
from strips_planner.model.formulas import FALSE, Comparison, Condition, Formula, leaves, rewrite
from strips_planner.model.numbers import Update
from strips_planner.model.state import State
from strips_planner.model.step import Step, net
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

    def __init__(
        self, instance: GroundAction, step: Step, beliefs: BeliefState, started: State
    ) -> None:
        self._invariant, self._binding = instance.action.invariant, instance.binding
        self._beliefs = beliefs
        self._reads = beliefs.domain.reads(self._invariant)
        self._started = beliefs.world.facts
        early = instance.early(started).lasting(step.duration)
        self._awaited = net(early.changes)
        self._updates = early.updates
        self._start_values = {each.term: started.values.get(each.term) for each in early.updates}
        self._terms = _terms(instance, beliefs)
        self._undone = {each for each in step.invariants if each.negated() in step.effects}
        self._passed: object = None

    def violation(self, observed: State) -> Violation | None:
        beliefs = self._beliefs
        if not self._reads:
            return None
        stale, old = beliefs.stale() & self._reads, beliefs.stale_terms(self._terms)
        if (observed, stale, old) == self._passed:
            return None
        undone = {each for each in self._undone if each.fact[0] in beliefs.sensed}
        self._awaited = {each for each in self._awaited if not observed.holds(each)}
        state = supposing(observed, self._awaited | undone, self._unseen_updates(observed))
        if not state.holds(self._invariant, self._binding):
            return self._broken(state)
        if (stale or old) and not self._upheld(state, stale, old):
            missing = no_observation(stale or map(show, old))
            return Violation(f"its over all condition cannot be watched: {missing}")
        self._passed = observed, stale, old
        return None

    def _unseen_updates(self, observed: State) -> list[Update]:
        """Its start's changes to believed numbers, and to sensed ones that have not moved yet."""
        return [
            each
            for each in self._updates
            if each.term[0] not in self._beliefs.sensed
            or observed.values.get(each.term) == self._start_values[each.term]
        ]

    def _upheld(self, state: State, names: frozenset[str], terms: frozenset[Fact]) -> bool:
        """Whether the invariant holds in some way that reads none of these."""

        def fresh(leaf: Condition) -> Formula:
            return leaf if names.isdisjoint(self._beliefs.domain.reads(leaf)) else FALSE

        if terms:  # no comparison holds of a term that has no value
            values = {term: n for term, n in state.values.items() if term not in terms}
            state = State.of(replace(self._beliefs.task(), facts=state.facts, values=values))
        return state.holds(rewrite(self._invariant, fresh), self._binding)

    def _broken(self, state: State) -> Violation:
        """The violation, with a false literal if one is to blame: of those, one that was true."""
        task = replace(self._beliefs.task(), facts=state.facts, values=state.values)
        whole = State.of(task, Universe(task, varying=self._reads))
        false = []
        with suppress(GaveUp):  # with nothing pruned, a quantifier may be too large to expand
            false = [each.negated() for each in whole.support(self._invariant, self._binding)[1]]
        if not false:
            unmet = state.unmet(self._invariant, self._binding)
            return Violation(f"its over all condition {unmet} no longer holds")
        fact = min(false, key=lambda each: ((each.fact in self._started) != each.positive, each))
        return Violation("its over all condition no longer holds", fact)


def _terms(instance: GroundAction, beliefs: BeliefState) -> set[Fact]:
    """The function terms that an invariant may read. A variable of its own may be any object."""
    domain, invariant = beliefs.domain, instance.action.invariant
    names = domain.reads(invariant) & domain.functions.keys()
    if not names:
        return set()
    named = [
        leaf.bound(instance.binding) for leaf in leaves(invariant) if isinstance(leaf, Comparison)
    ]
    outright = {term for leaf in named for term in leaf.terms()}
    if any(map(is_variable, chain(*outright))) or names - {term[0] for term in outright}:
        return {term for term in beliefs.world.values if term[0] in names}
    return outright
