"""Numeric expressions over the task's functions."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce

from strips_planner.model.facts import Binding, Fact, bind, show

Values = Mapping[Fact, float]
"""The value of each ground function term, such as `("distance", "a", "b")`."""

OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda dividend, divisor: dividend / divisor if divisor else math.nan,
}


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """An operation on numbers, applied from left to right."""

    operation: str
    operands: tuple["Expression", ...]


Expression = float | Fact | Arithmetic


def evaluate(expression: Expression, binding: Binding, values: Values) -> float:
    """The expression's value, or NaN where it is undefined."""
    if isinstance(expression, tuple):
        return values.get(bind(expression, binding), math.nan)
    if isinstance(expression, Arithmetic):
        operands = [evaluate(operand, binding, values) for operand in expression.operands]
        return reduce(OPERATIONS[expression.operation], operands)
    return expression


def bind_expression(expression: Expression, binding: Binding) -> Expression:
    if isinstance(expression, Arithmetic):
        operands = tuple(bind_expression(operand, binding) for operand in expression.operands)
        return Arithmetic(expression.operation, operands)
    return bind(expression, binding) if isinstance(expression, tuple) else expression


def function_terms(expression: Expression) -> list[Fact]:
    if isinstance(expression, Arithmetic):
        return [term for operand in expression.operands for term in function_terms(operand)]
    return [expression] if isinstance(expression, tuple) else []


def show_expression(expression: Expression) -> str:
    if isinstance(expression, Arithmetic):
        return show((expression.operation, *map(show_expression, expression.operands)))
    return show(expression) if isinstance(expression, tuple) else f"{expression:.15g}"
