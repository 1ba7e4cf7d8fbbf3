"""The `perception` node: detections and joint states in, facts out."""

import math
from dataclasses import replace

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

import strips_planner.msg as msg
from strips_planner.model.world import Observation
from strips_planner.perception.tracker import Tracker
from strips_planner.ros import convert_cell
from strips_planner.ros.convert import to_observation
from strips_planner.ros.managed import Managed

SENSORS = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Hears reliable and best-effort drivers alike."""

_PERIOD = 0.15  # seconds between observations that tell nothing new


class PerceptionNode(Managed):
    def load(self) -> None:
        self._cell = convert_cell.cell(self)

    def start(self) -> None:
        self._tracker = Tracker(self._cell)
        self._latest = Observation("", -math.inf)
        self._observations = self.create_publisher(msg.Observation, "observations", 10)
        self.create_subscription(JointState, "joint_states", self._on_joints, SENSORS)
        self.create_subscription(msg.Detections, "detections", self._on_detections, SENSORS)

    def faults(self) -> list[str]:
        return [] if self._latest.source else ["not every block and gripper has been seen yet"]

    def _on_joints(self, joints: JointState) -> None:
        self._tracker.feel(*convert_cell.from_joint_state(joints))

    def _on_detections(self, detections: msg.Detections) -> None:
        self._tracker.see(*convert_cell.from_detections(detections))
        if (seen := self._tracker.observe()) is None:
            return
        latest = self._latest
        if seen.stamp >= latest.stamp + _PERIOD or replace(seen, stamp=latest.stamp) != latest:
            self._latest = seen
            whole = replace(seen, facts=seen.facts | self._cell.facts)
            self._observations.publish(to_observation(whole))
