"""An arm's link to a simulator, which takes its commands on topics."""

from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.ros.conversions.convert_cell import to_trajectory
from strips_planner.ros.managed import Managed


class ArmTopics:
    """The publishers of an arm's trajectories and gripper goals."""

    def __init__(self, node: Managed, cell: Cell, arm: str = "") -> None:
        name = arm or node.get_name()
        self._joints, self._finger = cell.joints(name), cell.gripper_joint(name)
        self._trajectories = node.create_publisher(JointTrajectory, f"{name}/joint_trajectory", 10)
        self._grips = node.create_publisher(JointState, f"{name}/gripper_command", 10)

    def missing(self) -> list[str]:
        needs = {"controller": self._trajectories, "gripper controller": self._grips}
        return [need for need, topic in needs.items() if not topic.get_subscription_count()]

    def tick(self) -> None:
        """Do nothing, since a topic gives no result to wait for."""

    def send(self, command: Trajectory | Grip) -> None:
        if isinstance(command, Trajectory):
            self._trajectories.publish(to_trajectory(command, self._joints))
        else:
            goal = {"position": [command.position], "effort": [command.effort]}
            self._grips.publish(JointState(name=[self._finger], **goal))
