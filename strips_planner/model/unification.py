"""Unification (Robinson, 1965) of facts, calls and the nested terms of the situation calculus."""

from collections.abc import Iterator, Mapping
from typing import cast

from strips_planner.model.facts import Fact, is_variable

Term = str | tuple["Term", ...]
"""A name, a variable, or a functor and its arguments."""

Substitution = Mapping[str, Term]


def unify(one: Term, other: Term) -> dict[str, Term] | None:
    """The most general unifier. Of two variables, it binds that of `one`."""
    found: dict[str, Term] = {}
    pairs = [(one, other)]
    while pairs:
        left, right = (_value(term, found) for term in pairs.pop())
        if left == right:
            continue
        if not (isinstance(left, str) and is_variable(left)):
            left, right = right, left
        if isinstance(left, str) and is_variable(left):
            if isinstance(right, tuple) and left in variables(substitute(right, found)):
                return None
            found[left] = right
        elif isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
            pairs += zip(reversed(right), reversed(left), strict=True)
        else:
            return None
    return found


def unify_atoms(one: Fact, other: Fact) -> dict[str, str] | None:
    """The unifier of two facts or calls, as a binding that needs one look-up for each variable."""
    unifier = unify(one, other)
    return None if unifier is None else {name: substitute(name, unifier) for name in unifier}


def substitute[T: Term](term: T, substitution: Substitution) -> T:
    if isinstance(term, tuple):
        return cast(T, tuple([substitute(part, substitution) for part in term]))
    return cast(T, substitute(substitution[term], substitution) if term in substitution else term)


def variables(term: Term) -> Iterator[str]:
    """Each occurrence of a variable, from left to right."""
    if isinstance(term, tuple):
        for part in term:
            yield from variables(part)
    elif is_variable(term):
        yield term


def _value(term: Term, substitution: Substitution) -> Term:
    while isinstance(term, str) and term in substitution:
        term = substitution[term]
    return term
