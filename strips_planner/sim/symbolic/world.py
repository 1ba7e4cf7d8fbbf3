"""A world that is nothing but the facts and the numbers of a PDDL task."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from strips_planner.model.facts import Call, Literal
from strips_planner.model.numbers import Update, Values, evaluate
from strips_planner.model.state import State
from strips_planner.model.step import net
from strips_planner.model.task import Task
from strips_planner.model.transition import GroundAction, happen


class RunningStep(NamedTuple):
    """A step under way. `undo` and `refunds` take back its `at start` effects."""

    call: Call
    duration: float
    before: State
    undo: list[Literal]
    refunds: list[Update]


class SymbolicWorld:
    """A task's state. A step whose conditions fail raises `InvalidPlan`, and changes nothing."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.state: State = State.of(task)
        self._told: State = self.state  # the state that `_task` starts in

    @property
    def task(self) -> Task:
        """The task, with the world as it is now for its start."""
        if (state := self.state) is not self._told:
            same = state.changed is self._told.changed
            values = self._task.values if same else dict(state.values)
            self._task, self._told = replace(self._task, facts=state.facts, values=values), state
        return self._task

    def change(self, changes: Iterable[Literal], values: Values | None = None) -> None:
        """Set facts and values. An add wins, and nothing is true of an object that went."""
        task = self.task
        known = task.objects.keys()
        literals = net([each for each in changes if known >= set(each.fact[1:])])
        added = {fact for fact, positive in literals if positive}
        facts = task.facts.difference(fact for fact, _ in literals) | added
        values = {term: n for term, n in (values or {}).items() if known >= set(term[1:])}
        self._reset(replace(task, facts=facts, values={**task.values, **values}))

    def admit(self, objects: Mapping[str, str]) -> None:
        self._reset(replace(self.task, objects={**self.task.objects, **objects}))

    def remove(self, gone: frozenset[str]) -> None:
        task = self.task
        self._reset(
            replace(
                task,
                objects={name: kind for name, kind in task.objects.items() if name not in gone},
                facts=frozenset(fact for fact in task.facts if gone.isdisjoint(fact[1:])),
                values={term: n for term, n in task.values.items() if gone.isdisjoint(term[1:])},
            )
        )

    def begin(self, call: Call, duration: float | None = None) -> RunningStep:
        """Start a step. If its duration is open, it lasts as near to `duration` as is allowed."""
        state = self.state
        instance = GroundAction(state.universe, call)
        instance.start(state)
        duration = instance.duration(state.values, duration)
        early = instance.early(state).lasting(duration)
        self.state = state.after(early.changes, early.updates)
        undo = [Literal(fact, fact in state.fluents) for fact, _ in early.changes]
        refunds = [
            Update(term, state.values[term], True)
            if assigns
            else Update(term, -evaluate(amount, {}, state.values))
            for term, amount, assigns in early.updates
            if term in state.values
        ]
        return RunningStep(call, duration, state, undo, refunds)

    def finish(self, begun: RunningStep) -> None:
        """End a step. One that is not durative has all its effects now, if it still applies."""
        state = self.state
        instance = GroundAction(state.universe, begun.call)
        instance.invariant(state)
        end = (
            instance.end(begun.before, state) if instance.action.durative else instance.start(state)
        )
        self.state = happen(state, end, begun.duration)

    def drop(self, begun: RunningStep) -> None:
        """Take back what a step did as it started."""
        known, values = self.state.universe.objects.keys(), self.state.values
        undo = [each for each in begun.undo if known >= set(each.fact[1:])]
        self.state = self.state.after(undo, [each for each in begun.refunds if each.term in values])

    def _reset(self, task: Task) -> None:
        self._task = task
        self.state = self._told = State.of(task)
