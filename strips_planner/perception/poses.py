"""Steady poses from noisy detections."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from strips_planner.geometry.poses import Pose
from strips_planner.geometry.solids import Solid

WINDOW = 5  # detections in a median: more outvote more strays, but follow a move later
_NOISE = (0.002,) * 3 + (0.02,) * 4  # a median that differs by less is averaged, with this weight:
_WEIGHT = 0.2

type Point = Sequence[float]


class Frame(NamedTuple):
    """When a picture was taken, and what it shows."""

    stamp: float
    poses: dict[str, Pose]
    empty: Sequence[Point] = ()
    """The centres of places in plain view that have no part in them."""


class PoseFilter:
    """The median of each part's last few detections, so that two stray ones change nothing.

    While a part stands still, those medians are averaged. Of the orientations that look the same,
    a detection has the one nearest to the part's last.
    """

    def __init__(self, solids: Mapping[str, Solid]) -> None:
        self._solids = solids
        self._rows = {name: row for row, name in enumerate(solids)}
        self._history = np.zeros((len(self._rows), WINDOW, 7))
        self._means = np.tile((0.0, 0, 0, 1, 0, 0, 0), (len(self._rows), 1))
        self._counts = np.zeros(len(self._rows), dtype=int)
        self.poses: dict[str, Pose] = {}
        self.stamps: dict[str, float] = {}

    def add(self, stamp: float, detections: Mapping[str, Pose]) -> list[str]:
        """Take what is known, finite and newer than the last of its name, and return those."""
        kinds = defaultdict(list)
        for name, pose in detections.items():
            fresh = name in self._rows and stamp > self.stamps.get(name, -math.inf)
            if fresh and math.isfinite(sum(pose)):
                kinds[self._solids[name]].append(name)
        for solid, names in kinds.items():
            rows = np.array([self._rows[name] for name in names])
            samples = np.array([detections[name] for name in names], dtype=float)
            samples[:, 3:] = solid.symmetry.nearest(samples[:, 3:], self._means[rows, 3:])
            counts = self._counts[rows]
            if not counts.all():
                self._history[rows[counts == 0]] = samples[counts == 0, None]
            self._history[rows, counts % WINDOW] = samples
            self._counts[rows] += 1
            medians = np.sort(self._history[rows], axis=1)[:, WINDOW // 2]
            means = self._means[rows]
            steady = (np.abs(medians - means) < _NOISE).all(axis=1, keepdims=True)
            medians += steady * (counts[:, None] > 0) * (1 - _WEIGHT) * (means - medians)
            turns = medians[:, 3:]
            turns[:, 0] += 1e-12  # lest all be zero
            turns /= np.sqrt((turns * turns).sum(axis=1, keepdims=True))
            self._means[rows] = medians
            self.poses.update(zip(names, map(tuple, medians.tolist()), strict=True))
            self.stamps.update(dict.fromkeys(names, stamp))
        return [name for names in kinds.values() for name in names]

    def forget(self, name: str) -> None:
        """Start afresh from the next detection."""
        self._counts[self._rows[name]] = 0
        self.poses.pop(name, None)

    def assume(self, name: str, stamp: float, pose: Pose) -> None:
        """Start afresh from a pose, and ignore detections up to `stamp`."""
        row = self._rows[name]
        self._history[row], self._means[row], self._counts[row] = pose, pose, 1
        self.poses[name], self.stamps[name] = pose, stamp
