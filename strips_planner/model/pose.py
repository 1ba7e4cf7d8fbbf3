"""Where a level thing is, such as a block or a tool that points down."""

import math
from collections.abc import Sequence

Pose = tuple[float, float, float, float]
"""x, y, z and yaw in the cell's frame, where the table top is z = 0."""


def yaw_quaternion(yaw: float) -> list[float]:
    """A turn about z as a quaternion (w, x, y, z)."""
    return [math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2)]


def cube_yaw(quaternion: Sequence[float]) -> float:
    """The yaw of a cube, whichever face it lies on. The quaternion is (w, x, y, z)."""
    w, x, y, z = quaternion
    if abs(2 * (x * z - w * y)) < 0.5:  # its x axis is level
        return math.atan2(2 * (x * y + w * z), w * w + x * x - y * y - z * z)
    return math.atan2(w * w - x * x + y * y - z * z, 2 * (x * y - w * z))
