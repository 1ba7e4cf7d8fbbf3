"""How far two bodies are from standing in a relation, and facts that do not flicker."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from strips_planner.geometry.poses import Matrix, Vector


class Body(NamedTuple):
    """An object or a region, as a predicate's function gets it."""

    name: str
    pose: Matrix
    """A 4 by 4 matrix."""
    size: Vector

    @property
    def position(self) -> Matrix:
        return self.pose[:3, 3]

    @property
    def rotation(self) -> Matrix:
        return self.pose[:3, :3]


def in_region(body: Body, region: Body) -> float:
    """How far the body's centre is outside the region; negative inside."""
    return float(_beyond(body.position - region.position, region).max())


def near(body: Body, other: Body) -> float:
    """The distance between the centres. A region with no height has none of its own."""
    axes = 2 if math.inf in (body.size[2], other.size[2]) else 3
    return math.dist(body.position[:axes].tolist(), other.position[:axes].tolist())


def on_top_of(upper: Body, lower: Body, gap: float) -> float:
    """How far `upper` is from having its centre over `lower`, and its base within `gap` of it."""
    offset = upper.position - lower.position
    heights = sum(float(np.abs(body.rotation[2]) @ body.size) for body in (upper, lower))
    sides = np.delete(_beyond(offset * (1, 1, 0), lower), np.abs(lower.rotation[2]).argmax())
    excess = float(max(abs(offset[2] - heights / 2) - gap, sides.max()))
    return excess if offset[2] > 0 else math.inf


def _beyond(offset: Matrix, box: Body) -> Matrix:
    beyond: Matrix = np.abs(offset @ box.rotation) - np.divide(box.size, 2)
    return beyond


class SchmittTrigger:
    """A Schmitt trigger: a fact changes once its measure is `hysteresis` past the threshold.

    So a robot that crosses from one room into the next is never in both.
    """

    def __init__(self, hysteresis: float) -> None:
        self._hysteresis = hysteresis
        self._states: dict[Hashable, bool] = {}

    def holds(self, fact: Hashable, excess: float) -> bool:
        """Whether the fact holds, given an `excess` that is negative on the true side."""
        if fact not in self._states or abs(excess) >= self._hysteresis:
            self._states[fact] = excess < 0
        return self._states[fact]
