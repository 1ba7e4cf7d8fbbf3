"""Routes: from where an arm is, down onto a pose from above, and out again to its refuge."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Array
from strips_planner.motion.kinematics import Kinematics

STEP, SWEEP = 0.125, 0.045
"""The most radians that a joint turns between two waypoints, and about the most metres that a link
moves. Less makes more spheres to reserve; more would slip through the reservations' margin."""

_STRIDE = 0.09  # between the poses that inverse kinematics solves
_TURN = 0.4  # the same, for the tool's yaw
_HEADROOM = 0.035  # under a carried block
_EXACT, _ROUGH = 0.0003, 0.004  # tolerances at the work pose, and on the way


class _Style(NamedTuple):
    berth: float
    """A leg goes over the stacks that it passes within this share of the cell's spacing."""
    lean: float = 0.0
    """How far the base ends up turned past the tool, which swings the wrist clear of a tower."""


_DIRECT, _WIDE = _Style(0.85), _Style(1.6)
_STYLES = (_DIRECT, *[_DIRECT._replace(lean=lean) for lean in (0.6, -0.6, 1, -1)], _WIDE)


class NoRoute(Exception):
    """The lack of a route. The message says what is in the way."""


@dataclass(frozen=True, eq=False)
class Route:
    """Waypoints in joint space. The arm does its work at `work` and has left it by `lifted`."""

    path: Array
    work: int = 0
    lifted: int = 0


class Router:
    """A path planner around the blocks. The other arms are left to the reservations."""

    def __init__(self, cell: Cell, arm: str, kinematics: Kinematics) -> None:
        self._kinematics = kinematics
        self._size, self._spacing = cell.block_size, cell.spacing
        self._base = np.array(cell.mount(arm).base[:2])
        self._refuge = cell.robot(arm).refuge
        self._home = np.array(cell.robot(arm).home)
        home = kinematics.pose(self._home)
        self._facing = math.atan2(home[1] - self._base[1], home[0] - self._base[0])
        self._twist = home[3] - self._facing

    def to_work(
        self, start: Array, target: Pose, blocks: Mapping[str, Pose], loaded: bool
    ) -> Route:
        """A route on which the arm puts down its load at `target`, or else takes one there.

        Blocks are cubes, so any quarter turn of the target's yaw will do.
        """
        rest = self._bearing(np.array(target)) + self._twist
        nearest = rest + math.remainder(target[3] - rest, math.pi / 2)
        quarter = math.copysign(math.pi / 2, rest - nearest)
        failures = []
        for style, yaw in itertools.product(_STYLES, (nearest, nearest + quarter)):
            try:
                end = np.array([*target[:3], yaw])
                way_in = self._leg(start, end, blocks, loaded, style, target[2] + self._size / 2)
                way_out = self._way_out(way_in[-1], blocks, not loaded)
            except NoRoute as failure:
                failures.append(failure)
                continue
            height = target[2] + self._size
            lifted = next(i for i, q in enumerate(way_out) if self._kinematics.pose(q)[2] > height)
            work = len(way_in) - 1
            return Route(np.vstack([way_in, way_out[1:]]), work, work + lifted)
        raise failures[0]

    def to_refuge(self, start: Array, blocks: Mapping[str, Pose], loaded: bool) -> Route:
        return Route(self._way_out(start, blocks, loaded))

    def _way_out(self, start: Array, blocks: Mapping[str, Pose], loaded: bool) -> Array:
        here = np.array(self._kinematics.pose(start))
        bearing = self._bearing(here)
        x, y = self._base + self._refuge * np.array([math.cos(bearing), math.sin(bearing)])
        height = max(here[2] + self._size + _HEADROOM, self._refuge / 2)
        end = np.array([x, y, height, bearing + self._twist])
        try:
            return self._leg(start, end, blocks, loaded, _DIRECT)
        except NoRoute:
            return self._leg(start, end, blocks, loaded, _WIDE)

    def _leg(
        self,
        start: Array,
        end: Array,
        blocks: Mapping[str, Pose],
        loaded: bool,
        style: _Style,
        top: float | None = None,
    ) -> Array:
        """A smooth path to `end`, from above if something there reaches up to `top`."""
        here = np.array(self._kinematics.pose(start))
        track = self._track(here, end)
        tops = [(x, y, z + self._size / 2) for x, y, z, _ in blocks.values()]
        if top is None:
            tops.append((here[0], here[1], here[2] + self._size / 2))
        else:
            tops.append((end[0], end[1], top - self._size * loaded))
        track[:, 2] = self._heights(track, np.array(tops), style.berth, here[2], end[2])
        here[3] = track[0, 3]
        up, down = _column(here, track[0]), _column(track[-1], end)
        poses = [*up, *track[1:], *down]
        lean = start[0] - self._home[0] - (self._bearing(here) - self._facing)
        leans = np.interp(
            range(len(poses)), [len(up) - 1, len(poses) - len(down) - 1], [lean, style.lean]
        )
        corners = [start]
        for index, pose in enumerate(poses):
            tolerance = _EXACT if top is not None and index == len(poses) - 1 else _ROUGH
            turn = self._bearing(pose) - self._facing + leans[index]
            corner = self._kinematics.solve(pose, corners[-1], tolerance, turn)
            if corner is None:
                raise NoRoute("it is out of reach")
            corners.append(corner)
        # Rounding twice leaves steps of a quarter of those between the corners.
        path = _round(_round(self._kinematics.subdivide(np.array(corners), 4 * STEP, 4 * SWEEP)))
        if obstacle := self._kinematics.obstacle(path, blocks, loaded):
            raise NoRoute(f"the arm would hit {obstacle}")
        return path

    def _track(self, start: Array, end: Array) -> Array:
        """Poses along a line, which bends around the base rather than pass close to it."""
        length = math.dist(start[:2], end[:2])
        rest = self._bearing(start) + self._twist
        yaw = rest + math.remainder(start[3] - rest, math.tau)
        count = math.ceil(max(length / _STRIDE, abs(end[3] - yaw) / _TURN, 1))
        (r0, b0), (r1, b1) = (
            (math.dist(p[:2], self._base), self._bearing(p)) for p in (start, end)
        )
        share = np.linspace(0, 1, count + 1)
        line = np.linspace(start[:2], end[:2], count + 1) - self._base
        radius = np.maximum(np.hypot(*line.T), min(self._refuge, r0, r1))
        bearing = b0 + share * (b1 - b0)
        xy = self._base + radius[:, None] * np.column_stack([np.cos(bearing), np.sin(bearing)])
        return np.column_stack([xy, np.zeros(count + 1), yaw + share * (end[3] - yaw)])

    def _heights(self, track: Array, tops: Array, berth: float, first: float, last: float) -> Array:
        """The height of a string pulled taut over whatever stands near the track."""
        distances = np.linalg.norm(track[:, None, :2] - tops[None, :, :2], axis=2)
        near = distances < berth * self._spacing
        floor = np.where(near, tops[:, 2], 0).max(axis=1) + self._size / 2 + _HEADROOM
        floor[0], floor[-1] = max(floor[0], first), max(floor[-1], last)
        heights = floor.copy()
        for index in range(1, len(floor) - 1):
            slopes = (floor[index:] - heights[index - 1]) / np.arange(1, len(floor) - index + 1)
            heights[index] = heights[index - 1] + slopes.max()
        return np.asarray(heights)

    def _bearing(self, pose: Array) -> float:
        """The direction from the base, within half a turn of that of the arm at home."""
        x, y = pose[:2] - self._base
        return self._facing + math.remainder(math.atan2(y, x) - self._facing, math.tau)


def _column(start: Array, end: Array) -> Array:
    """The poses after `start` on a vertical line to `end`; none if they all but coincide."""
    rise = abs(end[2] - start[2])
    return np.linspace(start, end, math.ceil(rise / _STRIDE) + 1)[1:] if rise > 0.01 else start[:0]


def _round(path: Array) -> Array:
    """Cut every corner by Chaikin's rule. The ends stay, and so do the joint limits."""
    cuts = np.stack([0.75 * path[:-1] + 0.25 * path[1:], 0.25 * path[:-1] + 0.75 * path[1:]], 1)
    return np.vstack([path[:1], cuts.reshape(-1, path.shape[1]), path[-1:]])
