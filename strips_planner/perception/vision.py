"""Finding coloured cubes in a colour image and a depth image."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from strips_planner.geometry.poses import Matrix, Pose, level
from strips_planner.model.errors import InputError
from strips_planner.perception.poses import Point

TOLERANCE = 8.0
"""The degrees in RGB space by which a pixel may differ from a block's colour."""

_DISTINCT = 3.0  # the least degrees between two colours: less allows more blocks, and mistakes them
_DARK = 30  # of 255, the least brightness: less sees into shade, where noise decides the colour
_FEWEST, _MOST = 24, 250  # the points that a cube is fitted to: more are surer, and slower
_SKIN = 0.1  # how far from a face its points may lie, in edges: more bears noise, but blurs shapes
_FACE = 0.15  # the share of the points that makes a face count as seen: less trusts a sliver
# How far behind a place's centre a ray must end, in edges. A block stops it half an edge before,
# and the table half an edge behind at least, so this halves the room for errors of depth.
_BEYOND = 0.25
_PROBES = 0.2 * np.array(list(itertools.product((-1, 0, 1), (-1, 0, 1), (0, 1))))  # inside any cube
_YAWS = np.radians(np.arange(0, 90, 2))
_TURNS = np.array(
    [[[math.cos(a), math.sin(a), 0], [-math.sin(a), math.cos(a), 0], [0, 0, 1]] for a in _YAWS]
)


class Picture(NamedTuple):
    """Rectified images, with the depth registered to the colour."""

    color: NDArray[np.uint8]
    """Rows of RGB pixels."""
    depth: NDArray[np.float32]
    """Metres along the optical axis. Zero or not finite means unknown."""
    intrinsics: tuple[float, float, float, float]
    """fx, fy, cx and cy."""
    pose: Matrix
    """The optical frame in the cell's frame."""


class BlockFinder:
    """A detector of blocks by their own colours, which shade may darken but not tint.

    A block is reported only if what shows of it fixes its pose. So one that is half hidden is
    either right or missing, and a thing of the right colour but the wrong shape is passed over.
    """

    def __init__(
        self, colors: Mapping[str, Sequence[float]], size: float, tolerance: float = TOLERANCE
    ) -> None:
        if not 0 < tolerance < 90:
            raise InputError("'tolerance' must be between 0 and 90 degrees")
        self._names, self._size = list(colors), size
        self._places: dict[str, Point] = {}
        palette = np.array([*colors.values(), (1, 1, 1)], np.float32)
        palette[~palette.any(axis=1)] = 1  # black is a grey
        self._palette = palette / np.linalg.norm(palette, axis=1, keepdims=True)
        self._likeness = math.cos(math.radians(tolerance))
        titles = [*(f"'{name}'" for name in colors), "grey"]
        named = zip(titles, self._palette, strict=True)
        for (first, one), (second, other) in itertools.combinations(named, 2):
            if one @ other > math.cos(math.radians(_DISTINCT)):
                raise InputError(f"a camera cannot tell {first} from {second}; change its 'color'")

    def find(self, picture: Picture) -> dict[str, Pose]:
        points, colors = self._above_table(picture)
        brightness = np.linalg.norm(colors, axis=1)
        likeness = colors @ self._palette.T
        labels = likeness.argmax(axis=1)
        labels[(likeness.max(axis=1) < self._likeness * brightness) | (brightness < _DARK)] = -1
        eye, focal = picture.pose[:3, 3], min(picture.intrinsics[:2])
        found = {}
        for label, name in enumerate(self._names):
            clusters = _clusters(points[labels == label] / self._size)
            cubes = [cube for c in clusters if (cube := _fit(c, eye / self._size, focal))]
            if len(cubes) == 1:  # of two alike, neither is known to be the block
                x, y, z, yaw = cubes[0]
                found[name] = level(x * self._size, y * self._size, z * self._size, yaw)
        return found

    def look(self, picture: Picture) -> tuple[dict[str, Pose], list[Point]]:
        """The blocks that are found, and the places where others last were that are now empty."""
        found = self.find(picture)
        self._places |= {name: (pose[0], pose[1], pose[2]) for name, pose in found.items()}
        missed = [place for name, place in self._places.items() if name not in found]
        return found, [place for place in missed if is_empty(picture, place, self._size)]

    def _above_table(self, picture: Picture) -> tuple[Matrix, NDArray[np.float32]]:
        """The points, in the cell's frame, and their colours."""
        (fx, fy, cx, cy), pose = picture.intrinsics, picture.pose
        depth = np.nan_to_num(picture.depth, posinf=0, neginf=0)
        across = (np.arange(depth.shape[1], dtype=np.float32) - cx) / fx
        down = (np.arange(depth.shape[0], dtype=np.float32) - cy) / fy
        x, y, z, height = pose[2].tolist()
        rise = depth * (x * across + (y * down + z)[:, None])
        rows, columns = np.nonzero((rise > _SKIN * self._size - height) & (depth > 0))
        rays = np.column_stack([across[columns], down[rows], np.ones(len(rows))])
        points = rays * depth[rows, columns, None] @ pose[:3, :3].T + pose[:3, 3]
        return points, picture.color[rows, columns].astype(np.float32)


def is_empty(picture: Picture, place: Point, size: float) -> bool:
    """Whether the camera sees through where a cube would be, to whatever lies behind.

    Something in front, unknown depth and the edge of the picture all leave that open.
    """
    (fx, fy, cx, cy), pose = picture.intrinsics, picture.pose
    x, y, z = ((place + size * _PROBES - pose[:3, 3]) @ pose[:3, :3]).T
    if z.min() <= 0:
        return False
    pixels = np.rint([cy + fy * y / z, cx + fx * x / z]).astype(int)
    if (pixels < 0).any() or (pixels.max(axis=1) >= picture.depth.shape).any():
        return False
    depths = picture.depth[pixels[0], pixels[1]]
    known = np.isfinite(depths) & (depths > 0)
    return bool(known.mean() > 0.5 and (depths > z + _BEYOND * size)[known].all())


def _clusters(points: Matrix) -> list[Matrix]:
    """The few densest lumps that could hold a unit cube, thinned out."""
    clusters: list[Matrix] = []
    while len(points) >= _FEWEST and len(clusters) < 4:
        sample = _thin(points, 48)
        neighbours = (np.linalg.norm(sample[:, None] - sample, axis=2) < 1).sum(axis=1)
        near = np.linalg.norm(points - sample[neighbours.argmax()], axis=1) < 2
        clusters.append(_thin(points[near], _MOST))
        points = points[~near]
    return [cluster for cluster in clusters if len(cluster) >= _FEWEST]


def _thin(points: Matrix, count: int) -> Matrix:
    """A sample of the points. It is random, since every nth pixel could lie in a few columns."""
    return np.random.default_rng(0).choice(points, min(count, len(points)), replace=False)


def _fit(points: Matrix, eye: Matrix, focal: float) -> tuple[float, ...] | None:
    """The place and yaw of the level unit cube with these points on its faces to the eye."""
    middle = points.mean(axis=0)
    # For each yaw, the cube's axes, each pointing to the eye's side.
    axes = _TURNS * np.where(_TURNS @ (eye - middle) < 0, -1, 1)[:, :, None]
    along = axes @ (points - middle).T
    strays = len(points) // 50
    ordered = np.sort(along, axis=2)
    back, front = ordered[:, :, strays], ordered[:, :, -1 - strays]
    depths = front[:, :, None] - along
    misfits = np.abs(depths).min(axis=1) + np.maximum(depths - 1, 0).sum(axis=1)
    best = int(misfits.mean(axis=1).argmin())
    if np.mean(misfits[best] < 2 * _SKIN) < 0.9:
        return None
    pixel = float(np.linalg.norm(eye - middle)) / focal
    on_face = depths[best] < 1.5 * _SKIN
    on_face &= on_face.sum(axis=0) == 1  # a point on an edge tells nothing of either face
    extents = front[best] - back[best]
    spanned = extents > max(1 - 1.5 * pixel - _SKIN, 0.7)
    faced = on_face.mean(axis=1) > _FACE
    if not (spanned.any() and (spanned | faced).all()) or extents.max() > 1 + 3 * _SKIN:
        return None
    center = (front[best] + back[best]) / 2
    for axis in np.flatnonzero(faced):
        center[axis] = np.median(along[best, axis, on_face[axis]]) - 0.5
    x, y, z = (middle + center @ axes[best]).tolist()
    return x, y, z, float(_YAWS[best])
