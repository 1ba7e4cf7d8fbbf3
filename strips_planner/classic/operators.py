"""STRIPS operators (Fikes and Nilsson, 1971): preconditions, an add list and a delete list."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from strips_planner.grounding.compression import compressed
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Binding, Call, Fact, Literal, bind, show
from strips_planner.model.formulas import (
    TRUE,
    Comparison,
    Formula,
    Or,
    Quantified,
    Variable,
    all_of,
    conjuncts,
)
from strips_planner.model.task import Action, Domain, Effect

Facts = frozenset[Fact]
Goal = tuple[Literal, ...]
"""A conjunction, in the order written."""


class Unsupported(InputError):
    """The task goes beyond plain STRIPS. The message names the feature and its place."""


@dataclass(frozen=True)
class Operator:
    """An action, with or without variables. An add wins over a delete."""

    call: Call
    preconditions: Goal
    adds: tuple[Fact, ...]
    deletes: tuple[Fact, ...]

    def __str__(self) -> str:
        return show(self.call)

    @cached_property
    def effects(self) -> frozenset[Literal]:
        """What is true afterwards, if the operator has no variables."""
        lost = [Literal(fact, False) for fact in self.deletes if fact not in self.adds]
        return frozenset([*map(Literal, self.adds), *lost])

    def after(self, state: Facts) -> Facts:
        return state.difference(self.deletes).union(self.adds)

    def on(self, args: Iterable[str]) -> "Operator":
        """This operator with other objects or variables as its arguments."""
        binding = dict(zip(self.call[1:], args, strict=True))
        return Operator(
            bind(self.call, binding),
            bind_goal(self.preconditions, binding),
            tuple([bind(fact, binding) for fact in self.adds]),
            tuple([bind(fact, binding) for fact in self.deletes]),
        )

    def action(self, parameters: tuple[Variable, ...]) -> Action:
        """This operator as an action of a domain."""
        made = (*map(Literal, self.adds), *[Literal(fact, False) for fact in self.deletes])
        return Action(self.call[0], parameters, all_of(self.preconditions), (Effect(made),))


def holds(literal: Literal, state: Facts) -> bool:
    fact = literal.fact
    return (fact[1] == fact[2] if fact[0] == "=" else fact in state) == literal.positive


def unmet(goal: Iterable[Literal], state: Facts) -> Goal:
    return tuple([literal for literal in goal if not holds(literal, state)])


def bind_goal(goal: Iterable[Literal], binding: Binding) -> Goal:
    return tuple(dict.fromkeys([Literal(bind(fact, binding), sign) for fact, sign in goal]))


def listed(items: Iterable[object]) -> str:
    """Literals or operators on one line."""
    return " ".join(map(str, items)) or "nothing"


def schema(domain: Domain, name: str) -> Operator:
    """An action as an operator, or `Unsupported`. A durative one runs from start to end."""
    action = domain.actions[name]
    place = f"the action '{name}'"
    _check(domain, action, place)
    if action.durative:
        action = compressed(domain).actions[name]
        try:
            _check(domain, action, place)
        except Unsupported:
            raise Unsupported(f"a start and an end that may share a fact, in {place}") from None
    return Operator(
        (name, *[parameter.name for parameter in action.parameters]),
        conjunction(domain, action.precondition, place),
        tuple([fact for fact, positive in action.changes if positive]),
        tuple([fact for fact, positive in action.changes if not positive]),
    )


def conjunction(domain: Domain, formula: Formula, place: str) -> Goal:
    """The literals of a formula, or `Unsupported` if it is more than a list of them."""
    found = []
    for part in conjuncts(formula):
        if not isinstance(part, Literal):
            kinds = {Or: "disjunction", Quantified: "quantifier", Comparison: "numeric condition"}
            raise Unsupported(f"the {kinds[type(part)]} {part}, in {place}")
        if part.fact[0] in domain.rules:
            raise Unsupported(f"the derived predicate '{part.fact[0]}', in {place}")
        found.append(part)
    return tuple(dict.fromkeys(found))


def _check(domain: Domain, action: Action, place: str) -> None:
    for condition in (action.precondition, action.invariant, action.end_condition):
        conjunction(domain, condition, place)
    for effect in action.effects + action.end_effects:
        if effect.condition != TRUE or effect.start_condition != TRUE:
            raise Unsupported(f"a conditional effect, in {place}")
        if effect.variables:
            raise Unsupported(f"a quantified effect, in {place}")
