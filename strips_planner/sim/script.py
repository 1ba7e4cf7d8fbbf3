"""What a scenario asks of the monitor, besides its problem's goal."""

from dataclasses import dataclass

from strips_planner.execution.messages import Achieve


@dataclass(frozen=True)
class Script:
    """How the problem's goal is given, the goals that follow it, and how slow the planner is."""

    plan: str = ""
    """The text of a plan to run."""
    partial: bool = False
    goals: tuple[tuple[float, Achieve], ...] = ()
    """Each with the simulated time at which it is given."""
    planning_time: float = 0.0
    """The simulated seconds that each call of the planner takes."""
