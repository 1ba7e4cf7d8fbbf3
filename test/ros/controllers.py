"""The stand-in controllers as action servers, with the real `control_msgs`."""

import numpy as np
import stand_ins
import strips_planner.msg as msg
from control_msgs.action import FollowJointTrajectory, GripperCommand
from rclpy.action import GoalResponse
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from strips_planner.motion.commands import Grip
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.conversions.convert import from_stamp, to_stamp
from strips_planner.ros.runtime.actions import Server


class Served:
    """An inactive controller rejects goals."""

    def serve(self, node, kind, name):
        self.kind, self.name, self.goals = kind, name, []
        self.server = Server(node, kind, name, self.apply, self.cancel)
        self.server.register_goal_callback(self.judge)

    def judge(self, goal):
        self.goals.append(goal)
        return GoalResponse.ACCEPT if self.active and self.valid(goal) else GoalResponse.REJECT


class TrajectoryController(Served, stand_ins.TrajectoryController):
    def __init__(self, node, name, rig, cell, arm):
        super().__init__(rig, cell, arm, self.report)
        self.serve(node, FollowJointTrajectory, name)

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

    def apply(self, key, goal):
        self.goal, trajectory = goal, convert_cell.from_trajectory(self.arm, goal.trajectory)
        radians = goal.path_tolerance[0].position, goal.goal_tolerance[0].position
        self.accept(key, trajectory, *radians, from_stamp(goal.goal_time_tolerance))

    def report(self, key, ending, result):
        fields = {"error_code": result.error_code, "error_string": result.error_string}
        self.server.end(key, ending, self.kind.Result(**fields))

    def feed_back(self):
        feedback = self.kind.Feedback(joint_names=self.joints)
        feedback.header.stamp = to_stamp(self.rig.time)
        feedback.actual.positions = self.measured().tolist()
        self.server.feedback(self.key, feedback)


class GripperController(Served, stand_ins.GripperController):
    def __init__(self, node, kind, name, rig, cell, arm):
        super().__init__(rig, cell, arm, self.report)
        self.serve(node, kind, name)

    def valid(self, goal):
        return self.kind is GripperCommand or len(goal.command.position) == 1

    def apply(self, key, goal):
        if self.kind is GripperCommand:
            self.accept(key, Grip(self.arm, goal.command.position, goal.command.max_effort))
        else:
            self.accept(key, Grip(self.arm, goal.command.position[0], goal.command.effort[0]))

    def report(self, key, ending, result):
        self.server.end(key, ending, self.kind.Result(stalled=result.stalled))


class Hardware:
    """The controllers, a clock, a detector, and joint states in two noisy messages.

    Time waits for each arm's report of its tool, so that a busy machine is not a late one. While
    the joint states are `restamped`, the last messages are repeated with new stamps.
    """

    def __init__(self, node, cell, settings, rig, gripper_types):
        self.rig, self.silent, self.paused = rig, False, False
        self.restamped, self._last = False, {}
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

    def reset(self, rig):
        """Put a new world in place, whose time is 0. A goal that is open stays so."""
        self.rig, self._reports = rig, {}
        for controller in (*self.arms.values(), *self.grippers.values()):
            controller.rig = rig
        for arm in self.arms.values():
            arm.trajectory.positions[:], arm.trajectory.velocities[:] = arm.measured(), 0

    def _on_report(self, report):
        for arm in self.arms.keys() & set(report.ids):
            self._reports[arm] = from_stamp(report.header.stamp)

    def _advance(self):
        self._waited += 1
        behind = any(stamp < self.rig.time - 0.05 for stamp in self._reports.values())
        mute = self.silent or self.restamped
        if self.paused or (behind and not mute and self._waited < 250):
            return
        self._waited, frames = 0, self._step() + self._step()
        self._clock.publish(Clock(clock=to_stamp(self.rig.time)))
        for arm in self.arms.values():
            arm.feed_back()
        for stamp, poses, _ in frames:
            blocks = {name: pose for name, pose in poses.items() if name not in self.arms}
            self._detections.publish(convert_cell.to_detections(stamp, blocks))
        if mute:
            self._reports.clear()
        if self.silent:
            return
        self._publish([gripper.joint for gripper in self.grippers.values()])
        self._publish(sorted(joint for arm in self.arms.values() for joint in arm.joints))

    def _step(self):
        for controller in (*self.arms.values(), *self.grippers.values()):
            controller.update()
        return self.rig.step()

    def _publish(self, names):
        positions = self.rig.joint_positions()
        noisy = [positions[name] + self._noise.normal(0, 5e-5) for name in names]
        if not self.restamped:
            self._last[names[0]] = JointState(name=names, position=noisy)
        states = self._last[names[0]]
        states.header.stamp = to_stamp(self.rig.time)
        self._joints.publish(states)
