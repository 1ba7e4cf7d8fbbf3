"""Splitting durative actions into a start and an end, for the steps that others must lie inside.

Only the "envelopes" of Coles et al. (2009) need it, whose start supplies what their end takes away.
A timed literal that is no window is taken as the end of a step that began at time 0.
"""

import math

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Condition, leaves
from strips_planner.model.linear import as_sum, slopes
from strips_planner.model.task import Action, Domain, Effect


def envelopes(domain: Domain) -> set[str]:
    """The actions that supply, only while they run, a condition that nothing supplies for good."""
    conditions = [action.conditions for action in domain.actions.values()]
    conditions += [rule.body for rules in domain.rules.values() for rule in rules]
    wanted = {way for formula in conditions for leaf in leaves(formula) for way in _wishes(leaf)}
    passing = {name: _passing(action) for name, action in domain.actions.items()}
    for name, action in domain.actions.items():
        wanted -= _made(action.effects) - passing[name] | _made(action.end_effects)
    return {name for name, ways in passing.items() if ways & wanted}


type _Way = tuple[str, bool]
"""A predicate made true or false, or a function made higher or lower."""


def _wishes(leaf: Condition) -> list[_Way]:
    if isinstance(leaf, Literal):
        return [(leaf.fact[0], leaf.positive)]
    sign = {"<": -1, ">": 1}.get(leaf.sense[0], math.nan)
    return [
        way for term, slope in slopes(leaf.difference).items() for way in _ways(term, sign * slope)
    ]


def _made(effects: tuple[Effect, ...]) -> set[_Way]:
    made = {(fact[0], positive) for effect in effects for fact, positive in effect.literals}
    for term, amount, assigns in (update for effect in effects for update in effect.updates):
        made.update(_ways(term, math.nan if assigns else sum(as_sum(amount).values())))
    return made


def _ways(term: Fact, sign: float) -> list[_Way]:
    return [(term[0], high) for high in (True, False) if not (sign <= 0 if high else sign >= 0)]


def _passing(action: Action) -> set[_Way]:
    return _made(action.effects) & {(name, not way) for name, way in _made(action.end_effects)}
