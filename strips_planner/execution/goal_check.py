"""Deciding whether a goal has been seen to hold."""

from strips_planner.execution.belief_state import BeliefState, Fault
from strips_planner.execution.events import ResultCode
from strips_planner.execution.in_doubt import StepsInDoubt, cut_short
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import Formula
from strips_planner.model.state import State
from strips_planner.model.universe import Universe


def unconfirmed(goal: Formula, beliefs: BeliefState, in_doubt: StepsInDoubt) -> Fault | None:
    """Why a goal that holds in the world state may not hold in the world.

    It may rest on where an object was last seen, or on a belief that a step in doubt would change.
    """
    task, unseen = beliefs.task(), beliefs.world.unseen_for
    shaken = {
        effect.fact: call
        for call, effects in in_doubt.changes().items()
        for effect in effects
        if effect.fact[0] not in beliefs.sensed
    }
    if not (unseen or shaken):
        return None

    def hidden(literal: Literal) -> frozenset[str]:
        return unseen.get(literal.fact[0], frozenset()).intersection(literal.fact[1:])

    def doubtful(literal: object) -> bool:
        return isinstance(literal, Literal) and (literal.fact in shaken or bool(hidden(literal)))

    universe = Universe(task, varying=unseen.keys())
    support = State(universe, task.facts - universe.facts, doubtful).support(goal)[1]
    literal = min(filter(doubtful, support), default=None)
    if literal is None:
        return None
    if literal.fact in shaken:
        return Fault(ResultCode.STEP_IN_DOUBT, cut_short(shaken[literal.fact]))
    message = f"'{min(hidden(literal))}' is out of sight, so {literal} cannot be confirmed"
    return Fault(ResultCode.PERCEPTION_LOST, message)
