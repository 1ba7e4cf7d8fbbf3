"""What taking an action does to a state."""

import math

from strips_planner.model.errors import InvalidPlan, suggestion
from strips_planner.model.facts import Binding, Call, Literal, bind, show
from strips_planner.model.formulas import TRUE, Formula, conjuncts
from strips_planner.model.numbers import Expression, bind_expression, evaluate, show_expression
from strips_planner.model.plan import Step
from strips_planner.model.state import State
from strips_planner.model.task import Action, Effect
from strips_planner.model.universe import Universe


def take(state: State, call: Call) -> tuple[Step, State]:
    """Run an action from start to end with nothing else going on, or raise `InvalidPlan`."""
    action, binding = resolve(state.universe, call)
    needs = set(require(state, action.precondition, binding, "condition"))
    early, reasons = fire(action.effects, binding, state, state)
    needs.update(reasons)
    during = state.after(early)
    effects = _net(early)
    keeps: list[Literal] = []
    late: list[Literal] = []
    if action.durative:
        keeps = require(during, action.invariant, binding, "over all condition")
        ending = require(during, action.end_condition, binding, "at end condition")
        late, reasons = fire(action.end_effects, binding, state, during)
        needs.update(_start_reasons(action.end_effects, binding, state))
        needs.update({*keeps, *ending, *reasons} - effects)
        final = _net(late)
        effects = final | {effect for effect in effects if effect.negated() not in final}
    written = {*early, *late}
    step = Step(
        call,
        frozenset(needs),
        frozenset(effects),
        frozenset(keeps),
        frozenset([fact for fact, positive in written if positive and (fact, False) in written]),
        amount(state.universe, action.duration, binding, "duration"),
        amount(state.universe, action.cost, binding, "cost"),
        action.durative,
    )
    return step, during.after(late)


def resolve(universe: Universe, call: Call) -> tuple[Action, Binding]:
    """The action that a call names, and its parameters' objects."""
    action = universe.domain.actions.get(call[0])
    if action is None:
        raise InvalidPlan(
            f"unknown action '{call[0]}'{suggestion(call[0], universe.domain.actions)}"
        )
    if len(call) - 1 != len(action.parameters):
        raise InvalidPlan(f"'{call[0]}' takes {len(action.parameters)} arguments")
    for parameter, arg in zip(action.parameters, call[1:], strict=True):
        if arg not in universe.objects:
            raise InvalidPlan(f"unknown object '{arg}'{suggestion(arg, universe.objects)}")
        if arg not in universe.members(parameter.types):
            raise InvalidPlan(f"'{arg}' does not fit the parameter {parameter}")
    return action, action.binding(call)


def require(state: State, formula: Formula, binding: Binding, role: str) -> list[Literal]:
    """The literals by which a formula holds. If it does not, `InvalidPlan` names it as `role`."""
    holds, reasons = state.support(formula, binding)
    if not holds:
        raise InvalidPlan(f"the {role} {state.unmet(formula, binding)} does not hold")
    static = state.universe.domain.static
    return reasons + [
        Literal(bind(part.fact, binding), part.positive)
        for part in conjuncts(formula)
        if isinstance(part, Literal) and part.fact[0] in static and part.fact[0] != "="
    ]


def fire(
    effects: tuple[Effect, ...], binding: Binding, start: State, now: State
) -> tuple[list[Literal], list[Literal]]:
    """The changes made `now` by an action begun in `start`, and what in `now` decides them."""
    changes: list[Literal] = []
    reasons: list[Literal] = []
    for effect in effects:
        for each in now.universe.bindings(effect.variables, binding, effect.condition):
            if effect.start_condition is not TRUE and not start.holds(effect.start_condition, each):
                continue
            fires, because = now.support(effect.condition, each)
            reasons += because
            if fires:
                changes += [Literal(bind(fact, each), sign) for fact, sign in effect.literals]
    return changes, reasons


def amount(universe: Universe, expression: Expression, binding: Binding, role: str) -> float:
    """A duration or a cost. An action cannot be taken where one is undefined or negative."""
    value = evaluate(expression, binding, universe.values)
    if not 0 <= value < math.inf:
        fault = "is negative" if value < 0 else "has no value"
        raise InvalidPlan(
            f"the {role} {show_expression(bind_expression(expression, binding))} {fault}"
        )
    return value


def trace(state: State, calls: list[Call], goal: Formula) -> tuple[list[Step], list[Literal]]:
    """The steps of a sequential plan, and the literals by which it reaches the goal."""
    steps = []
    for number, call in enumerate(calls, 1):
        try:
            step, state = take(state, call)
        except InvalidPlan as error:
            raise InvalidPlan(f"step {number}, {show(call)}: {error}") from None
        steps.append(step)
    return steps, require(state, goal, {}, "goal")


def _start_reasons(effects: tuple[Effect, ...], binding: Binding, start: State) -> list[Literal]:
    return [
        reason
        for effect in effects
        if effect.start_condition is not TRUE
        for each in start.universe.bindings(effect.variables, binding, effect.start_condition)
        for reason in start.support(effect.start_condition, each)[1]
    ]


def _net(changes: list[Literal]) -> set[Literal]:
    made = set(changes)
    return {change for change in made if change.positive or (change.fact, True) not in made}
