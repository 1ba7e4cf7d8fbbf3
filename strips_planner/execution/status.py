"""A snapshot of the monitor: its state, its goals, its steps, and what each waits for."""

from dataclasses import dataclass
from enum import StrEnum

from strips_planner.model.facts import Call


class MonitorState(StrEnum):
    """What the monitor as a whole is doing."""

    IDLE = "idle"
    PLANNING = "planning"
    EXECUTING = "executing"
    WAITING = "waiting"
    PAUSED = "paused"
    STOPPING = "stopping"


class GoalState(StrEnum):
    """Where a goal stands."""

    ACCEPTED = "accepted"
    """It is read once the world state is as new as it is."""
    QUEUED = "queued"
    ACTIVE = "active"
    WAITING = "waiting"
    STOPPING = "stopping"
    CUT_OFF = "cut_off"
    """An earlier monitor had it. It is held until a resume."""


@dataclass(frozen=True)
class GoalStatus:
    """A goal that has not ended."""

    goal_id: str
    text: str
    state: GoalState
    waiting: str = ""
    replans: int = 0


@dataclass(frozen=True)
class StepStatus:
    """A step that is under way, or that is next and is held up."""

    call: Call
    performer: str
    goal_id: str
    running: bool
    waiting: str = ""


@dataclass(frozen=True)
class Status:
    """All of it. The goals are in order of arrival."""

    state: MonitorState
    goals: tuple[GoalStatus, ...] = ()
    steps: tuple[StepStatus, ...] = ()
