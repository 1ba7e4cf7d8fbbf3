"""Facts and literals."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

Fact = tuple[str, ...]
"""A predicate and its arguments, in lower case: `("on", "a", "b")`. Variables start with `?`."""

Call = tuple[str, ...]
"""An action's name and its arguments: `("stack", "a", "b")`."""

CallFilter = Callable[[Call], bool] | None
"""Picks out some calls, such as those that a plan must avoid. `None` picks none."""

Binding = Mapping[str, str]
"""Variables and the objects that they stand for."""


def show(fact: Fact | Call) -> str:
    """The PDDL text of a fact or a call."""
    return f"({' '.join(fact)})"


def bind(fact: Fact, binding: Binding) -> Fact:
    """Replace the variables that `binding` knows."""
    return tuple([binding.get(term, term) for term in fact])


def is_variable(term: str) -> bool:
    return term[0] == "?"


class Literal(NamedTuple):
    """A fact or its negation. The predicate `=` compares its two arguments."""

    fact: Fact
    positive: bool = True

    def negated(self) -> "Literal":
        return Literal(self.fact, not self.positive)

    def __str__(self) -> str:
        return show(self.fact) if self.positive else f"(not {show(self.fact)})"
