"""All that stands in for hardware: the physics and a detector."""

from collections.abc import Callable, Mapping

from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.perception.poses import Frame
from strips_planner.sim.mujoco.detector import Detector
from strips_planner.sim.mujoco.physics import TICK, Physics

Engine = Callable[[Cell, Mapping[str, Pose]], Physics]

_TICKS_A_FRAME = 2  # fewer give fresher detections, and a slower run


class Simulator:
    """Physics and a detector: commands in, joints and detections out. The rest judges a run."""

    def __init__(
        self, cell: Cell, start: Mapping[str, Pose], seed: int = 0, engine: Engine = Physics
    ) -> None:
        self.physics = engine(cell, start)
        self.detector = Detector(seed)
        self.overlap_seconds = 0.0
        """For how long two arms have moved at the same time."""

    @property
    def time(self) -> float:
        return self.physics.time

    @property
    def arm_contacts(self) -> int:
        return self.physics.arm_contacts

    def command(self, goal: Trajectory | Grip) -> None:
        self.physics.command(goal)

    def joint_positions(self) -> dict[str, float]:
        return self.physics.joint_positions()

    def step(self) -> list[Frame]:
        """Advance one tick, and return the detections that have arrived."""
        physics = self.physics
        self.overlap_seconds += TICK * (physics.driven > 1)
        physics.step()
        if round(self.time / TICK) % _TICKS_A_FRAME == 0:
            self._interfere()
            self.detector.capture(self.time, physics.blocks(), physics.tools())
        return self.detector.due(self.time)

    def _interfere(self) -> None:
        """Let a person act, before each frame."""
