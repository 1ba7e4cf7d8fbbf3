# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A serial chain's forward and inverse kinematics, as a product of exponentials.

All that the chain carries is given where it is with every joint at zero, in the base's frame.
A pose here is the first three rows of its matrix.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import NAN, atan2, cos, fabs, sin, sqrt

MAX_JOINTS = 16

# The columns of `joints`, after those of an axis and of a point on it.
SLIDES = cython.declare(cython.int, 6)
LOW = cython.declare(cython.int, 7)
HIGH = cython.declare(cython.int, 8)

ITERATIONS = cython.declare(cython.int, 48)
LEVER = cython.declare(cython.double, 0.25)  # the metres that a radian of error counts for
EXACT = cython.declare(cython.double, 1e-4)
STRIDE = cython.declare(cython.double, 0.6)  # the most that a joint moves in one iteration


class Chain:
    """A chain on its base. It never changes, so threads may share it.

    A row of `joints` has an axis, a point on it, whether the joint slides, and its two limits.
    """

    def __init__(self, base: Any, joints: Any, tool: Any) -> None:
        self.size, self.joints = len(joints), joints
        self.base, self.tip = base[:3].ravel().tolist(), tool[:3].ravel().tolist()

    def place(self, configuration: cython.p_double, frames: cython.pointer(Frames)) -> None:
        motion = cython.declare(cython.double[12])
        j: cython.int
        k: cython.int
        for k in range(12):
            frames.poses[0][k] = self.base[k]
        for j in range(self.size):
            joint: cython.p_double = cython.address(self.joints[j, 0])
            before: cython.p_double = frames.poses[j]
            _exponential(joint, configuration[j], motion)
            compose(before, motion, frames.poses[j + 1])
            move(before, joint + 3, frames.anchors[j])
            for k in range(3):
                frames.axes[j][k] = _dot(before + 4 * k, joint)

    def carry(
        self,
        frames: cython.pointer(Frames),
        carrier: cython.int,
        sphere: cython.p_double,
        tolerance: cython.double,
        moved: cython.p_double,
    ) -> None:
        """Move a sphere with the first `carrier` joints, and let it cover their being off.

        A joint moves it by no more than its error times the sphere's distance from its axis.
        """
        arm = cython.declare(cython.double[3])
        j: cython.int
        k: cython.int
        move(frames.poses[carrier], sphere, moved)
        moved[3] = sphere[3]
        for j in range(carrier if tolerance else 0):
            for k in range(3):
                arm[k] = moved[k] - frames.anchors[j][k]
            along: cython.double = _dot(arm, frames.axes[j])
            lever: cython.double = sqrt(fabs(_dot(arm, arm) - along * along))
            moved[3] += tolerance * (1 if self.joints[j, SLIDES] else lever)

    def tool(self, configuration: cython.double[::1]) -> Any:
        frames = cython.declare(Frames)
        matrix = np.eye(4)
        view: cython.double[:, ::1] = matrix
        self.place(cython.address(configuration[0]), cython.address(frames))
        compose(frames.poses[self.size], self.tip, cython.address(view[0, 0]))
        return matrix

    def spheres(
        self,
        path: cython.double[:, ::1],
        spheres: cython.double[:, ::1],
        carriers: cython.int[::1],
        tolerance: cython.double,
    ) -> Any:
        """Where spheres (x, y, z, radius) are at each configuration."""
        frames = cython.declare(Frames)
        result = np.empty((path.shape[0], spheres.shape[0], 4))
        view: cython.double[:, :, ::1] = result
        i: cython.int
        k: cython.int
        for i in range(path.shape[0]):
            self.place(cython.address(path[i, 0]), cython.address(frames))
            for k in range(spheres.shape[0]):
                sphere: cython.p_double = cython.address(spheres[k, 0])
                moved: cython.p_double = cython.address(view[i, k, 0])
                self.carry(cython.address(frames), carriers[k], sphere, tolerance, moved)
        return result

    def solve(
        self,
        targets: cython.double[:, :, ::1],
        seeds: cython.double[:, ::1],
        posture: cython.double[::1],
    ) -> Any:
        """For each target and seed, a configuration that has the tool there, or else NaN.

        A chain with joints to spare leans towards `posture`, unless that is empty.
        """
        result = np.tile(seeds, (targets.shape[0], 1, 1))
        view: cython.double[:, :, ::1] = result
        leaning: cython.p_double = cython.address(posture[0]) if posture.shape[0] else cython.NULL
        i: cython.int
        k: cython.int
        for i in range(targets.shape[0]):
            target: cython.p_double = cython.address(targets[i, 0, 0])
            for k in range(seeds.shape[0]):
                found: cython.p_double = cython.address(view[i, k, 0])
                if not self._solve(target, found, leaning):
                    found[0] = NAN
        return result

    def line(self, start: cython.double[::1], step: cython.double[::1], count: cython.int) -> Any:
        """`start`, and the configurations that move the tool on by `step`, as far as it can go."""
        result = np.tile(start, (count + 1, 1))
        view: cython.double[:, ::1] = result
        target: cython.double[:, ::1] = self.tool(start)
        i: cython.int
        k: cython.int
        for i in range(1, count + 1):
            for k in range(3):
                target[k, 3] += step[k]
            for k in range(self.size):
                view[i, k] = view[i - 1, k]
            if not self._solve(
                cython.address(target[0, 0]), cython.address(view[i, 0]), cython.NULL
            ):
                return result[:i]
        return result

    def _error(
        self,
        frames: cython.pointer(Frames),
        target: cython.p_double,
        tool: cython.p_double,
        error: cython.p_double,
    ) -> cython.double:
        """The twist from the tool to the target, and its size."""
        k: cython.int
        compose(frames.poses[self.size], self.tip, tool)
        cosine: cython.double = -0.5
        for k in range(3):
            a: cython.int = 4 * ((k + 1) % 3)
            b: cython.int = 4 * ((k + 2) % 3)
            error[k] = target[4 * k + 3] - tool[4 * k + 3]
            error[3 + k] = (_dot(target + b, tool + a) - _dot(target + a, tool + b)) / 2
            cosine += _dot(target + 4 * k, tool + 4 * k) / 2
        if cosine < 0 and _dot(error + 3, error + 3) < 1e-12:  # half a turn: any axis is a start
            error[3], error[4], error[5] = 1e-6 * tool[2], 1e-6 * tool[6], 1e-6 * tool[10]
        sine: cython.double = sqrt(_dot(error + 3, error + 3)) + 1e-15
        scale: cython.double = LEVER * atan2(sine, cosine) / sine
        for k in range(3, 6):
            error[k] *= scale
        return sqrt(_dot(error, error) + _dot(error + 3, error + 3))

    def _solve(
        self, target: cython.p_double, configuration: cython.p_double, posture: cython.p_double
    ) -> cython.bint:
        """Damped least squares. A joint that is pressed against a limit sits an iteration out."""
        frames = cython.declare(Frames)
        tool = cython.declare(cython.double[12])
        error = cython.declare(cython.double[6])
        columns = cython.declare(cython.double[96])
        step = cython.declare(cython.double[16])
        iteration: cython.int
        j: cython.int
        k: cython.int
        pressed: cython.int = 0
        earlier: cython.double = 1e9
        for iteration in range(ITERATIONS):
            self.place(configuration, cython.address(frames))
            size: cython.double = self._error(cython.address(frames), target, tool, error)
            if size < EXACT:
                return True
            if iteration % 6 == 5:
                if size > 0.85 * earlier:
                    return False
                earlier = size
            for j in range(self.size):
                column: cython.p_double = columns + 6 * j
                _column(frames.axes[j], frames.anchors[j], tool, self.joints[j, SLIDES], column)
                leaning: cython.bint = posture != cython.NULL and size > 0.02
                step[j] = 0.15 * (posture[j] - configuration[j]) if leaning else 0
                for k in range(6):
                    column[k] *= not pressed >> j & 1
                    error[k] -= column[k] * step[j]
            _least_squares(columns, self.size, 1e-5 + 0.05 * size * size, error, step)
            pressed = _advance(self.joints, self.size, step, configuration) & ~pressed
        return False


def compose(first: cython.p_double, second: cython.p_double, product: cython.p_double) -> None:
    i: cython.int
    k: cython.int
    for i in range(0, 12, 4):
        for k in range(4):
            product[i + k] = (
                first[i] * second[k] + first[i + 1] * second[4 + k] + first[i + 2] * second[8 + k]
            )
        product[i + 3] += first[i + 3]


def move(pose: cython.p_double, point: cython.p_double, moved: cython.p_double) -> None:
    k: cython.int
    for k in range(3):
        moved[k] = _dot(pose + 4 * k, point) + pose[4 * k + 3]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _dot(a: cython.p_double, b: cython.p_double) -> cython.double:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@cython.cfunc
@cython.exceptval(check=False)
def _exponential(
    joint: cython.p_double, amount: cython.double, pose: cython.p_double
) -> cython.void:
    """A joint's motion, by Rodrigues' formula."""
    cosine: cython.double = 1 if joint[SLIDES] else cos(amount)
    sine: cython.double = 0 if joint[SLIDES] else sin(amount)
    i: cython.int
    for i in range(3):
        a: cython.int = (i + 1) % 3
        b: cython.int = (i + 2) % 3
        rest: cython.double = (1 - cosine) * joint[i]
        pose[4 * i + i] = rest * joint[i] + cosine
        pose[4 * i + a] = rest * joint[a] - sine * joint[b]
        pose[4 * i + b] = rest * joint[b] + sine * joint[a]
        shift: cython.double = joint[SLIDES] * amount * joint[i]
        pose[4 * i + 3] = shift + joint[3 + i] - _dot(pose + 4 * i, joint + 3)


@cython.cfunc
@cython.exceptval(check=False)
def _column(
    axis: cython.p_double,
    anchor: cython.p_double,
    tool: cython.p_double,
    slides: cython.double,
    column: cython.p_double,
) -> cython.void:
    """A joint's column of the Jacobian."""
    k: cython.int
    for k in range(3):
        a: cython.int = (k + 1) % 3
        b: cython.int = (k + 2) % 3
        swing: cython.double = axis[a] * (tool[4 * b + 3] - anchor[b])
        column[k] = axis[k] if slides else swing - axis[b] * (tool[4 * a + 3] - anchor[a])
        column[3 + k] = 0 if slides else LEVER * axis[k]


@cython.cfunc
@cython.exceptval(check=False)
def _least_squares(
    columns: cython.p_double,
    count: cython.int,
    damping: cython.double,
    error: cython.p_double,
    step: cython.p_double,
) -> cython.void:
    """Add J'(JJ' + damping)^-1 error to `step`, by Gaussian elimination. It uses `error` up."""
    square = cython.declare(cython.double[36])
    i: cython.int
    j: cython.int
    k: cython.int
    for i in range(6):
        for k in range(i, 6):
            square[6 * i + k] = damping * (i == k)
            for j in range(count):
                square[6 * i + k] += columns[6 * j + i] * columns[6 * j + k]
    for i in range(6):
        for j in range(i + 1, 6):
            factor: cython.double = square[6 * i + j] / square[7 * i]
            error[j] -= factor * error[i]
            for k in range(j, 6):
                square[6 * j + k] -= factor * square[6 * i + k]
    for i in range(5, -1, -1):
        for k in range(i + 1, 6):
            error[i] -= square[6 * i + k] * error[k]
        error[i] /= square[7 * i]
        for j in range(count):
            step[j] += columns[6 * j + i] * error[i]


@cython.cfunc
@cython.exceptval(check=False)
def _advance(
    joints: cython.double[:, ::1],
    count: cython.int,
    step: cython.p_double,
    configuration: cython.p_double,
) -> cython.int:
    """Take a step within the limits. Returns a bit for each joint that they stopped."""
    largest: cython.double = STRIDE
    stopped: cython.int = 0
    j: cython.int
    for j in range(count):
        largest = max(largest, fabs(step[j]))
    for j in range(count):
        wanted: cython.double = configuration[j] + step[j] * STRIDE / largest
        configuration[j] = min(max(wanted, joints[j, LOW]), joints[j, HIGH])
        stopped |= (configuration[j] != wanted) << j
    return stopped
