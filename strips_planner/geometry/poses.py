"""Rigid transforms: as seven numbers to pass around, and as 4 by 4 matrices to compute with."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from strips_planner.model.errors import InputError

Array = NDArray[np.float64]
Matrix = Array
Vector = tuple[float, float, float]
Pose = tuple[float, ...]
"""x, y and z, and a unit quaternion with w first."""

ZERO = 0.0, 0.0, 0.0
UP = np.array([0.0, 0.0, 1.0])

_TILT = 0.06  # radians


def placed(position: Sequence[float], rpy: Sequence[float] = ZERO) -> Pose:
    """The pose with this roll, pitch and yaw about fixed axes, as in a URDF."""
    (cr, sr), (cp, sp), (cy, sy) = ((math.cos(each / 2), math.sin(each / 2)) for each in rpy)
    w, x = cr * cp * cy + sr * sp * sy, sr * cp * cy - cr * sp * sy
    return *position, w, x, cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy


def level(x: float, y: float, z: float, yaw: float = 0.0) -> Pose:
    return placed((x, y, z), (0, 0, yaw))


def to_matrix(pose: Sequence[float]) -> Matrix:
    """A pose's matrix. A quaternion of zeros, as some detectors send, is no turn."""
    px, py, pz, w, x, y, z = pose
    s = 2 / (w * w + x * x + y * y + z * z or 1)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), px],
            [s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), py],
            [s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), pz],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def to_pose(matrix: Matrix) -> Pose:
    (a, b, c, x), (d, e, f, y), (g, h, i, z) = matrix[:3].tolist()
    products = (  # each row is the quaternion times four times one of its components
        (1 + a + e + i, h - f, c - g, d - b),
        (h - f, 1 + a - e - i, b + d, c + g),
        (c - g, b + d, 1 - a + e - i, f + h),
        (d - b, c + g, f + h, 1 - a - e + i),
    )
    row = products[max(range(4), key=lambda k: products[k][k])]
    length = math.hypot(*row)
    return x, y, z, *(each / length for each in row)


def transform(position: Sequence[float] = ZERO, rpy: Sequence[float] = ZERO) -> Matrix:
    return to_matrix(placed(position, rpy))


def inverse(matrices: Matrix) -> Matrix:
    """Of one transform, or of each of several."""
    result = matrices.copy()
    result[..., :3, :3] = turned = matrices[..., :3, :3].swapaxes(-1, -2)
    result[..., :3, 3:] = -turned @ matrices[..., :3, 3:]
    return result


def apply(matrix: Matrix, points: Array) -> Array:
    moved: Array = points @ matrix[:3, :3].T + matrix[:3, 3]
    return moved


def settled(matrix: Matrix) -> Matrix:
    """The pose made level, if only noise tilts it."""
    axis = matrix[:3, np.abs(matrix[2, :3]).argmax()]
    x, y, z = (axis * np.sign(axis[2])).tolist()
    if z < math.cos(_TILT):
        return matrix
    result: Matrix = to_matrix((0, 0, 0, 1 + z, y, -x, 0)) @ matrix
    result[:3, 3] = matrix[:3, 3]
    return result


def yaw_of(matrix: Matrix) -> float:
    """That of its most level axis, or of x if that is level too."""
    axis = np.add(np.abs(matrix[2, :3]), (0, 0.1, 0.2)).argmin()
    return math.atan2(matrix[1, axis], matrix[0, axis])


def roll_pitch_yaw(matrix: Matrix) -> Vector:
    """The roll makes up for any yaw, so a pitch of a quarter turn is safe."""
    yaw = math.atan2(matrix[1, 0], matrix[0, 0])
    rest = transform(rpy=(0, 0, -yaw)) @ matrix
    return math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0]), yaw


def look_at(position: Sequence[float], target: Sequence[float]) -> Matrix:
    """A level camera's optical frame: x to the right, y down and z ahead.

    One that looks straight down has the x axis to its right.
    """
    ahead = np.subtract(target, position, dtype=float)
    if not ahead.any():
        raise InputError("a camera's 'position' and 'target' must differ")
    right = np.cross(ahead, (0, 0, 1)) if ahead[:2].any() else np.array([1.0, 0, 0])
    axes = np.column_stack([right, np.cross(ahead, right), ahead])
    matrix = transform(position)
    matrix[:3, :3] = axes / np.linalg.norm(axes, axis=0)
    return matrix
