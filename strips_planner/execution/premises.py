"""What a plan takes for granted because no action changes it, and what follows when it changes.

Causal links carry what actions change, and what a condition names outright. The planner has
settled all else that it read: static facts and comparisons under a quantifier, an `or`, a `when` or
a derived predicate, and which objects there are. A link for each would cost a plan as much as
grounding it without pruning, so they are watched as a whole.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from strips_planner.execution.breaks import Break, Cause, change_that_broke
from strips_planner.execution.envelopes import is_end
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Fact, Literal, show
from strips_planner.model.formulas import Comparison, Formula, conjuncts
from strips_planner.model.numbers import Values
from strips_planner.model.plan import GOAL
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.task import Domain
from strips_planner.model.transition import GroundAction, apply
from strips_planner.model.universe import Universe

_CHANGES_NAMED = 3  # more are likelier to include the one that matters, and harder to read


class _Snapshot(NamedTuple):
    objects: Mapping[str, str]
    facts: frozenset[Fact]
    values: Values


class Premises:
    """The objects, static facts and values for which some steps were planned to reach a goal.

    They are `shaken` from the start if some of the steps were planned for yet other ones.
    """

    def __init__(
        self, universe: Universe, steps: Iterable[Step], goal: Formula, shaken: bool = False
    ) -> None:
        domain = universe.domain
        actions = [domain.actions[name] for name in {step.call[0] for step in steps}]
        effects = [each for action in actions for each in action.effects + action.end_effects]
        conditions = [goal, *(action.conditions for action in actions)]
        unlinked = [part for each in conditions for part in unlinked_parts(domain, each)]
        unlinked += [each for action in actions for each in action.effect_conditions]
        self.universe, self.shaken = universe, shaken
        self._any = bool(unlinked) or any(effect.variables for effect in effects)
        self._names = domain.reads(*unlinked) - domain.changing
        self._goal = goal
        self._verdict = universe, True

    def hold(self, universe: Universe) -> bool:
        if not self._any:
            return True
        if universe is not self._verdict[0]:
            self._verdict = universe, self._of(universe) == self._of(self.universe)
        return self._verdict[1] and not self.shaken

    def rehearse(
        self, state: State, planned: list[Step], timed: Mapping[int, list[Literal]]
    ) -> dict[int, Step]:
        """By id, those steps that can still go before the earlier ones, as they would work now.

        What timed literals supply to each is granted. Raises `Break` if the steps no longer serve.
        """
        steps: list[Step] = []

        def failure(reason: str, *culprits: Step) -> Break:
            changed = [b for a, b in zip(planned, steps, strict=False) if a.effects != b.effects]
            cause = self._cause(reason, state.universe)
            return Break(cause, [step.id for step in (*changed, *culprits)])

        for old in planned:
            try:
                step, state = _rehearsed(state.after(timed.get(old.id, ())), old)
            except InvalidPlan as error:
                raise failure(f"{old} cannot start: {error}", old) from None
            if missing := [e for e in old.effects if (e.fact in state.fluents) != e.positive]:
                raise failure(f"{old} would no longer bring about {min(missing)}", old)
            steps.append(step)
        if unmet := state.after(timed.get(GOAL, ())).unmet(self._goal):
            raise failure(f"the plan would no longer reach {unmet}")
        changed = [place for place, step in enumerate(steps) if step != planned[place]]
        return {
            step.id: step
            for place, step in enumerate(steps)
            for rivals in [range(place) if step != planned[place] else changed]
            if not any(steps[rival].interference(step) for rival in rivals if rival < place)
        }

    def _cause(self, reason: str, universe: Universe) -> Cause:
        """It names the premise that is false now, if that is the only one."""
        old, new = self._of(self.universe), self._of(universe)
        false = [Literal(fact, fact in old.facts) for fact in sorted(old.facts ^ new.facts)]
        changes = [change_that_broke(each, {}) for each in false]
        changes += [f"'{name}' arrived" for name in new.objects if name not in old.objects]
        changes += [f"'{name}' went" for name in old.objects if name not in new.objects]
        changes += [
            f"{show(term)} is now {value:g}"
            for term, value in new.values.items()
            if value != old.values.get(term)
        ]
        only = false[0] if len(false) == len(changes) == 1 else None
        return Cause(reason, only, " and ".join(changes[:_CHANGES_NAMED]) or reason)

    def _of(self, universe: Universe) -> _Snapshot:
        facts = frozenset(fact for fact in universe.facts if fact[0] in self._names)
        values = {term: n for term, n in universe.values.items() if term[0] in self._names}
        return _Snapshot(universe.objects, facts, values)


def _rehearsed(state: State, step: Step) -> tuple[Step, State]:
    """A step as it works in this state. Of half a step, only the start's conditions are tried."""
    if not step.split:
        return apply(state, step.call, step.id, step.duration)
    if not is_end(step.id):
        GroundAction(state.universe, step.call).start(state)
    return step, state.after(step.effects, step.updates)


def unlinked_parts(domain: Domain, formula: Formula) -> list[Formula]:
    """The conjuncts that are neither a comparison nor a literal of a basic predicate."""
    parts = [part for part in conjuncts(formula) if not isinstance(part, Comparison)]
    return [p for p in parts if not isinstance(p, Literal) or p.fact[0] in domain.rules]
