"""Cutting the durations that the planner chooses down to what a plan needs, by bisection."""

from collections.abc import Callable

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Plan
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.transition import SHORTEST
from strips_planner.planning.timing import Part, Piece, timed_order

STEPS_A_UNIT = 1000  # durations are tried to so fine a part: finer takes more trials


def trimmed(
    task: Task,
    pieces: list[Piece | TimedLiteral],
    merit: Callable[[Plan], tuple[float, ...]],
    deadline: Deadline,
) -> Plan:
    """The plan of these pieces, with each duration that an effect reads as short as is no loss."""
    best = timed_order(task, pieces)
    for place, piece in enumerate(pieces):
        if not isinstance(piece, Piece) or piece.part is Part.END or not piece.duration:
            continue
        action = task.domain.actions[piece.call[0]]
        if action.longest is None or not action.reads_duration:
            continue
        low = trial = round(SHORTEST * STEPS_A_UNIT)
        high = int(piece.duration * STEPS_A_UNIT + 1 - 1e-6)
        while low < high and not deadline.passed():
            kept, pieces[place] = pieces[place], piece._replace(duration=trial / STEPS_A_UNIT)
            try:
                plan = timed_order(task, pieces)
            except InvalidPlan:
                plan = None
            if plan and merit(plan) <= merit(best):
                best, high = plan, trial
            else:
                pieces[place], low = kept, trial + 1
            trial = (low + high) // 2
    return best
