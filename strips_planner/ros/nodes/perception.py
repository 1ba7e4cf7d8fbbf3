"""The `perception` node: detections and joint states in, facts out."""

from sensor_msgs.msg import JointState

import strips_planner.msg as msg
from strips_planner.perception.tracker import SOURCE
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.managed import SENSORS, Managed
from strips_planner.ros.runtime.reporter import Reporter
from strips_planner.ros.runtime.worker import Worker
from strips_planner.workcell.inspection import require_apart
from strips_planner.workcell.observer import Observer
from strips_planner.workcell.vocabulary import Vocabulary


class PerceptionNode(Managed):
    """The `Observer` as a source of observations."""

    def load(self) -> None:
        self._cell = convert_cell.cell(self)
        self._vocabulary = Vocabulary(self._cell)
        self._vocabulary.own_predicates()
        require_apart(self._cell)

    def start(self) -> None:
        self._observer = Observer(self._cell, self._vocabulary, Worker(self, self._report).submit)
        self._tracker = self._observer.tracker
        self._reporter = Reporter(self)
        self._stamp = 0.0
        self._vacancies = self.create_publisher(msg.Detections, "detections", 10)
        self.create_subscription(msg.WorldState, "world_state", self._on_world, 50)
        self.create_subscription(JointState, "joint_states", self._on_joints, SENSORS)
        self.create_subscription(msg.Detections, "detections", self._on_detections, SENSORS)

    def tick(self) -> None:
        if self._reporter.silent:
            self._reporter.announce(SOURCE, self._vocabulary.sensed)

    def faults(self) -> list[str]:
        silent = ["not every part and gripper has been seen yet"] * self._reporter.silent
        return silent or list(self._observer.faults.values())

    def _on_joints(self, joints: JointState) -> None:
        self._tracker.update_joints(*convert_cell.from_joint_state(joints))

    def _on_detections(self, detections: msg.Detections) -> None:
        self._observer.see(convert_cell.from_detections(detections))
        self._report()

    def _report(self) -> None:
        for seen in self._observer.observe():
            self._stamp = seen.stamp
            self._reporter.report(seen)

    def _on_world(self, world: msg.WorldState) -> None:
        """Drop unseen parts that a person says have gone, and tell the arms of their places."""
        if places := self._tracker.dismiss(world.gone):
            self._vacancies.publish(convert_cell.to_detections(self._stamp, {}, places))
