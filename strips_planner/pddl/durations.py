"""Reading the duration of an action: a value, or bounds between which the planner chooses."""

import math
from collections.abc import Iterator

from strips_planner.model.numbers import Arithmetic, Expression
from strips_planner.pddl.conditions import Scope, moment
from strips_planner.pddl.syntax import Group, ParseError, as_group, operands

_MIRRORED = {"=": "=", "<=": ">=", ">=": "<="}


def read_duration(scope: Scope, group: Group) -> tuple[Expression, Expression | None]:
    """The least duration and, unless that is the only one, the most."""
    bounds = list(_bounds(scope, group))
    if not bounds:
        raise ParseError("expected :duration (= ?duration ...), or bounds with >= and <=", group)
    if len(bounds) == 1 and bounds[0][0] == "=":
        return bounds[0][1], None
    upper = [amount for relation, amount in bounds if relation != ">="]
    lower = [amount for relation, amount in bounds if relation != "<="]
    return _join("max", lower or [0.0]), _join("min", upper or [math.inf])


def _bounds(scope: Scope, group: Group) -> Iterator[tuple[str, Expression]]:
    if group.head == "and":
        for part in group[1:]:
            yield from _bounds(scope, as_group(part, group, "a duration"))
    elif moment(group) == "start":
        yield from _bounds(scope, as_group(group[2], group, "a duration"))
    elif moment(group):
        raise ParseError("a bound on the duration that is read at end is not supported", group)
    elif group.head in ("<", ">"):
        raise ParseError(f"a duration's bound cannot be strict; write '{group.head}='", group)
    elif group.head in _MIRRORED and "?duration" in group:
        left, right = operands(group, 2)
        relation, item = (
            (group.head, right) if left == "?duration" else (_MIRRORED[group.head], left)
        )
        amount = scope.expression(item, group)
        if isinstance(amount, float) and amount < 0:
            raise ParseError("a duration or a cost cannot be negative", group, item)
        yield relation, amount
    elif group:
        raise ParseError("expected :duration (= ?duration ...), or bounds with >= and <=", group)


def _join(operation: str, amounts: list[Expression]) -> Expression:
    numbers = [amount for amount in amounts if isinstance(amount, float)]
    if len(numbers) == len(amounts):
        return min(numbers) if operation == "min" else max(numbers)
    return Arithmetic(operation, tuple(amounts)) if amounts[1:] else amounts[0]
