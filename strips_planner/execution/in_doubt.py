"""Steps that are not repeatable and were cut short, so that nobody knows what they did."""

from collections.abc import Iterable
from typing import NamedTuple

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.patterns import ANY
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.numbers import evaluate
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction


class Repeat(NamedTuple):
    """A step in doubt, and a pattern for the calls that would do its work again in one way."""

    earlier: Call
    pattern: Call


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

    def repeated_by(self, step: Step, supplies: Iterable[Literal]) -> Repeat | None:
        """The step in doubt that a step may do again, if only with another arm or tool.

        The two differ at most in their performers, or supply or use up the same thing, or are of
        one action and raise or set the same number of what they work on.
        """
        work = {*supplies, *map(Literal.negated, step.preconditions)}
        for call, changes in self._changes.items():
            shared = [fact for fact, _ in sorted(changes & work)]
            if call[0] == step.call[0]:
                shared += sorted(self.terms(call) & self._raised_by(step))
            if shared or self._job(call) == self._job(step.call):
                named = min(shared, key=len)[1:] if shared else self._job(call)
                return Repeat(
                    call, (step.call[0], *(w if w in named else ANY for w in step.call[1:]))
                )
        return None

    def _raised_by(self, step: Step) -> set[Fact]:
        """The numbers that a step raises or sets, of some object that is no performer."""
        values = self._beliefs.state().values
        updates = [u for u in step.updates if u.assigns or evaluate(u.amount, {}, values) > 0]
        return {each.term for each in updates if self._job(each.term)[1:]}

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
