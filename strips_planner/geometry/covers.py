"""Covering a convex shape with a few spheres."""

import itertools
import math

import numpy as np

from strips_planner.geometry.meshes import Mesh
from strips_planner.geometry.poses import Array

_SLICE = 0.045  # a sphere for each such length: less fits better, and makes more to check
_MOST = 12  # along one axis
_SMALLEST = 0.015  # a smaller sphere could slip through between two waypoints


def cover(hull: Mesh) -> Array:
    """Spheres (x, y, z, radius) that leave out no point of the shape."""
    centroids = hull.vertices[hull.faces].mean(axis=1)
    areas = np.linalg.norm(hull.normals, axis=1)
    axes = np.linalg.eigh(np.cov(centroids.T, aweights=areas))[1].T
    extents = np.ptp(hull.vertices @ axes.T, axis=0)
    (thickness, width, length), (_, across, along) = np.sort(extents), axes[extents.argsort()]
    rows = math.ceil(width / max(1.3 * thickness, _SLICE))
    pieces = _slices(hull, along, math.ceil(length / max(_SLICE, 0.45 * thickness)))
    if rows > 1:
        pieces = [each for piece in pieces for each in _slices(Mesh.around(piece), across, rows)]
    spheres = np.array([enclose(piece) for piece in pieces])
    spheres[:, 3] = spheres[:, 3].clip(_SMALLEST)
    return spheres


def enclose(points: Array, radii: Array | float = 0.0) -> Array:
    """A small sphere around points, or around spheres, by the method of Badoiu and Clarkson."""
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    best = np.append(center, math.inf)
    for step in range(4, 24):
        distances = np.sqrt(((points - center) ** 2).sum(axis=1)) + radii
        if distances[furthest := distances.argmax()] < best[3]:
            best[:3], best[3] = center, distances[furthest]
        center = center + (points[furthest] - center) / (2 * step)
    return best


def _slices(hull: Mesh, axis: Array, count: int) -> list[Array]:
    heights = hull.vertices @ axis
    cuts = np.linspace(heights.min() - 1e-9, heights.max() + 1e-9, min(count, _MOST) + 1)
    return [hull.clipped(axis, low, high) for low, high in itertools.pairwise(cuts)]
