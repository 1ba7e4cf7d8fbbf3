"""What goes into the monitor, and the commands that come out."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from strips_planner.execution.events import Event, GoalResult
from strips_planner.execution.patterns import ANY, matches
from strips_planner.execution.settings import Performer, first_to_serve
from strips_planner.model.facts import Call, Fact
from strips_planner.model.plan import PlanResult
from strips_planner.model.task import Task
from strips_planner.model.world import (
    Heartbeat,
    Observation,
    Preview,
    StepCommand,
    StepOutcome,
    StepWaiting,
    WorldState,
)


class Now(NamedTuple):
    """The two clocks: robot time, which can pause, for ages; and steady time, for liveness."""

    robot: float
    steady: float


class Mode(StrEnum):
    """How a new goal stands to those that are there."""

    REPLACE = "replace"
    QUEUE = "queue"
    """It is taken up when the goals before it have ended."""
    JOIN = "join"
    """It is pursued together with the current ones."""


@dataclass(frozen=True)
class Achieve:
    """A new goal, as PDDL text."""

    goal_id: str
    text: str
    mode: Mode = Mode.REPLACE
    plan: str = ""
    """The text of a plan file to run."""
    partial: bool = False
    """Whether to reach as many of its conjuncts as can be reached."""
    dry_run: bool = False
    """Whether only to plan. That moves nothing, and touches no other goal."""


@dataclass(frozen=True)
class Cancel:
    goal_id: str


@dataclass(frozen=True)
class Pause:
    """Start no more steps. Those that are running go on, and the goals are kept."""


@dataclass(frozen=True)
class Resume:
    """End a pause, and take up the goals that a restart cut off."""


@dataclass(frozen=True)
class CutOff:
    """The goals that an earlier monitor had not ended. They are held until `Resume`."""

    goals: tuple[Achieve, ...]


@dataclass(frozen=True)
class Shutdown:
    """Stop every step, end the goal, and refuse new ones."""


@dataclass(frozen=True)
class PlannerAlive:
    """The planner's heartbeat. A new `epoch` means that it has restarted and lost its request."""

    epoch: str = ""


@dataclass(frozen=True)
class Unreachable:
    """The transport knows that a performer cannot be called. It gets no step until it is heard."""

    performer: str


@dataclass(frozen=True)
class PlanReply:
    """The planner's answer. `result` is None if the request was lost, and must be made again."""

    request: str
    result: PlanResult | None


@dataclass(frozen=True)
class Avoid:
    """The calls that a plan must not use."""

    calls: frozenset[Call] = frozenset()
    """In these, `*` stands for any object."""
    performers: tuple[Performer, ...] = ()
    """All that one of them serves."""
    roster: tuple[Performer, ...] = ()
    """If given, a call goes to the first of these that serves it, and is avoided if none does."""
    absent: frozenset[str] = frozenset()
    """The names of those on the roster whose calls are avoided."""

    @cached_property
    def _patterns(self) -> list[Call]:
        return [call for call in self.calls if ANY in call]

    def __call__(self, call: Call) -> bool:
        if call in self.calls or any(matches(pattern, call) for pattern in self._patterns):
            return True
        if any(each.serves(call) for each in self.performers):
            return True
        first = first_to_serve(self.roster, call)
        return first.name in self.absent if first else bool(self.roster)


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
    """The oldest of `goal_ids`."""
    result: PlanResult
    goal_ids: tuple[str, ...] = ()
    """The goals that are being pursued."""
    origin: float = 0.0
    """The robot time from which the plan's times count."""
    forecast: tuple[tuple[float, Fact, float], ...] = ()
    """For each number that it changes: a robot time, the term, and its planned value from then."""


@dataclass(frozen=True)
class StopStep:
    """Cancel an attempt. It counts as running until its outcome arrives."""

    performer: str
    attempt: str


Order = Achieve | Cancel | Pause | Resume | CutOff | Shutdown
_FromPerformers = StepOutcome | StepWaiting | Heartbeat | Unreachable
Input = Order | WorldState | _FromPerformers | PlannerAlive | PlanReply

Output = (
    StepCommand
    | StopStep
    | PlanRequest
    | CancelPlan
    | Observation
    | PlanAdopted
    | Preview
    | Event
    | GoalResult
)
"""An `Observation` is for the world model."""
