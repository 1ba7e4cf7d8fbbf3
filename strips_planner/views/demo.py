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
    tower_stands: bool
    disturbances: Sequence[tuple[float, str]] = ()
    report: str = ""
    """The HTML page, if one was asked for."""

    @property
    def false_success(self) -> bool:
        return self.code is ResultCode.SUCCEEDED and not self.tower_stands

    @property
    def exit_code(self) -> int:
        return 1 if self.false_success else exit_code(self.code)

    def to_json(self) -> str:
        code, message = self.code, self.message
        if self.false_success:
            code = ResultCode.UNKNOWN
            message = "the goal was observed, but the tower does not stand"
        head = summary(code, message, self.replans, self.sim_seconds, self.events)
        return json.dumps(head | {"arm_contacts": self.arm_contacts})

    def __str__(self) -> str:
        return (
            f"The tower {'stands' if self.tower_stands else 'does not stand'} after "
            f"{self.sim_seconds:.1f} simulated seconds, {self.overlap_seconds:.1f} of them with "
            f"both arms moving. Replans: {self.replans}. Arm contacts: {self.arm_contacts}."
        )
