"""RSTRIPS (Nilsson, 1980): the goal stack, with the parts of a goal protected once achieved.

An operator may violate a protection only if an operator below it on the stack restores the goal.
When violations block a goal, it is regressed through the last step and achieved before that step.
If that finds no plan, a second search also tries each unmet part of a goal before the others.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from strips_planner.classic.operators import Facts, Goal, Operator, holds, listed, unmet
from strips_planner.classic.problem import Problem
from strips_planner.classic.regression import regress
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Call, Literal

_TITLE = "Goal stack: each line lies on the one it is under"


class _Plan(NamedTuple):
    """The steps so far, as the last one and those before it, and the state that they reach."""

    state: Facts
    last: Operator | None = None
    before: "_Plan | None" = None

    def then(self, operator: Operator) -> "_Plan":
        return _Plan(operator.after(self.state), operator, self)

    def steps(self) -> list[Operator]:
        return [*self.before.steps(), self.last] if self.before and self.last else []


class _Stack(NamedTuple):
    """What lies under the present goal."""

    protected: Goal = ()
    """These hold now, and must hold again when the goal has been achieved."""
    restored: Goal = ()
    """Protected too, but added by an operator that is waiting."""
    purposes: Goal = ()
    """The goals that wait for this one."""
    entry: int | None = None


def rstrips(problem: Problem) -> list[Call]:
    for reorders in (False, True):
        search = _Search(problem, reorders)
        for plan in search.achieve_all(problem.goal, _Plan(problem.start), _Stack()):
            return [step.call for step in plan.steps()]
    raise GaveUp("rstrips found no place in the plan at which a goal spares the protected ones")


class _Search:
    """The search, whose methods yield every plan that they can make of `plan` by adding steps."""

    def __init__(self, problem: Problem, reorders: bool) -> None:
        self._problem, self._reorders = problem, reorders
        title = "Again, with other goal orders" if reorders else _TITLE
        self._note = problem.trace.section(title).add
        self._violations = 0

    def achieve_all(self, goals: Goal, plan: _Plan, stack: _Stack) -> Iterator[_Plan]:
        violations = self._violations
        yield from self._in_order(goals, plan, stack)
        missing = unmet(goals, plan.state) if self._violations > violations else ()
        # A goal that held already has no step to get in front of.
        for goal in missing if self._reorders else missing[:1]:
            if goal != goals[0]:
                others = "the other goals" if self._reorders else "the goals that held already"
                self._note(f"put {goal} before {others}", stack.entry)
                yield from self._in_order(tuple(dict.fromkeys([goal, *goals])), plan, stack)

    def _in_order(self, goals: Goal, plan: _Plan, stack: _Stack) -> Iterator[_Plan]:
        if not goals:
            yield plan
            return
        guarded = stack._replace(protected=tuple(dict.fromkeys([*stack.protected, goals[0]])))
        for longer in self._achieve(goals[0], plan, stack):
            yield from self.achieve_all(goals[1:], longer, guarded)

    def _achieve(self, goal: Literal, plan: _Plan, stack: _Stack) -> Iterator[_Plan]:
        self._problem.spend()
        if holds(goal, plan.state):
            self._note(f"{goal} holds: protect it", stack.entry)
            yield plan
            return
        entry = self._note(f"achieve {goal}, protecting {listed(stack.protected)}", stack.entry)
        stack = stack._replace(entry=entry)
        above, violations = stack._replace(purposes=(*stack.purposes, goal)), self._violations
        for operator in self._problem.achievers(goal, plan.state):
            yield from self._append(operator, plan, above)
        if self._violations > violations or self._problem.distance([goal], plan.state) == math.inf:
            yield from self._earlier(goal, plan, stack)

    def _append(self, operator: Operator, plan: _Plan, stack: _Stack) -> Iterator[_Plan]:
        kept = tuple([goal for goal in stack.protected if goal not in operator.effects])
        if violated := [goal for goal in kept if self._before(operator, (goal,)) is None]:
            self._violations += 1
            remark = f"{operator} would violate the protection of {listed(violated)}"
            self._note(remark, stack.entry)
            return
        if not set(stack.purposes).isdisjoint(unmet(operator.preconditions, plan.state)):
            return
        lent = [goal for goal in stack.restored if goal.negated() in operator.effects]
        remark = f": it violates {listed(lent)}, which a later step restores" if lent else ""
        entry = self._note(f"push {operator}{remark}", stack.entry)
        restored = (*stack.restored, *[goal for goal in stack.protected if goal not in kept])
        above = _Stack(kept, restored, stack.purposes, entry)
        for ready in self.achieve_all(operator.preconditions, plan, above):
            self._note(f"apply {operator}", entry)
            yield ready.then(operator)

    def _before(self, operator: Operator, goals: Goal) -> Goal | None:
        """What must hold for the operator to apply and leave the goals true, if that can hold."""
        needs = operator.preconditions
        for goal in goals:
            if not (cases := regress(goal, operator)):
                return None
            needs += cases[0]
        return tuple(dict.fromkeys(needs)) if self._problem.invariants.allow(needs) else None

    def _earlier(self, goal: Literal, plan: _Plan, stack: _Stack) -> Iterator[_Plan]:
        """Achieve the goal before the last step, whose own precondition is then protected."""
        if plan.last is None or plan.before is None:
            return
        if (needs := self._before(plan.last, (*stack.protected, goal))) is None:
            self._note(f"{goal} does not regress through {plan.last}", stack.entry)
            return
        entry = self._note(f"regress {goal} through {plan.last}", stack.entry)
        there = _Stack(tuple([need for need in needs if need != goal]), (), stack.purposes, entry)
        for sooner in self._achieve(goal, plan.before, there):
            yield sooner.then(plan.last)
