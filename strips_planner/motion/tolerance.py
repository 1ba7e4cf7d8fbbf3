"""How far real arms may stray from their paths, and still have room to work side by side."""

import itertools
import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Array
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reservations import MARGIN, SLACK
from strips_planner.motion.routes import NoRoute, Router

_SHARE = 0.8  # of the room that is used: more leaves none for the poses between those tried
# Shares of the tallest tower, and yaws at which a hand reaches out far. More take longer to try.
_POSES = [(0, 0.7), *itertools.product((0.65, 1), (0.7, -0.7))]


def fit_tolerance(controllers: Controllers, cell: Cell) -> Controllers:
    """Lower `path_tolerance` until no arm at its refuge is in another's way.

    An arm reserves all the space that it can stray into, so any tolerance is safe. But with too
    wide a one, it would keep the others out of a shared zone for good.
    """
    stations = [_stations(cell, arm) for arm in cell.arms]
    pairs = itertools.permutations(stations, 2)
    room = min((_room(working, parked) for (working, _), (_, parked) in pairs), default=math.inf)
    widest = max(_SHARE * room, controllers.goal_tolerance)
    return replace(controllers, path_tolerance=min(controllers.path_tolerance, widest))


def _stations(cell: Cell, arm: str) -> tuple[Array, Array]:
    """The arm's spheres at work on towers in the zones that it shares, and at its refuge after.

    A row has a sphere's centre, its radius, and how much that grows for a radian of tolerance.
    """
    kinematics, home = Kinematics(cell, arm), np.array(cell.robot(arm).home)
    router, routes = Router(cell, arm, kinematics), []
    others = {zone for name, mount in cell.arms.items() if name != arm for zone in mount.reaches}
    zones = [cell.zones[zone] for zone in cell.mount(arm).reaches if zone in others]
    spots = [spot for zone in zones for spot in zone.spots(cell.spacing)]
    for (x, y), (height, yaw) in itertools.product(spots, _POSES):
        z = (height * len(cell.blocks) + 0.5) * cell.block_size
        with suppress(NoRoute):
            routes.append(router.to_work(home, (x, y, z, yaw), {}, False))

    def rows(configurations: list[Array]) -> Array:
        if not configurations:
            return np.empty((0, 5))
        tight, wide = (kinematics.spheres(np.array(configurations), each) for each in (0, 1))
        return np.dstack([tight, wide[..., 3] - tight[..., 3]]).reshape(-1, 5)

    return rows([each.path[each.work] for each in routes]), rows([each.path[-1] for each in routes])


def _room(first: Array, second: Array) -> float:
    """The tolerance at which two sets of spheres come too near for a grant."""
    distances = np.linalg.norm(first[:, None, :3] - second[:, :3], axis=2)
    spare = distances - first[:, None, 3] - second[:, 3] - MARGIN - SLACK
    return float((spare / (first[:, None, 4] + second[:, 4] + 1e-9)).min(initial=math.inf))
