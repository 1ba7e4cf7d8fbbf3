"""An arm's link to ros2_control: `FollowJointTrajectory`, and either kind of gripper action."""

from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from control_msgs.msg import JointTolerance
from rclpy.duration import Duration

from strips_planner.model.world import Ending
from strips_planner.motion.arm import Arm
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.motion.controllers import Controllers, GripperType
from strips_planner.motion.goals import Goals, Result
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.conversions.convert_cell import to_trajectory
from strips_planner.ros.conversions.fields import topic
from strips_planner.ros.managed import Managed
from strips_planner.ros.runtime.actions import Client

# Steady seconds after which a goal is lost, if it was canceled or replaced or its controller has
# gone. Less frees the arm sooner, but gives up on a controller that is only slow.
_FORGET = 30.0


class Ros2Control:
    """The action clients of an arm's controllers. It sends no goal of its own accord."""

    def __init__(self, node: Managed, cell: Cell, arm: Arm, settings: Controllers) -> None:
        name = node.get_name()
        self._node, self._arm, self._settings = node, arm, settings
        self._joints, self._finger = cell.joints(name), cell.gripper_joint(name)
        trajectory, gripper, kind = settings.actions(name)
        parallel = kind is GripperType.PARALLEL
        self._gripper_type = ParallelGripperCommand if parallel else GripperCommand
        names = topic(trajectory), topic(gripper)
        trajectory, gripper = map(node.resolve_topic_name, names)  # Jazzy remaps no action itself
        self._trajectories = Client(node, FollowJointTrajectory, trajectory, self._followed)
        self._grips = Client(node, self._gripper_type, gripper, self._gripped)
        self._clients = {trajectory: self._trajectories, gripper: self._grips}
        self._goals = Goals(arm, names, self._send, self._trajectories.cancel)
        self.send = self._goals.send
        node.on_reset.append(self._trajectories.cancel_all)  # or one would run when its time came

    def missing(self) -> list[str]:
        absent = [name for name, client in self._clients.items() if not client.server_is_ready()]
        return [f"action server '{name}'" for name in absent]

    def tick(self) -> None:
        for client in self._clients.values():
            running = self._goals.running if client.server_is_ready() else []
            client.reconcile(running, self._node.awake, _FORGET)

    def _send(self, tag: str, command: Trajectory | Grip) -> None:
        if isinstance(command, Trajectory):
            self._trajectories.send(tag, self._follow(command), self._on_feedback)
        else:
            self._grips.send(tag, self._grip(command))

    def _follow(self, trajectory: Trajectory) -> FollowJointTrajectory.Goal:
        """A trajectory's goal. `goal_time` runs on its clock, which a speed slider slows too."""

        def each_joint(radians: float) -> list[JointTolerance]:
            return [JointTolerance(name=joint, position=radians) for joint in self._joints]

        return FollowJointTrajectory.Goal(
            trajectory=to_trajectory(trajectory, self._joints),
            path_tolerance=each_joint(self._settings.path_tolerance),
            goal_tolerance=each_joint(self._settings.goal_tolerance),
            goal_time_tolerance=Duration(seconds=self._settings.goal_time).to_msg(),
        )

    def _grip(self, grip: Grip) -> Any:
        goal = self._gripper_type.Goal()
        if self._gripper_type is GripperCommand:
            goal.command.position, goal.command.max_effort = grip.position, grip.effort
        else:
            goal.command.name = [self._finger]
            goal.command.position, goal.command.effort = [grip.position], [grip.effort]
        return goal

    def _on_feedback(self, message: Any) -> None:
        feedback = message.feedback
        positions = dict(zip(feedback.joint_names, feedback.actual.positions, strict=False))
        self._arm.witness(from_stamp(feedback.header.stamp), positions)

    def _followed(self, tag: str, ending: Ending, result: Any) -> None:
        self._goals.followed(tag, ending, result and Result(result.error_code, result.error_string))

    def _gripped(self, tag: str, ending: Ending, result: Any) -> None:
        self._goals.gripped(tag, ending, result and Result(stalled=result.stalled))
