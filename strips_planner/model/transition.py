"""The meaning of a step: what its start does, what must hold while it runs, what its end does.

This is the semantics of PDDL 2.1 (Fox and Long, 2003). The validator, the simulator, the monitor
and DCOMP all call it.
"""

import math

from strips_planner.model.errors import InvalidPlan, unknown
from strips_planner.model.facts import Binding, Call, Fact, Literal, bind, show
from strips_planner.model.formulas import (
    TRUE,
    Comparison,
    Condition,
    Formula,
    conjuncts,
    substitute,
)
from strips_planner.model.numbers import (
    DURATION,
    TOLERANCE,
    TOTAL_COST,
    Expression,
    Update,
    Values,
    bind_expression,
    evaluate,
    function_terms,
    outcomes,
    show_expression,
    why_undefined,
)
from strips_planner.model.state import State
from strips_planner.model.step import Happening, Step, both_ways, net
from strips_planner.model.task import Action, Effect
from strips_planner.model.universe import Universe

SHORTEST = 0.01
"""The least duration that is chosen, where the domain would allow an instant."""

_NOTHING = Happening([], [])


class GroundAction:
    """An action with objects for its parameters. A condition that fails raises `InvalidPlan`.

    The updates of its happenings may read `?duration`: see `Happening.lasting`.
    """

    def __init__(self, universe: Universe, call: Call) -> None:
        self.call = call
        self.action = _action(universe, call)
        self.binding = self.action.binding(call)

    def start(self, state: State) -> Happening:
        """Its start, which is all of an action that is not durative."""
        action = self.action
        reasons = require(state, action.precondition, "condition", self.binding)
        for effect in action.end_effects:
            if (condition := effect.start_condition) is not TRUE:
                for each in state.universe.bindings(effect.variables, self.binding, condition):
                    reasons += state.reasons(condition, each)[1]
        amounts = [action.duration, action.longest or 0.0]
        return self._happening(action.effects, state, state, reasons, amounts)

    def invariant(self, state: State) -> Happening:
        """That by which its `over all` condition holds."""
        reasons = require(state, self.action.invariant, "over all condition", self.binding)
        return self._happening((), state, state, reasons, [])

    def end(self, started: State, state: State) -> Happening:
        """Its end in `state`, when it was started in `started`."""
        reasons = require(state, self.action.end_condition, "at end condition", self.binding)
        return self._happening(self.action.end_effects, started, state, reasons, [])

    def early(self, started: State) -> Happening:
        """What a robot does as it sets out, whether or not the conditions held."""
        effects = self.action.effects if self.action.durative else ()
        return self._happening(effects, started, started, [], [])

    def late(self, started: State, ending: State) -> Happening:
        """What a robot does as it finishes, whether or not the conditions held.

        `ending` is the state just before the end, in which a plain action has all its effects.
        """
        effects = self.action.end_effects if self.action.durative else self.action.effects
        return self._happening(effects, started, ending, [], [])

    def early_effects(self, started: State) -> set[Literal]:
        """What is true once a robot has set out."""
        return net(self.early(started).changes)

    def final_effects(self, started: State, ending: State) -> frozenset[Literal]:
        """What a robot has made true in the end."""
        return overlay(self.early_effects(started), self.late(started, ending).changes)

    def durations(self, values: Values) -> tuple[float, float]:
        """The least and the most that it may last, if it starts with these values."""
        action = self.action
        least = self._amount(values, action.duration, "duration")
        if action.longest is None:
            return least, least
        most = action.longest
        most = most if isinstance(most, float) else self._amount(values, most, "duration")
        if most < least - TOLERANCE:
            raise InvalidPlan(f"it must last at least {least:g}, and at most {most:g}")
        return least, max(least, most)

    def duration(self, values: Values, wish: float | None = None) -> float:
        """The duration that is nearest to `wish`, of those that it may have, or else to none."""
        if self.action.longest is None:
            return self._amount(values, self.action.duration, "duration")
        least, most = self.durations(values)
        return min(max(least, SHORTEST if wish is None else wish), most)

    def cost(self, before: State, after: State) -> float:
        """Its cost: what it adds to `total-cost`, which is a function like any other if read."""
        if TOTAL_COST[0] in before.universe.domain.changing:
            return after.values.get(TOTAL_COST, 0.0) - before.values.get(TOTAL_COST, 0.0)
        return self._amount(before.values, self.action.cost, "cost")

    def _happening(
        self,
        effects: tuple[Effect, ...],
        started: State,
        now: State,
        reasons: list[Condition],
        amounts: list[Expression],
    ) -> Happening:
        """The changes that are made `now`, with the `reasons` and what else decides them."""
        changes: list[Literal] = []
        updates: list[Update] = []
        for effect in effects:
            for binding in self._firings(effect, started, now, reasons):
                changes += [Literal(bind(fact, binding), sign) for fact, sign in effect.literals]
                updates += [update.bound(binding) for update in effect.updates]
        if not (changing := now.universe.changing) and not self.action.compares:
            return Happening(reasons, changes)  # type: ignore[arg-type]
        literals = [each for each in reasons if isinstance(each, Literal)]
        bounds = [each for each in reasons if isinstance(each, Comparison)]
        held = dict.fromkeys(each for each in bounds if each.holds(now.values, {}))
        terms = [bind(term, self.binding) for each in amounts for term in function_terms(each)]
        terms += [term for update in updates for term in function_terms(update.amount)]
        terms += [term for each in bounds if each not in held for term in each.terms()]
        inputs = frozenset([term for term in terms if term[0] in changing])
        return Happening(literals, changes, tuple(held), tuple(updates), inputs)

    def _firings(
        self, effect: Effect, started: State, now: State, reasons: list[Condition]
    ) -> list[Binding]:
        """The bindings for which an effect happens. `reasons` gets what decides that."""
        earlier, fired = effect.start_condition, []
        if not effect.variables and effect.condition is earlier is TRUE:
            return [self.binding]
        for each in now.universe.bindings(effect.variables, self.binding, effect.condition):
            if earlier is TRUE or started.holds(earlier, each):
                fires, because = now.reasons(effect.condition, each)
                reasons += because
                fired += [each] * fires
        return fired

    def _amount(self, values: Values, expression: Expression, role: str) -> float:
        """A duration or a cost. The action does not apply where it is undefined or negative."""
        if isinstance(expression, float) and 0 <= expression < math.inf:
            return expression
        value = evaluate(expression, self.binding, values)
        if not -TOLERANCE <= value < math.inf:
            ground = bind_expression(expression, self.binding)
            fault = "is negative" if value < 0 else "has no value"
            if not value < 0 and not isinstance(ground, tuple):
                fault += f", since {why_undefined(ground, values)}"
            raise InvalidPlan(f"the {role} {show_expression(ground)} {fault}")
        return max(value, 0.0)


def apply(
    state: State, call: Call, number: int = 0, duration: float | None = None
) -> tuple[Step, State]:
    """Run an action from start to end with nothing else going on, or raise `InvalidPlan`.

    Where the planner chooses how long it lasts, that is as near to `duration` as is allowed.
    """
    ground = GroundAction(state.universe, call)
    action, start = ground.action, ground.start(state)
    duration = ground.duration(state.values, duration)
    during = after = happen(state, start, duration)
    invariant = end = _NOTHING
    if action.durative:
        invariant, end = ground.invariant(during), ground.end(state, during)
        after = happen(during, end, duration)
    return joined(ground, number, (start, invariant, end), duration, state, after), after


def happen(state: State, happening: Happening, duration: float) -> State:
    """The state after the start or the end of a step that lasts so long."""
    return state.after(happening.changes, happening.updates and happening.lasting(duration).updates)


def joined(
    ground: GroundAction,
    number: int,
    parts: tuple[Happening, Happening, Happening],
    duration: float,
    before: State,
    after: State,
) -> Step:
    """One step of a start, an invariant and an end."""
    (start, invariant, end), action = parts, ground.action
    early, bounds = net(start.changes), invariant.comparisons + end.comparisons
    updates: tuple[Update, ...] = ()
    if start.updates or end.updates:
        fixed = action.longest is None
        length = bind_expression(action.duration, ground.binding) if fixed else duration
        updates = tuple([update.given({DURATION: length}) for update in start.updates])
        meanings = outcomes(updates) | {DURATION: length}
        bounds = tuple([each.regressed(updates) for each in bounds])
        updates += tuple([update.given(meanings) for update in end.updates])
    free = action.longest is not None and not action.reads_duration
    return Step(
        number,
        ground.call,
        frozenset(
            start.conditions + [c for c in invariant.conditions + end.conditions if c not in early]
        ),
        overlay(early, end.changes),
        both_ways(start.changes + end.changes),
        frozenset(invariant.conditions),
        start.comparisons + bounds,
        duration,
        ground.cost(before, after),
        action.durative,
        updates,
        start.inputs | invariant.inputs | end.inputs,
        ground.durations(before.values)[1] - duration if free else 0.0,
        happenings=(start, end) if action.durative else (start,),
    )


def goal_conditions(state: State, goal: Formula) -> list[Condition]:
    """The conditions by which a goal holds: its literals in order, and then its comparisons."""
    reasons = dict.fromkeys(require(state, goal, "goal"))
    literals = sorted([each for each in reasons if isinstance(each, Literal)])
    return [*literals, *[each for each in reasons if isinstance(each, Comparison)]]


def require(
    state: State, formula: Formula, role: str, binding: Binding | None = None
) -> list[Condition]:
    """The conditions by which a formula holds. If it does not, `InvalidPlan` names it as `role`."""
    universe, binding = state.universe, binding or {}
    reasons: list[Condition] = []
    for part in conjuncts(formula):
        if isinstance(part, Literal) and part.fact[0] in universe.domain.basic:
            fact = bind(part.fact, binding)
            holds = (fact in state.fluents or fact in universe.facts) == part.positive
            reasons.append(Literal(fact, part.positive))
        else:
            holds, because = state.reasons(part, binding)
            reasons += because
            if isinstance(part, Comparison) and universe.settles(part):
                reasons.append(part.bound(binding))
        if not holds:
            unmet = substitute(part, binding)
            raise InvalidPlan(f"the {role} {unmet} does not hold{_numbers(unmet, state.values)}")
    return reasons


def overlay(early: set[Literal], late: list[Literal]) -> frozenset[Literal]:
    """What is left of a start's effects after the changes of its end, with those."""
    if not late:
        return frozenset(early)
    final = net(late)
    return frozenset(final.union([each for each in early if each.negated() not in final]))


def _numbers(unmet: Formula, values: Values) -> str:
    """A clause with the values for which a comparison fails."""
    if not isinstance(unmet, Comparison):
        return ""
    if not math.isfinite(evaluate(unmet.difference, {}, values)):
        left = evaluate(unmet.left, {}, values)
        return (
            f", since {why_undefined(unmet.right if math.isfinite(left) else unmet.left, values)}"
        )
    terms: list[Fact] = list(dict.fromkeys(unmet.terms()))[:3]
    return "".join(f", {show(term)} is {values[term]:.10g}" for term in terms).replace(",", ":", 1)


def _action(universe: Universe, call: Call) -> Action:
    """The action that a call names, if the arguments fit it."""
    name, *args = call
    action = universe.domain.actions.get(name)
    if action is None:
        raise InvalidPlan(unknown("action", name, universe.domain.actions))
    if len(args) != len(action.parameters):
        raise InvalidPlan(f"'{name}' takes {len(action.parameters)} arguments")
    for parameter, arg in zip(action.parameters, args, strict=True):
        if arg not in universe.objects:
            raise InvalidPlan(unknown("object", arg, universe.objects))
        if arg not in universe.members(parameter.types):
            raise InvalidPlan(f"'{arg}' does not fit the parameter {parameter}")
    return action
