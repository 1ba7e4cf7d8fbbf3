"""A plan from a file, as a partial order that the monitor can run."""

from collections.abc import Set
from contextlib import suppress

from strips_planner.grounding.splitting import envelopes
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.formulas import TRUE
from strips_planner.model.plan import Plan
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.temporal_network import TimePoint
from strips_planner.model.windows import Windows
from strips_planner.pddl.plan_file import DECIMALS, WrittenPlan
from strips_planner.planning.timing import Part, Piece, timed_order
from strips_planner.planning.validation import validate


def given_plan(task: Task, written: WrittenPlan) -> Plan:
    """The written steps with the orderings that they need, or `InvalidPlan`."""
    durations = validate(task, written)
    if not written.has_times:
        order = written.order()
        pieces = [Piece(written.steps[k].call, duration=durations[k]) for k in order]
        return timed_order(task, pieces)
    for split in (set[str](), envelopes(task.domain)):
        with suppress(InvalidPlan):
            return timed_order(task, _pieces(task, written, durations, split))
    return timed_order(task, _pieces(task, written, durations, task.domain.actions.keys()))


def _pieces(
    task: Task, written: WrittenPlan, durations: list[float], split: Set[str]
) -> list[Piece | TimedLiteral]:
    """The pieces by time, and then by any constraints.

    Without those: ends, inner before outer; timed literals; then starts, outer before inner.
    """
    pieces: list[tuple[tuple[float, ...], Piece | TimedLiteral]] = [
        ((each.time, 0), each) for each in Windows(task).task.timed
    ]
    ranks = written.ranks()
    for place, index in enumerate(written.order()):
        (call, start, _), duration = written.steps[index], durations[index]
        action, start = task.domain.actions[call[0]], round(start or 0.0, DECIMALS)
        part = Part.START if call[0] in split else Part.WHOLE
        size = (duration, action.invariant is TRUE) if split else (0, 0)
        first = (start, ranks.get(TimePoint(index, False), 1), -size[0], -size[1], place)
        pieces.append((first, Piece(call, part, start, duration)))
        if part is Part.START and action.durative:
            end = round(start + duration, DECIMALS)
            last = (end, ranks.get(TimePoint(index, True), -1), *size, -place)
            pieces.append((max(last, (*first, 0)), Piece(call, Part.END, end)))
    return [piece for _, piece in sorted(pieces, key=lambda pair: pair[0])]
