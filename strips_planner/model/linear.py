"""Expressions as weighted sums, the form in which a bound's slack and its regression are plain."""

import math
from collections.abc import Set

from strips_planner.model.facts import Fact
from strips_planner.model.numbers import (
    Arithmetic,
    Expression,
    Values,
    function_terms,
    map_terms,
)

ONE = 1.0

Sum = dict[Expression, float]
"""The weight of each term, of each part that is not linear, and of `ONE`."""


def as_sum(expression: Expression) -> Sum:
    if isinstance(expression, tuple):
        return {expression: 1.0}
    if not isinstance(expression, Arithmetic):
        return {ONE: expression}
    operation, (first, *others) = expression.operation, map(as_sum, expression.operands)
    for other in others:
        if operation in "+-":
            for part, weight in other.items():
                first[part] = first.get(part, 0.0) + (weight if operation == "+" else -weight)
        elif operation == "*" and first.keys() == {ONE}:
            first = {part: weight * first[ONE] for part, weight in other.items()}
        elif operation in "*/" and other.keys() == {ONE} and other[ONE]:
            factor = other[ONE] if operation == "*" else 1 / other[ONE]
            first = {part: weight * factor for part, weight in first.items()}
        else:
            return {expression: 1.0}
    return first


def from_sum(parts: Sum) -> Expression:
    products = [
        part if weight == 1 else Arithmetic("*", (weight, part)) for part, weight in parts.items()
    ]
    return Arithmetic("+", tuple(products)) if products[1:] else [*products, 0.0][0]


def slopes(expression: Expression) -> dict[Fact, float]:
    """How the expression grows with each of its terms: NaN where that depends on the values."""
    parts = as_sum(expression)
    curved = [t for part in parts if isinstance(part, Arithmetic) for t in function_terms(part)]
    straight = {part: weight for part, weight in parts.items() if isinstance(part, tuple)}
    return straight | dict.fromkeys(curved, math.nan)


def with_constants(expression: Expression, values: Values, changing: Set[str]) -> Expression:
    """A ground expression with numbers, or NaN, for the functions that are not `changing`."""
    return map_terms(
        expression, lambda term: term if term[0] in changing else values.get(term, math.nan)
    )
