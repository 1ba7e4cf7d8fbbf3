"""What goes into the monitor, and the commands that come out."""

from dataclasses import dataclass
from typing import NamedTuple

from strips_planner.execution.events import Event, GoalResult
from strips_planner.execution.settings import Performer
from strips_planner.model.facts import Call
from strips_planner.model.plan import PlanResult
from strips_planner.model.task import Task
from strips_planner.model.world import Heartbeat, Observation, StepCommand, StepOutcome, WorldState


class Now(NamedTuple):
    """The two clocks: robot time, which can pause, for ages; and steady time, for liveness."""

    robot: float
    steady: float


@dataclass(frozen=True)
class Achieve:
    """A new goal, as PDDL text. It preempts any other."""

    goal_id: str
    text: str


@dataclass(frozen=True)
class Cancel:
    goal_id: str


@dataclass(frozen=True)
class Shutdown:
    """Stop every step, end the goal, and refuse new ones."""


@dataclass(frozen=True)
class PlannerAlive:
    """The planner's heartbeat. A new `epoch` means that it has restarted and lost its request."""

    epoch: str = ""


@dataclass(frozen=True)
class PlanReply:
    """The planner's answer. `result` is None if the request was lost, and must be made again."""

    request: str
    result: PlanResult | None


@dataclass(frozen=True)
class Avoid:
    """The calls that a plan must not use: `calls`, and all that one of `performers` serves."""

    calls: frozenset[Call] = frozenset()
    performers: tuple[Performer, ...] = ()

    def __call__(self, call: Call) -> bool:
        return call in self.calls or any(each.serves(call) for each in self.performers)


@dataclass(frozen=True)
class PlanRequest:
    request: str
    task: Task
    avoid: Avoid | None = None


@dataclass(frozen=True)
class CancelPlan:
    request: str


@dataclass(frozen=True)
class PlanAdopted:
    """The plan that the events' indexes and kernels refer to from now on."""

    goal_id: str
    result: PlanResult


@dataclass(frozen=True)
class StopStep:
    """Cancel an attempt. It counts as running until its outcome arrives."""

    performer: str
    attempt: str


Input = (
    Achieve | Cancel | Shutdown | WorldState | StepOutcome | Heartbeat | PlannerAlive | PlanReply
)

Output = (
    StepCommand
    | StopStep
    | PlanRequest
    | CancelPlan
    | Observation
    | PlanAdopted
    | Event
    | GoalResult
)
"""An `Observation` is for the world model."""
