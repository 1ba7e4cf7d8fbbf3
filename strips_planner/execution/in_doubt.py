"""Steps that are not repeatable and were cut short, so that nobody knows what they did."""

from collections.abc import Iterable

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.numbers import evaluate
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction


class StepsInDoubt:
    """What one goal may not do, or count on, until a person says whether such a step happened."""

    def __init__(
        self, beliefs: BeliefState, dispatcher: Dispatcher, settings: MonitorSettings
    ) -> None:
        self._performers = {each.argument for each in settings.performers}
        self._beliefs = beliefs
        self._dispatcher = dispatcher
        self._changes: dict[Call, frozenset[Literal]] = {}

    def changes(self) -> dict[Call, frozenset[Literal]]:
        """Each of those steps, and what would be different if it had happened."""
        under_way = {attempt.step.call for attempt in self._dispatcher.awaited()}
        calls = sorted(self._beliefs.world.in_doubt - under_way)
        known = self._changes
        self._changes = {call: known[call] if call in known else self._of(call) for call in calls}
        return self._changes

    def terms(self, call: Call) -> set[Fact]:
        """The numbers that such a step would have changed."""
        state = self._beliefs.state()
        ground = GroundAction(state.universe, call)
        return {u.term for u in ground.early(state).updates + ground.late(state, state).updates}

    def repeated_by(self, step: Step, supplies: Iterable[Literal]) -> Call | None:
        """The step in doubt that a step may do again, if only with another arm or tool.

        The two differ at most in their performers, or supply or use up the same thing, or one
        action changes the same numbers of what they work on.
        """
        work = {*supplies, *map(Literal.negated, step.preconditions)}
        for call, changes in self._changes.items():
            if self._job(call) == self._job(step.call) or not changes.isdisjoint(work):
                return call
            if call[0] == step.call[0] and self._same_numbers(call, step):
                return call
        return None

    def _same_numbers(self, call: Call, step: Step) -> bool:
        """Whether both raise or set a number of some object that is no performer."""
        shared = self.terms(call).intersection(
            each.term
            for each in step.updates
            if each.assigns or evaluate(each.amount, {}, self._beliefs.state().values) > 0
        )
        return any(self._job(term)[1:] for term in shared)

    def _job(self, call: Call) -> list[str]:
        return [word for word in call if word not in self._performers]

    def _of(self, call: Call) -> frozenset[Literal]:
        state = self._beliefs.state()
        effects = GroundAction(state.universe, call).final_effects(state, state)
        return frozenset(effect for effect in effects if not self._beliefs.holds(effect))


def cut_short(call: Call) -> str:
    return (
        f"{show(call)} is not repeatable, and may or may not have happened; "
        "say which with 'strips-planner state --happened' or '--not-happened'"
    )
