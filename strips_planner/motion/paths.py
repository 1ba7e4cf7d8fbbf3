"""Paths in joint space: RRT-Connect, shortcuts, and corners that are rounded off."""

import itertools
import math

import numpy as np

from strips_planner.geometry.poses import Array
from strips_planner.motion.collisions import Checker
from strips_planner.motion.kinematics import Kinematics

_STRIDE = 0.7  # radians by which a tree grows: more crosses open space sooner, and fails more often
_SHORTCUTS = 90  # random ones that are tried: more shorten a path further, and take longer
_BEADS = 9  # about the number of pieces that a path is cut into for that
_ROOM = 0.012  # metres
_CHORD, _BEND = 0.06, 0.25  # a rounded corner has a chord for so many radians of motion, or of turn
_SWING = 0.3  # the radians before a corner in which an arm at full speed can turn it
_SCALES = (1, 1), (1, 0.5), (0.5, 1), (0.5, 0.5), (0.25, 0.25), (0.1, 0.1), (0.02, 0.02)


class _Tree:
    def __init__(self, roots: Array, size: int) -> None:
        self.nodes = np.empty((size + len(roots), roots.shape[1]))
        self.nodes[: len(roots)] = roots
        self.parents = [-1] * len(roots)

    def nearest(self, point: Array) -> int:
        offsets = self.nodes[: len(self.parents)] - point
        return int(np.einsum("ij,ij->i", offsets, offsets).argmin())

    def add(self, point: Array, parent: int) -> int:
        self.nodes[len(self.parents)] = point
        self.parents.append(parent)
        return len(self.parents) - 1

    def branch(self, node: int) -> list[Array]:
        """From a node to its root."""
        points = []
        while node >= 0:
            points.append(self.nodes[node])
            node = self.parents[node]
        return points


def connect(
    kinematics: Kinematics,
    checker: Checker,
    starts: Array,
    goals: Array,
    samples: int,
    seed: int = 0,
) -> list[Array] | None:
    """Corners from a start to a goal, by RRT-Connect. The same query gives the same path.

    Samples are drawn around the ends at first, and ever more widely, which keeps detours small.
    """
    for goal in goals:
        if checker.is_clear([starts[0], goal]):
            return [starts[0], goal]
    random = np.random.default_rng(seed)
    trees = _Tree(starts, samples), _Tree(goals, samples)
    ends = np.vstack([starts, goals])
    low, high = ends.min(axis=0), ends.max(axis=0)
    spread = np.minimum(0.5 + np.arange(samples)[:, None] / 60, 4)
    bounds = np.maximum(low - spread, kinematics.low), np.minimum(high + spread, kinematics.high)
    edge = np.empty((2, len(low)))
    for sample in random.uniform(np.minimum(*bounds), bounds[1]):
        side = int(len(trees[1].parents) < len(trees[0].parents))
        grown, other = trees[side], trees[1 - side]
        edge[1] = near = grown.nodes[parent := grown.nearest(sample)]
        stride = _STRIDE * random.choice((0.3, 1, 1)) if len(grown.parents) < 8 else _STRIDE
        edge[0] = near + (sample - near) * min(1, stride / np.linalg.norm(sample - near))
        if not checker.is_free(edge[0]) or checker.sweep(edge) >= 0:
            continue
        node = grown.add(edge[0], parent)
        edge[1] = edge[0]
        edge[0] = other.nodes[joint := other.nearest(edge[1])]
        if checker.sweep(edge) < 0:
            corners = [*reversed(grown.branch(node)), *other.branch(joint)]
            return corners[::-1] if side else corners
    return None


def skip_corners(checker: Checker, corners: list[Array]) -> list[Array]:
    """Go straight from each corner to the furthest one in sight."""
    kept, index = [corners[0]], 0
    while index < len(corners) - 1:
        later = range(len(corners) - 1, index + 1, -1)
        index = next((k for k in later if checker.is_clear([kept[-1], corners[k]])), index + 1)
        kept.append(corners[index])
    return kept


def shorten(checker: Checker, corners: list[Array]) -> list[Array]:
    """Pull a path taut by partial shortcuts: over a random stretch, some joints go straight.

    It is kept further from things than it need be, so that its corners can be rounded off.
    """
    corners = skip_corners(checker, corners)
    if len(corners) < 3:
        return corners
    roomy, path = checker.widened(_ROOM), np.array(corners)
    checker = roomy if all(map(roomy.is_free, path[[0, -1]])) else checker
    lengths = np.abs(np.diff(path, axis=0)).max(axis=1)
    path = split(path, lengths * _BEADS / lengths.sum())
    random = np.random.default_rng(0)
    stretches = np.sort(random.integers(-1, len(path) + 1, (_SHORTCUTS, 2)).clip(0, len(path) - 1))
    chosen = random.random((_SHORTCUTS, path.shape[1])) < random.choice(
        (0.3, 0.6, 1), (_SHORTCUTS, 1)
    )
    shares = random.choice((0.4, 1), (_SHORTCUTS, 1))
    for (first, last), pulls in zip(stretches.tolist(), chosen * shares, strict=True):
        if last - first > 1:
            old = path[first : last + 1]
            line = old[0] + np.arange(len(old))[:, None] / (len(old) - 1) * (old[-1] - old[0])
            change = (line - old) * pulls
            new = old + change
            free = np.abs(change).max() > 0.02 and checker.is_free(new[len(old) // 2])
            if free and checker.sweep(new) < 0:
                old[:] = new
    return skip_corners(checker, list(path))


def round_off(checker: Checker, corners: list[Array]) -> Array:
    """The path with a parabola for each corner, as wide as there is room for."""
    corners = [
        corners[0],
        *(b for a, b in itertools.pairwise(corners) if np.abs(b - a).max() > 1e-6),
    ]
    points = [corners[0][None]]
    for index, corner in enumerate(corners[1:-1], 1):
        back = (corners[index - 1] - corner) * (1 if index == 1 else 0.5)
        on = (corners[index + 1] - corner) * (1 if index == len(corners) - 2 else 0.5)
        before, after = np.abs(back).max(), np.abs(on).max()
        longest = max(_SWING, 1.5 * min(before, after))  # a lopsided one is sharp at its short end
        back, on = back * min(1, longest / before), on * min(1, longest / after)
        angle = math.acos(min(max(-back @ on / math.sqrt((back @ back) * (on @ on)), -1), 1))
        for first, second in _SCALES:
            reach = 2 * max(first * np.abs(back).max(), second * np.abs(on).max())
            chords = math.ceil(max(reach / _CHORD, angle / _BEND, 2))
            shares = np.arange(chords + 1)[:, None] / chords
            arc = corner + first * back * (1 - shares) ** 2 + second * on * shares**2
            if checker.sweep(arc) < 0:
                break
        points.append(arc)
    return without_repeats(np.vstack([*points, corners[-1]]))


def without_repeats(path: Array) -> Array:
    return path[np.append(True, np.abs(np.diff(path, axis=0)).max(axis=1, initial=0) > 1e-7)]


def split(path: Array, pieces: Array) -> Array:
    """Cut each segment into at least so many equal pieces."""
    counts = np.maximum(np.ceil(pieces), 1).astype(int)
    segments = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(segments)) - (counts.cumsum() - counts)[segments]) / counts[segments]
    return np.vstack(
        [path[segments] + shares[:, None] * np.diff(path, axis=0)[segments], path[-1:]]
    )
