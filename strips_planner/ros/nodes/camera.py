"""The `camera` node: colour and depth images in, the blocks' poses out."""

from collections import deque
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

import strips_planner.msg as msg
from strips_planner.geometry.poses import Matrix, look_at
from strips_planner.model.errors import InputError
from strips_planner.perception.vision import TOLERANCE, BlockFinder
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.conversions.images import TOPICS, from_images
from strips_planner.ros.managed import Managed

_SKEW = 0.02  # seconds between a colour image and its depth: more pairs more, but blurs motion
_KEPT = 5  # images that wait for their pair: more bear a later one, and take memory
_SILENCE = 2.0  # seconds that a camera may lag the others: less reports slow ones as stopped


class CameraNode(Managed):
    """A detector that makes one message on `detections` of each picture of each camera."""

    def load(self) -> None:
        self._cell = cell = convert_cell.cell(self)
        if not cell.cameras:
            raise InputError("the cell file has no 'cameras'")
        if cell.parts or not cell.block_size:
            raise InputError("the camera node finds 'blocks' only; for 'parts', use a 3D detector")
        self._poses = {
            str(name): look_at(camera.position, camera.target) if camera.position else None
            for name, camera in cell.cameras.items()
        }
        about = "The degrees in RGB space by which a pixel may differ from its block's colour."
        tolerance = self.parameter("tolerance", TOLERANCE, about)
        colors = {str(name): block.color for name, block in cell.blocks.items()}
        self._finder = BlockFinder(colors, cell.block_size, tolerance)
        lossy = self.parameter("best_effort", False, "For a driver that publishes best effort.")
        policy = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        self._qos = QoSProfile(depth=2, reliability=policy)

    def start(self) -> None:
        self._frames = None
        if any(pose is None for pose in self._poses.values()):
            from strips_planner.ros.bridges.frames import Frames  # noqa: PLC0415 (needs tf2_ros)

            self._frames = Frames(self, self._cell.frame)
        self._detections = self.create_publisher(msg.Detections, "detections", 10)
        self._heard: dict[str, dict[str, deque[Any]]] = {}
        self._faults: dict[str, str] = {}
        self._stamps: dict[str, float] = {}
        for name in self._poses:
            self._heard[name] = {topic: deque(maxlen=_KEPT) for topic in TOPICS}
            self._faults[name] = f"nothing on {', '.join(f'{name}/{topic}' for topic in TOPICS)}"
            for topic, kind in TOPICS.items():
                hear = partial(self._hear, name, topic)
                self.create_subscription(kind, f"{name}/{topic}", hear, self._qos)

    def faults(self) -> list[str]:
        own = [fault for fault in self._faults.values() if fault]
        oldest = max(self._stamps.values(), default=0) - _SILENCE
        own += [f"camera '{name}' has stopped" for name, at in self._stamps.items() if at < oldest]
        return own + (self._frames.faults() if self._frames else [])

    def _hear(self, name: str, topic: str, message: Image | CameraInfo) -> None:
        heard = self._heard[name]
        heard[topic].append(message)
        colors, depths, infos = heard.values()
        pairs = [(color, depth) for color in colors for depth in depths]
        pair = min(pairs, key=_skew, default=None)
        if pair and infos and _skew(pair) <= _SKEW:
            for images, used in zip((colors, depths), pair, strict=True):
                while images.popleft() is not used:
                    pass
            look = partial(self._look, name, *pair, infos[-1])
            if (pose := self._poses[name]) is not None:
                look(pose)
            elif self._frames:
                self._frames.at_stamp(pair[0].header, look)
        elif _KEPT in (len(colors), len(depths)):
            silent = [f"nothing on {name}/{topic}" for topic in heard if not heard[topic]]
            apart = f"the image and the depth of '{name}' are stamped over {_SKEW:g} s apart"
            self._faults[name] = "; ".join(silent) or apart

    def _look(self, name: str, color: Image, depth: Image, info: CameraInfo, pose: Matrix) -> None:
        try:
            found, empty = self._finder.look(from_images(color, depth, info, pose))
        except InputError as error:
            self._faults[name] = f"camera '{name}': {error}"
            raise
        self._faults[name] = ""
        stamp = self._stamps[name] = from_stamp(color.header.stamp) or self.now()
        self._detections.publish(convert_cell.to_detections(stamp, found, empty))


def _skew(images: tuple[Image, Image]) -> float:
    color, depth = (from_stamp(image.header.stamp) for image in images)
    return abs(color - depth)
