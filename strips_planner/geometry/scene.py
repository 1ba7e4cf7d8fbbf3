"""What stands in a cell besides the arms: obstacles, parts, and the places and zones for parts."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from strips_planner.files.yaml_reader import Name
from strips_planner.geometry.poses import ZERO, Matrix, Vector, to_pose, transform
from strips_planner.geometry.solids import Shaped, Solid
from strips_planner.model.errors import InputError, require_positive

ELSEWHERE = "elsewhere"
"""The zone of a part that lies in no place and no other zone."""

_ASKEW = 0.35  # radians by which a part may be turned in its place


@dataclass(frozen=True, kw_only=True)
class Posed:
    """The keys that give a pose. `yaw` is short for an `rpy` with no roll and no pitch."""

    position: Vector
    rpy: Vector = ZERO
    yaw: float = 0.0

    def __post_init__(self) -> None:
        check_angles(self.rpy, self.yaw)

    @cached_property
    def frame(self) -> Matrix:
        return transform(self.position, self.rpy if any(self.rpy) else (0, 0, self.yaw))


def check_angles(rpy: Vector, yaw: float) -> None:
    if any(rpy) and yaw:
        raise InputError("give 'rpy' or 'yaw', not both")
    if (angle := max((*rpy, yaw), key=abs)) and abs(angle) > 2 * math.tau:
        raise InputError(f"angles are in radians, but {angle:g} looks like degrees")


@dataclass(frozen=True, kw_only=True)
class Obstacle(Shaped, Posed):
    """A thing that never moves. `position` is its centre, or a mesh's own origin."""

    color: Vector = (0.6, 0.62, 0.66)

    def __post_init__(self) -> None:
        Shaped.__post_init__(self)
        Posed.__post_init__(self)

    @cached_property
    def pose(self) -> Matrix:
        """That of its solid."""
        pose: Matrix = self.frame @ transform(self.solid.middle.tolist())
        return pose


@dataclass(frozen=True, kw_only=True)
class GivenGrasp(Posed):
    """Where the tool is in a part's frame as it holds the part."""

    position: Vector = ZERO
    width: float | None = None


@dataclass(frozen=True, kw_only=True)
class Part(Shaped):
    """A thing that hands move. Its pose is that of the middle of its bounding box, with z up."""

    mass: float = 0.05
    color: Vector = (0.7, 0.7, 0.7)
    grasps: tuple[GivenGrasp, ...] = ()
    start: Name | tuple[Name, ...] = ()
    """The places and zones in which a simulation may put it at first."""
    type: Name = Name("part")  # noqa: RUF009 (it is text)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(mass=self.mass)

    @property
    def starts(self) -> tuple[str, ...]:
        return (self.start,) if isinstance(self.start, str) else self.start


@dataclass(frozen=True, kw_only=True)
class Place(Posed):
    """Room for one part, which stands there with the middle of its base and along its axes."""

    any_yaw: bool = False
    tolerance: float = 0.015
    type: Name = Name("place")  # noqa: RUF009

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(tolerance=self.tolerance)

    def seat(self, solid: Solid) -> Matrix:
        """The pose of a part that stands here."""
        pose: Matrix = self.frame @ transform((0, 0, solid.size[2] / 2))
        return pose

    def misfit(self, solid: Solid, pose: Matrix) -> float:
        """How far a part is from standing here. Up to 1 is within the tolerance."""
        seat = self.seat(solid)
        if (shift := math.dist(pose[:3, 3], seat[:3, 3]) / self.tolerance) > 2:
            return shift
        if self.any_yaw:
            upright = float((solid.symmetry.turns[:, :3, 2] @ pose[:3, :3].T @ seat[:3, 2]).max())
            return max(shift, math.acos(min(upright, 1)) / _ASKEW)
        return max(shift, solid.symmetry.angle(to_pose(pose)[3:], to_pose(seat)[3:]) / _ASKEW)


@dataclass(frozen=True)
class Zone:
    """A level rectangle with a grid of places, among which an arm chooses. Two numbers put its
    `center` on the table."""

    center: tuple[float, ...]
    size: tuple[float, float]
    yaw: float = 0.0
    spacing: float | None = None
    type: Name = Name("zone")  # noqa: RUF009

    def __post_init__(self) -> None:
        if len(self.center) not in (2, 3):
            raise InputError("'center' needs two numbers, or three")
        require_positive(size=min(self.size), spacing=1 if self.spacing is None else self.spacing)
        check_angles(ZERO, self.yaw)

    @cached_property
    def frame(self) -> Matrix:
        return transform((*self.center, 0)[:3], (0, 0, self.yaw))

    @property
    def height(self) -> float:
        return (*self.center, 0)[2]

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        x, y, cos, sin = (
            x - self.center[0],
            y - self.center[1],
            math.cos(self.yaw),
            math.sin(self.yaw),
        )
        along, across = abs(x * cos + y * sin), abs(y * cos - x * sin)
        return along <= self.size[0] / 2 + margin and across <= self.size[1] / 2 + margin

    def overlaps(self, other: "Zone") -> bool:
        """By the separating axis theorem."""
        if abs(self.height - other.height) > 1e-3:
            return False
        axes = np.hstack([self.frame[:2, :2], other.frame[:2, :2]])
        reaches = np.abs(axes.T @ axes) @ (*self.size, *other.size) / 2
        apart = np.abs(np.subtract(self.center[:2], other.center[:2]) @ axes)
        return bool((apart < reaches - 1e-9).all())

    def spots(self, spacing: float, finer: int = 1) -> list[Place]:
        """A centred grid of places. A `finer` one has the same outer ones, and more between."""

        def row(size: float) -> list[float]:
            last = (max(1, math.floor(size / spacing + 1e-6)) - 1) * finer
            return [spacing / finer * (index - last / 2) for index in range(last + 1)]

        xs, ys = map(row, self.size)
        points = [(self.frame @ (x, y, 0, 1)).tolist() for x in xs for y in ys]
        return [Place(position=(x, y, z), yaw=self.yaw) for x, y, z, _ in points]
