"""Action servers that behave as Jazzy's ros2_controllers do, with MuJoCo behind them."""

import math

import numpy as np
import strips_planner.msg as msg
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import GoalResponse
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from strips_planner.model.world import Ending
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.ros import convert_cell
from strips_planner.ros.actions import Server
from strips_planner.ros.convert import from_stamp, to_stamp

Result = FollowJointTrajectory.Result


class Controller:
    """One goal at a time. An inactive controller rejects goals."""

    def __init__(self, node, kind, name, rig):
        self.kind, self.name, self.rig = kind, name, rig
        self.active, self.key, self.goals = True, None, []
        self.server = Server(node, kind, name, self.accept, self.cancel)
        self.server.register_goal_callback(self.judge)

    def judge(self, goal):
        self.goals.append(goal)
        return GoalResponse.ACCEPT if self.active and self.valid(goal) else GoalResponse.REJECT

    def end(self, ending, **result):
        key, self.key = self.key, None
        if key:
            self.server.end(key, ending, self.kind.Result(**result))


class TrajectoryController(Controller):
    def __init__(self, node, name, rig, cell, arm):
        super().__init__(node, FollowJointTrajectory, name, rig)
        self.arm, self.joints = arm, cell.joints(arm)
        self.jammed = False
        self.endings = []
        self.jump = self.fastest = 0.0
        """The largest step in the commanded position, and the highest commanded speed."""
        self.hold()

    def valid(self, goal):
        path = goal.trajectory
        times = [from_stamp(point.time_from_start) for point in path.points]
        sizes = {len(values) for p in path.points for values in (p.positions, p.velocities)}
        return (
            sorted(path.joint_names) == sorted(self.joints)
            and sizes == {len(self.joints)}
            and (np.diff(times) > 0).all()
            and np.abs(path.points[-1].velocities).max() < 1e-7
            and from_stamp(path.header.stamp) + times[-1] >= self.rig.time
        )

    def accept(self, key, goal):
        self.end(Ending.FAILED, error_code=Result.INVALID_GOAL, error_string="preempted")
        self.key, self.goal, before = key, goal, self.desired()
        self.follow(convert_cell.from_trajectory(self.arm, goal.trajectory))
        self.jump = max(self.jump, np.abs(self.desired() - before).max())
        self.fastest = max(self.fastest, np.abs(self.trajectory.velocities).max())

    def cancel(self, key):
        """The result is empty, so its error code is that of success."""
        if key == self.key:
            self.give_up(Ending.CANCELED)

    def update(self):
        if not self.key:
            return
        goal, errors = self.goal, np.abs(self.desired() - self.measured())
        late = self.rig.time - self.trajectory.start - self.trajectory.times[-1]
        if late < 0:
            if self.exceeds(errors, goal.path_tolerance):
                code = Result.PATH_TOLERANCE_VIOLATED
                self.give_up(Ending.FAILED, error_code=code, error_string="path tolerance")
        elif not self.exceeds(errors, goal.goal_tolerance):
            self.end(Ending.SUCCEEDED)
        elif late > (from_stamp(goal.goal_time_tolerance) or math.inf):
            self.give_up(Ending.FAILED, error_code=Result.GOAL_TOLERANCE_VIOLATED)

    def exceeds(self, errors, tolerances):
        return any(0 < each.position < errors[self.joints.index(each.name)] for each in tolerances)

    def give_up(self, ending, **result):
        self.endings.append(ending)
        self.end(ending, **result)
        self.hold()

    def jam(self):
        """The joints stay where they are, whatever the controller desires."""
        trajectory = self.trajectory
        self.hold()
        self.jammed, self.trajectory = True, trajectory

    def hold(self):
        here = np.array([self.measured()] * 2)
        self.follow(Trajectory(self.arm, self.rig.time, np.array([0, 0.01]), here, 0 * here))

    def follow(self, trajectory):
        self.trajectory = trajectory
        if not self.jammed:
            self.rig.command(trajectory)

    def desired(self):
        return self.trajectory.sample(np.array([self.rig.time]))[0][0]

    def measured(self):
        positions = self.rig.joint_positions()
        return np.array([positions[joint] for joint in self.joints])


class GripperController(Controller):
    """A stall aborts the goal and keeps the grasp. A goal that is replaced gets no result."""

    def __init__(self, node, kind, name, rig, cell, arm):
        super().__init__(node, kind, name, rig)
        self.arm, self.joint = arm, cell.gripper_joint(arm)
        self.stalls = 0

    def valid(self, goal):
        return self.kind is GripperCommand or len(goal.command.position) == 1

    def accept(self, key, goal):
        if self.kind is GripperCommand:
            self.grip = Grip(self.arm, goal.command.position, goal.command.max_effort)
        else:
            self.grip = Grip(self.arm, goal.command.position[0], goal.command.effort[0])
        self.key, self.moved = key, (self.rig.time, math.inf)
        self.rig.command(self.grip)

    def cancel(self, key):
        raise AssertionError("a cancel would loosen the grasp")

    def update(self):
        if not self.key:
            return
        position = self.rig.joint_positions()[self.joint]
        if abs(position - self.grip.position) < 0.002:
            self.end(Ending.SUCCEEDED, reached_goal=True)
        elif abs(position - self.moved[1]) > 1e-4:
            self.moved = self.rig.time, position
        elif self.rig.time > self.moved[0] + 0.3:
            self.stalls += 1
            self.end(Ending.FAILED, stalled=True)


class Hardware:
    """The controllers, a clock, a detector, and joint states in two noisy messages.

    Time waits for each arm's report of its tool, so that a busy machine is not a late one.
    """

    def __init__(self, node, cell, settings, rig, gripper_types):
        self.rig, self.silent, self.paused = rig, False, False
        self.arms, self.grippers = {}, {}
        for arm, kind in zip(cell.arms, gripper_types, strict=True):
            trajectory, gripper, _ = settings.actions(arm)
            self.arms[arm] = TrajectoryController(node, trajectory, rig, cell, arm)
            self.grippers[arm] = GripperController(node, kind, gripper, rig, cell, arm)
        self._noise = np.random.default_rng(0)
        self._reports, self._waited = {}, 0
        self._clock = node.create_publisher(Clock, "clock", 1)
        self._joints = node.create_publisher(JointState, "joint_states", 10)
        self._detections = node.create_publisher(msg.Detections, "detections", 10)
        node.create_subscription(msg.Detections, "detections", self._on_report, 50)
        node.create_timer(0.02, self._advance)

    def _on_report(self, report):
        for arm in self.arms.keys() & set(report.ids):
            self._reports[arm] = from_stamp(report.header.stamp)

    def _advance(self):
        self._waited += 1
        behind = any(stamp < self.rig.time - 0.05 for stamp in self._reports.values())
        if self.paused or (behind and not self.silent and self._waited < 250):
            return
        self._waited, frames = 0, self.rig.step() + self.rig.step()
        self._clock.publish(Clock(clock=to_stamp(self.rig.time)))
        for controller in (*self.arms.values(), *self.grippers.values()):
            controller.update()
        for stamp, poses in frames:
            blocks = {name: pose for name, pose in poses.items() if name not in self.arms}
            self._detections.publish(convert_cell.to_detections(stamp, blocks))
        if self.silent:
            self._reports.clear()
            return
        self._publish([gripper.joint for gripper in self.grippers.values()])
        self._publish(sorted(joint for arm in self.arms.values() for joint in arm.joints))

    def _publish(self, names):
        positions = self.rig.joint_positions()
        noisy = [positions[name] + self._noise.normal(0, 5e-5) for name in names]
        states = JointState(name=names, position=noisy)
        states.header.stamp = to_stamp(self.rig.time)
        self._joints.publish(states)
