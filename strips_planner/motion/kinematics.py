"""One arm on its mount: where its tool is, how to put it somewhere, and how long that takes."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from strips_planner.geometry.poses import Array, Matrix, apply, inverse
from strips_planner.model.errors import within
from strips_planner.motion.arm_model import arm_model
from strips_planner.motion.cell import Cell
from strips_planner.motion.chain import Chain

_SEEDS = 8  # random ones: more find rarer postures, and make each failure take longer
_SAME = 0.15  # radians within which two solutions are one


class Kinematics:
    """An arm's kinematics, over its joints' positions."""

    def __init__(self, cell: Cell, arm: str) -> None:
        self.model = model = arm_model(cell.robot(arm))
        with within(arm):
            model.check_home(cell.home(arm))
        self.base, self.home = cell.mount(arm).frame, np.array(cell.home(arm), dtype=float)
        self.chain = Chain(self.base, model.joints, model.tool)
        self.low, self.high = model.joints[:, 7:].T
        self.speeds, self.acceleration = model.speeds, cell.robot(arm).acceleration
        self._turning = model.joints[:, 6] == 0
        spread = np.random.default_rng(0).uniform(-2.6, 2.6, (_SEEDS, len(self.home)))
        spread[:, :-3] /= 2  # it is the wrist that has most ways
        self._spread = spread * np.where(self._turning, 1, 0.2)
        self._facing = self.tool(self.home)[:3, 3]
        axis, anchor = model.joints[0, :6].reshape(2, 3)
        self._axis, self.shoulder = self.base[:3, :3] @ axis, apply(self.base, anchor)
        postures = np.random.default_rng(0).uniform(self.low, self.high, (2000, len(self.home)))
        ends = np.array([[*model.joints[-1, 3:6], 0], [*model.tool[:3, 3], 0]])
        places = self.chain.spheres(postures, ends, np.full(2, len(self.home), np.intc), 0)
        lengths = 1.03 * np.linalg.norm(places[..., :3] - self.shoulder, axis=2).max(axis=0)
        self._wrist, self._forearm = inverse(model.tool)[:3] @ (*ends[0, :3], 1), lengths[0]
        self.length = float(lengths[1])
        """About the furthest that the tool gets from the shoulder."""

    def may_reach(self, targets: Matrix) -> Any:
        """For each pose of the tool, whether the wrist would be near enough to the shoulder."""
        wrists = targets[:, :3, :3] @ self._wrist + targets[:, :3, 3] - self.shoulder
        return np.einsum("ij,ij->i", wrists, wrists) < self._forearm**2

    def tool(self, configuration: Array) -> Matrix:
        pose: Matrix = self.chain.tool(configuration)
        return pose

    def solve(
        self, targets: Matrix, near: Array, thorough: bool = False
    ) -> list[tuple[int, Array]]:
        """Configurations that have the tool at one of the targets, each with that one's index.

        They are sought from `near` and from the home posture, or if `thorough` from several others.
        """
        rows = np.flatnonzero(self.may_reach(targets))
        if not len(rows):
            return []
        posture = self.turned(targets[rows, :3, 3].mean(axis=0))
        seeds = posture + self._spread if thorough else np.array([near, posture])
        found = self.chain.solve(
            targets[rows], seeds.clip(self.low, self.high), posture[:0] if thorough else posture
        )
        unwound = found - math.tau * self._turning * np.round(
            (2 * found - near - posture) / 2 / math.tau
        )
        found = np.where((self.low <= unwound) & (unwound <= self.high), unwound, found)
        alike = np.abs(found[:, :, None] - found[:, None]).max(axis=3) < _SAME
        new = np.isfinite(found[..., 0]) & ~(alike & _earlier(len(seeds))).any(axis=2)
        return list(zip(rows[np.nonzero(new)[0]].tolist(), found[new], strict=True))

    def turned(self, point: Array) -> Array:
        """The home posture, with its first joint turned towards a point."""
        (a, b, c), posture = self._axis.tolist(), self.home.copy()
        old, new = (each - self.shoulder for each in (self._facing, point))
        old -= self._axis * (old @ self._axis)
        (x, y, z), turning = old.tolist(), self._turning[0]
        posture[0] += turning * math.atan2(
            new @ (b * z - c * y, c * x - a * z, a * y - b * x), new @ old
        )
        posture[0] = min(max(posture[0], self.low[0]), self.high[0])
        return posture

    def seconds(self, start: Array, ends: Array) -> Array:
        """The time from rest to rest, along a straight line in joint space."""
        moves = np.abs(ends - start)
        cruise = (moves / self.speeds).max(axis=-1)
        ramps = moves.max(axis=-1) / self.acceleration
        seconds: Array = np.where(
            cruise**2 > ramps, cruise + ramps / (cruise + 1e-12), 2 * ramps**0.5
        )
        return seconds


@lru_cache
def _earlier(count: int) -> Any:
    return np.tri(count, k=-1, dtype=bool)
