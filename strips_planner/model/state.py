"""What holds in a state, and why."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Binding, Fact, Literal
from strips_planner.model.formulas import (
    And,
    Comparison,
    Condition,
    Formula,
    Or,
    conjuncts,
    substitute,
)
from strips_planner.model.numbers import Update, Values, outcomes, updated, why_undefined
from strips_planner.model.task import Task
from strips_planner.model.universe import Universe

Verdict = tuple[bool, list[Condition]]
"""Whether a ground formula holds, and conditions that are enough to make it so."""

Doubtful = Callable[[Condition], bool]


class State:
    """A set of true facts; all others are false. Derived facts are worked out when asked for.

    Functions have the universe's values, but for those that are `changed`. Of the ways in which a
    formula holds, its support is one with no `doubtful` condition, if any.
    """

    def __init__(
        self,
        universe: Universe,
        fluents: frozenset[Fact],
        doubtful: Doubtful | None = None,
        changed: Values | None = None,
    ) -> None:
        self.universe = universe
        self.fluents = fluents
        self.changed = changed or {}
        self.values: Values = ChainMap(changed, universe.values) if changed else universe.values  # type: ignore[arg-type]
        self._doubtful = doubtful
        self._derived: dict[Fact, Verdict] = {}

    @classmethod
    def of(cls, task: Task, universe: Universe | None = None) -> "State":
        """The task's initial state."""
        universe = universe or Universe(task)
        return cls(universe, task.facts - universe.facts)

    @property
    def facts(self) -> frozenset[Fact]:
        """The static and the fluent facts."""
        return self.universe.facts | self.fluents

    def after(self, changes: Iterable[Literal], updates: Iterable[Update] = ()) -> "State":
        """The state less the deletes, plus the adds: an add wins. Updates must give numbers."""
        changes, changed = list(changes), self.changed_by(updates)
        if not changes and changed is self.changed:
            return self
        fluents = set(self.fluents)
        fluents.difference_update([change.fact for change in changes if not change.positive])
        fluents.update([change.fact for change in changes if change.positive])
        return State(self.universe, frozenset(fluents), self._doubtful, changed)

    def changed_by(self, updates: Iterable[Update]) -> Values:
        """`changed`, after these updates."""
        if not (updates := list(updates)):
            return self.changed
        new = updated(updates, self.values)
        for update in updates:
            if not math.isfinite(new[update.term]):
                cause = why_undefined(outcomes(updates)[update.term], self.values)
                raise InvalidPlan(f"the effect {update} is undefined, since {cause}")
        return {**self.changed, **new}

    def holds(self, formula: Formula, binding: Binding | None = None) -> bool:
        return self._evaluate(self.universe.instantiate(formula, binding or {}), self._is_true)[0]

    def support(
        self, formula: Formula, binding: Binding | None = None
    ) -> tuple[bool, list[Literal]]:
        """`reasons` without the comparisons."""
        holds, reasons = self.reasons(formula, binding)
        return holds, [each for each in reasons if isinstance(each, Literal)]

    def reasons(self, formula: Formula, binding: Binding | None = None) -> Verdict:
        """Whether the formula holds, and fluent conditions that keep it so while they hold."""
        ground = self.universe.instantiate(formula, binding or {})
        holds, reasons = self._evaluate(ground, self._is_true)
        return holds, self._basic(reasons)

    def unmet(self, formula: Formula, binding: Binding | None = None) -> Formula | None:
        """The first part of a conjunction that does not hold."""
        failed = (part for part in conjuncts(formula) if not self.holds(part, binding))
        return next((substitute(part, binding or {}) for part in failed), None)

    def _basic(self, reasons: list[Condition]) -> list[Condition]:
        """The reasons, with each derived literal replaced by those that it follows from."""
        if not self._derived:
            return reasons
        basic, seen, left = [], set(), list(reasons)
        while left:
            literal = left.pop()
            if literal not in seen:
                seen.add(literal)
                if isinstance(literal, Literal) and literal.fact in self._derived:
                    left += self._derived[literal.fact][1]
                else:
                    basic.append(literal)
        return basic

    def _is_true(self, fact: Fact) -> bool:
        if fact[0] not in self.universe.domain.rules:
            return fact in self.fluents
        if fact not in self._derived:
            self._derive(fact)
        return self._derived[fact][0]

    def _derive(self, root: Fact) -> None:
        """Find the least fixpoint of the rules of one stratum, as far as `root` depends on them."""
        strata = self.universe.domain.derived
        watchers: dict[Fact, list[Fact]] = defaultdict(list)
        found: dict[Fact, Verdict] = {root: (False, [])}
        agenda = [root]

        def so_far(fact: Fact) -> bool:
            if strata.get(fact[0]) != strata[root[0]] or fact in self._derived:
                return self._is_true(fact)
            if fact not in found:
                found[fact] = (False, [])
                agenda.append(fact)
            watchers[fact].append(current)
            return found[fact][0]

        while agenda:
            current = agenda.pop()
            if not found[current][0]:
                found[current] = self._evaluate(self.universe.definition(current), so_far)
                if found[current][0]:
                    agenda += watchers.pop(current, ())
        self._derived.update(found)

    def _evaluate(self, formula: Formula, is_true: Callable[[Fact], bool]) -> Verdict:
        if isinstance(formula, Literal):
            holds = is_true(formula.fact) == formula.positive
            return holds, [formula if holds else formula.negated()]
        if isinstance(formula, Comparison):
            holds = formula.holds(self.values, {})
            return holds, [formula if holds else formula.negated()]
        if not isinstance(formula, And | Or):
            raise TypeError(f"not ground: {formula}")
        decisive = isinstance(formula, Or)
        reasons: list[Condition] = []
        second_best: Verdict | None = None
        for part in formula.parts:
            holds, because = self._evaluate(part, is_true)
            if holds != decisive:
                reasons += because
            elif self._doubtful and any(map(self._doubtful, self._basic(because))):
                second_best = second_best or (holds, because)
            else:
                return holds, because
        return second_best or (not decisive, reasons)
