"""How far real arms may stray from their paths, and still have room to work side by side."""

import itertools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from strips_planner.geometry.poses import Array
from strips_planner.motion.cell import Cell
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.meetings import can_pass
from strips_planner.motion.reach import Reach
from strips_planner.motion.reservations import SLACK, room
from strips_planner.motion.seats import stances_at

_NARROWER = 0.7  # each tolerance that is tried is this share of the last


def fit_tolerance(controllers: Controllers, cell: Cell) -> Controllers:
    """Lower `path_tolerance` until the arms can do all that they could with the least.

    An arm reserves all the space that it can stray into, so any tolerance is safe. But with too
    wide a one, it would keep the others from their work for good.
    """
    arms, least = {arm: Reach(cell, arm) for arm in cell.arms}, controllers.goal_tolerance
    kinds = list({(part.solid, part.grasps): name for name, part in cell.movables.items()}.values())
    spots = [spot for location in cell.locations for spot in cell.spots(location)]
    stations = {
        str(name): np.array(
            [
                arm.kinematics.home,
                *(
                    stance.configuration
                    for part, spot in itertools.product(kinds, spots)
                    for stance in itertools.islice(stances_at(arm, part, spot, thorough=False), 1)
                ),
            ]
        )
        for name, arm in arms.items()
    }
    pairs = itertools.permutations(arms, 2)
    handovers = [
        (a, b, p)
        for a, b in pairs
        for p in kinds
        if cell.skills.give and can_pass(arms[a], arms[b], p)
    ]
    tolerance, needed = controllers.path_tolerance, _workable(cell, stations, least)
    while tolerance > least:
        loose = {arm: Reach(cell, arm, tolerance) for arm in cell.arms if handovers}
        roomy = (_workable(cell, stations, tolerance) >= needed).all()
        if roomy and all(can_pass(loose[a], loose[b], part) for a, b, part in handovers):
            break
        tolerance *= _NARROWER
    return replace(controllers, path_tolerance=max(tolerance, least))


def _workable(cell: Cell, stations: Mapping[str, Array], tolerance: float) -> NDArray[np.bool_]:
    """For each arm, station and other arm, whether that one can wait at home or turned from there.

    The first station is the arm's own home, where the other has no need to turn.
    """
    arms, found = {arm: Reach(cell, arm, tolerance) for arm in cell.arms}, [[True]]
    for (name, arm), (_, other) in itertools.permutations(arms.items(), 2):
        kinematics = other.kinematics
        parked = kinematics.home + np.outer((0, -1.2, 1.2), np.eye(len(kinematics.home))[0])
        waiting = other.collisions.spheres(parked.clip(kinematics.low, kinematics.high))
        clear = (
            room(
                arm.collisions.spheres(stations[name]).astype(np.float32),
                waiting.astype(np.float32),
            )
            > SLACK
        )
        found.append([clear[0, 0], *clear.any(axis=1)])
    return np.concatenate(found)
