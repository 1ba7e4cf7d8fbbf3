"""`total-cost`, which is each action's fixed cost where it only sums those, and else a function."""

from dataclasses import replace

from strips_planner.model.formulas import TRUE
from strips_planner.model.numbers import (
    DURATION,
    TOTAL_COST,
    Arithmetic,
    Update,
    function_terms,
    replace_terms,
)
from strips_planner.model.task import Action, Domain, Effect


def with_fixed_costs(domain: Domain) -> Domain:
    """The domain with updates of `total-cost` as costs, if they can be. With none, each is 1."""
    if not all(_has_fixed_cost(domain, action) for action in domain.actions.values()):
        free = {name: replace(action, cost=0.0) for name, action in domain.actions.items()}
        return replace(domain, actions=free, functions={**domain.functions, TOTAL_COST[0]: ()})
    actions = {name: _priced(each) for name, each in domain.actions.items()}
    if all(action.cost == 0 for action in actions.values()):
        actions = {name: replace(action, cost=1.0) for name, action in actions.items()}
    return replace(domain, actions=actions)


def with_cost_function(domain: Domain) -> Domain:
    """The reverse, for a goal that reads `total-cost`."""
    if TOTAL_COST[0] in domain.changing:
        return domain
    actions = {
        name: replace(each, effects=(*each.effects, Effect((), updates=(paid,))), cost=0.0)
        for name, each in domain.actions.items()
        for paid in [Update(TOTAL_COST, each.cost)]
    }
    return replace(domain, actions=actions, functions={**domain.functions, TOTAL_COST[0]: ()})


def _has_fixed_cost(domain: Domain, action: Action) -> bool:
    amounts = [action.duration, action.longest or 0.0, *[each.amount for each in action.updates]]
    read = domain.reads(action.conditions, *action.effect_conditions)
    if TOTAL_COST[0] in read or any(TOTAL_COST in function_terms(each) for each in amounts):
        return False
    length = action.duration if action.longest is None else TOTAL_COST
    return not any(
        update.assigns
        or (effect.variables, effect.condition, effect.start_condition) != ((), TRUE, TRUE)
        or _is_refund(update)
        or any(
            term[0] in domain.changing
            for term in function_terms(replace_terms(update.amount, {DURATION: length}))
        )
        for effect in action.effects + action.end_effects
        for update in effect.updates
        if update.term == TOTAL_COST
    )


def _is_refund(update: Update) -> bool:
    amount = update.amount
    return isinstance(amount, Arithmetic) and (amount.operation, amount.operands[0]) == ("-", 0)


def _priced(action: Action) -> Action:
    def free(effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
        others = [tuple(u for u in each.updates if u.term != TOTAL_COST) for each in effects]
        pairs = zip(effects, others, strict=True)
        return tuple(replace(each, updates=rest) for each, rest in pairs if each.literals or rest)

    paid = [u.given({DURATION: action.duration}) for u in action.updates if u.term == TOTAL_COST]
    amounts = tuple(update.amount for update in paid)
    cost = Arithmetic("+", amounts) if amounts[1:] else [*amounts, 0.0][0]
    return replace(
        action, effects=free(action.effects), end_effects=free(action.end_effects), cost=cost
    )
