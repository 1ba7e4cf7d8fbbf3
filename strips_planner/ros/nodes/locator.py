"""The `locator` node: `Detection3DArray` and TF frames in, the parts' poses in the cell out."""

from collections.abc import Collection
from dataclasses import replace

from sensor_msgs.msg import JointState

import strips_planner.msg as msg
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.geometry.poses import Matrix, to_pose
from strips_planner.model.errors import require_known
from strips_planner.motion.cell import read_cell
from strips_planner.perception.declarations import Sources
from strips_planner.perception.identity import Thing
from strips_planner.perception.tracker import Tracker
from strips_planner.ros.bridges.pose_sources import PoseSources
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.managed import SENSORS, Managed

_PERIOD = 0.04  # seconds between looks at TF: less cuts the delay, and costs CPU


class LocatorNode(Managed):
    """A bridge from detectors. It follows the grippers, to know a part carried out of sight."""

    def load(self) -> None:
        self._cell = convert_cell.cell(self)
        about = "A YAML file that says how each part is found. By default, its class is its name."
        path = self.parameter("config", "", about)
        sources = read_settings(path, Sources) if path else Sources()
        whole = read_cell(self.path("cell", "The cell file."))
        for name in sources.objects:
            require_known("part" if whole.parts else "block", name, whole.movables)
        things = {
            Name(name): sources.objects.get(Name(name), Thing(class_id=name))
            for name in self._cell.movables
        }
        self._declared = replace(sources, objects=things)

    def start(self) -> None:
        self._tracker = Tracker(self._cell)
        self._detections = self.create_publisher(msg.Detections, "detections", 50)
        self._sources = PoseSources(self, self._declared, self._cell.frame, self._on_poses)
        self.create_timer(_PERIOD, self._sources.poll)
        self.create_subscription(JointState, "joint_states", self._on_joints, SENSORS)
        self.create_subscription(msg.Detections, "detections", self._on_detections, SENSORS)

    def faults(self) -> list[str]:
        return self._sources.faults()

    def _on_poses(self, stamp: float, poses: dict[str, Matrix], sought: Collection[str]) -> None:
        found = {name: to_pose(pose) for name, pose in poses.items()}
        self._detections.publish(convert_cell.to_detections(stamp, found))

    def _on_joints(self, joints: JointState) -> None:
        self._tracker.update_joints(*convert_cell.from_joint_state(joints))

    def _on_detections(self, detections: msg.Detections) -> None:
        stamp, poses, empty = convert_cell.from_detections(detections)
        self._tracker.update_poses(stamp, poses, empty)
        for arm, part in self._tracker.sight.held.items():
            if arm in poses:
                self._sources.identities.expect(part, poses[arm][:3])
