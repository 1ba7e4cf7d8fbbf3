"""The cell in Gazebo, behind the interface of the cell in MuJoCo."""

from collections.abc import Mapping

import mujoco
import numpy as np

from strips_planner.geometry.poses import Pose
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.motion.urdf import fingers
from strips_planner.sim.gazebo.server import Gazebo
from strips_planner.sim.gazebo.world import STEP
from strips_planner.sim.mujoco.physics import TICK, Physics, follow_mimics
from strips_planner.sim.mujoco.world import PART

_STEPS = round(TICK / STEP)
_CORRECTION = 0.5  # the share of a joint's error that a tick makes good: more is tighter, but rings


class GazeboPhysics(Physics):
    """The cell's physics, all done by Gazebo.

    MuJoCo's model is never stepped. It mirrors Gazebo's joints and parts, to tell where the tools
    are and whether two arms touch.
    """

    def __init__(self, cell: Cell, parts: Mapping[str, Pose], gui: bool = False) -> None:
        self._robots = {str(arm): cell.robot(arm) for arm in cell.arms}
        self._fingers = {arm: fingers(robot) for arm, robot in self._robots.items()}
        self._running: dict[str, Trajectory] = {}
        self._targets = {arm: np.array(cell.home(arm)) for arm in self._robots}
        self._grips: dict[str, float] = {}
        self.gazebo = Gazebo(cell, parts, gui)
        super().__init__(cell, parts)

    @property
    def time(self) -> float:
        return self.gazebo.steps * STEP

    @property
    def driven(self) -> int:
        return len(self._running)

    def command(self, goal: Trajectory | Grip) -> None:
        """Take a trajectory or a grip. A grasp presses with the full effort at any width."""
        if isinstance(goal, Grip):
            gripper = self._robots[goal.arm].gripper
            self._grips[goal.arm] = (gripper.closed - gripper.open) * (
                abs(goal.position - gripper.open) > 1e-6
            )
        else:
            self._running[goal.arm] = goal

    def step(self) -> None:
        for arm in self._robots:
            self._drive(arm)
        self.gazebo.advance(_STEPS - self.gazebo.steps % _STEPS)
        self._mirror()

    def move(self, part: str, pose: Pose) -> None:
        self.gazebo.move(part, pose)
        super().move(part, pose)

    def _drive(self, arm: str) -> None:
        """Send an arm its trajectory's own velocity, and a correction."""
        target = ahead = self._targets[arm]
        if goal := self._running.get(arm):
            target, ahead = goal.sample(self.time + np.array([0, TICK]))[0]
            if self.time > goal.start + goal.times[-1]:
                del self._running[arm]
        self._targets[arm] = ahead
        error = target - [self.data.joint(name).qpos[0] for name in self._cell.joints(arm)]
        grips = [each.multiplier * self._grips[arm] for each in self._fingers[arm].values()]
        self.gazebo.command(arm, ((ahead - target + _CORRECTION * error) / TICK).tolist(), grips)

    def _mirror(self) -> None:
        for name, model in self.gazebo.models.items():
            if robot := self._robots.get(name):
                moved = {joint.name: joint.axis1.position for joint in model.joint}
                # Gazebo's fingers sway together, which real ones, being coupled, do not.
                strokes = [moved[j] / each.multiplier for j, each in self._fingers[name].items()]
                moved[robot.gripper.joint] = sum(strokes) / len(strokes)
                zeros = *self._cell.home(name), robot.gripper.open
                for joint, zero in zip(robot.driven, zeros, strict=True):
                    self.data.joint(self._cell.joint(name, joint)).qpos = zero + moved[joint]
            else:
                at, turn = model.pose.position, model.pose.orientation
                pose = at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z
                self.data.joint(PART + name).qpos = pose
        follow_mimics(self.model, self.data)
        mujoco.mj_forward(self.model, self.data)
        self._count_contacts(bool(self.data.sensordata.any()))
