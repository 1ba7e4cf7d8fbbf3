"""The poses at which a part can be put down: on a place, in a zone, or on another part."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from strips_planner.geometry.poses import (
    Matrix,
    settled,
    to_matrix,
    to_pose,
    transform,
    yaw_of,
)
from strips_planner.geometry.scene import Place, Zone
from strips_planner.geometry.solids import Solid
from strips_planner.geometry.symmetry import YAWS, spins
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import Load
from strips_planner.motion.jobs import Job, Outlook
from strips_planner.motion.reach import Options, Reach, Stance

DROP = 0.0015
"""A part is let go this far above its support."""

_DROP = transform((0, 0, DROP))
_AT_ONCE = 3  # spots that are compared by the arm's motion: more may find a quicker one
# Seconds of motion that it is worth: not to turn a part over; for each metre to a spot, from the
# hand and from the other arms that are to work on the part; for each metre of a neighbour's height;
# and not to work right beside another arm.
_OVERTURN, _TRAVEL, _SHUN, _JOSTLE = 1.5, 0.6, 3.0, 0.8
_TRESPASS = 3.0  # so many metres of travel, for each by which a spot is nearer to another arm
_ELBOW_ROOM = 0.4  # metres


def seats(place: Place, solid: Solid, square: bool = False) -> Matrix:
    """The poses of a part as it is let go there. If `square`, any quarter turn will do."""
    yaws = YAWS if place.any_yaw else 4 if square else 1
    poses: Matrix = place.seat(solid) @ _DROP @ _turns(solid, yaws)
    return poses


def stances_at(
    reach: Reach, part: str, place: Place, square: bool = False, thorough: bool = True
) -> Iterator[Stance]:
    """The ways in which an arm could hold a part at a place, with no other part about."""
    solid = reach.solid(part)
    yaws = 4 if place.any_yaw or square else 1
    for pose in place.seat(solid) @ _DROP @ _unlike(solid, yaws):
        yield from reach.grasping(part, pose, (), reach.kinematics.home, thorough)


class Destination:
    """Where a job may put its part, as the scene will be. `hand` is where that sets off from."""

    def __init__(self, cell: Cell, job: Job, outlook: Outlook, hand: Sequence[float]) -> None:
        self._cell, self._job, self._outlook, self._hand = cell, job, outlook, hand
        self._solid = cell.solid(job.part)
        self._tiers = [
            (np.concatenate(poses), np.repeat([cost for cost, _ in tier], len(poses[0])))
            for tier in self._places()
            if (poses := [seats(p, self._solid, job.target not in cell.places) for _, p in tier])
        ]

    def __bool__(self) -> bool:
        return bool(self._tiers)

    def options(self, load: Load) -> Iterator[Options]:
        """The best few first, and then the rest."""
        for poses, costs in self._tiers:
            overturned = load.up is not None and poses[:, 2, :3] @ load.up < 0.7
            grasps = np.broadcast_to(load.grasp, poses.shape)
            yield Options(load.part, poses, grasps, 0 * costs, costs + _OVERTURN * overturned)

    def _places(self) -> list[list[tuple[float, Place]]]:
        cell, target = self._cell, self._job.target
        if target in cell.movables:
            if target not in self._outlook.poses:
                return []
            pose = settled(to_matrix(self._outlook.poses[target]))
            top = pose[0, 3], pose[1, 3], cell.solid(target).heights(pose)[1]
            return [[(0.0, Place(position=top, yaw=yaw_of(pose)))]]
        zone = cell.locations[target]
        if not isinstance(zone, Zone):
            return [[(0.0, zone)]]
        free = self._free(cell.spots(target), zone, 0.85)
        tight = [each for each in self._free(cell.spots(target, 2), zone, 0.4) if each not in free]
        return [free[:_AT_ONCE], free[_AT_ONCE : 4 * _AT_ONCE], tight[: 3 * _AT_ONCE]]

    def _free(self, spots: list[Place], zone: Zone, berth: float) -> list[tuple[float, Place]]:
        """The spots with no part within so many spacings, each with its cost, cheapest first."""
        cell, job, outlook = self._cell, self._job, self._outlook
        spacing, claimed = cell.pitch(zone), [pose for _, pose in outlook.spoken_for]
        parts = [pose for name, pose in outlook.poses.items() if name != job.part] + claimed
        parts = [pose for pose in parts if pose[2] > zone.height]
        helpers = {each.arm for each in outlook.later if job.part in each.call} - {job.arm}
        points = [self._hand, *(cell.mount(arm).base for arm in sorted(helpers))]
        ranked = []
        for spot in spots:
            here = spot.position[:2]
            near = [(math.dist(here, pose[:2]) / spacing, pose[2] - zone.height) for pose in parts]
            if any(distance < berth and height < 1.5 * spacing for distance, height in near):
                continue
            travel = sum(math.dist(here, point[:2]) for point in points)
            tallest = max((height for distance, height in near if distance < 1.2), default=0)
            jostle = sum(max(1 - math.dist(here, pose[:2]) / _ELBOW_ROOM, 0) for pose in claimed)
            bases = {str(arm): math.dist(here, mount.base[:2]) for arm, mount in cell.arms.items()}
            travel += _TRESPASS * (bases.get(job.arm, 0) - min(bases.values())) * (not helpers)
            ranked.append((_TRAVEL * travel + _SHUN * tallest + _JOSTLE * jostle, spot))
        return sorted(ranked, key=lambda each: each[0])


@cache
def _unlike(solid: Solid, yaws: int) -> Matrix:
    """Those of some yaws that look different."""
    kept: list[Matrix] = []
    for turn in spins(2, yaws):
        if all(solid.symmetry.angle(to_pose(turn)[3:], to_pose(each)[3:]) > 0.1 for each in kept):
            kept.append(turn)
    return np.array(kept)


@cache
def _turns(solid: Solid, yaws: int) -> Matrix:
    turns = (spins(2, yaws)[:, None] @ solid.symmetry.turns).reshape(-1, 4, 4)
    distinct: Matrix = turns[np.sort(np.unique(turns.round(4) + 0.0, axis=0, return_index=True)[1])]
    return distinct
