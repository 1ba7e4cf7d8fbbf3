"""Steady poses from noisy detections."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from strips_planner.model.pose import Pose

WINDOW = 5  # detections in a median: more outvote more strays, but follow a move later

type Point = tuple[float, float, float]


class Frame(NamedTuple):
    """When a picture was taken, and what it shows."""

    stamp: float
    poses: dict[str, Pose]
    empty: Sequence[Point] = ()
    """The centres of places in plain view that have no block in them."""


class PoseFilter:
    """The median of each thing's last few detections, so that two stray ones change nothing.

    Yaws are taken modulo a quarter turn.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._rows = {name: row for row, name in enumerate(names)}
        self._history = np.zeros((len(self._rows), WINDOW, 5))
        self._counts = np.zeros(len(self._rows), dtype=int)
        self.poses: dict[str, Pose] = {}
        self.stamps: dict[str, float] = {}

    def add(self, stamp: float, detections: Mapping[str, Pose]) -> list[str]:
        """Take what is known, finite and newer than the last of its name, and return those."""
        names = [
            name
            for name, pose in detections.items()
            if name in self._rows
            and stamp > self.stamps.get(name, -math.inf)
            and math.isfinite(sum(pose))
        ]
        if not names:
            return names
        rows = np.array([self._rows[name] for name in names])
        samples = np.array([_sample(detections[name]) for name in names])
        new = self._counts[rows] == 0
        self._history[rows[new]] = samples[new, None]
        self._history[rows, self._counts[rows] % WINDOW] = samples
        self._counts[rows] += 1
        medians = np.sort(self._history[rows], axis=1)[:, WINDOW // 2].tolist()
        for name, (x, y, z, cosine, sine) in zip(names, medians, strict=True):
            self.poses[name], self.stamps[name] = (x, y, z, math.atan2(sine, cosine) / 4), stamp
        return names

    def forget(self, name: str) -> None:
        """Start afresh from the next detection."""
        self._counts[self._rows[name]] = 0
        self.poses.pop(name, None)

    def assume(self, name: str, stamp: float, pose: Pose) -> None:
        """Start afresh from a pose, and ignore detections up to `stamp`."""
        self._history[self._rows[name]] = _sample(pose)
        self.poses[name], self.stamps[name] = pose, stamp


def _sample(pose: Pose) -> tuple[float, ...]:
    return *pose[:3], math.cos(4 * pose[3]), math.sin(4 * pose[3])
