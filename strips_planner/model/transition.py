"""The meaning of a step: what its start does, what must hold while it runs, what its end does.

This is the semantics of PDDL 2.1 (Fox and Long, 2003). The validator, the simulator, the monitor
and DCOMP all call it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from strips_planner.model.errors import InvalidPlan, unknown
from strips_planner.model.facts import Binding, Call, Fact, Literal, bind, show
from strips_planner.model.formulas import TRUE, Condition, Formula, comparisons, conjuncts
from strips_planner.model.numbers import Expression, bind_expression, evaluate, show_expression
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.task import Action, Effect
from strips_planner.model.universe import Universe


class Happening(NamedTuple):
    """The start or the end of a step: the literals that it relies on, and those that it writes."""

    conditions: list[Literal]
    changes: list[Literal]

    def as_step(self, number: int, call: Call) -> Step:
        """The happening as a step that takes no time."""
        effects, resources = frozenset(_net(self.changes)), _both_ways(self.changes)
        return Step(number, call, frozenset(self.conditions), effects, resources, duration=0.0)


class GroundAction:
    """An action with objects for its parameters. A condition that fails raises `InvalidPlan`."""

    def __init__(self, universe: Universe, call: Call) -> None:
        self.call = call
        self.action = _action(universe, call)
        self.binding = self.action.binding(call)

    def start(self, state: State) -> Happening:
        """Its start, which is all of an action that is not durative."""
        conditions = require(state, self.action.precondition, "condition", self.binding)
        reasons, changes = self._effects_of(self.action.effects, state, state)
        for effect in self.action.end_effects:
            if (condition := effect.start_condition) is not TRUE:
                for each in state.universe.bindings(effect.variables, self.binding, condition):
                    reasons += state.support(condition, each)[1]
        return Happening(conditions + reasons, changes)

    def invariant(self, state: State) -> list[Literal]:
        """The literals by which its `over all` condition holds."""
        return require(state, self.action.invariant, "over all condition", self.binding)

    def end(self, started: State, state: State) -> Happening:
        """Its end in `state`, when it was started in `started`."""
        conditions = require(state, self.action.end_condition, "at end condition", self.binding)
        reasons, changes = self._effects_of(self.action.end_effects, started, state)
        return Happening(conditions + reasons, changes)

    def early_effects(self, started: State) -> set[Literal]:
        """What a robot makes true as it sets out, whether or not the conditions held."""
        effects = self.action.effects if self.action.durative else ()
        return _net(self._effects_of(effects, started, started).changes)

    def final_effects(self, started: State, ending: State) -> frozenset[Literal]:
        """What a robot has made true in the end, whether or not the conditions held.

        `ending` is the state just before the end, in which a plain action has all its effects.
        """
        effects = self.action.end_effects if self.action.durative else self.action.effects
        late = self._effects_of(effects, started, ending).changes
        return _overlay(self.early_effects(started), late)

    def duration(self, universe: Universe) -> float:
        return self._amount(universe, self.action.duration, "duration")

    def cost(self, universe: Universe) -> float:
        return self._amount(universe, self.action.cost, "cost")

    def _effects_of(self, effects: tuple[Effect, ...], started: State, now: State) -> Happening:
        """The changes that are made `now`, and what in `now` decides them."""
        reasons: list[Literal] = []
        changes: list[Literal] = []
        for effect in effects:
            earlier = effect.start_condition
            for each in now.universe.bindings(effect.variables, self.binding, effect.condition):
                if earlier is TRUE or started.holds(earlier, each):
                    fires, because = now.support(effect.condition, each)
                    reasons += because
                    if fires:
                        changes += [Literal(bind(f, each), sign) for f, sign in effect.literals]
        return Happening(reasons, changes)

    def _amount(self, universe: Universe, expression: Expression, role: str) -> float:
        """A duration or a cost. The action does not apply where it is undefined or negative."""
        value = evaluate(expression, self.binding, universe.values)
        if not 0 <= value < math.inf:
            text = show_expression(bind_expression(expression, self.binding))
            raise InvalidPlan(f"the {role} {text} {'is negative' if value < 0 else 'has no value'}")
        return value


def apply(state: State, call: Call, number: int = 0) -> tuple[Step, State]:
    """Run an action from start to end with nothing else going on, or raise `InvalidPlan`."""
    ground = GroundAction(state.universe, call)
    start, end = ground.start(state), Happening([], [])
    during, early = state.after(start.changes), _net(start.changes)
    invariants: list[Literal] = []
    if ground.action.durative:
        invariants, end = ground.invariant(during), ground.end(state, during)
    step = Step(
        number,
        call,
        frozenset({*invariants, *end.conditions} - early).union(start.conditions),
        _overlay(early, end.changes),
        _both_ways(start.changes + end.changes),
        frozenset(invariants),
        tuple([each.bound(ground.binding) for each in ground.action.comparisons]),
        ground.duration(state.universe),
        ground.cost(state.universe),
        ground.action.durative,
    )
    return step, during.after(end.changes)


def apply_sequence(
    state: State, calls: list[Call], goal: Formula
) -> tuple[list[Step], list[Condition]]:
    """The steps of a sequential plan, and the conditions by which it reaches the goal."""
    steps = []
    for number, call in enumerate(calls):
        try:
            step, state = apply(state, call, number)
        except InvalidPlan as error:
            raise InvalidPlan(f"step {number + 1}, {show(call)}: {error}") from None
        steps.append(step)
    return steps, [*sorted(set(require(state, goal, "goal"))), *comparisons(goal)]


def require(
    state: State, formula: Formula, role: str, binding: Binding | None = None
) -> list[Literal]:
    """The literals by which a formula holds. If it does not, `InvalidPlan` names it as `role`."""
    holds, reasons = state.support(formula, binding)
    if not holds:
        raise InvalidPlan(f"the {role} {state.unmet(formula, binding)} does not hold")
    static = state.universe.domain.static
    return reasons + [
        Literal(bind(part.fact, binding or {}), part.positive)
        for part in conjuncts(formula)
        if isinstance(part, Literal) and part.fact[0] in static and part.fact[0] != "="
    ]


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


def _net(changes: Iterable[Literal]) -> set[Literal]:
    """What changes that are made at one moment come to: an add wins."""
    made = set(changes)
    return {change for change in made if change.positive or (change.fact, True) not in made}


def _both_ways(changes: list[Literal]) -> frozenset[Fact]:
    made = set(changes)
    return frozenset([fact for fact, positive in made if positive and (fact, False) in made])


def _overlay(early: set[Literal], late: list[Literal]) -> frozenset[Literal]:
    if not late:
        return frozenset(early)
    final = _net(late)
    return frozenset(final.union([each for each in early if each.negated() not in final]))
