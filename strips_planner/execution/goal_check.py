"""Deciding whether a goal has been seen to hold."""

from collections.abc import Iterator

from strips_planner.execution.belief_state import BeliefState, Fault, no_observation
from strips_planner.execution.events import ResultCode
from strips_planner.execution.in_doubt import StepsInDoubt, cut_short
from strips_planner.execution.relevance import terms
from strips_planner.model.facts import show
from strips_planner.model.formulas import Condition, Formula
from strips_planner.model.state import State
from strips_planner.model.universe import Universe


def unconfirmed(
    goal: Formula, since: float, beliefs: BeliefState, in_doubt: StepsInDoubt
) -> Fault | None:
    """Why a goal that holds in the world state may not hold in the world.

    It may rest on where an object was last seen, on a reading from before `since`, or on a belief
    that a step in doubt would change.
    """
    task, unseen = beliefs.task(), beliefs.world.unseen_for
    shaken = {
        effect.fact: call
        for call, effects in in_doubt.changes().items()
        for effect in effects
        if effect.fact[0] not in beliefs.sensed
    }
    shaken |= {
        term: call
        for call in in_doubt.changes()
        for term in in_doubt.terms(call)
        if term[0] not in beliefs.sensed
    }
    measured = beliefs.sensed & beliefs.domain.functions.keys() & beliefs.domain.reads(goal)
    if not (unseen or shaken or measured):
        return None

    def doubts(condition: Condition) -> Iterator[Fault]:
        for fact in terms(condition):
            if fact in shaken:
                yield Fault(ResultCode.STEP_IN_DOUBT, cut_short(shaken[fact]))
            if hidden := unseen.get(fact[0], frozenset()).intersection(fact[1:]):
                message = f"'{min(hidden)}' is out of sight, so {condition} cannot be confirmed"
                yield Fault(ResultCode.PERCEPTION_LOST, message)
            if fact[0] in measured and beliefs.measured([fact]) < since:
                yield Fault(ResultCode.PERCEPTION_LOST, no_observation([show(fact)]))

    universe = Universe(task, varying=unseen.keys() | measured)
    state = State(universe, task.facts - universe.facts, lambda each: any(doubts(each)))
    support = sorted(state.reasons(goal)[1], key=str)
    return next((doubt for condition in support for doubt in doubts(condition)), None)
