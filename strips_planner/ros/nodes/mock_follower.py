"""The `mock_follower` node: gives ros2_control's mock hardware a world to act in."""

import numpy as np
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from strips_planner.motion.commands import Grip, Trajectory
from strips_planner.ros.bridges.arm_topics import ArmTopics
from strips_planner.ros.bringup import mock_hardware
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.managed import LATCHED, SENSORS, Managed

_AHEAD = np.array([0.0, 0.1])  # seconds for which a simulated arm keeps its speed with no news


class FollowerNode(Managed):
    """Makes the simulator's arms copy the mock joints, and passes those on as `joint_states`.

    The fingers' positions are the simulator's, since a mock gripper closes through any part.
    """

    def load(self) -> None:
        self._cell = convert_cell.cell(self)

    def start(self) -> None:
        cell = self._cell
        self._fingers: dict[str, float] = {}
        self._grips: dict[str, float] = {}
        self._links = {arm: ArmTopics(self, cell, arm) for arm in cell.arms}
        self._joints = self.create_publisher(JointState, "joint_states", 10)
        topic = f"{mock_hardware.NAMESPACE}/robot_description"
        self._description = self.create_publisher(String, topic, LATCHED)
        self.create_subscription(JointState, mock_hardware.COMMANDED, self._on_mock, SENSORS)
        self.create_subscription(JointState, mock_hardware.SIMULATED, self._on_simulated, SENSORS)

    def faults(self) -> list[str]:
        return [] if self._grips else ["no joint states from ros2_control"]

    def _on_simulated(self, states: JointState) -> None:
        if not self._fingers:  # no controller can be activated before the simulator's clock runs
            self._description.publish(String(data=mock_hardware.description(self._cell)))
        _, positions = convert_cell.from_joint_state(states)
        fingers = map(self._cell.gripper_joint, self._cell.arms)
        self._fingers = {name: positions[name] for name in fingers if name in positions}

    def _on_mock(self, states: JointState) -> None:
        cell, (stamp, positions) = self._cell, convert_cell.from_joint_state(states)
        if not self._fingers or any(link.missing() for link in self._links.values()):
            return
        speeds = dict(zip(states.name, np.nan_to_num(states.velocity), strict=True))
        for arm, link in self._links.items():
            here, speed = np.array([(positions[j], speeds[j]) for j in cell.joints(arm)]).T
            path = here + np.outer(_AHEAD, speed)
            link.send(Trajectory(arm, stamp, _AHEAD, path, np.array([speed, speed])))
            if (grip := positions[cell.gripper_joint(arm)]) != self._grips.get(arm):
                self._grips[arm] = grip
                link.send(Grip(arm, grip, cell.robot(arm).gripper.effort))
        positions |= self._fingers
        names, values = list(positions), list(positions.values())
        self._joints.publish(JointState(header=states.header, name=names, position=values))
