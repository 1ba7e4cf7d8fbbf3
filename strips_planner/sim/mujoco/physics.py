"""The cell in MuJoCo: arms under position control, and parts that only contact can hold."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, partial

import mujoco
import numpy as np
from mujoco import rollout

from strips_planner.geometry.poses import Array, Pose
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.motion.reach import Reach
from strips_planner.sim.mujoco.contacts import Contacts
from strips_planner.sim.mujoco.world import DAMPING, PART, STIFFNESS, build

TICK = 0.02
"""The seconds that one `step` takes."""

_SUBSTEPS = 10  # physics steps in a tick: more keep contacts steadier, and take longer
_SOON = np.linspace(0.05, 0.7, 14)  # seconds: in so long an arm has seen a part, and stopped
_STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS


class Physics:
    """The MuJoCo world, which serves goals as ros2_control would. The arms start at home."""

    def __init__(self, cell: Cell, parts: Mapping[str, Pose]) -> None:
        self._cell = cell
        self.model = model = build(cell, TICK / _SUBSTEPS)
        self.data = mujoco.MjData(model)
        self.arm_contacts = 0
        """How often two arms have come into contact. Every physics step is checked."""
        self.contacts = Contacts(cell, model)
        """All that nobody intended. Each tick is checked."""
        self._touching = False
        self._ticks = 0
        self._names = [n for arm in cell.arms for n in (*cell.joints(arm), cell.gripper_joint(arm))]
        self._joints = np.array([model.joint(name).qposadr[0] for name in self._names])
        self._tools = {str(a): model.body(f"{a}_{cell.robot(a).tool}").id for a in cell.arms}
        self._parts = {name: model.body(PART + name).id for name in cell.movables}
        self._reach = cache(partial(Reach, cell))
        self._goals: dict[str, Trajectory] = {}
        self._schedules: dict[str, Array] = {}
        self._controls = np.zeros((1, _SUBSTEPS, model.nu))
        self._state = np.zeros((1, mujoco.mj_stateSize(model, _STATE)))
        self._sensors = np.zeros((1, _SUBSTEPS, model.nsensordata))
        self._rollout = rollout.Rollout(nthread=0)
        self._columns = {str(arm): model.actuator(cell.joints(arm)[0]).id for arm in cell.arms}
        for arm, first in self._columns.items():
            robot, home = cell.robot(arm), cell.home(arm)
            for name, position in zip(cell.joints(arm), home, strict=True):
                self.data.joint(name).qpos = position
            self._controls[0, :, first : first + len(home)] = home
            self.data.joint(cell.gripper_joint(arm)).qpos = robot.gripper.open
            self.command(Grip(arm, robot.gripper.open, robot.gripper.effort))
        follow_mimics(model, self.data)
        for name, pose in parts.items():
            self.move(name, pose)

    @property
    def time(self) -> float:
        return self._ticks * TICK

    @property
    def driven(self) -> int:
        """How many arms are running a trajectory."""
        return len(self._schedules)

    def command(self, goal: Trajectory | Grip) -> None:
        if isinstance(goal, Grip):
            servo = self.model.actuator(self._cell.gripper_joint(goal.arm))
            servo.forcerange = -goal.effort, goal.effort
            self._controls[0, :, servo.id] = goal.position
            return
        self._goals[goal.arm] = goal
        # A late trajectory is joined where it has got to by now, as its start time says.
        ticks = max(int((goal.start + goal.times[-1] - self.time) / TICK), 0) + 2
        times = self.time + np.arange(ticks * _SUBSTEPS) * TICK / _SUBSTEPS
        positions, velocities = goal.sample(times)
        self._schedules[goal.arm] = positions + velocities * DAMPING / STIFFNESS

    def step(self) -> None:
        """Advance one tick. The physics steps in it, each with its own targets, run in C."""
        for arm, schedule in list(self._schedules.items()):
            first = self._columns[arm]
            self._controls[0, :, first : first + schedule.shape[1]] = schedule[:_SUBSTEPS]
            self._schedules[arm] = schedule[_SUBSTEPS:]
            if len(schedule) == _SUBSTEPS:
                del self._schedules[arm]
        mujoco.mj_getState(self.model, self.data, self._state[0], _STATE)
        self._rollout.rollout(
            [self.model],
            [self.data],
            self._state,
            self._controls,
            skip_checks=True,
            nstep=_SUBSTEPS,
            initial_warmstart=self.data.qacc_warmstart[None].copy(),
            sensordata=self._sensors,
        )
        self._ticks += 1
        self._count_contacts(bool(self._sensors.any()))

    def joint_positions(self) -> dict[str, float]:
        return dict(zip(self._names, self.data.qpos[self._joints].tolist(), strict=True))

    def parts(self) -> dict[str, Pose]:
        return self._poses(self._parts)

    def tools(self) -> dict[str, Pose]:
        return self._poses(self._tools)

    def room_at(self, point: Sequence[float]) -> float:
        """The distance to the nearest arm, now or in the next moments of its trajectory."""
        positions, least = self.joint_positions(), math.inf
        for arm in self._columns:
            path = np.array([[positions[joint] for joint in self._cell.joints(arm)]])
            if goal := self._goals.get(arm):
                path = np.vstack([path, goal.sample(self.time + _SOON)[0]])
            spheres = self._reach(arm).collisions.spheres(path).reshape(-1, 4)
            least = min(
                least, (np.linalg.norm(spheres[:, :3] - point, axis=1) - spheres[:, 3]).min()
            )
        return least

    def move(self, part: str, pose: Pose) -> None:
        """Put a part at `pose` and let go, as a person's hand does. The robot never uses this."""
        joint = self.data.joint(PART + part)
        # With no speed at all, one that was held still would go to sleep in the air.
        joint.qpos, joint.qvel = pose, (0, 0, -0.01, 0, 0, 0)
        mujoco.mj_kinematics(self.model, self.data)

    def _count_contacts(self, arms_touch: bool) -> None:
        self.arm_contacts += arms_touch and not self._touching
        self._touching = arms_touch
        self.contacts.count(self.data)

    def _poses(self, bodies: Mapping[str, int]) -> dict[str, Pose]:
        rows = list(bodies.values())
        poses = np.hstack([self.data.xpos[rows], self.data.xquat[rows]]).tolist()
        return dict(zip(bodies, map(tuple, poses), strict=True))


def follow_mimics(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Put each mimic joint where its leader says."""
    for follower, leader, law in zip(model.eq_obj1id, model.eq_obj2id, model.eq_data, strict=True):
        data.joint(follower).qpos = law[0] + law[1] * data.joint(leader).qpos
