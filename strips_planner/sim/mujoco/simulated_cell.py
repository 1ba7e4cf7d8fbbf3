"""All that stands in for hardware: the physics, a detector, and in the demo a script."""

from collections.abc import Callable, Mapping

from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.perception.poses import Frame
from strips_planner.shipped import CONFIG
from strips_planner.sim.mujoco.demo_script import DemoScript
from strips_planner.sim.mujoco.detector import Detector
from strips_planner.sim.mujoco.physics import TICK, Physics

DEFAULT_BLOCKS = 5

Engine = Callable[[Cell, Mapping[str, Pose]], Physics]

_TICKS_A_FRAME = 2


def demo_cell(blocks: int | None = None) -> Cell:
    return read_cell(CONFIG / "cell.yaml").with_blocks(DEFAULT_BLOCKS if blocks is None else blocks)


class Simulator:
    """Commands go in; joint positions and detections come out. The rest is for judging a run."""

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
        """A person's chance to act, before each frame."""


class SimulatedCell(Simulator):
    """The simulator with the demo's script."""

    def __init__(
        self, cell: Cell, seed: int = 0, disturb: int | None = None, engine: Engine = Physics
    ) -> None:
        self._script = DemoScript(cell, seed, disturb)
        super().__init__(cell, self._script.start, seed, engine)
        self.goal = self._script.goal
        self.disturbances = self._script.log

    def tower_stands(self) -> bool:
        """Whether the goal is true of the simulator's own poses."""
        return self._script.tower_stands(self.physics)

    def _interfere(self) -> None:
        self._script.act(self.physics)
