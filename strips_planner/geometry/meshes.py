"""Triangle meshes: finding and reading their files, and making them of simple shapes."""

import itertools
import math
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from strips_planner.geometry.poses import Array
from strips_planner.model.errors import InputError

_SIDES = 24  # of the prism around a cylinder: more fit it better, and slow every check


class Mesh(NamedTuple):
    """Vertices, and triangles of their indexes."""

    vertices: Array
    faces: NDArray[np.intp]

    @classmethod
    def around(cls, points: Array) -> Self:
        """The convex hull, with its faces turned outwards. Flat points are given some depth."""
        from scipy.spatial import ConvexHull  # noqa: PLC0415 (it is slow to import)

        centered = points - points.mean(axis=0)
        spreads, axes = np.linalg.eigh(centered.T @ centered / len(points))
        for axis in axes.T[spreads < 1e-12]:
            points = np.vstack([points - 1e-5 * axis, points + 1e-5 * axis])
        hull = ConvexHull(points)
        kept, faces = np.unique(hull.simplices, return_inverse=True)
        mesh = cls(points[kept], faces.reshape(-1, 3))
        inward = (mesh.normals * hull.equations[:, :3]).sum(axis=1) < 0
        mesh.faces[inward] = mesh.faces[inward, ::-1]
        return mesh

    @property
    def normals(self) -> Array:
        """Each is twice as long as its face is large."""
        a, b, c = self.vertices[self.faces.T]
        return np.cross(b - a, c - a)

    @property
    def volume(self) -> float:
        return abs(float((self.normals * self.vertices[self.faces[:, 0]]).sum())) / 6

    def clipped(self, axis: Array, low: float, high: float) -> Array:
        """The corners of the part of its surface that lies between two heights along an axis."""
        ends = self.vertices[np.stack([self.faces.ravel(), np.roll(self.faces, 1, 1).ravel()])]
        (first, second), heights = ends @ axis, self.vertices @ axis
        corners = [self.vertices[(heights >= low) & (heights <= high)]]
        for height in (low, high):
            cut = (first - height) * (second - height) < 0
            shares = (height - first[cut]) / (second - first)[cut]
            corners.append(ends[0, cut] + shares[:, None] * (ends[1] - ends[0])[cut])
        return np.vstack(corners)

    def to_obj(self) -> str:
        vertices = [f"v {x} {y} {z}\n" for x, y, z in self.vertices.tolist()]
        units = self.normals / (np.linalg.norm(self.normals, axis=1, keepdims=True) + 1e-18)
        normals = [f"vn {x} {y} {z}\n" for x, y, z in units.tolist()]
        faces = enumerate((self.faces + 1).tolist(), 1)
        return "".join(
            [*vertices, *normals, *(f"f {a}//{n} {b}//{n} {c}//{n}\n" for n, (a, b, c) in faces)]
        )


def box_corners(size: Sequence[float]) -> Array:
    return np.array(list(itertools.product(*((-each / 2, each / 2) for each in size))))


def cylinder_corners(diameter: float, height: float) -> Array:
    """Those of a prism around it, which has a face on each side."""
    angles = (np.arange(_SIDES) + 0.5) * math.tau / _SIDES
    radius = diameter / 2 / math.cos(math.pi / _SIDES)
    ring = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.array([(x, y, side * height / 2) for x, y in ring for side in (-1, 1)])


def sphere_corners(diameter: float) -> Array:
    """Those of a polyhedron around it."""
    angles = (np.arange(_SIDES // 4) + 0.5) * math.tau / _SIDES
    size = diameter / math.cos(math.pi / _SIDES)
    return np.vstack([cylinder_corners(size * math.cos(a), size * math.sin(a)) for a in angles])


@cache
def read_mesh(path: Path) -> Mesh:
    """The triangles of an STL, OBJ, DAE or other file that Assimp reads."""
    import coal  # noqa: PLC0415 (a cell without meshes is read without it)

    if not path.is_file():
        raise InputError(f"{path}: the mesh is missing")
    try:
        model = coal.MeshLoader().load(str(path))
    except (ValueError, RuntimeError):
        raise InputError(f"{path}: not a mesh that can be read; use STL, OBJ or DAE") from None
    triangles = map(model.tri_indices, range(model.num_tris))
    faces = np.array([(each[0], each[1], each[2]) for each in triangles], dtype=np.intp)
    if not len(faces) or not np.isfinite(model.vertices()).all():
        raise InputError(f"{path}: the mesh has no triangles, or a vertex that is no number")
    vertices, renumbered = np.unique(model.vertices(), axis=0, return_inverse=True)
    return Mesh(vertices, renumbered.ravel()[faces])


def find_package(name: str) -> Path:
    """The share folder of a package, from a ROS workspace or from a PyPI wheel."""
    prefixes = [Path(p) for p in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if p]
    for prefix in [*prefixes, *(Path(entry, "cmeel.prefix") for entry in sys.path)]:
        if (folder := prefix / "share" / name).is_dir():
            return folder
    raise InputError(f"'{name}' is not found; install the package '{name}' or source its workspace")


def resolve(url: str, folder: Path = Path()) -> Path:
    """The file of a path or a `package://` URL."""
    if not url.startswith("package://"):
        return (folder / Path(url.removeprefix("file://")).expanduser()).absolute()
    package, _, rest = url.removeprefix("package://").partition("/")
    return find_package(package) / rest
