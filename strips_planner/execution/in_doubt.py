"""Steps that are not repeatable and were cut short, so that nobody knows what they did."""

from collections.abc import Iterable

from strips_planner.execution.crew import Crew
from strips_planner.execution.knowledge import Knowledge
from strips_planner.model.facts import Call, Literal, show
from strips_planner.model.transition import GroundAction


class StepsInDoubt:
    """What one goal may not do, or count on, until a person says whether such a step happened."""

    def __init__(self, knowledge: Knowledge, crew: Crew) -> None:
        self._knowledge = knowledge
        self._crew = crew
        self._changes: dict[Call, frozenset[Literal]] = {}

    def changes(self) -> dict[Call, frozenset[Literal]]:
        """Each of those steps, and what would be different if it had happened."""
        under_way = {attempt.step.call for attempt in self._crew.awaited()}
        calls = sorted(self._knowledge.world.in_doubt - under_way)
        known = self._changes
        self._changes = {call: known[call] if call in known else self._of(call) for call in calls}
        return self._changes

    def repeated_by(self, call: Call, supplies: Iterable[Literal]) -> Call | None:
        """The step in doubt that a step would do again, if only with another arm or tool."""
        changes = self._changes
        same = (each for each in changes if each == call or not changes[each].isdisjoint(supplies))
        return next(same, None)

    def _of(self, call: Call) -> frozenset[Literal]:
        state = self._knowledge.state()
        effects = GroundAction(state.universe, call).final_effects(state, state)
        return frozenset(effect for effect in effects if not self._knowledge.holds(effect))


def cut_short(call: Call) -> str:
    return (
        f"{show(call)} is not repeatable, and may or may not have happened; "
        "say which with 'strips-planner state --happened' or '--not-happened'"
    )
