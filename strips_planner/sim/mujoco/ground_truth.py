"""The simulator's own truth about the blocks, for disturbing and judging. The robot has none."""

import math
from collections.abc import Sequence

from strips_planner.files.yaml_reader import Name
from strips_planner.model.facts import Fact
from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell
from strips_planner.sim.mujoco.physics import Physics


class GroundTruth:
    """One moment of the simulation."""

    def __init__(self, cell: Cell, physics: Physics) -> None:
        self._cell, self._size = cell, cell.block_size
        self.poses, self._tools = physics.blocks(), physics.tools()
        positions = physics.joint_positions()
        self.gaps = {
            block: cell.gap(arm, positions) or 0.0
            for arm, tool in self._tools.items()
            for block, pose in self.poses.items()
            if math.dist(pose[:3], tool[:3]) < self._size / 4
        }
        """The blocks that are between fingers, and how far apart those are."""

    def facts(self) -> frozenset[Fact]:
        """How the blocks and the hands stand, in the tracker's predicates."""
        facts: set[Fact] = set()
        for arm, tool in self._tools.items():
            block = self.at(tool)
            facts.add(("holding", block, arm) if block and self.held(block) else ("handempty", arm))
        for block in [block for block in self.poses if not self.held(block)]:
            top = self.at(self.above(block))
            facts.add(("on", top, block) if top and not self.held(top) else ("clear", block))
            if self.on_table(block):
                facts.add(("ontable", block))
            if zone := self.zone(block):
                facts.add(("in", block, zone))
        return frozenset(facts)

    def held(self, block: str) -> bool:
        return self.gaps.get(block, math.inf) < 1.05 * self._size

    def zone(self, block: str) -> str | None:
        return self._cell.zone_at(*self.poses[block][:2])

    def on_table(self, block: str) -> bool:
        return abs(self.poses[block][2] - self._size / 2) < self._size / 10 and not self.held(block)

    def above(self, block: str) -> Pose:
        """The pose of a block that is stacked on this one."""
        x, y, z, yaw = self.poses[block]
        return x, y, z + self._size, yaw

    def at(self, pose: Pose) -> str | None:
        """The block that is at a pose, more or less."""
        near = (b for b, p in self.poses.items() if math.dist(p[:3], pose[:3]) < self._size / 2)
        return next(near, None)

    def clear(self, block: str) -> bool:
        return self.at(self.above(block)) is None

    def height(self, tower: Sequence[str], zone: str) -> int:
        """How much of a tower, listed from its base, stands in a zone with no hand holding it."""
        if not self.on_table(tower[0]) or self.zone(tower[0]) != zone:
            return 0
        for level, block in enumerate(tower[1:], 1):
            if self.at(self.above(tower[level - 1])) != block or self.held(block):
                return level
        return len(tower)

    def safe(self, pose: Pose) -> bool:
        """Whether a person would reach there: no hand of the robot is near."""
        room = 1.5 * self._cell.spacing
        return all(math.dist(pose[:2], tool[:2]) > room for tool in self._tools.values())

    def free_spots(self, zone: str) -> list[Pose]:
        spacing, taken = self._cell.spacing, self.poses.values()
        return [
            (*spot, self._size / 2, 0.0)
            for spot in self._cell.zones[Name(zone)].spots(spacing)
            if all(math.dist(spot, pose[:2]) > 0.85 * spacing for pose in taken)
        ]
