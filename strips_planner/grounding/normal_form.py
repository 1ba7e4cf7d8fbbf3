"""Conditions as disjunctions of conjunctions, the form that can be matched against facts."""

from itertools import count
from typing import NamedTuple

from strips_planner.model.facts import Binding, Literal
from strips_planner.model.formulas import (
    And,
    Formula,
    Or,
    Quantified,
    Variable,
    all_of,
    any_of,
    substitute,
)

MAX_CASES = 16
"""Past this, a conjunction keeps its disjunctions whole: fewer operators, but more axioms."""

_serial = count()


class Case(NamedTuple):
    """A disjunct: for some objects in place of `variables`, all of `parts` hold."""

    variables: tuple[Variable, ...]
    parts: tuple[Formula, ...]


def cases(formula: Formula) -> list[Case]:
    """The ways in which a formula can hold. Universal parts stay whole."""
    if isinstance(formula, Or):
        return [case for part in formula.parts for case in cases(part)]
    if isinstance(formula, Quantified) and not formula.universal:
        variables, renaming = fresh_variables(formula.variables)
        inner = cases(rename_apart(formula.body, renaming))
        return [Case(variables + case.variables, case.parts) for case in inner]
    if not isinstance(formula, And):
        return [Case((), (formula,))]
    if all([isinstance(part, Literal) for part in formula.parts]):  # noqa: C419 (quicker)
        return [Case((), formula.parts)]
    joint = [Case((), ())]
    for part in formula.parts:
        ways = cases(part)
        if len(ways) * len(joint) > MAX_CASES:
            ways = [Case((), (part,))]
        joint = [Case(a.variables + b.variables, a.parts + b.parts) for a in joint for b in ways]
    return joint


def fresh_variables(variables: tuple[Variable, ...]) -> tuple[tuple[Variable, ...], Binding]:
    """Variables of the same types whose names are used nowhere else, and the renaming."""
    renaming = {name: f"?{next(_serial)} " for name, _ in variables}
    return tuple(Variable(renaming[name], types) for name, types in variables), renaming


def rename_apart(formula: Formula, renaming: Binding) -> Formula:
    """Rename free variables as given, and bound ones to fresh names, so that none can clash."""
    if isinstance(formula, Quantified):
        variables, inner = fresh_variables(formula.variables)
        body = rename_apart(formula.body, {**renaming, **inner})
        return Quantified(formula.universal, variables, body)
    if isinstance(formula, And | Or):
        parts = (rename_apart(part, renaming) for part in formula.parts)
        return all_of(parts) if isinstance(formula, And) else any_of(parts)
    return substitute(formula, renaming)
