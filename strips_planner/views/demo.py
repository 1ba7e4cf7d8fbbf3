"""What the demo prints, whether it runs on ROS or in one process."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from strips_planner.execution.events import Event, ResultCode
from strips_planner.views.events import exit_code, summary


def disturbance(time: float, words: str) -> str:
    """A line that stands among those of the events."""
    return f"{time:7.2f}  {'disturbance':<11}  {words}"


@dataclass(frozen=True)
class DemoResult:
    """What the monitor reported, and what the simulator says of its own poses and contacts."""

    code: ResultCode
    message: str
    replans: int
    sim_seconds: float
    events: Sequence[Event]
    arm_contacts: int
    overlap_seconds: float
    goal_holds: bool
    contacts: int = 0
    """All that nobody intended."""
    disturbances: Sequence[tuple[float, str]] = ()
    report: str = ""
    """The HTML page, if one was asked for."""

    @property
    def false_success(self) -> bool:
        return self.code is ResultCode.SUCCEEDED and not self.goal_holds

    @property
    def exit_code(self) -> int:
        return 1 if self.false_success else exit_code(self.code)

    def to_json(self) -> str:
        code, message = self.code, self.message
        if self.false_success:
            code = ResultCode.UNKNOWN
            message = "the goal was observed, but the simulator's own poses belie it"
        head = summary(code, message, self.replans, self.sim_seconds, self.events)
        return json.dumps(head | {"arm_contacts": self.arm_contacts, "contacts": self.contacts})

    def __str__(self) -> str:
        return (
            f"The goal {'holds' if self.goal_holds else 'does not hold'} after "
            f"{self.sim_seconds:.1f} simulated seconds, {self.overlap_seconds:.1f} of them with "
            f"arms moving at once. Replans: {self.replans}. Unintended contacts: {self.contacts}."
        )
