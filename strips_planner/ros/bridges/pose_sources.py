"""The poses of named objects, from TF frames and from `Detection3DArray`."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from std_msgs.msg import Header

from strips_planner.geometry.poses import Matrix, to_matrix, transform
from strips_planner.perception.declarations import Sources
from strips_planner.perception.identity import Identities, Sighting
from strips_planner.ros.bridges.frames import Frames
from strips_planner.ros.conversions.convert import from_stamp, to_stamp
from strips_planner.ros.conversions.fields import topic
from strips_planner.ros.managed import SENSORS, Managed


class PoseSources:
    """The objects' centres in `frame`, from all their sensors. Create it in `start`.

    `on_poses` gets a stamp, the centres, and the objects that the same sensor could have seen.
    """

    def __init__(
        self,
        node: Managed,
        sources: Sources,
        frame: str,
        on_poses: Callable[[float, dict[str, Matrix], Collection[str]], None],
    ) -> None:
        self._node, self._sources, self._on_poses = node, sources, on_poses
        self._frames = Frames(node, frame)
        self.identities = Identities(sources.objects, sources.reach)
        things = {str(name): thing for name, thing in sources.objects.items()}
        self._offsets = {name: transform(thing.offset) for name, thing in things.items()}
        self._tracked = {name: thing.frame for name, thing in things.items() if thing.frame}
        self._detected = things.keys() - self._tracked.keys()
        self._stamps: dict[str, float] = {}
        self._awaited = {
            name: f"frame '{each.frame}'" if each.frame else f"'{each.id or each.class_id}'"
            for name, each in things.items()
        }
        if self._detected:
            from vision_msgs.msg import Detection3DArray  # noqa: PLC0415 (TF alone needs none)

            for name in map(topic, sources.detections):
                node.create_subscription(Detection3DArray, name, self._on_detections, SENSORS)

    def faults(self) -> list[str]:
        never = [f"{name} ({sign})" for name, sign in self._awaited.items()]
        return self._frames.faults() + ([f"not seen yet: {', '.join(never)}"] if never else [])

    def poll(self) -> None:
        """Look at the TF frames. A hidden tag leaves its last transform, which is no sighting."""
        frames: dict[float, dict[str, Matrix]] = {}
        for name, frame in self._tracked.items():
            if not (latest := self._frames.latest(frame)):
                continue
            stamp, pose = latest
            if not stamp:
                self._deliver(0, {name: pose}, [name])
            elif stamp != self._stamps.get(name):
                self._stamps[name] = stamp
                frames.setdefault(stamp, {})[name] = pose
        for stamp in sorted(frames):
            self._deliver(stamp, frames[stamp], self._tracked)

    def _on_detections(self, array: Any) -> None:
        """Group detections by their own frame and stamp, or the array's where those are empty."""
        groups: dict[tuple[str, float], list[Any]] = {}
        for detection in array.detections:
            frame = detection.header.frame_id or array.header.frame_id
            stamp = from_stamp(detection.header.stamp) or from_stamp(array.header.stamp)
            groups.setdefault((frame, stamp), []).append(detection)
        for (frame, stamp), detections in groups.items():
            header = Header(frame_id=frame, stamp=to_stamp(stamp))
            self._frames.at_stamp(header, partial(self._identify, stamp, detections))
        if not groups:
            self._deliver(from_stamp(array.header.stamp), {}, self._detected)

    def _identify(self, stamp: float, detections: list[Any], sensor: Matrix) -> None:
        scored = [_sighting(detection, sensor) for detection in detections]
        scored.sort(key=lambda each: -each[0])
        sure = [sighting for score, sighting in scored if score >= self._sources.min_score]
        self._deliver(stamp, self.identities.name(sure), self._detected)

    def _deliver(self, stamp: float, poses: Mapping[str, Matrix], sought: Collection[str]) -> None:
        for name in poses:
            self._awaited.pop(name, None)
        centres = {name: pose @ self._offsets[name] for name, pose in poses.items()}
        self._on_poses(stamp or self._node.now(), centres, sought)


def _sighting(detection: Any, sensor: Matrix) -> tuple[float, Sighting]:
    """A detection's score and sighting. An empty box gives way to the best hypothesis's pose."""
    best = max(detection.results, key=lambda result: result.hypothesis.score, default=None)
    pose = detection.bbox.center
    if best and not any((pose.position.x, pose.position.y, pose.position.z)):
        pose = best.pose.pose
    at, turn = pose.position, pose.orientation
    seen = sensor @ to_matrix((at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z))
    score, class_id = (best.hypothesis.score, best.hypothesis.class_id) if best else (1.0, "")
    return score, Sighting(detection.id, class_id, seen)
