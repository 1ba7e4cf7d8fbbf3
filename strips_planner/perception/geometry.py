"""Rigid transforms, as 4 by 4 matrices."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from strips_planner.model.errors import InputError
from strips_planner.model.pose import Pose

Matrix = NDArray[np.float64]


def transform(position: Sequence[float], quaternion: Sequence[float] = (1, 0, 0, 0)) -> Matrix:
    """A pose's matrix. The quaternion is (w, x, y, z); all zeros, as detectors send, is no turn."""
    matrix = np.eye(4)
    if any(quaternion):
        matrix[:3, :3] = Rotation.from_quat([*quaternion[1:], quaternion[0]]).as_matrix()
    matrix[:3, 3] = position
    return matrix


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


def cube_pose(matrix: Matrix) -> Pose:
    """A cube's position, and the yaw of its most level edge."""
    edge = np.abs(matrix[2, :3]).argmin()
    x, y, z = matrix[:3, 3].tolist()
    return x, y, z, math.atan2(matrix[1, edge], matrix[0, edge])
