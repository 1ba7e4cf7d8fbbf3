"""What the monitor reports: its decisions, a goal's progress, and how a goal ended."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from strips_planner.execution.breaks import Cause
from strips_planner.execution.status import StepStatus
from strips_planner.model.facts import Call, Literal, show
from strips_planner.model.plan import PlanResult


class EventKind(StrEnum):
    """What an event tells of."""

    ACCEPTED = "accepted"
    WAITING = "waiting"
    """A goal or a step waits for something, which the message names."""
    PLANNING = "planning"
    PLANNED = "planned"
    REPLANNED = "replanned"
    """The plan is given up, and another is asked for."""
    STARTED = "started"
    FINISHED = "finished"
    FAILED = "failed"
    UNCONFIRMED = "unconfirmed"
    """The performer reported success, but an effect was not observed."""
    STOPPING = "stopping"
    STOPPED = "stopped"
    SKIPPED = "skipped"
    REPEATED = "repeated"
    """Comes just before the `STARTED` of a step that had been started before."""
    LOST = "lost"
    RECOVERED = "recovered"
    PAUSED = "paused"
    RESUMED = "resumed"
    SUCCEEDED = "succeeded"
    ABORTED = "aborted"
    CANCELED = "canceled"


@dataclass(frozen=True)
class Event:
    """One decision of the monitor, or one thing that it noticed."""

    time: float
    kind: EventKind
    message: str = ""
    step: Call | None = None
    index: int | None = None
    """The step's place in the plan, from 0."""
    performer: str = ""
    kernel: int | None = None
    """The kernel that held: one more than the number of the plan's steps that were behind."""
    fact: Literal | None = None
    """The literal that decided it: true for a skip, false for a start, a repeat or a replan."""
    goal_id: str = ""
    """The goal that it is about: of several, the oldest. Empty if there is none."""

    def to_dict(self) -> dict[str, Any]:
        """The fields that it has, as JSON values."""
        fields = vars(self) | {
            "time": round(self.time, 6),
            "kind": self.kind.value,
            "step": self.step and show(self.step),
            "fact": self.fact and str(self.fact),
        }
        return {name: value for name, value in fields.items() if value not in (None, "")}


class ResultCode(IntEnum):
    """Why a goal ended. A result that nobody filled in reads as `UNKNOWN`, never as success."""

    UNKNOWN = 0
    SUCCEEDED = 1
    CANCELED = 2
    PREEMPTED = 3
    SHUT_DOWN = 4
    PLANNED = 5
    """A dry run found a plan."""
    INVALID_GOAL = 10
    UNSOLVABLE = 11
    PLANNER_GAVE_UP = 12
    REPLANS_SPENT = 13
    STEP_FAILED = 14
    OBJECT_GONE = 15
    INTERRUPTED = 16
    STEP_IN_DOUBT = 17
    PERFORMER_LOST = 20
    PLANNER_LOST = 21
    PERCEPTION_LOST = 22
    WORLD_LOST = 23

    @property
    def status(self) -> EventKind:
        """`SUCCEEDED`, `CANCELED` or `ABORTED`, as for a ROS action."""
        if self in (ResultCode.SUCCEEDED, ResultCode.PLANNED):
            return EventKind.SUCCEEDED
        return EventKind.CANCELED if self is ResultCode.CANCELED else EventKind.ABORTED


@dataclass(frozen=True)
class GoalResult:
    """How a goal ended. Every goal gets exactly one."""

    goal_id: str
    code: ResultCode
    message: str
    replans: int = 0
    unreached: tuple[str, ...] = ()
    """The conjuncts of a partial goal that stay false."""
    plan: PlanResult | None = None
    """What a dry run found."""


@dataclass(frozen=True)
class Progress:
    """Feedback on a goal. `kernel` is 0 while there is no plan."""

    goal_id: str
    kernel: int
    steps: int
    running: tuple[Call, ...]
    replans: int
    ahead: frozenset[int] | None = None
    """The plan's steps that are not behind the cut whose kernel holds, if one does."""
    waiting: str = ""
    """What it waits for, other than its own steps and the planner."""
    broken: Cause | None = None
    """Why the plan no longer serves, until it does again or another is adopted."""
    waits: tuple[StepStatus, ...] = ()
    """The steps of its plan that are held up by anything other than the steps before them."""
