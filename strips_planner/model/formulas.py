"""Conditions and goals, in negation normal form. `str` gives their PDDL text."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from strips_planner.model.facts import Binding, Fact, Literal, bind, is_variable, show
from strips_planner.model.linear import ONE, as_sum, from_sum
from strips_planner.model.numbers import (
    TOLERANCE,
    Arithmetic,
    Expression,
    Update,
    Values,
    bind_expression,
    evaluate,
    function_terms,
    outcomes,
    replace_terms,
    show_expression,
)

RELATIONS: dict[str, Callable[[float], bool]] = {
    "<": lambda difference: difference < -TOLERANCE,
    "<=": lambda difference: difference <= TOLERANCE,
    "=": lambda difference: abs(difference) <= TOLERANCE,
    ">=": lambda difference: difference >= -TOLERANCE,
    ">": lambda difference: difference > TOLERANCE,
}
_OPPOSITES = {"<": ">=", "<=": ">", "=": "/=", ">=": "<", ">": "<="}


class Variable(NamedTuple):
    """A parameter or quantified variable, which ranges over the objects of any of `types`."""

    name: str
    types: tuple[str, ...] = ("object",)

    def __str__(self) -> str:
        kind = self.types[0] if len(self.types) == 1 else show(("either", *self.types))
        return f"{self.name} - {kind}"


@dataclass(frozen=True, slots=True)
class And:
    """A conjunction."""

    parts: tuple["Formula", ...]

    def __str__(self) -> str:
        return show(("and", *map(str, self.parts)))


@dataclass(frozen=True, slots=True)
class Or:
    """A disjunction."""

    parts: tuple["Formula", ...]

    def __str__(self) -> str:
        return show(("or", *map(str, self.parts)))


@dataclass(frozen=True, slots=True)
class Quantified:
    """A quantified formula: `forall` if `universal`, else `exists`."""

    universal: bool
    variables: tuple[Variable, ...]
    body: "Formula"

    def __str__(self) -> str:
        word = "forall" if self.universal else "exists"
        return f"({word} {show(tuple(map(str, self.variables)))} {self.body})"


@dataclass(frozen=True, slots=True)
class Comparison:
    """A relation between two numbers. It does not hold where either is undefined."""

    relation: str
    left: Expression
    right: Expression
    positive: bool = True

    def __str__(self) -> str:
        text = show((self.relation, show_expression(self.left), show_expression(self.right)))
        return text if self.positive else f"(not {text})"

    def bound(self, binding: Binding) -> "Comparison":
        left, right = bind_expression(self.left, binding), bind_expression(self.right, binding)
        return Comparison(self.relation, left, right, self.positive)

    def negated(self) -> "Comparison":
        return Comparison(self.relation, self.left, self.right, not self.positive)

    def terms(self) -> list[Fact]:
        return function_terms(self.left) + function_terms(self.right)

    @property
    def difference(self) -> Expression:
        return Arithmetic("-", (self.left, self.right))

    @property
    def sense(self) -> str:
        """Its relation with any negation taken into it, which makes `/=` of `=`."""
        return self.relation if self.positive else _OPPOSITES[self.relation]

    def regressed(self, updates: Iterable[Update]) -> "Comparison":
        """What must hold before these updates for it to hold after them."""
        meanings = outcomes(updates)
        if meanings.keys().isdisjoint(self.terms()):
            return self
        parts = as_sum(replace_terms(self.difference, meanings))
        bound = 0.0 - parts.pop(ONE, 0.0)
        return Comparison(self.relation, from_sum(parts), bound, self.positive)

    def holds(self, values: Values, binding: Binding) -> bool:
        gap = evaluate(self.left, binding, values) - evaluate(self.right, binding, values)
        return not math.isnan(gap) and RELATIONS[self.relation](gap) == self.positive


Condition = Literal | Comparison
Formula = Condition | And | Or | Quantified

TRUE = And(())
FALSE = Or(())


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, And) else (formula,)


def disjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Or) else (formula,)


def all_of(formulas: Iterable[Formula]) -> Formula:
    """The flat conjunction. A constant result is `TRUE` or `FALSE` itself."""
    parts: list[Formula] = []
    for formula in formulas:
        if formula is FALSE:
            return FALSE
        parts += conjuncts(formula)
    return And(tuple(parts)) if len(parts) > 1 else parts[0] if parts else TRUE


def any_of(formulas: Iterable[Formula]) -> Formula:
    """The flat disjunction. A constant result is `TRUE` or `FALSE` itself."""
    parts: list[Formula] = []
    for formula in formulas:
        if formula is TRUE:
            return TRUE
        parts += disjuncts(formula)
    return Or(tuple(parts)) if len(parts) > 1 else parts[0] if parts else FALSE


def comparisons(formula: Formula) -> list[Comparison]:
    """The comparisons that the formula names outright."""
    return [part for part in conjuncts(formula) if isinstance(part, Comparison)]


def negate(formula: Formula) -> Formula:
    if isinstance(formula, And):
        return any_of(map(negate, formula.parts))
    if isinstance(formula, Or):
        return all_of(map(negate, formula.parts))
    if isinstance(formula, Quantified):
        return Quantified(not formula.universal, formula.variables, negate(formula.body))
    return formula.negated()


def rewrite(formula: Formula, leaf: Callable[[Condition], Formula]) -> Formula:
    """Replace each literal and comparison by what `leaf` makes of it."""
    if isinstance(formula, And):
        return all_of(rewrite(part, leaf) for part in formula.parts)
    if isinstance(formula, Or):
        return any_of(rewrite(part, leaf) for part in formula.parts)
    if isinstance(formula, Quantified):
        return Quantified(formula.universal, formula.variables, rewrite(formula.body, leaf))
    return leaf(formula)


def substitute(formula: Formula, binding: Binding) -> Formula:
    """Bind free variables. None is captured: the reader never lets one variable hide another."""

    def bound(leaf: Condition) -> Formula:
        if isinstance(leaf, Literal):
            return Literal(bind(leaf.fact, binding), leaf.positive)
        return leaf.bound(binding)

    return rewrite(formula, bound)


def leaves(formula: Formula) -> Iterator[Condition]:
    """Every literal and comparison in the formula, at any depth."""
    if isinstance(formula, Condition):
        yield formula
    elif isinstance(formula, Quantified):
        yield from leaves(formula.body)
    else:
        for part in formula.parts:
            yield from leaves(part)


def literals(formula: Formula) -> Iterator[Literal]:
    """Every literal in the formula, at any depth."""
    return (leaf for leaf in leaves(formula) if isinstance(leaf, Literal))


def free_variables(formula: Formula) -> set[str]:
    if isinstance(formula, Literal):
        return set(filter(is_variable, formula.fact))
    if isinstance(formula, Comparison):
        return {name for term in formula.terms() for name in term if is_variable(name)}
    if isinstance(formula, Quantified):
        return free_variables(formula.body) - {variable.name for variable in formula.variables}
    return set().union(*map(free_variables, formula.parts))
