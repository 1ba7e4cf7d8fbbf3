"""Domains and planning tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from strips_planner.model.facts import Binding, Call, Fact, Literal
from strips_planner.model.formulas import (
    TRUE,
    Comparison,
    Formula,
    Variable,
    all_of,
    comparisons,
    leaves,
)
from strips_planner.model.numbers import (
    DURATION,
    Expression,
    Update,
    Values,
    function_terms,
    show_expression,
)

BOTH = " and "
"""Joins the names of the types of an object that has several."""


@dataclass(frozen=True)
class Effect:
    """A conditional effect: `literals` and `updates`, for each binding that meets its conditions.

    `condition` is read just before the effect, and `start_condition` when the action starts.
    """

    literals: tuple[Literal, ...]
    variables: tuple[Variable, ...] = ()
    condition: Formula = TRUE
    start_condition: Formula = TRUE
    updates: tuple[Update, ...] = ()


@dataclass(frozen=True)
class Action:
    """An action schema. One that is not durative has only a precondition and effects."""

    name: str
    parameters: tuple[Variable, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    cost: Expression = 1.0
    durative: bool = False
    duration: Expression = 1.0
    invariant: Formula = TRUE
    end_condition: Formula = TRUE
    end_effects: tuple[Effect, ...] = ()
    longest: Expression | None = None
    """If it is given, the planner chooses a duration from `duration` up to this."""

    @cached_property
    def conditions(self) -> Formula:
        return all_of([self.precondition, self.invariant, self.end_condition])

    @cached_property
    def compares(self) -> bool:
        """Whether its conditions name a comparison outright."""
        return bool(comparisons(self.conditions))

    @cached_property
    def effect_conditions(self) -> list[Formula]:
        effects = self.effects + self.end_effects
        return [f for e in effects for f in (e.condition, e.start_condition) if f is not TRUE]

    @cached_property
    def updates(self) -> list[Update]:
        return [each for effect in self.effects + self.end_effects for each in effect.updates]

    @cached_property
    def reads_duration(self) -> bool:
        """Whether its effects depend on how long it lasts."""
        return any(DURATION in function_terms(update.amount) for update in self.updates)

    @cached_property
    def changes(self) -> list[Literal]:
        return [each for effect in self.effects + self.end_effects for each in effect.literals]

    def binding(self, call: Call) -> Binding:
        return {variable.name: arg for variable, arg in zip(self.parameters, call[1:], strict=True)}


@dataclass(frozen=True)
class Rule:
    """One way to derive a predicate."""

    parameters: tuple[Variable, ...]
    body: Formula


@dataclass(frozen=True)
class Domain:
    """A planning domain: types, predicates, functions, action schemas and derivation rules.

    `types` maps each type to all that it is: itself, its ancestors and `object`. `derived` maps
    each derived predicate to its stratum: it negates only those of lower strata.
    """

    name: str
    types: Mapping[str, frozenset[str]]
    constants: Mapping[str, str]
    predicates: Mapping[str, tuple[Variable, ...]]
    functions: Mapping[str, tuple[Variable, ...]]
    actions: Mapping[str, Action]
    rules: Mapping[str, tuple[Rule, ...]] = field(default_factory=dict)
    derived: Mapping[str, int] = field(default_factory=dict)
    borrowed: tuple["Borrowed", ...] = ()

    @cached_property
    def changing(self) -> frozenset[str]:
        """The functions that some action changes."""
        return frozenset(u.term[0] for action in self.actions.values() for u in action.updates)

    @cached_property
    def fluent(self) -> frozenset[str]:
        """The predicates that some action changes."""
        return frozenset(fact[0] for action in self.actions.values() for fact, _ in action.changes)

    @cached_property
    def basic(self) -> frozenset[str]:
        """The predicates that no rule derives."""
        return frozenset(self.predicates.keys() - self.rules.keys())

    @cached_property
    def static(self) -> frozenset[str]:
        """The predicates that no action changes and no rule derives, `=` among them."""
        return frozenset({"=", *self.predicates} - self.fluent - self.rules.keys())

    def reads(self, *formulas: Formula) -> frozenset[str]:
        """The predicates and functions that decide these formulas, through any derived ones."""
        names: set[str] = set()
        left = list(formulas)
        while left:
            for leaf in leaves(left.pop()):
                if isinstance(leaf, Comparison):
                    names.update(term[0] for term in leaf.terms())
                elif (name := leaf.fact[0]) not in names:
                    names.add(name)
                    left += [rule.body for rule in self.rules.get(name, ())]
        return frozenset(names - self.rules.keys() - {"="})

    def missing(self, objects: Mapping[str, str]) -> list[str]:
        """An error for each object that the domain borrows, and that is not among these."""
        return [
            error if name not in objects else f"{error}\n    '{name}' is of type {objects[name]}"
            for name, types, error in self.borrowed
            if name not in objects or not self.is_a(objects[name], types)
        ]

    def is_a(self, kind: str, types: tuple[str, ...]) -> bool:
        if kind in self.types:
            return not self.types[kind].isdisjoint(types)
        return any(not self.types[each].isdisjoint(types) for each in kind.split(BOTH))


class Borrowed(NamedTuple):
    """An object that a domain names and leaves to the problem, with the types that fit there."""

    name: str
    types: tuple[str, ...]
    error: str
    """What to say, with the place in the domain, if there is no such object."""


class TimedLiteral(NamedTuple):
    """A literal that becomes true at a time, whatever the plan does."""

    time: float
    literal: Literal

    def __str__(self) -> str:
        return f"(at {self.time:.15g} {self.literal})"


class Metric(NamedTuple):
    """What a plan is judged by: an expression on the final values, time and cost."""

    expression: Expression
    maximize: bool = False

    def __str__(self) -> str:
        return f"{'maximize' if self.maximize else 'minimize'} {show_expression(self.expression)}"


@dataclass(frozen=True)
class Task:
    """A planning task. `objects` maps every name, the domain's constants too, to its type."""

    domain: Domain
    objects: Mapping[str, str]
    facts: frozenset[Fact]
    goal: Formula
    values: Values = field(default_factory=dict)
    minimize_cost: bool = False
    metric: Metric | None = None
    """Any other than the least makespan or the least cost."""
    timed: tuple[TimedLiteral, ...] = ()
    """In the order of their times."""
