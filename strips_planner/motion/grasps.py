"""The ways in which a parallel gripper can hold a part."""

import itertools
import math
from functools import cache
from typing import NamedTuple

import coal
import numpy as np

from strips_planner.geometry.meshes import Mesh
from strips_planner.geometry.poses import Array, Matrix, inverse, transform
from strips_planner.geometry.scene import GivenGrasp, Part
from strips_planner.geometry.solids import Solid
from strips_planner.geometry.symmetry import QUARTER_TURNS, spins
from strips_planner.motion.arm_model import ArmModel, Role, to_convex

_PLAY = 0.005  # the least by which the open hand is wider than what it grasps
_PALM = 0.004  # between the part and the palm
_PAD = 0.008  # half the width of a fingertip
_TIP = 0.0145  # from the tool to a table that the fingertips are to stay clear of
_BITE = 0.01  # from a part's face to a shallow grasp
_INSET = 0.022  # from a long part's end to a grasp there
_FRICTION = 0.5
_GRAVITY = 9.81
# Seconds of motion that it is worth, not to hold a part at a slant, or by one end.
_SLANT, _OFF_CENTRE = 0.2, 0.05


class Grasps(NamedTuple):
    """The tool's poses in the part's frame, each with its width and its drawback in seconds."""

    poses: Matrix
    widths: Array
    costs: Array


def grasps(part: Part, model: ArmModel, shallow: bool = False) -> Grasps:
    """Those that the cell file gives, or else those of the shape. None if it is too heavy.

    The `shallow` ones have just the fingertips on the part, for where there is room for no other.
    """
    found = _grasps(part.solid, part.grasps, model, shallow)
    return Grasps(*(each[:0] for each in found)) if is_too_heavy(part, model) else found


def is_too_heavy(part: Part, model: ArmModel) -> bool:
    return part.mass * _GRAVITY > 2 * _FRICTION * model.robot.gripper.effort


@cache
def _grasps(solid: Solid, given: tuple[GivenGrasp, ...], model: ArmModel, shallow: bool) -> Grasps:
    if given:
        flips = () if shallow else (transform(), transform(rpy=(0, 0, math.pi)))
        rows = [
            (g.frame @ f, g.width or _span(solid, g.frame)[1], 0.0) for g in given for f in flips
        ]
    else:
        rows = _shallow(solid) if shallow else _of_shape(solid)
    widest, hand = model.robot.gripper.span - _PLAY, _Hand(model, solid)
    rows = [row for row in rows if 0 < row[1] <= widest and (given or hand.fits(row[0]))]
    poses, widths, costs = zip(*rows, strict=True) if rows else ((), (), ())
    return Grasps(np.reshape(poses, (-1, 4, 4)), np.array(widths), np.array(costs))


@cache
def _of_shape(solid: Solid) -> list[tuple[Matrix, float, float]]:
    """The fingers close along an axis, or across a round one, and the hand turns about that."""
    axis = solid.symmetry.axis
    closings = {tuple(turn[:3, 1]): turn for turn in QUARTER_TURNS}.values()
    if axis is not None:
        across = next(turn for turn in QUARTER_TURNS if turn[axis, 2] == 1)
        closings = [*(t for t in closings if t[axis, 1]), *(spins(axis) @ across)]  # type: ignore[assignment]
    rows = []
    for closing in closings:
        lengths = np.ptp(solid.hull.vertices @ closing[:3, :3], axis=0)[[0, 2]]
        for x, z in itertools.product(*map(_offsets, lengths.tolist())):
            middle, width = _span(solid, frame := closing @ transform((x, 0, z)))
            frame @= transform((0, middle, 0))
            for step, spin in enumerate(spins(1)):
                cost = _SLANT * bool(step % 3) + _OFF_CENTRE * bool(x or z)
                rows.append((frame @ spin, width, cost))
    return rows


def _shallow(solid: Solid) -> list[tuple[Matrix, float, float]]:
    """Those of a box, drawn back until the tool is about to leave the part."""
    rows, room = [], np.divide(solid.size, 2) - _BITE
    for grasp, width, cost in _of_shape(solid):
        back, here = -grasp[:3, 2], grasp[:3, 3]
        ways = np.abs(back) > 1e-6
        depth = float(((np.sign(back) * room - here)[ways] / back[ways]).min())
        if depth > _PAD / 2 and solid.shape.box:
            rows.append((grasp @ transform((0, 0, -depth)), width, cost + _OFF_CENTRE))
    return rows


def _offsets(length: float) -> tuple[float, ...]:
    """Along a part: its middle, its ends if it is long, and its faces if it is flat."""
    end = length / 2 - _INSET if length > 2 * _TIP else min(_TIP - length / 2, length / 2 - 0.002)
    return (0, -end, end) if end > (_PAD if length > 2 * _TIP else 0) else (0,)


def _span(solid: Solid, tool: Matrix) -> tuple[float, float]:
    """The middle and the width of what lies between the fingertips. With nothing there, zeros."""
    points = solid.hull.vertices
    for axis in (0, 2):
        middle = tool[:3, 3] @ tool[:3, axis]
        hull = Mesh.around(points) if axis else solid.hull
        if len(points := hull.clipped(tool[:3, axis], middle - _PAD, middle + _PAD)) < 3:
            return 0.0, 0.0
    along = (points - tool[:3, 3]) @ tool[:3, 1]
    return float(along.min() + along.max()) / 2, float(np.ptp(along))


class _Hand:
    """An open hand, to try against a part."""

    def __init__(self, model: ArmModel, solid: Solid) -> None:
        self._zero, self._part = inverse(model.tool), to_convex(solid.hull.vertices)
        margins = {Role.PALM: _PALM, Role.FINGER: 0.4 * _PLAY}
        self._bodies = [(b.convex, margins[b.role]) for b in model.bodies if b.role in margins]

    def fits(self, grasp: Matrix) -> bool:
        pose = grasp @ self._zero
        here, there = coal.Transform3s(pose[:3, :3], pose[:3, 3]), coal.Transform3s()
        request = coal.DistanceRequest()
        request.enable_signed_distance = False
        return all(
            coal.distance(shape, here, self._part, there, request, coal.DistanceResult()) > margin
            for shape, margin in self._bodies
        )
