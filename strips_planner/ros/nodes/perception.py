"""The `perception` node: detections and joint states in, facts out."""

from dataclasses import replace

from sensor_msgs.msg import JointState

import strips_planner.msg as msg
from strips_planner.perception.tracker import SENSED, SOURCE, Tracker
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.managed import SENSORS, Managed
from strips_planner.ros.runtime.reporter import Reporter


class PerceptionNode(Managed):
    """The `Tracker` as a source of observations."""

    def load(self) -> None:
        self._cell = convert_cell.cell(self)

    def start(self) -> None:
        self._tracker = Tracker(self._cell)
        self._reporter = Reporter(self)
        self._stamp = 0.0
        self._vacancies = self.create_publisher(msg.Detections, "detections", 10)
        self.create_subscription(msg.WorldState, "world_state", self._on_world, 50)
        self.create_subscription(JointState, "joint_states", self._on_joints, SENSORS)
        self.create_subscription(msg.Detections, "detections", self._on_detections, SENSORS)

    def tick(self) -> None:
        if self._reporter.silent:
            self._reporter.announce(SOURCE, SENSED)

    def faults(self) -> list[str]:
        return ["not every block and gripper has been seen yet"] if self._reporter.silent else []

    def _on_joints(self, joints: JointState) -> None:
        self._tracker.update_joints(*convert_cell.from_joint_state(joints))

    def _on_detections(self, detections: msg.Detections) -> None:
        self._tracker.update_poses(*convert_cell.from_detections(detections))
        if seen := self._tracker.observe():
            self._stamp = seen.stamp
            self._reporter.report(replace(seen, facts=seen.facts | self._cell.facts))

    def _on_world(self, world: msg.WorldState) -> None:
        """Drop unseen blocks that a person says have gone, and tell the arms of their places."""
        if places := self._tracker.dismiss(world.gone):
            self._vacancies.publish(convert_cell.to_detections(self._stamp, {}, places))
