"""The monitor's status as it is printed."""

from collections.abc import Mapping
from typing import Any

from strips_planner.execution.status import GoalState, Status
from strips_planner.model.facts import show
from strips_planner.views.events import short_id
from strips_planner.views.text import printable


def status_text(status: Status, faults: Mapping[str, str]) -> str:
    """The state, then a line for each goal, each step and each node that has a fault."""
    lines = [status.state.value]
    for goal in status.goals:
        state = goal.state.replace("_", " ")
        lines.append(_row("goal", short_id(goal.goal_id), state, goal.text, goal.waiting))
    for step in status.steps:
        state = "running" if step.running else "held up"
        lines.append(_row("step", step.performer, state, show(step.call), step.waiting))
    lines += [f"fault  {node}: {_words(fault)}" for node, fault in sorted(faults.items())]
    if any(goal.state is GoalState.CUT_OFF for goal in status.goals):
        lines.append(
            "'strips-planner resume' takes up the goals that were cut off; 'cancel' ends them"
        )
    return "\n".join(map(printable, lines))


def status_dict(status: Status, faults: Mapping[str, str]) -> dict[str, Any]:
    goals = [
        {
            "id": g.goal_id,
            "goal": g.text,
            "state": g.state,
            "waiting": g.waiting,
            "replans": g.replans,
        }
        for g in status.goals
    ]
    steps = [
        {
            "step": show(step.call),
            "performer": step.performer,
            "goal_id": step.goal_id,
            "running": step.running,
            "waiting": step.waiting,
        }
        for step in status.steps
    ]
    return {"state": status.state, "goals": goals, "steps": steps, "faults": dict(faults)}


def _row(kind: str, name: str, state: str, text: str, waiting: str) -> str:
    return (
        f"{kind:<5}  {name:<8}  {state:<8}  {': '.join(map(_words, filter(None, [text, waiting])))}"
    )


def _words(text: str) -> str:
    return " ".join(text.split())
