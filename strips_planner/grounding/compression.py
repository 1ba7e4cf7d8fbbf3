"""Action compression (Coles et al., 2009): a durative action as one operator, start to end."""

from dataclasses import replace

from strips_planner.grounding.normal_form import fresh_variables, rename_apart
from strips_planner.model.facts import Fact, Literal, bind, is_variable
from strips_planner.model.formulas import (
    FALSE,
    TRUE,
    Comparison,
    Condition,
    Formula,
    Quantified,
    all_of,
    any_of,
    free_variables,
    literals,
    negate,
    rewrite,
)
from strips_planner.model.numbers import DURATION, Update, outcomes, replace_terms
from strips_planner.model.task import Action, Domain, Effect, Rule


def compressed(domain: Domain) -> Domain:
    """An equivalent domain, for plans whose steps do not overlap, with no end parts.

    A start's updates are taken to be all that changes their terms: see `splitting.envelopes`.
    """
    if not any(action.durative for action in domain.actions.values()):
        return domain
    actions, rules, derived = dict(domain.actions), dict(domain.rules), dict(domain.derived)
    for name, action in domain.actions.items():
        if action.durative:
            compression = _Compression(domain, action)
            actions[name] = compression.action()
            rules |= compression.rules
            derived |= compression.derived
    return replace(domain, actions=actions, rules=rules, derived=derived)


class _Compression:
    """The regression of an action's later conditions and effects through its start."""

    def __init__(self, domain: Domain, action: Action) -> None:
        self._domain, self._action = domain, action
        self.rules: dict[str, tuple[Rule, ...]] = {}
        self.derived: dict[str, int] = {}
        self._affected = {fact[0] for effect in action.effects for fact, _ in effect.literals}
        for _ in domain.rules:
            self._affected |= {
                name
                for name, ways in domain.rules.items()
                if any(fact[0] in self._affected for way in ways for fact, _ in literals(way.body))
            }
        parts = [all_of([effect.condition, *effect.literals]) for effect in action.effects]
        used = set().union(*map(free_variables, parts))
        self._context = tuple(each for each in action.parameters if each.name in used)
        self._meanings = {DURATION: action.duration}
        self._early = [replace(e, literals=(), updates=self._updates(e)) for e in action.effects]
        self._meanings |= outcomes(update for effect in self._early for update in effect.updates)

    def action(self) -> Action:
        action = self._action
        later = self._regress(all_of([action.invariant, action.end_condition]))
        ending = [
            Effect(e.literals, e.variables, condition, updates=self._updates(e))
            for e in action.end_effects
            for condition in [all_of([e.start_condition, self._regress(e.condition)])]
        ]
        lasting = [effect for effect in self._early if effect.updates]
        for effect in action.effects:
            for literal in effect.literals:
                undone = _made(literal.negated(), ending) if literal.positive else FALSE
                condition = all_of([effect.condition, negate(undone)])
                lasting.append(Effect((literal,), effect.variables, condition))
        precondition = all_of([action.precondition, later])
        effects = tuple(effect for effect in lasting + ending if effect.condition is not FALSE)
        plain = Action(action.name, action.parameters, precondition, effects)
        return replace(plain, cost=action.cost, duration=action.duration, longest=action.longest)

    def _updates(self, effect: Effect) -> tuple[Update, ...]:
        return tuple(update.given(self._meanings) for update in effect.updates)

    def _regress(self, formula: Formula) -> Formula:
        return rewrite(formula, self._regress_leaf)

    def _regress_leaf(self, leaf: Condition) -> Formula:
        if isinstance(leaf, Comparison):
            left, right = (replace_terms(side, self._meanings) for side in (leaf.left, leaf.right))
            return replace(leaf, left=left, right=right)
        if leaf.fact[0] not in self._affected:
            return leaf
        if leaf.fact[0] in self._domain.rules:
            return Literal(self._after_start(leaf.fact), leaf.positive)
        effects, true = list(self._action.effects), Literal(leaf.fact)
        kept = all_of([true, negate(_made(true.negated(), effects))])
        holds = any_of([_made(true, effects), kept])
        return holds if leaf.positive else negate(holds)

    def _after_start(self, fact: Fact) -> Fact:
        """A derived fact that says: `fact` will hold once this action has started."""
        name = f"{fact[0]} after {self._action.name}"
        if name not in self.derived:
            strata = self._domain.derived
            self.derived[name] = strata[fact[0]] + max(strata.values()) + 1
            rules = []
            for rule in self._domain.rules[fact[0]]:
                parameters, renaming = fresh_variables(rule.parameters)
                body = rename_apart(rule.body, renaming)
                rules.append(Rule(parameters + self._context, self._regress(body)))
            self.rules[name] = tuple(rules)
        return (name, *fact[1:], *[variable.name for variable in self._context])


def _made(literal: Literal, effects: list[Effect]) -> Formula:
    """The condition under which one of the effects is this literal."""
    ways = []
    for effect in effects:
        for fact, positive in effect.literals:
            if (fact[0], positive) == (literal.fact[0], literal.positive):
                variables, renaming = fresh_variables(effect.variables)
                condition = rename_apart(effect.condition, renaming)
                terms = bind(fact, renaming)
                way = all_of([*map(_equal, terms[1:], literal.fact[1:]), condition])
                ways.append(Quantified(False, variables, way) if variables else way)
    return any_of(ways)


def _equal(one: str, other: str) -> Formula:
    if one == other:
        return TRUE
    return Literal(("=", one, other)) if is_variable(one) or is_variable(other) else FALSE
