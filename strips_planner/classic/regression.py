"""Regression (Waldinger, 1977): what must hold before an operator for a goal to hold after it."""

from collections.abc import Iterable
from itertools import product

from strips_planner.classic.operators import Goal, Operator
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.unification import unify_atoms


def regress(literal: Literal, operator: Operator) -> list[Goal]:
    """The cases in which the literal holds afterwards: none for false, one empty for true.

    Where a variable decides whether the operator adds or deletes the literal, the cases have
    equalities and inequalities. The operator's own precondition is left out.
    """
    added = _matches(literal.fact, operator.adds)
    deleted = _matches(literal.fact, operator.deletes)
    if literal.positive:
        cases = added + [(*apart, literal) for apart in _none_of(deleted)]
    else:
        cases = [(*apart, *way) for apart in _none_of(added) for way in [*deleted, (literal,)]]
    return [()] if () in cases else cases


def _matches(fact: Fact, effects: Iterable[Fact]) -> list[Goal]:
    """For each effect that can be this fact, the equalities that make it so."""
    unifiers = [each for effect in effects if (each := unify_atoms(effect, fact)) is not None]
    return [tuple([Literal(("=", *pair)) for pair in unifier.items()]) for unifier in unifiers]


def _none_of(matches: list[Goal]) -> list[Goal]:
    """The ways to fail every match: one inequality for each."""
    return [tuple(map(Literal.negated, choice)) for choice in product(*matches)]
