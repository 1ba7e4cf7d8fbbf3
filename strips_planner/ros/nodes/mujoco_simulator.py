"""The `mujoco_simulator` node: the demo cell's controllers, joint states, machines and detector."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

import strips_planner.msg as msg
from strips_planner.geometry.poses import Pose
from strips_planner.model.world import StepCommand
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip
from strips_planner.perception.tracker import is_look
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.conversions.convert import from_stamp, to_stamp
from strips_planner.ros.conversions.images import CameraTopics
from strips_planner.ros.managed import LATCHED
from strips_planner.ros.runtime.simulator import Simulator
from strips_planner.ros.steps import StepServer
from strips_planner.sim.mujoco.cameras import PERIOD, Cameras
from strips_planner.sim.mujoco.physics import TICK, Physics
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell
from strips_planner.sim.mujoco.window import Window

_TICKS_A_FRAME = 2  # more sends fewer messages, and makes the arms slower to react
_PATIENCE = 5.0  # steady seconds that time waits for a silent arm: less leaves a slow one behind
_AFTERMATH = 0.2  # simulated seconds for the arms to measure their rest: more delays the exit


class MujocoNode(Simulator):
    """The cell in MuJoCo. Time waits for the arms, so a slow machine makes the same run."""

    frame = TICK * _TICKS_A_FRAME

    def load(self) -> None:
        super().load()
        self._cell = convert_cell.cell(self)
        seed = self.parameter("seed", 0, "Seeds the start, the noise and the disturbances.")
        about = "The number of random disturbances. -1 means the demo's own two."
        disturb = self.parameter("disturb", 0, about)
        count = None if disturb == -1 else disturb
        self._simulator = SimulatedCell(self._cell, seed, count, self.engine)
        self._physics = self._simulator.physics
        self._viewer = self.parameter("viewer", False, "Open MuJoCo's viewer, given a display.")
        about = "Publish the images of the cell's cameras, and no detections."
        rendered = self.parameter("camera", False, about)
        self._cameras = Cameras(self._cell, self._physics, seed) if rendered else None

    def engine(self, cell: Cell, start: Mapping[str, Pose]) -> Physics:
        return Physics(cell, start)

    def start(self) -> None:
        super().start()
        self._turns: dict[str, tuple[float, float]] = {}  # each arm's latest stamp, and when
        self._advanced = self._driven = -math.inf
        self._joints = self.create_publisher(JointState, "joint_states", 10)
        self._detections = self.create_publisher(msg.Detections, "detections", 10)
        self._status = self.create_publisher(msg.SimulatorStatus, "simulator_status", LATCHED)
        self._truth = self.create_publisher(JointState, "simulator_qpos", 100)
        self._window = Window(self._physics, self.get_logger().warning) if self._viewer else None
        if self._cameras:
            self._images = {str(name): CameraTopics(self, name) for name in self._cell.cameras}
            self.create_subscription(msg.Detections, "detections", self._on_detections, 50)
        self.create_subscription(Header, "lockstep", self._on_turn, 10)
        self._machines = [
            StepServer(self, name, self._on_step, self._on_stop, actions)
            for name, actions in self._cell.machines.items()
        ]
        self._steps: dict[str, StepServer] = {}
        for arm in self._cell.arms:
            follow, grip = partial(self._on_trajectory, arm), partial(self._on_grip, arm)
            self.create_subscription(JointTrajectory, f"{arm}/joint_trajectory", follow, 10)
            self.create_subscription(JointState, f"{arm}/gripper_command", grip, 10)

    def tick(self) -> None:
        if self.awake > self._advanced + 1:
            self._publish_joints()  # in case the last were lost, or a node has only now started
        self._publish_status()
        for machine in self._machines:
            machine.tick()
        self._end_steps()

    def stop(self) -> None:
        self.paused = False
        for machine in self._machines:
            machine.halt()
        if self._window:
            self._window.close()

    def stopped(self) -> bool:
        """Whether the arms are at rest. They get the same Ctrl-C, and need a world to brake in."""
        return self._physics.time > self._driven + _AFTERMATH

    def advance(self) -> None:
        if self.paused or self._awaited():
            return
        disturbed = len(self._simulator.disturbances)
        frames = [frame for _ in range(_TICKS_A_FRAME) for frame in self._simulator.step()]
        if len(self._simulator.disturbances) > disturbed:
            self._publish_status()
        if self._physics.driven:
            self._driven = self._physics.time
        if not self._cameras:
            for frame in frames:
                self._detections.publish(convert_cell.to_detections(*frame))
        elif self._cameras.due and self.active:
            name, picture = self._cameras.take()
            self._images[name].publish(self._physics.time, picture)
        self._publish_joints()
        self._end_steps()
        self._show()

    def _on_step(self, command: StepCommand) -> None:
        self._steps[command.attempt] = next(
            m for m in self._machines if m.name == command.performer
        )
        self._simulator.machines.start(command, self._physics.time)

    def _on_stop(self, attempt: str) -> None:
        self._simulator.machines.stop(attempt, self._physics.time)

    def _end_steps(self) -> None:
        for outcome in self._simulator.machines.outcomes(self._physics.time):
            self._steps.pop(outcome.attempt).conclude(outcome)

    def _show(self) -> None:
        if self._window:
            self._window.show()
        if self._truth.get_subscription_count():
            header, qpos = Header(stamp=to_stamp(self._physics.time)), self._physics.data.qpos
            self._truth.publish(JointState(header=header, position=qpos.tolist()))

    def _awaited(self) -> bool:
        return any(
            stamp < self._physics.time - TICK / 2 and self.awake < heard + _PATIENCE
            for stamp, heard in self._turns.values()
        )

    def _publish_joints(self) -> None:
        positions, self._advanced = self._physics.joint_positions(), self.awake
        joints = JointState(name=list(positions), position=list(positions.values()))
        joints.header.stamp = to_stamp(self._physics.time)
        self.publish_clock(self._physics.time)
        self._joints.publish(joints)

    def _publish_status(self) -> None:
        simulator = self._simulator
        status = msg.SimulatorStatus(
            goal=simulator.goal,
            tower_stands=simulator.goal_holds(),
            arm_contacts=simulator.arm_contacts,
            contacts=simulator.contacts,
            overlap_seconds=simulator.overlap_seconds,
            disturbances=[words for _, words in simulator.disturbances],
            disturbance_times=[time for time, _ in simulator.disturbances],
        )
        self._status.publish(status)

    def _on_turn(self, turn: Header) -> None:
        self._turns[turn.frame_id] = from_stamp(turn.stamp), self.awake

    def _on_detections(self, detections: msg.Detections) -> None:
        """Let time run only a little ahead of the last picture that was looked at."""
        if is_look(detections.ids, self._cell.arms):
            self._turns[""] = from_stamp(detections.header.stamp) + 1.5 * PERIOD, self.awake

    def _on_trajectory(self, arm: str, message: JointTrajectory) -> None:
        joints, points = self._cell.joints(arm), message.points
        sizes = {len(values) for point in points for values in (point.positions, point.velocities)}
        if message.joint_names == joints and len(points) > 1 and sizes == {len(joints)}:
            goal = convert_cell.from_trajectory(arm, message)
            finite = np.isfinite(goal.positions + goal.velocities).all()
            if finite and (np.diff(goal.times) > 0).all():
                self._physics.command(goal)
                return
        needs = f"two or more points in order of time, with positions and velocities of {joints}"
        self.get_logger().error(f"refused a trajectory for '{arm}': it needs {needs}")

    def _on_grip(self, arm: str, command: JointState) -> None:
        for position, effort in zip(command.position[:1], command.effort, strict=False):
            if math.isfinite(position + effort):
                self._physics.command(Grip(arm, position, abs(effort)))
