"""Poses in one frame, from TF. It needs `tf2_ros`, so import it only where TF is used."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import tf2_ros
from rclpy.time import Time
from std_msgs.msg import Header

from strips_planner.geometry.poses import Matrix, to_matrix
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.managed import Managed

_PERIOD = 0.04  # seconds between look-ups: less cuts the delay, and costs CPU
_WAIT = 1.0  # seconds that a measurement waits for its transform: more suits slow TF, but ages it
_WAITING = 100  # measurements that may wait: more lose fewer, and make each retry slower


class _Request(NamedTuple):
    header: Header
    then: Callable[[Matrix], None]
    since: float


class Frames:
    """A TF listener that gives poses in `frame`. Create it in a node's `start`."""

    def __init__(self, node: Managed, frame: str) -> None:
        self._node, self._frame = node, frame
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node)
        self._requests: deque[_Request] = deque(maxlen=_WAITING)
        self._faults: dict[str, str] = {}
        self._timer = node.create_timer(_PERIOD, self._retry)

    def faults(self) -> list[str]:
        return list(self._faults.values())

    def latest(self, frame: str) -> tuple[float, Matrix] | None:
        """When a frame was last seen, and where. The stamp of a static one is 0."""
        try:
            return self._look_up(frame, Time())
        except tf2_ros.TransformException:
            return None

    def at_stamp(self, header: Header, then: Callable[[Matrix], None]) -> None:
        """Call `then` with the pose of the header's frame at its stamp, once TF knows that."""
        self._requests.append(_Request(header, then, self._node.awake))
        self._timer.reset()
        self._retry()

    def _retry(self) -> None:
        for _ in range(len(self._requests)):
            header, then, since = request = self._requests.popleft()
            try:
                _, pose = self._look_up(header.frame_id, Time.from_msg(header.stamp))
            except tf2_ros.TransformException as error:
                if self._node.awake < since + _WAIT:
                    self._requests.append(request)
                    continue
                fault = f"no transform from '{header.frame_id}' to '{self._frame}'"
                self._node.get_logger().warning(f"{fault}: {error}", throttle_duration_sec=10)
                self._faults[header.frame_id] = fault
            else:
                self._faults.pop(header.frame_id, None)
                then(pose)
        if not self._requests:
            self._timer.cancel()

    def _look_up(self, frame: str, time: Time) -> tuple[float, Matrix]:
        found = self._buffer.lookup_transform(self._frame, frame, time)
        at, turn = found.transform.translation, found.transform.rotation
        pose = to_matrix((at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z))
        return from_stamp(found.header.stamp), pose
