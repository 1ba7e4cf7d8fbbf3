"""Which durative actions are split into a start and an end, so that other steps can lie inside.

Most that need it are "envelopes" (Coles et al., 2009), whose start supplies what their end takes
away. All others stay one operator, which is what keeps search fast.
"""

import math

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE, Comparison, Condition, leaves
from strips_planner.model.linear import as_sum, slopes
from strips_planner.model.numbers import function_terms
from strips_planner.model.task import Action, Domain, Effect

type Way = tuple[str, bool]
"""A predicate made true or false, or a function made higher or lower."""


def envelopes(domain: Domain) -> set[str]:
    """The actions that supply, only while they run, a condition that nothing supplies for good.

    With them come those that compression cannot express.
    """
    durative = [action for action in domain.actions.values() if action.durative]
    if not durative:
        return set()
    conditions = [action.conditions for action in domain.actions.values()]
    conditions += [rule.body for rules in domain.rules.values() for rule in rules]
    wanted = {way for formula in conditions for leaf in leaves(formula) for way in wishes(leaf)}
    for action in domain.actions.values():
        wanted -= made(action.effects) - _passing(action) | made(action.end_effects)
    return {a.name for a in durative if _passing(a) & wanted or _hides_its_start(domain, a)}


def wishes(leaf: Condition) -> list[Way]:
    """The ways in which a condition can be helped."""
    if isinstance(leaf, Literal):
        return [(leaf.fact[0], leaf.positive)]
    sign = {"<": -1, ">": 1}.get(leaf.sense[0], math.nan)
    growth = slopes(leaf.difference).items()
    return [way for term, slope in growth for way in _ways(term, sign * slope)]


def made(effects: tuple[Effect, ...]) -> set[Way]:
    """The ways in which effects change things. Functions in an amount are taken to be positive."""
    ways = {(fact[0], positive) for effect in effects for fact, positive in effect.literals}
    for term, amount, assigns in (update for effect in effects for update in effect.updates):
        ways.update(_ways(term, math.nan if assigns else sum(as_sum(amount).values())))
    return ways


def _ways(term: Fact, sign: float) -> list[Way]:
    return [(term[0], high) for high in (True, False) if not (sign <= 0 if high else sign >= 0)]


def _passing(action: Action) -> set[Way]:
    return made(action.effects) & {(name, not way) for name, way in made(action.end_effects)}


def _hides_its_start(domain: Domain, action: Action) -> bool:
    """Whether what it does later depends on a number that its start may or may not have changed."""
    early = {update.term: effect for effect in action.effects for update in effect.updates}
    names = [term[0] for term in early]
    if not names:
        return False
    conditions = [action.invariant, action.end_condition]
    conditions += [effect.condition for effect in action.end_effects]
    parts = [leaf for formula in conditions for leaf in leaves(formula)]
    if not domain.reads(*[part for part in parts if isinstance(part, Literal)]).isdisjoint(names):
        return True
    terms = [term for part in parts if isinstance(part, Comparison) for term in part.terms()]
    for update in (update for effect in action.end_effects for update in effect.updates):
        terms += [update.term, *function_terms(update.amount)]
    doubtful = {
        update.term[0]
        for effect in action.effects
        for update in effect.updates
        if effect.variables or effect.condition is not TRUE or names.count(update.term[0]) > 1
    }
    return any(term[0] in doubtful or (term[0] in names and term not in early) for term in terms)
