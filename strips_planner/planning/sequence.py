# cython: boundscheck=False, wraparound=False
"""Running a sequence of calls, in time that does not grow with the size of the state.

`transition.apply` defines each step. For an action that is only lists of literals this gives the
same step several times sooner, and leaves it to `apply` to say why one fails.
"""

from collections.abc import Iterable
from typing import Any

import cython

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.formulas import TRUE, Condition, Formula, conjuncts
from strips_planner.model.numbers import Update
from strips_planner.model.state import State
from strips_planner.model.step import Happening, Step
from strips_planner.model.task import Action
from strips_planner.model.transition import GroundAction, apply, goal_conditions

_NONE: frozenset[Any] = frozenset()
_tuple = tuple.__new__  # what a named tuple's own constructor calls
_new, _set = object.__new__, object.__setattr__


class _Passing(State):
    """A state that hands its facts on to the next, and is of no use after that."""

    def after(self, changes: Iterable[Literal], updates: Iterable[Update] = ()) -> State:
        changed = self.changed_by(updates)
        _change(self.fluents, list(changes))
        return _Passing(self.universe, self.fluents, None, changed)


def apply_sequence(
    start: State, calls: list[Call], goal: Formula
) -> tuple[list[Step], list[Condition]]:
    """The steps of a sequential plan, and the conditions by which it reaches the goal."""
    universe, steps = start.universe, []
    fluents: Any = set(start.fluents)
    changed, actions = start.changed, universe.domain.actions
    plain = {
        name: _plain(actions[name], start) for name in {c[0] for c in calls} if name in actions
    }
    for number, call in enumerate(calls):
        if not number & 15:
            universe.deadline.check()
        action = plain.get(call[0])
        step = action and cython.cast(_PlainAction, action).take(call, number, fluents)
        if step is None:
            remembers = call[0] in actions and any(
                [e.start_condition is not TRUE for e in actions[call[0]].end_effects]
            )
            try:
                step, state = apply(
                    (State if remembers else _Passing)(universe, fluents, None, changed),
                    call,
                    number,
                )
            except InvalidPlan as error:
                raise InvalidPlan(f"step {number + 1}, {show(call)}: {error}") from None
            fluents, changed = set(state.fluents) if remembers else fluents, state.changed
        steps.append(step)
    return steps, goal_conditions(State(universe, fluents, None, changed), goal)


@cython.cfunc
def _change(fluents: Any, changes: list[Any]) -> cython.void:
    for change in changes:
        if not change[1]:
            fluents.discard(change[0])
    for change in changes:
        if change[1]:
            fluents.add(change[0])


def _plain(action: Action, start: State) -> Any:
    basic, effects = start.universe.domain.basic, action.effects
    needs = conjuncts(action.precondition)
    if action.durative or start.universe.changing or len(effects) != 1:
        return None
    if effects[0].variables or effects[0].condition is not TRUE:
        return None
    if not all([isinstance(need, Literal) and need.fact[0] in basic for need in needs]):
        return None
    return _PlainAction(action, start)


@cython.final
@cython.cclass
class _PlainAction:
    """An action by numbers: its facts have places in a call, and its literals have facts."""

    start: Any
    cost: Any
    members: list[Any]
    statics: frozenset[Any]
    facts: list[Any]
    literals: list[Any]
    needs: list[Any]
    changes: list[Any]

    def __init__(self, action: Action, start: State) -> None:
        places = {variable.name: place + 1 for place, variable in enumerate(action.parameters)}
        self.start, self.statics = start, start.universe.facts
        self.cost = action.cost if isinstance(action.cost, float) and action.cost >= 0 else None
        self.members = [start.universe.members(each.types) for each in action.parameters]
        needs: Any = conjuncts(action.precondition)
        changes = action.effects[0].literals
        literals = list(dict.fromkeys(needs + changes))
        facts = list(dict.fromkeys([each[0] for each in literals]))
        self.facts = [[places.get(term, term) for term in fact] for fact in facts]
        self.literals = [(facts.index(fact), positive) for fact, positive in literals]
        self.needs = [literals.index(each) for each in needs]
        self.changes = [literals.index(each) for each in changes]

    @cython.cfunc
    def take(self, call: tuple[Any, ...], number: Any, fluents: set[Fact]) -> object:
        """The step, after which `fluents` have changed, or None if the call does not apply."""
        k: cython.Py_ssize_t
        if len(call) != len(self.members) + 1:
            return None
        for k in range(len(self.members)):
            if call[k + 1] not in self.members[k]:
                return None
        terms: list[Any]
        facts = [tuple([call[t] if type(t) is int else t for t in terms]) for terms in self.facts]
        literals = [_tuple(Literal, (facts[k], positive)) for k, positive in self.literals]
        needs, changes = [literals[k] for k in self.needs], [literals[k] for k in self.changes]
        for need in needs:
            if (need[0] in fluents or need[0] in self.statics) != need[1]:
                return None
        cost = self.cost
        if cost is None:
            try:
                cost = GroundAction(self.start.universe, call).cost(self.start, self.start)
            except InvalidPlan:
                return None
        _change(fluents, changes)
        overruled = [each for each in changes if not each[1] and each[0] in fluents]
        step = _new(Step)  # a frozen dataclass takes longer to fill than all the rest
        fields = {
            "id": number,
            "call": call,
            "preconditions": frozenset(needs),
            "effects": frozenset(changes).difference(overruled)
            if overruled
            else frozenset(changes),
            "resources": frozenset([each[0] for each in overruled]) if overruled else _NONE,
            "cost": cost,
            "happenings": (_tuple(Happening, (needs, changes, (), (), _NONE)),),
        }
        _set(step, "__dict__", fields)
        return step
