"""Numeric expressions over the task's functions, and the updates that change those."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from strips_planner.model.facts import Binding, Fact, bind, show

TOLERANCE = 1e-9
"""Two numbers that differ by no more than this are equal, in every part of the project."""

DURATION: Fact = ("?duration",)
TOTAL_TIME: Fact = ("total-time",)
TOTAL_COST: Fact = ("total-cost",)

Values = Mapping[Fact, float]
"""The value of each ground function term, such as `("distance", "a", "b")`."""

OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda dividend, divisor: dividend / divisor if divisor else math.nan,
}
_BOUNDS: dict[str, Callable[[float, float], float]] = {
    "min": lambda one, other: math.nan if math.isnan(other) else min(one, other),
    "max": lambda one, other: math.nan if math.isnan(other) else max(one, other),
}
_EVERY_OPERATION = OPERATIONS | _BOUNDS


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """An operation on numbers, applied from left to right. `min` and `max` join duration bounds."""

    operation: str
    operands: tuple["Expression", ...]


Expression = float | Fact | Arithmetic


class Update(NamedTuple):
    """A numeric effect: an assignment, or else an increase, which a negative amount reverses."""

    term: Fact
    amount: Expression
    assigns: bool = False

    def __str__(self) -> str:
        word = "assign" if self.assigns else "increase"
        return show((word, show(self.term), show_expression(self.amount)))

    def bound(self, binding: Binding) -> "Update":
        return Update(bind(self.term, binding), bind_expression(self.amount, binding), self.assigns)

    def given(self, meanings: Mapping[Fact, Expression]) -> "Update":
        """The update with other expressions for some terms of its amount."""
        return self._replace(amount=replace_terms(self.amount, meanings))


def evaluate(expression: Expression, binding: Binding, values: Values) -> float:
    """The expression's value, or NaN where it is undefined."""
    if isinstance(expression, tuple):
        return values.get(bind(expression, binding) if binding else expression, math.nan)
    if isinstance(expression, Arithmetic):
        operands = [evaluate(operand, binding, values) for operand in expression.operands]
        return reduce(_EVERY_OPERATION[expression.operation], operands)
    return expression


def updated(updates: Iterable[Update], values: Values) -> dict[Fact, float]:
    """The new value of each term that ground updates write. Every amount is read in `values`."""
    new: dict[Fact, float] = {}
    for term, amount, assigns in updates:
        old = 0.0 if assigns else new.get(term, values.get(term, math.nan))
        new[term] = _without_noise(old + evaluate(amount, {}, values))
    return new


def outcomes(updates: Iterable[Update]) -> dict[Fact, Expression]:
    """For each term that updates write, its new value in terms of the old ones."""
    new: dict[Fact, Expression] = {}
    for term, amount, assigns in updates:
        new[term] = amount if assigns else Arithmetic("+", (new.get(term, term), amount))
    return new


def why_undefined(expression: Expression, values: Values) -> str:
    """The cause for which a ground expression has no finite value."""
    if missing := [term for term in function_terms(expression) if term not in values]:
        return f"{show(missing[0])} has no value"
    fault = "divides by zero" if math.isnan(evaluate(expression, {}, values)) else "is too large"
    return f"{show_expression(expression)} {fault}"


def bind_expression(expression: Expression, binding: Binding) -> Expression:
    return map_terms(expression, lambda term: bind(term, binding))


def replace_terms(expression: Expression, meanings: Mapping[Fact, Expression]) -> Expression:
    return map_terms(expression, lambda term: meanings.get(term, term))


def map_terms(expression: Expression, meaning: Callable[[Fact], Expression]) -> Expression:
    """The expression with another for each term. Parts that become numbers are worked out."""
    if not isinstance(expression, Arithmetic):
        return meaning(expression) if isinstance(expression, tuple) else expression
    operands = [map_terms(operand, meaning) for operand in expression.operands]
    numbers = [operand for operand in operands if isinstance(operand, float)]
    if len(numbers) == len(operands):
        value = reduce(_EVERY_OPERATION[expression.operation], numbers)
        if math.isfinite(value):  # else the operation stays, for a message to show
            return value
    return Arithmetic(expression.operation, tuple(operands))


def function_terms(expression: Expression) -> list[Fact]:
    if isinstance(expression, Arithmetic):
        return [term for operand in expression.operands for term in function_terms(operand)]
    return [expression] if isinstance(expression, tuple) else []


def show_expression(expression: Expression) -> str:
    if isinstance(expression, Arithmetic):
        return show((expression.operation, *map(show_expression, expression.operands)))
    if expression == DURATION:
        return DURATION[0]
    return show(expression) if isinstance(expression, tuple) else f"{expression:.15g}"


def _without_noise(value: float) -> float:
    """A sum of decimals without its binary rounding error, which would build up over a shift."""
    rounded = round(value, 6)
    return rounded if abs(rounded - value) <= 1e-14 * (1 + abs(value)) else value
