# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The first collision along a path, by conservative advancement.

A body that is some way from an obstacle cannot touch it before it has moved so far, and that pair
is not looked at until then. Spheres bound each distance from below, and only near misses are
measured exactly. So a path is clear between the checks too, by the margin less half of `GIVE`.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, fabs, sqrt
from cython.cimports.strips_planner.motion.chain import Chain, Frames, compose, move

GIVE = cython.declare(cython.double, 0.004)
AMPLE = cython.declare(cython.double, 0.06)  # room for which one sphere around a body will do
SCANT = cython.declare(cython.double, 0.01)  # and that for which its several spheres will not

CROWD, ITSELF = -1, -2
"""What is hit, if no obstacle."""


@cython.final
@cython.cclass
class Sweeper:
    """An arm's bodies among obstacles, and among a crowd of spheres that stands for other arms.

    `rig` has, for each body: in `bodies` its carrier and the range of its `spheres`, in `bounds`
    one sphere around those, and in `levers` the most that it moves for a radian of each joint.
    Its `pairs` of bodies must keep `self_margin` apart. A row of `boxes` has the inverse of an
    obstacle's pose, and half the size of its bounding box. `margins` has a row for each body, and
    a column for each obstacle and lastly for the crowd; a negative one is not checked.
    `exact(body, other)` is the distance to an obstacle, or to the body `~other`, at `poses`.
    """

    poses = cython.declare(object, visibility="readonly")
    body = cython.declare(cython.int, visibility="readonly")
    other = cython.declare(cython.int, visibility="readonly")
    chain: Chain
    frames: Frames
    shown: cython.double[:, ::1]
    bodies: cython.int[:, ::1]
    pairs: cython.int[:, ::1]
    spheres: cython.double[:, ::1]
    bounds: cython.double[:, ::1]
    levers: cython.double[:, ::1]
    boxes: cython.double[:, ::1]
    margins: cython.double[:, ::1]
    crowd: cython.double[:, ::1]
    due: cython.double[:, ::1]
    clocks: cython.double[:, ::1]
    moved: cython.double[:, ::1]
    self_margin: cython.double
    tolerance: cython.double
    exact: object

    def __init__(
        self, chain: Chain, rig: Any, boxes: Any, margins: Any, crowd: Any, exact: Any
    ) -> None:
        self.chain, self.boxes, self.margins, self.crowd = chain, boxes, margins, crowd
        self.bodies, self.spheres, self.bounds = rig.bodies, rig.spheres, rig.bounds
        self.levers, self.pairs, self.self_margin = rig.levers, rig.pairs, rig.self_margin
        self.tolerance, self.exact = rig.tolerance, exact
        self.shown = self.poses = np.empty((chain.size + 1, 12))
        self.due, self.moved = np.empty(margins.shape), np.empty(rig.spheres.shape)
        # For each body and then each pair: how far it has moved, how fast, and when it is due.
        self.clocks = np.empty((len(rig.bodies) + len(rig.pairs), 3))

    def sweep(self, path: cython.double[:, ::1]) -> cython.int:
        """The first waypoint that cannot be reached, or -1. `body` and `other` then say why."""
        here = cython.declare(cython.double[16])
        i: cython.int
        j: cython.int
        last: cython.int = path.shape[0] - 1
        self._reset()
        for i in range(1, last + 1):
            self._set_speeds(cython.address(path[i - 1, 0]), cython.address(path[i, 0]))
            share: cython.double = self._wait(1.0)
            while share < 1:
                for j in range(self.chain.size):
                    here[j] = path[i - 1, j] + share * (path[i, j] - path[i - 1, j])
                self.chain.place(here, cython.address(self.frames))
                if not self._check(1e-9, 0):
                    return i
                share += self._wait(1 - share)
                share = 1 if share > 1 - 1e-12 else share
        self.chain.place(cython.address(path[last, 0]), cython.address(self.frames))
        return -1 if self._check(GIVE + 1e-9, 0) else last

    def is_free(self, configuration: cython.double[::1]) -> cython.bint:
        self._reset()
        self.chain.place(cython.address(configuration[0]), cython.address(self.frames))
        return self._check(0, 0)

    def hand_is_free(self, tools: cython.double[:, :, ::1], zero: cython.double[:, ::1]) -> Any:
        """For each pose of the tool, whether the hand is. `zero` undoes its pose at zero."""
        result = np.empty(tools.shape[0], dtype=bool)
        i: cython.int
        last: cython.p_double = self.frames.poses[self.chain.size]
        for i in range(tools.shape[0]):
            self._reset()
            compose(cython.address(tools[i, 0, 0]), cython.address(zero[0, 0]), last)
            result[i] = self._check(0, self.chain.size)
        return result

    @cython.cfunc
    @cython.exceptval(check=False)
    def _reset(self) -> cython.void:
        b: cython.int
        o: cython.int
        for b in range(self.clocks.shape[0]):
            self.clocks[b, 0] = self.clocks[b, 2] = 0
        for b in range(self.due.shape[0]):
            for o in range(self.due.shape[1]):
                self.due[b, o] = INFINITY if self.margins[b, o] < 0 else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _set_speeds(self, start: cython.p_double, end: cython.p_double) -> cython.void:
        """Within a pair, only the joints between its two bodies count."""
        count: cython.int = self.bodies.shape[0]
        k: cython.int
        j: cython.int
        for k in range(self.clocks.shape[0]):
            body: cython.int = k if k < count else self.pairs[k - count, 1]
            first: cython.int = 0 if k < count else self.bodies[self.pairs[k - count, 0], 0]
            self.clocks[k, 1] = 1e-12
            for j in range(first, self.bodies[body, 0]):
                self.clocks[k, 1] += self.levers[body, j] * fabs(end[j] - start[j])

    @cython.cfunc
    @cython.exceptval(check=False)
    def _wait(self, share: cython.double) -> cython.double:
        """Go on by this share of the segment, or until something is due. Returns how far."""
        k: cython.int
        for k in range(self.clocks.shape[0]):
            share = min(share, (self.clocks[k, 2] - self.clocks[k, 0]) / self.clocks[k, 1])
        for k in range(self.clocks.shape[0]):
            self.clocks[k, 0] += share * self.clocks[k, 1]
        return share

    @cython.cfunc
    @cython.exceptval(-1)
    def _check(self, early: cython.double, least_carrier: cython.int) -> cython.bint:
        """Look at all that is due, or will be within `early`. Returns whether all is clear."""
        count: cython.int = self.bodies.shape[0]
        k: cython.int
        j: cython.int
        tolerance: cython.double = 0 if least_carrier else self.tolerance
        for k in range(self.chain.size + 1):
            for j in range(12):
                self.shown[k, j] = self.frames.poses[k][j]
        for k in range(count - 1, -1, -1):
            if self.clocks[k, 2] <= self.clocks[k, 0] + early:
                if self.bodies[k, 0] >= least_carrier and not self._check_body(k, early, tolerance):
                    return False
        for k in range(count, count if least_carrier else self.clocks.shape[0]):
            if self.clocks[k, 2] <= self.clocks[k, 0] + early:
                room: cython.double = self._between(
                    self.pairs[k - count, 0], self.pairs[k - count, 1]
                )
                if room < 0:
                    self.body, self.other = self.pairs[k - count, 1], ITSELF
                    return False
                self.clocks[k, 2] = self.clocks[k, 0] + room + GIVE
        return True

    @cython.cfunc
    @cython.exceptval(-1)
    def _check_body(
        self, b: cython.int, early: cython.double, tolerance: cython.double
    ) -> cython.bint:
        center = cython.declare(cython.double[3])
        o: cython.int
        crowd: cython.int = self.boxes.shape[0]
        now: cython.double = self.clocks[b, 0]
        pose: cython.p_double = self.frames.poses[self.bodies[b, 0]]
        move(pose, cython.address(self.bounds[b, 0]), center)
        self.clocks[b, 2] = INFINITY
        for o in range(crowd + 1):
            if self.due[b, o] <= now + early:
                room: cython.double = (
                    self._in_crowd(b, tolerance) if o == crowd else self._beside(b, o, center)
                )
                if room < 0:
                    self.body, self.other = b, CROWD if o == crowd else o
                    return False
                self.due[b, o] = now + room + GIVE
            self.clocks[b, 2] = min(self.clocks[b, 2], self.due[b, o])
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _carry(self, b: cython.int, tolerance: cython.double) -> cython.void:
        k: cython.int
        frames: cython.pointer(Frames) = cython.address(self.frames)
        for k in range(self.bodies[b, 1], self.bodies[b, 2]):
            sphere: cython.p_double = cython.address(self.spheres[k, 0])
            moved: cython.p_double = cython.address(self.moved[k, 0])
            self.chain.carry(frames, self.bodies[b, 0], sphere, tolerance, moved)

    @cython.cfunc
    def _beside(self, b: cython.int, o: cython.int, center: cython.p_double) -> cython.double:
        """The room beyond the margin between a body and an obstacle, or less."""
        k: cython.int
        box: cython.p_double = cython.address(self.boxes[o, 0])
        room: cython.double = _outside(box, center) - self.bounds[b, 3] - self.margins[b, o]
        if room > AMPLE:
            return room
        self._carry(b, 0)
        room = INFINITY
        for k in range(self.bodies[b, 1], self.bodies[b, 2]):
            room = min(room, _outside(box, cython.address(self.moved[k, 0])) - self.moved[k, 3])
        if room < SCANT + self.margins[b, o]:
            room = self.exact(b, o)
        return room - self.margins[b, o]

    @cython.cfunc
    def _between(self, a: cython.int, b: cython.int) -> cython.double:
        first = cython.declare(cython.double[3])
        second = cython.declare(cython.double[3])
        i: cython.int
        k: cython.int
        move(self.frames.poses[self.bodies[a, 0]], cython.address(self.bounds[a, 0]), first)
        move(self.frames.poses[self.bodies[b, 0]], cython.address(self.bounds[b, 0]), second)
        gap: cython.double = _distance(first, second) - self.bounds[a, 3] - self.bounds[b, 3]
        if gap < AMPLE:
            self._carry(a, 0)
            self._carry(b, 0)
            gap = INFINITY
            for i in range(self.bodies[a, 1], self.bodies[a, 2]):
                one: cython.p_double = cython.address(self.moved[i, 0])
                for k in range(self.bodies[b, 1], self.bodies[b, 2]):
                    other: cython.p_double = cython.address(self.moved[k, 0])
                    gap = min(gap, _distance(one, other) - one[3] - other[3])
        if gap < SCANT + self.self_margin:
            gap = self.exact(b, ~a)
        return gap - self.self_margin

    @cython.cfunc
    @cython.exceptval(check=False)
    def _in_crowd(self, b: cython.int, tolerance: cython.double) -> cython.double:
        center = cython.declare(cython.double[4])
        k: cython.int
        c: cython.int
        bound: cython.p_double = cython.address(self.bounds[b, 0])
        self.chain.carry(cython.address(self.frames), self.bodies[b, 0], bound, 0, center)
        self._carry(b, tolerance)
        growth: cython.double = 0
        for k in range(self.bodies[b, 1], self.bodies[b, 2]):
            growth = max(growth, self.moved[k, 3] - self.spheres[k, 3])
        gap: cython.double = INFINITY
        for c in range(self.crowd.shape[0]):
            other: cython.p_double = cython.address(self.crowd[c, 0])
            if _distance(center, other) - center[3] - growth - other[3] < gap:
                for k in range(self.bodies[b, 1], self.bodies[b, 2]):
                    own: cython.p_double = cython.address(self.moved[k, 0])
                    gap = min(gap, _distance(own, other) - own[3] - other[3])
        return gap - self.margins[b, self.boxes.shape[0]]


def gaps(first: cython.float[:, :, ::1], second: cython.float[:, :, ::1], far: cython.float) -> Any:
    """The distance between each of one series of sets of spheres and each of another, up to `far`.

    A sphere with no radius is not there.
    """
    result = np.full((first.shape[0], second.shape[0]), far, dtype=np.float32)
    table: cython.float[:, ::1] = result
    theirs = np.asarray(second)
    low: cython.float[:, ::1] = (theirs[..., :3] - theirs[..., 3:]).min(axis=1)
    high: cython.float[:, ::1] = (theirs[..., :3] + theirs[..., 3:]).max(axis=1)
    i: cython.int
    j: cython.int
    k: cython.int
    n: cython.int
    for i in range(first.shape[0]):
        for k in range(first.shape[1] - 1, -1, -1):
            a: cython.p_float = cython.address(first[i, k, 0])
            for j in range(second.shape[0] if a[3] else 0):
                outside: cython.float = low[j, 0] - a[0]
                for n in range(3):
                    outside = max(outside, low[j, n] - a[n], a[n] - high[j, n])
                if outside - a[3] < table[i, j] or outside < 0:
                    row: cython.p_float = cython.address(second[j, 0, 0])
                    table[i, j] = _least_gap(a, row, second.shape[1], table[i, j])
    return result


@cython.cfunc
@cython.exceptval(check=False)
def _least_gap(
    a: cython.p_float, others: cython.p_float, count: cython.int, gap: cython.float
) -> cython.float:
    n: cython.int
    for n in range(count):
        b: cython.p_float = others + 4 * n
        x: cython.float = a[0] - b[0]
        y: cython.float = a[1] - b[1]
        z: cython.float = a[2] - b[2]
        reach: cython.float = gap + a[3] + b[3]
        if x * x + y * y + z * z < reach * reach and reach > 0 and b[3]:
            gap = sqrt(x * x + y * y + z * z) - a[3] - b[3]
    return gap


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _distance(a: cython.p_double, b: cython.p_double) -> cython.double:
    x: cython.double = a[0] - b[0]
    y: cython.double = a[1] - b[1]
    z: cython.double = a[2] - b[2]
    return sqrt(x * x + y * y + z * z)


@cython.cfunc
@cython.exceptval(check=False)
def _outside(box: cython.p_double, point: cython.p_double) -> cython.double:
    """A point's distance from a box."""
    local = cython.declare(cython.double[3])
    k: cython.int
    move(box, point, local)
    total: cython.double = 0
    for k in range(3):
        beyond: cython.double = max(fabs(local[k]) - box[12 + k], 0.0)
        total += beyond * beyond
    return sqrt(total)
