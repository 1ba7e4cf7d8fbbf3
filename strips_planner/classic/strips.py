"""STRIPS (Fikes and Nilsson, 1971): the goal stack.

It solves the parts of a goal one after another, and protects none of them. A part that a later
one has undone is noticed only when the whole is checked again, and is then solved again.
"""

import math
from typing import NamedTuple

from strips_planner.classic.operators import Facts, Goal, Operator, holds, listed, unmet
from strips_planner.classic.problem import Problem
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Call, Literal


class _Compound(NamedTuple):
    parts: Goal

    def __str__(self) -> str:
        return f"(and {listed(self.parts)})"


class _Pending(NamedTuple):
    """An operator that waits for its precondition, and the goal that it was chosen for."""

    operator: Operator
    purpose: Literal

    def __str__(self) -> str:
        return f"do {self.operator}"


_Stack = tuple[Literal | _Compound | _Pending, ...]
"""The top is first."""


class _Node(NamedTuple):
    state: Facts
    stack: _Stack
    plan: tuple[Call, ...]


def strips(problem: Problem) -> list[Call]:
    """Plan with a goal stack, depth first. A dead end returns to the latest choice of operator."""
    trace = problem.trace.section("Goal stack, top first")
    choices = [_Node(problem.start, (_Compound(problem.goal),), ())]
    seen: set[tuple[Facts, _Stack]] = set()
    while choices:
        node = choices.pop()
        if not node.stack:
            return list(node.plan)
        problem.spend()
        key = node.state, node.stack
        remark, following = ("dead end: been here", []) if key in seen else _step(problem, node)
        seen.add(key)
        choices += reversed(following)
        line = trace.add(remark if following else f"{remark}; back to the last choice")
        if following and len(following[0].stack) > len(node.stack) and not trace.full:
            trace.add(f"stack: {' | '.join(map(str, following[0].stack))}", line)
    raise GaveUp("strips tried every operator for the goals in the order written, without a plan")


def _step(problem: Problem, node: _Node) -> tuple[str, list[_Node]]:
    """Work on the top of the stack. Returns what was done, and the alternatives that follow."""
    state, top, rest, plan = node.state, node.stack[0], node.stack[1:], node.plan
    if isinstance(top, _Pending):
        after = _Node(top.operator.after(state), rest, (*plan, top.operator.call))
        return f"apply {top.operator} as step {len(after.plan)}", [after]
    if isinstance(top, _Compound):
        if not (missing := unmet(top.parts, state)):
            return f"check {top}: it holds", [_Node(state, rest, plan)]
        if problem.distance(missing, state) == math.inf or not problem.invariants.allow(top.parts):
            return f"dead end: {top} is out of reach", []
        split = _Node(state, top.parts + node.stack, plan)
        return f"check {top}: it lacks {listed(missing)}, so split it", [split]
    if holds(top, state):
        return f"match {top}", [_Node(state, rest, plan)]
    purposes = {top, *[entry.purpose for entry in rest if isinstance(entry, _Pending)]}
    ways = problem.achievers(top, state)
    operators = [way for way in ways if purposes.isdisjoint(unmet(way.preconditions, state))]
    if not operators:
        return f"dead end: nothing adds {top} without needing a goal that waits for it", []
    stacks = [(_Compound(each.preconditions), _Pending(each, top), *rest) for each in operators]
    others = f", else {listed(operators[1:])}" if operators[1:] else ""
    return f"for {top} choose {operators[0]}{others}", [_Node(state, s, plan) for s in stacks]
