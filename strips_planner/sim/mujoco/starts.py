"""A cell's random start."""

import math
import random

from strips_planner.geometry.poses import Pose, level, to_pose, transform
from strips_planner.geometry.scene import Place
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell

_SHIFT = 0.004  # the most that a part is off its spot
_SWING = 0.012  # and that its rim is turned, though never by more than
_TURN = 0.2  # radians


def scramble(cell: Cell, chance: random.Random) -> dict[str, Pose]:
    """Each part goes on a free spot of its `start`, a little askew.

    Each block goes on a stack, or with even odds on a free spot of any zone.
    """
    free = {name: list(cell.spots(name)) for name in cell.locations}
    poses: dict[str, Pose] = {}
    parts = chance.sample(list(cell.parts.items()), len(cell.parts))
    for name, part in sorted(
        parts, key=lambda each: sum(len(free[n]) for n in each[1].starts or free)
    ):
        choices = [(location, spot) for location in part.starts or free for spot in free[location]]
        if not choices:
            raise InputError(f"there is no free spot for '{name}' to start at")
        location, spot = chance.choice(choices)
        free[location].remove(spot)
        turn = (
            math.pi if spot.any_yaw else min(_SWING / math.hypot(*part.solid.size[:2]) * 2, _TURN)
        )
        shift = [chance.uniform(-1, 1) * min(_SHIFT, spot.tolerance / 3) for _ in "xy"]
        poses[name] = to_pose(
            spot.seat(part.solid) @ transform((*shift, 0), (0, 0, chance.uniform(-turn, turn)))
        )
    return poses | _stack(cell, [spot for zone in cell.zones for spot in free[zone]], chance)


def _stack(cell: Cell, spots: list[Place], chance: random.Random) -> dict[str, Pose]:
    chance.shuffle(spots)
    heights: dict[Place, int] = {}
    poses: dict[str, Pose] = {}
    for block in chance.sample(list(cell.blocks), len(cell.blocks)):
        if not (spots or heights):
            raise InputError(f"there is no free spot for '{block}' to start at")
        new = spots and (not heights or chance.random() < 0.5)
        spot = spots.pop() if new else chance.choice(list(heights))
        heights[spot] = heights.get(spot, 0) + 1
        x, y, z = spot.position
        poses[block] = level(
            x, y, z + (heights[spot] - 0.5) * cell.solid(block).size[2], chance.uniform(-0.3, 0.3)
        )
    return poses
