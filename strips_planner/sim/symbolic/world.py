"""A world that is nothing but the facts of a PDDL task."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from strips_planner.model.facts import Call, Literal
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import GroundAction


class RunningStep(NamedTuple):
    """A step under way. `undo` takes back its `at start` effects."""

    call: Call
    duration: float
    before: State
    undo: list[Literal]


class SymbolicWorld:
    """A task's facts. A step whose conditions fail raises `InvalidPlan`, and changes nothing."""

    def __init__(self, task: Task) -> None:
        self.task = task

    def change(self, changes: Iterable[Literal]) -> None:
        """Apply literals. An add wins over a delete, and nothing is true of an object that went."""
        changes = list(changes)
        known = self.task.objects.keys()
        added = {fact for fact, positive in changes if positive and known >= set(fact[1:])}
        deleted = {fact for fact, positive in changes if not positive}
        self.task = replace(self.task, facts=self.task.facts - deleted | added)

    def remove(self, gone: frozenset[str]) -> None:
        task = self.task
        self.task = replace(
            task,
            objects={name: kind for name, kind in task.objects.items() if name not in gone},
            facts=frozenset(fact for fact in task.facts if gone.isdisjoint(fact[1:])),
            values={term: n for term, n in task.values.items() if gone.isdisjoint(term[1:])},
        )

    def begin(self, call: Call) -> RunningStep:
        state = State.of(self.task)
        instance = GroundAction(state.universe, call)
        instance.start(state)
        duration, early = instance.duration(state.values), instance.early_effects(state)
        self.change(early)
        undo = [Literal(fact, fact in state.fluents) for fact, _ in early]
        return RunningStep(call, duration, state, undo)

    def finish(self, begun: RunningStep) -> None:
        """End a step. One that is not durative has all its effects now, if it still applies."""
        state = State.of(self.task)
        instance = GroundAction(state.universe, begun.call)
        instance.invariant(state)
        durative = instance.action.durative
        ending = instance.end(begun.before, state) if durative else instance.start(state)
        self.change(ending.changes)
