"""An arm's link to ros2_control: `FollowJointTrajectory`, and either kind of gripper action."""

import itertools
from collections.abc import Callable
from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from control_msgs.msg import JointTolerance
from rclpy.duration import Duration

from strips_planner.model.world import Ending
from strips_planner.motion.arm import Arm
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Hold, Trajectory
from strips_planner.motion.controllers import Controllers, GripperType
from strips_planner.ros.actions import Client
from strips_planner.ros.convert_cell import to_trajectory
from strips_planner.ros.fields import topic
from strips_planner.ros.managed import Managed

_Result = FollowJointTrajectory.Result
_VIOLATIONS = _Result.PATH_TOLERANCE_VIOLATED, _Result.GOAL_TOLERANCE_VIOLATED
_FORGET = 30.0  # steady seconds after which a goal that was replaced needs no result


class _Goals:
    """The goals of one controller, each of which replaces the one before."""

    def __init__(
        self, node: Managed, kind: Any, name: str, on_end: Callable[[bool, Ending, Any], None]
    ) -> None:
        self.name, self._on_end = topic(name), on_end
        self.client = Client(node, kind, name, self._ended)
        self._tags, self._open = map(str, itertools.count()), set[str]()
        self.latest = ""

    def send(self, goal: Any) -> None:
        self.latest = next(self._tags)
        self._open.add(self.latest)
        self.client.send(self.latest, goal)

    def cancel(self) -> None:
        """All of them, since one that was to be replaced runs on if its successor is rejected."""
        leaving, self._open = self._open, set()
        for tag in leaving:
            self.client.cancel(tag)

    def _ended(self, tag: str, ending: Ending, result: Any) -> None:
        if tag in self._open:
            self._open.remove(tag)
            self._on_end(tag == self.latest, ending, result)


class Ros2Control:
    """Tells the arm when a controller gives up. It sends no goal of its own accord."""

    def __init__(self, node: Managed, cell: Cell, arm: Arm, settings: Controllers) -> None:
        name = node.get_name()
        self._node, self._arm, self._settings = node, arm, settings
        self._joints, self._finger = cell.joints(name), cell.gripper_joint(name)
        trajectory, gripper, kind = settings.actions(name)
        self._gripper_type = (
            ParallelGripperCommand if kind is GripperType.PARALLEL else GripperCommand
        )
        self._trajectories = _Goals(node, FollowJointTrajectory, trajectory, self._followed)
        self._grips = _Goals(node, self._gripper_type, gripper, self._gripped)

    def missing(self) -> list[str]:
        both = self._trajectories, self._grips
        return [
            f"action server '{each.name}'" for each in both if not each.client.server_is_ready()
        ]

    def tick(self) -> None:
        for each in (self._trajectories, self._grips):
            each.client.reconcile([each.latest], self._node.awake, _FORGET)

    def send(self, command: Trajectory | Grip) -> None:
        if isinstance(command, Hold):
            self._trajectories.cancel()  # the controller knows better where the arm is
        elif isinstance(command, Trajectory):
            self._trajectories.send(self._follow(command))
        else:
            self._grips.send(self._grip(command))

    def _follow(self, trajectory: Trajectory) -> FollowJointTrajectory.Goal:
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

    def _followed(self, latest: bool, ending: Ending, result: Any) -> None:
        """The status comes first: a canceled goal has the error code of success."""
        code = result.error_code if result else None
        if ending is Ending.SUCCEEDED and code == _Result.SUCCESSFUL:
            return
        if latest or code in _VIOLATIONS:
            self._trajectories.cancel()
            detail = f": {result.error_string or f'error code {code}'}" if result and code else ""
            self._arm.fault(self._blame(self._trajectories, ending, result, detail))

    def _gripped(self, latest: bool, ending: Ending, result: Any) -> None:
        """A good grasp stalls, which aborts the goal. The joint states tell what the hand holds."""
        if latest and ending is not Ending.SUCCEEDED and not (result and result.stalled):
            self._arm.fail(self._blame(self._grips, ending, result))

    def _blame(self, goals: _Goals, ending: Ending, result: Any, detail: str = "") -> str:
        verb = "canceled" if ending is Ending.CANCELED else "aborted" if result else "rejected"
        message = f"'{goals.name}' {verb} its goal{detail}"
        self._node.get_logger().error(message)
        return message
