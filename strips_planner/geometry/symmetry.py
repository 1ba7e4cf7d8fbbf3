"""The turns that leave a shape as it was. A cube has 24, and a cylinder has no yaw."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from strips_planner.geometry.poses import Array, Matrix, to_matrix, to_pose

YAWS = 12
"""The turns about a round shape's axis that are tried. More find more ways, and take longer."""


def _quarter_turns() -> Matrix:
    turns = np.tile(np.eye(4), (48, 1, 1))
    orders, signs = itertools.permutations(range(3)), itertools.product((1, -1), repeat=3)
    turns[:, :3, :3] = [np.eye(3)[[*o]] * s for o, s in itertools.product(orders, signs)]
    return turns[np.linalg.det(turns) > 0]


QUARTER_TURNS = _quarter_turns()
"""The 24 ways in which a box can lie along the axes. The first is no turn."""


def spins(axis: int, count: int = YAWS) -> Matrix:
    """Even turns about one of the axes."""
    halves = np.arange(count) * math.pi / count
    vectors = np.outer(np.sin(halves), np.eye(3)[axis])
    return np.array(
        [to_matrix((0, 0, 0, w, *v)) for w, v in zip(np.cos(halves), vectors, strict=True)]
    )


class Symmetry:
    """A shape's symmetry about its own axes. `fits` says whether a turn leaves it as it was."""

    def __init__(self, fits: Callable[[Matrix], bool]) -> None:
        turns = np.array([turn for turn in QUARTER_TURNS if fits(turn)])
        self.axis = next((k for k in (2, 0, 1) if all(map(fits, spins(k, 7)[1:3]))), None)
        """The axis about which it is round, if any."""
        if self.axis is not None:
            ends = turns[:, :3, self.axis].round().tolist()
            turns = turns[[k for k, end in enumerate(ends) if end not in ends[:k]]]
        self._products = np.array([_product(to_pose(turn)[3:]) for turn in turns])
        self.turns = turns if self.axis is None else (turns[:, None] @ spins(self.axis))
        """Those turns, or for a round shape an even choice of them."""
        self.turns = self.turns.reshape(-1, 4, 4)
        self._spin = None if self.axis is None else _product((0, *np.eye(3)[self.axis]))

    def nearest(self, quaternions: Array, references: Array) -> Array:
        """For each row, the orientation that looks the same and is nearest to its reference."""
        alike = np.einsum("sij,nj->nsi", self._products, quaternions)
        towards = references[:, None]
        shadows = alike * (alike * towards).sum(axis=2, keepdims=True)
        if self._spin is not None:
            spun = alike @ self._spin.T
            shadows += spun * (spun * towards).sum(axis=2, keepdims=True)
        lengths = np.sqrt((shadows * shadows).sum(axis=2))
        best = np.arange(len(alike)), lengths.argmax(axis=1)
        length = lengths[best][:, None]
        return np.where(length > 1e-6, shadows[best] / np.maximum(length, 1e-6), quaternions)

    def angle(self, first: tuple[float, ...], second: tuple[float, ...]) -> float:
        """The least turn between two quaternions that shows."""
        nearest = self.nearest(np.array([first]), np.array([second]))[0]
        return 2 * math.acos(min(abs(float(nearest @ second)), 1.0))


def _product(quaternion: tuple[float, ...]) -> Array:
    """The matrix that multiplies by a quaternion from the right."""
    w, x, y, z = quaternion
    return np.array([[w, -x, -y, -z], [x, w, z, -y], [y, -z, w, x], [z, y, -x, w]])
