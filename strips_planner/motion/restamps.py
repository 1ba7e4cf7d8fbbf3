"""Telling a new measurement from an old one with a new stamp."""

import math

import numpy as np

from strips_planner.geometry.poses import Array


class Restamps:
    """A filter for old positions, which `joint_state_publisher` repeats with new stamps.

    Joints at rest may repeat theirs too, as may those whose controller is paused. So a repeat is
    old only if the controller has since had the joints somewhere else, by over `tolerance`.
    """

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._positions: Array | None = None
        self._since = math.inf
        self._refuted = False

    def is_new(self, stamp: float, positions: Array) -> bool:
        """Take joint states, and say whether they count as a measurement."""
        if self._positions is None or not np.array_equal(positions, self._positions):
            self._positions, self._since, self._refuted = positions, stamp, False
        return not self._refuted

    def witness(self, stamp: float, positions: Array) -> None:
        """Take the controller's word on where the joints were at `stamp`, or later."""
        if self._positions is not None and stamp > self._since:
            self._refuted |= bool(np.abs(positions - self._positions).max() > self._tolerance)
