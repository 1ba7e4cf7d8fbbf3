# cython: boundscheck=False, wraparound=False
"""DCOMP's adder and deleter analysis (Nilsson, 1980): the orderings that a sequence really needs.

A condition is safe if each of its deleters comes after its consumer, or has an adder between them.
Here a valid sequence says which. The `dcomp` strategy has none yet, and searches for one.
Sets of steps are the bits of an integer.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import cython

from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.formulas import Comparison, Condition
from strips_planner.model.plan import GOAL, INITIAL, Link, Plan
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.task import Task
from strips_planner.model.temporal_network import Constraint, TimePoint
from strips_planner.planning.bounds import Bounds
from strips_planner.planning.sequence import apply_sequence

_tuple = tuple.__new__  # what a named tuple's own constructor calls


def partial_order(task: Task, calls: list[Call], start: State | None = None) -> Plan:
    """The calls as a partial-order plan, in the order given. Raises `InvalidPlan`."""
    start = start or State.of(task)
    return deorder(start, *apply_sequence(start, calls, task.goal))


@cython.final
@cython.cclass
class _History:
    """The steps so far that use a literal and that delete it, and its first adder since those."""

    users: Any
    deleters: Any
    supplier: cython.Py_ssize_t
    opposite: "_History"


@cython.cfunc
def _history(histories: dict[Fact, Any], fact: Any, positive: cython.bint) -> _History:
    if (found := histories.get(fact)) is None:
        true: _History = _History.__new__(_History)
        false: _History = _History.__new__(_History)
        true.users = true.deleters = false.users = false.deleters = 0
        true.supplier = false.supplier = -1
        true.opposite = false
        found = histories[fact] = true
    return found if positive else cython.cast(_History, found).opposite


def deorder(start: State, steps: Sequence[Step], goal: Iterable[Condition]) -> Plan:
    """A plan in which a step follows only its suppliers, and the steps that it interferes with.

    Steps that change a number by the same call are taken one after the other.
    """
    bounds = Bounds(start) if start.universe.changing else None
    twins: dict[Call, Any] = {}
    helpers: dict[Comparison, Any] = {}
    histories: dict[Fact, Any] = {}
    ids = [step.id for step in steps]
    ends = [_tuple(TimePoint, (number, True)) for number in ids]
    links, constraints = [], []
    lines: list[Any] = []  # each step with its ancestors
    history: _History
    one: Any = 1
    unbounded: Any = math.inf
    fluents, deadline = start.fluents, start.universe.deadline
    for place, step in enumerate(steps):
        if not place & 15:
            deadline.check()
        own, before, number, used = one << place, one - one, ids[place], []
        for literal in sorted(step.preconditions):
            history = _history(histories, literal[0], literal[1])
            used.append(history)
            supplier = INITIAL if history.supplier < 0 else ids[history.supplier]
            links.append(_tuple(Link, (supplier, literal, number)))
            if history.supplier >= 0:
                before |= one << history.supplier
        if bounds:
            numeric, helpers = bounds.add(step, own)
            before |= numeric | twins.get(step.call, 0)
            twins[step.call] = own if step.updates else 0
        for comparison in step.comparisons:
            links.append(Link(_latest(ids, helpers.get(comparison, 0)), comparison, number))
        before |= _interfering(histories, step, used, place, fluents)
        line, begins = own, _tuple(TimePoint, (number, False))
        before &= ~own
        while before:  # only those that the others do not imply
            latest = before.bit_length() - 1
            constraints.append(_tuple(Constraint, (ends[latest], begins, 0.0, unbounded)))
            line |= lines[latest]
            before &= ~line
        lines.append(line)
    for condition in goal:
        supplier = INITIAL
        if isinstance(condition, Literal):
            history = _history(histories, condition.fact, condition.positive)
            supplier = INITIAL if history.supplier < 0 else ids[history.supplier]
        elif bounds:
            supplier = _latest(ids, bounds.read(condition, []))
        links.append(_tuple(Link, (supplier, condition, GOAL)))
    return Plan(tuple(steps), tuple(constraints), tuple(links))


@cython.cfunc
def _interfering(
    histories: dict[Fact, Any], step: Any, used: list[Any], place: Any, fluents: Any
) -> int:
    """Record a step. Return those that delete what it `uses`, or use what it `deletes`."""
    history: _History
    own, before = cython.cast(object, 1) << place, cython.cast(object, 0)
    effects = list(step.effects)
    made = [_history(histories, each[0], each[1]) for each in effects]
    deleted = [_history(histories, each[0], not each[1]) for each in effects]
    for fact in step.resources:
        deleted += [_history(histories, fact, True), _history(histories, fact, False)]
    for history in used + made:
        if history.deleters:
            before |= history.deleters
        history.users |= own
    for history in deleted:
        before |= history.users
        history.deleters |= own
        history.supplier = -1
    for k in range(len(effects)):
        history = made[k]
        if history.supplier < 0 and (
            history.deleters or (effects[k][0] in fluents) != effects[k][1]
        ):
            history.supplier = place
    return before


def _latest(ids: list[Any], steps: Any) -> Any:
    return ids[steps.bit_length() - 1] if steps else INITIAL
