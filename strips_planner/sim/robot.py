"""What the in-process loop needs of a simulator."""

from typing import Protocol

from strips_planner.execution.events import Event
from strips_planner.model.facts import Fact
from strips_planner.model.world import (
    Heartbeat,
    Observation,
    Preview,
    StepCommand,
    StepOutcome,
    StepWaiting,
)
from strips_planner.sim.script import Script

Report = Observation | StepOutcome | StepWaiting | Heartbeat


class Robot(Protocol):
    """A simulated world with its performers and its perception."""

    script: Script
    """What the people in it ask for."""

    @property
    def time(self) -> float:
        """Simulated seconds."""

    def start(self, command: StepCommand) -> None:
        """Begin a step. Exactly one outcome follows, even if the step is refused."""

    def stop(self, attempt: str) -> None:
        """Bring an attempt to a halt. One that is over or unknown is ignored."""

    def foresee(self, preview: Preview) -> None:
        """Tell the performers that prepare which steps are coming."""

    def advance(self) -> list[Report]:
        """Let some time pass, and report on it. Each live performer gives a heartbeat."""

    def wake(self, time: float) -> None:
        """Let the next `advance` go no further than this, unless its strides are short anyway."""

    def truth(self) -> frozenset[Fact]:
        """The facts as they are, whatever perception makes of them."""

    def notice(self, event: Event) -> None:
        """Hear each of the monitor's events, so that disturbances can happen on cue."""
