"""Solids: boxes, cylinders and meshes, as a cell file gives them."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from strips_planner.geometry.meshes import Mesh, box_corners, cylinder_corners, read_mesh, resolve
from strips_planner.geometry.poses import Array, Matrix, Pose, Vector, apply
from strips_planner.geometry.symmetry import Symmetry
from strips_planner.model.errors import InputError, require_positive

_ALIKE = 0.0004  # metres by which a turned shape may differ, and count as the same


@dataclass(frozen=True, kw_only=True)
class Shaped:
    """The keys that give a shape."""

    box: Vector | None = None
    cylinder: tuple[float, float] | None = None
    """Its diameter, and its height along z."""
    mesh: str | None = None
    scale: float = 1.0

    def __post_init__(self) -> None:
        if sum(each is not None for each in (self.box, self.cylinder, self.mesh)) != 1:
            raise InputError("a shape needs just one of 'box', 'cylinder' and 'mesh'")
        if self.scale != 1 and not self.mesh:
            raise InputError("'scale' goes with 'mesh'")
        require_positive(scale=self.scale)
        for key, sizes in (("box", self.box), ("cylinder", self.cylinder)):
            require_positive(**{key: min(sizes or [1])})

    @cached_property
    def solid(self) -> "Solid":
        """Equal shapes share one."""
        return _solid(
            Shaped(box=self.box, cylinder=self.cylinder, mesh=self.mesh, scale=self.scale)
        )


class Solid:
    """A shape's geometry, about the middle of its bounding box."""

    def __init__(self, shape: Shaped) -> None:
        self.shape = shape
        if shape.mesh:
            points = read_mesh(resolve(shape.mesh)).vertices * shape.scale
        else:
            points = (
                box_corners(shape.box) if shape.box else cylinder_corners(*shape.cylinder or ())
            )
        self.middle: Array = (points.min(axis=0) + points.max(axis=0)) / 2
        """Where that is in a mesh's own frame."""
        self.points = points - self.middle
        x, y, z = np.ptp(points, axis=0).tolist()
        self.size: Vector = x, y, z
        self.radius = float(np.linalg.norm(self.points, axis=1).max())

    @cached_property
    def hull(self) -> Mesh:
        return Mesh.around(self.points)

    @cached_property
    def surface(self) -> Mesh:
        path = self.shape.mesh
        return Mesh(self.points, read_mesh(resolve(path)).faces) if path else self.hull

    @cached_property
    def is_convex(self) -> bool:
        return not self.shape.mesh or abs(self.surface.volume / self.hull.volume - 1) < 0.02

    @cached_property
    def symmetry(self) -> Symmetry:
        """That of its hull, which is all that a hand or a place can tell."""
        directions = np.random.default_rng(0).normal(size=(3, 200))
        directions /= np.linalg.norm(directions, axis=0)
        points = self.hull.vertices if self.shape.mesh else self.points
        extents = (points @ directions).max(axis=0)
        limit = _ALIKE if self.shape.box else _ALIKE + 0.02 * sorted(self.size)[1] / 2

        def fits(turn: Matrix) -> bool:
            turned = (apply(turn, points) @ directions).max(axis=0)
            return bool(np.abs(turned - extents).max() < limit)

        return Symmetry(fits)

    def heights(self, pose: Matrix) -> tuple[float, float]:
        """Those of its lowest and its highest point."""
        heights = self.points @ pose[2, :3]
        return float(pose[2, 3] + heights.min()), float(pose[2, 3] + heights.max())

    def contains(self, pose: Matrix, point: Array, margin: float = 0.0) -> bool:
        """Whether a point is inside its bounding box."""
        offset = (point - pose[:3, 3]) @ pose[:3, :3]
        return bool((np.abs(offset) < np.divide(self.size, 2) + margin).all())

    def has_moved(self, pose: Pose, former: Pose, distance: float) -> bool:
        """Whether it has shifted so far, or its rim has turned so far and by more than noise."""
        if math.dist(pose[:3], former[:3]) > distance:
            return True
        angle = max(distance / self.radius, 0.06)
        if abs(math.sumprod(pose[3:], former[3:])) > math.cos(angle / 2):
            return False
        return self.symmetry.angle(pose[3:], former[3:]) > angle


_solid = cache(Solid)
