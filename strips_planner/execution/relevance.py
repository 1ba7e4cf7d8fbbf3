"""Which predicates and functions a goal or a plan depends on."""

from collections.abc import Iterable

from strips_planner.model.facts import Fact
from strips_planner.model.formulas import (
    Comparison,
    Condition,
    Formula,
    conjuncts,
    leaves,
    literals,
)
from strips_planner.model.numbers import DURATION, function_terms
from strips_planner.model.task import Action, Domain
from strips_planner.model.universe import Universe


def read_by(domain: Domain, actions: Iterable[Action]) -> frozenset[str]:
    """The names that decide whether these actions apply, how long they take and what they do."""
    names: set[str] = set()
    for action in actions:
        amounts = [action.duration, action.longest or 0.0, *(u.amount for u in action.updates)]
        names |= domain.reads(action.conditions, *action.effect_conditions)
        names |= {term[0] for amount in amounts for term in function_terms(amount)}
    return frozenset(names - {DURATION[0]})


def relevant(domain: Domain, goal: Formula) -> frozenset[str]:
    """The names that can bear on whether a goal is reachable, by backchaining over the schemas."""
    names, left = domain.reads(goal), list(domain.actions.values())
    while useful := [each for each in left if not names.isdisjoint(_written_by(each))]:
        names |= read_by(domain, useful)
        left = [each for each in left if each not in useful]
    return names


def irreplaceable(domain: Domain) -> set[tuple[str, bool]]:
    """The predicates, each with a sign, that some action needs and none brings about."""
    actions = domain.actions.values()
    needed = {(fact[0], sign) for each in actions for fact, sign in literals(each.conditions)}
    return needed - {(fact[0], sign) for each in actions for fact, sign in each.changes}


def _written_by(action: Action) -> set[str]:
    return {fact[0] for fact, _ in action.changes} | {each.term[0] for each in action.updates}


class Concern:
    """The facts and numbers that some formulas are about. Under a derived fact, all of a name."""

    def __init__(self, universe: Universe, formulas: Iterable[Formula]) -> None:
        domain = universe.domain
        self._terms: set[Fact] = set()
        self._names: set[str] = set()
        for part in [part for formula in formulas for part in conjuncts(formula)]:
            ground = part if isinstance(part, Condition) else universe.instantiate(part, {})
            for leaf in leaves(ground):
                self._terms.update(terms(leaf))
                if not isinstance(leaf, Comparison) and leaf.fact[0] in domain.rules:
                    self._names |= domain.reads(leaf)

    def __call__(self, condition: Condition) -> bool:
        return self.touches(terms(condition))

    def touches(self, facts: Iterable[Fact]) -> bool:
        return any(fact in self._terms or fact[0] in self._names for fact in facts)


def terms(condition: Condition) -> list[Fact]:
    return condition.terms() if isinstance(condition, Comparison) else [condition.fact]
