"""The simulator's own truth about the parts, for disturbing and judging. The robot has none."""

import math
from functools import cached_property

from strips_planner.geometry.poses import Pose, level, to_matrix, to_pose, yaw_of
from strips_planner.geometry.scene import Zone
from strips_planner.model.facts import Fact
from strips_planner.motion.cell import Cell
from strips_planner.perception.placements import HELD, Placement, describe, locate
from strips_planner.perception.tracker import LOOSE
from strips_planner.sim.mujoco.physics import Physics

_SNUG = 0.002  # fingers that are so near to a part's width hold it
_REACH_IN = 0.25  # a person reaches in no nearer than this to a hand, or to where it is about to be


class GroundTruth:
    """One moment of the simulation."""

    def __init__(self, cell: Cell, physics: Physics) -> None:
        self._cell, self._physics = cell, physics
        self.poses, self.tools = physics.parts(), physics.tools()
        self.gaps: dict[str, float] = {}
        """The parts that are between fingers, and how far apart those are."""
        self.holders: dict[str, str] = {}
        """The part of each arm that holds one."""
        positions = physics.joint_positions()
        for arm, tool in self.tools.items():
            for part, pose in self.poses.items():
                solid = cell.solid(part)
                if math.dist(pose[:3], tool[:3]) < solid.radius:
                    own, hand = to_matrix(pose), to_matrix(tool)
                    if solid.contains(own, hand[:3, 3]):
                        self.gaps[part] = gap = cell.gap(arm, positions) or 0.0
                        width = float((solid.points @ (hand[:3, 1] @ own[:3, :3])).max()) * 2
                        if gap < min(width + _SNUG, cell.span(arm) - LOOSE):
                            self.holders[arm] = part

    @cached_property
    def placements(self) -> dict[str, Placement]:
        resting = {part: pose for part, pose in self.poses.items() if not self.held(part)}
        return {
            part: locate(self._cell, part, resting) if part in resting else HELD
            for part in self.poses
        }

    @cached_property
    def facts(self) -> frozenset[Fact]:
        """How the parts and the hands stand, in the tracker's predicates."""
        return describe(self.placements, self.holders, self.tools.keys() - self.holders.keys())

    def held(self, part: str) -> bool:
        return part in self.holders.values()

    def clear(self, part: str) -> bool:
        """Whether it is at rest, with nothing on it and no fingers around it."""
        return ("clear", part) in self.facts and part not in self.gaps

    def above(self, part: str, support: str) -> Pose:
        """The pose of a part that is stacked on another."""
        below = to_matrix(self.poses[support])
        height = self._cell.solid(support).heights(below)[1] + self._cell.solid(part).size[2] / 2
        return level(below[0, 3], below[1, 3], height, yaw_of(below))

    def is_vacant(self, part: str, pose: Pose, room: float = 0.0) -> bool:
        """Whether no other part is there, nor within so much `room` to any side."""
        size = self._cell.solid(part).size
        others = (each for name, each in self.poses.items() if name != part)
        near = max(room, min(size[:2]))
        return not any(
            math.dist(pose[:2], o[:2]) < near and abs(pose[2] - o[2]) < max(room, size[2] / 2)
            for o in others
        )

    def safe(self, pose: Pose) -> bool:
        """Whether a person would reach there: no arm is near, or about to be."""
        return self._physics.room_at(pose[:3]) > _REACH_IN / 2 and all(
            math.dist(pose[:3], tool[:3]) > _REACH_IN for tool in self.tools.values()
        )

    def free_spots(self, part: str, location: str) -> list[Pose]:
        cell, found = self._cell, self._cell.locations[location]
        room = 0.85 * cell.pitch(found) if isinstance(found, Zone) else 0.0
        seats = [to_pose(spot.seat(cell.solid(part))) for spot in cell.spots(location)]
        return [seat for seat in seats if self.is_vacant(part, seat, room)]
