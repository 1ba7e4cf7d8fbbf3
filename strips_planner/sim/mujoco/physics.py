"""The cell in MuJoCo: arms under position control, and blocks that only contact can hold."""

import itertools
from collections.abc import Mapping

import mujoco
import numpy as np
from mujoco import rollout

from strips_planner.model.pose import Pose, cube_yaw, yaw_quaternion
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Array, Grip, Trajectory
from strips_planner.motion.urdf import attach_arm, follow_mimics, read_limits

TICK = 0.02
"""The seconds that one `step` takes."""

_SUBSTEPS = 10  # physics steps in a tick: more keep contacts steadier, and take longer
_STIFFNESS, _DAMPING = 150.0, 3.0  # of a joint's servo, for each newton metre that it can exert
_STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS


class Physics:
    """The MuJoCo world, which serves goals as ros2_control would. The arms start at home."""

    def __init__(self, cell: Cell, blocks: Mapping[str, Pose]) -> None:
        self._cell = cell
        self.model = model = _build(cell)
        self.data = mujoco.MjData(model)
        self.arm_contacts = 0
        """How often two arms have come into contact. Every physics step is checked."""
        self._touching = False
        self._ticks = 0
        self._names = [n for arm in cell.arms for n in (*cell.joints(arm), cell.gripper_joint(arm))]
        self._joints = np.array([model.joint(name).qposadr[0] for name in self._names])
        self._tools = {str(a): model.body(f"{a}_{cell.robot(a).tool}").id for a in cell.arms}
        self._blocks = {str(name): model.body(f"block {name}").id for name in cell.blocks}
        self._schedules: dict[str, Array] = {}
        self._controls = np.zeros((1, _SUBSTEPS, model.nu))
        self._state = np.zeros((1, mujoco.mj_stateSize(model, _STATE)))
        self._sensors = np.zeros((1, _SUBSTEPS, model.nsensordata))
        self._rollout = rollout.Rollout(nthread=0)
        self._columns = {str(arm): model.actuator(cell.joints(arm)[0]).id for arm in cell.arms}
        for arm, first in self._columns.items():
            robot = cell.robot(arm)
            for name, position in zip(cell.joints(arm), robot.home, strict=True):
                self.data.joint(name).qpos = position
            self._controls[0, :, first : first + len(robot.home)] = robot.home
            self.data.joint(cell.gripper_joint(arm)).qpos = robot.gripper.open
            self.command(Grip(arm, robot.gripper.open, robot.gripper.effort))
        follow_mimics(model, self.data)
        for name, pose in blocks.items():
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
        # A late trajectory is joined where it has got to by now, as its start time says.
        ticks = max(int((goal.start + goal.times[-1] - self.time) / TICK), 0) + 2
        times = self.time + np.arange(ticks * _SUBSTEPS) * TICK / _SUBSTEPS
        positions, velocities = goal.sample(times)
        self._schedules[goal.arm] = positions + velocities * _DAMPING / _STIFFNESS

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

    def blocks(self) -> dict[str, Pose]:
        return self._poses(self._blocks)

    def tools(self) -> dict[str, Pose]:
        return self._poses(self._tools)

    def move(self, block: str, pose: Pose) -> None:
        """Put a block at `pose`, at rest, as a person's hand does. The robot never uses this."""
        joint = self.data.joint(f"block {block}")
        joint.qpos, joint.qvel = [*pose[:3], *yaw_quaternion(pose[3])], 0
        mujoco.mj_kinematics(self.model, self.data)

    def _count_contacts(self, touching: bool) -> None:
        self.arm_contacts += touching and not self._touching
        self._touching = touching

    def _poses(self, bodies: Mapping[str, int]) -> dict[str, Pose]:
        rows = list(bodies.values())
        places, turns = self.data.xpos[rows].tolist(), self.data.xquat[rows].tolist()
        return {
            name: (x, y, z, cube_yaw(turn))
            for name, (x, y, z), turn in zip(bodies, places, turns, strict=True)
        }


def _build(cell: Cell) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.option.timestep = TICK / _SUBSTEPS
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.worldbody.add_light(pos=[0, -1, 3], dir=[0, 0.3, -1])
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1.2, 0.8, 0.1], rgba=[0.55, 0.5, 0.45, 1]
    )
    box = mujoco.mjtGeom.mjGEOM_BOX
    for zone in cell.zones.values():
        size = [zone.size[0] / 2, zone.size[1] / 2, 0.0002]
        spec.worldbody.add_site(type=box, pos=[*zone.center, 0], size=size, rgba=[1, 1, 1, 0.2])
    roots = [_add_arm(spec, cell, arm) for arm in cell.arms]
    for first, second in itertools.combinations(roots, 2):
        subtree = mujoco.mjtObj.mjOBJ_XBODY
        spec.add_sensor(
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=subtree,
            objname=first,
            reftype=subtree,
            refname=second,
            intprm=[1, 0, 1],  # only the count of contacts
        )
    for name, block in cell.blocks.items():
        body = spec.worldbody.add_body(name=f"block {name}")
        body.add_freejoint(name=body.name)
        size = [cell.block_size / 2] * 3
        body.add_geom(type=box, size=size, mass=block.mass, rgba=[*block.color, 1])
    for part in (*spec.geoms, *spec.equalities):
        part.solref = [0.005, 1]
    return spec.compile()


def _add_arm(spec: mujoco.MjSpec, cell: Cell, arm: str) -> str:
    """Add an arm with a servo on each joint and gravity compensated. Returns its root body."""
    root, robot = attach_arm(spec, cell, arm), cell.robot(arm)
    for body in root.find_all("body"):
        body.gravcomp = 1
    for joint in root.find_all("joint"):
        joint.armature = 0.1
    for name, limit in read_limits(robot).items():
        target = cell.joint(arm, name)
        servo = spec.add_actuator(name=target, target=target, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        joint = spec.joint(servo.target)
        if name == robot.gripper.joint:
            # It pushes with its full effort until it is nearly there, against a drag that
            # holds it to the URDF's speed.
            stroke = abs(robot.gripper.open - robot.gripper.closed)
            servo.set_to_position(kp=10 * robot.gripper.effort / stroke)
            servo.forcelimited, servo.forcerange = True, [-limit.effort, limit.effort]
            joint.damping[0] = robot.gripper.effort / limit.velocity
        else:
            servo.set_to_position(kp=_STIFFNESS * limit.effort, kv=_DAMPING * limit.effort)
            joint.actgravcomp = True
    return str(root.name)
