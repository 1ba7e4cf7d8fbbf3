"""What the in-process loop needs of a simulator."""

from typing import Protocol

from strips_planner.execution.events import Event
from strips_planner.model.world import Heartbeat, Observation, StepCommand, StepOutcome

Report = Observation | StepOutcome | Heartbeat


class Robot(Protocol):
    """A simulated world with its performers and its perception."""

    @property
    def time(self) -> float:
        """Simulated seconds."""

    def start(self, command: StepCommand) -> None:
        """Begin a step. Exactly one outcome follows, even if the step is refused."""

    def stop(self, attempt: str) -> None:
        """Bring an attempt to a halt. One that is over or unknown is ignored."""

    def advance(self) -> list[Report]:
        """Let some time pass, and report on it. Each live performer gives a heartbeat."""

    def notice(self, event: Event) -> None:
        """Hear each of the monitor's events, so that disturbances can happen on cue."""
