"""What an arm tells its controllers, and whoever sent it a step."""

from dataclasses import dataclass

import numpy as np

from strips_planner.geometry.poses import Array
from strips_planner.model.facts import Fact
from strips_planner.model.world import Ending


@dataclass(frozen=True, eq=False)
class Trajectory:
    """A `FollowJointTrajectory` goal that ends at rest, with a column for each of the arm's joints.

    `times` count from `start`, which may be slightly past. It replaces the running trajectory, and
    either agrees with it up to a moment after it was sent, or starts after that moment.
    """

    arm: str
    start: float
    times: Array
    positions: Array
    velocities: Array

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities at clock times, by cubic splines as ros2_control has them."""
        clock = np.clip(times - self.start, self.times[0], self.times[-1])
        after = np.clip(np.searchsorted(self.times, clock), 1, len(self.times) - 1)
        span = (self.times[after] - self.times[after - 1])[:, None]
        t = (clock - self.times[after - 1])[:, None]
        q0, v0, v1 = self.positions[after - 1], self.velocities[after - 1], self.velocities[after]
        slope = (self.positions[after] - q0) / span
        square, cube = (3 * slope - 2 * v0 - v1) / span, (v0 + v1 - 2 * slope) / span**2
        return q0 + t * (v0 + t * (square + t * cube)), v0 + t * (2 * square + 3 * t * cube)


class Hold(Trajectory):
    """A command to stay where last measured. A controller that can be canceled is."""


@dataclass(frozen=True)
class Grip:
    """A gripper action's goal: move the gripper's joint to `position`, or stall at `effort`."""

    arm: str
    position: float
    effort: float


@dataclass(frozen=True)
class Outcome:
    """How a step ended, and the facts that it found."""

    arm: str
    ending: Ending
    message: str = ""
    facts: frozenset[Fact] = frozenset()
