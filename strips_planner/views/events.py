"""A run as it is printed: a line for each event, or one JSON object."""

from collections.abc import Iterable
from typing import Any

from strips_planner.execution.events import Event, EventKind, ResultCode
from strips_planner.model.facts import show
from strips_planner.views.text import printable

STEP_ENDINGS = frozenset({EventKind.FINISHED, EventKind.FAILED, EventKind.STOPPED})
TROUBLES = frozenset({EventKind.FAILED, EventKind.UNCONFIRMED, EventKind.LOST, EventKind.ABORTED})
VERDICTS = frozenset({EventKind.SUCCEEDED, EventKind.ABORTED, EventKind.CANCELED})
OF_A_GOAL = VERDICTS | {EventKind.ACCEPTED}
_EXIT_CODES = {
    ResultCode.SUCCEEDED: 0,
    ResultCode.PLANNED: 0,
    ResultCode.INVALID_GOAL: 2,
    ResultCode.PLANNER_GAVE_UP: 3,
}


def describe(event: Event, with_goal: bool = False) -> str:
    """One line, such as `  5.00  repeated  (stack b c) by left: kernel 4, (on b c) is false`."""
    subject = show(event.step) if event.step else ""
    if subject and event.performer:
        subject += f" by {event.performer}"
    details = [event.message]
    if event.kernel is not None:
        details.append(f"kernel {event.kernel}")
    if event.fact and event.kind is not EventKind.STARTED:
        details.append(f"{event.fact} {'holds' if event.kind is EventKind.SKIPPED else 'is false'}")
    text = ": ".join(filter(None, [subject, ", ".join(filter(None, details))]))
    if with_goal and event.goal_id:
        text += f" [goal {short_id(event.goal_id)}]"
    words = printable(text, " ").split()
    return f"{event.time:7.2f}  {event.kind:<11}  {' '.join(words)}".rstrip()


def short_id(goal_id: str) -> str:
    """Enough of a goal's id to tell it by, and to cancel it with."""
    return goal_id[:8]


def summary(
    code: ResultCode, message: str, replans: int, sim_seconds: float, events: Iterable[Event]
) -> dict[str, Any]:
    """What `--json` prints."""
    return {
        "status": code.status.value,
        "code": code.name.lower(),
        "message": message,
        "replans": replans,
        "sim_seconds": round(sim_seconds, 6),
        "events": [event.to_dict() for event in events],
    }


def exit_code(code: ResultCode) -> int:
    return _EXIT_CODES.get(code, 1)
