"""A plan from a file, as a partial order that the monitor can run."""

import math
from collections.abc import Set
from contextlib import suppress

from strips_planner.grounding.splitting import envelopes
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.plan import Plan
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.windows import Windows
from strips_planner.pddl.plan_file import WrittenPlan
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
    """The pieces by time. At one time: ends, inner first; timed literals; starts, outer first."""
    pieces: list[tuple[tuple[float, ...], Piece | TimedLiteral]] = [
        ((each.time, 1), each) for each in Windows(task).task.timed
    ]
    for place, index in enumerate(written.order()):
        (call, start, _), duration = written.steps[index], durations[index]
        action, start = task.domain.actions[call[0]], round(start or 0.0, 6)
        part = Part.START if call[0] in split else Part.WHOLE
        outer = (
            (duration, bool(action.effects))
            if split and action.durative and duration
            else (math.inf, 0)
        )
        key = (start, 2, -outer[0], -outer[1], part is Part.WHOLE, place)
        pieces.append((key, Piece(call, part, start, duration)))
        if part is Part.START and action.durative:
            end = round(start + duration, 6)
            pieces.append(((end, 0, *outer) if duration else (*key, 0), Piece(call, Part.END, end)))
    return [piece for _, piece in sorted(pieces, key=lambda pair: pair[0])]
