"""The demo's cell: a scrambled start, a tower to build, and a person who interferes."""

import itertools
import math
import random
from collections.abc import Callable, Iterable

from strips_planner.model.errors import InputError
from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.shipped import CONFIG
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.physics import Physics
from strips_planner.sim.mujoco.simulator import Engine, Simulator

Move = tuple[str, Pose, str]
"""A block, where the person puts it, and the words for that."""

Intervention = Callable[[GroundTruth], Move | None]
"""Gives a move if this is a moment for it."""

DEFAULT_BLOCKS = 5
MAX_DISTURBANCES = 100

_PAUSE = (0.5, 3.0)  # seconds before a random disturbance looks for its moment
_WAIT = 3.0  # and how long, before one of any kind will do


def demo_cell(blocks: int | None = None) -> Cell:
    return read_cell(CONFIG / "cell.yaml").with_blocks(DEFAULT_BLOCKS if blocks is None else blocks)


def scramble(cell: Cell, chance: random.Random) -> dict[str, Pose]:
    """A random start: each block goes on a stack, or with even odds on a free spot of any zone."""
    spots = [spot for zone in cell.zones.values() for spot in zone.spots(cell.spacing)]
    chance.shuffle(spots)
    heights: dict[tuple[float, float], int] = {}
    poses: dict[str, Pose] = {}
    for block in chance.sample(list(cell.blocks), len(cell.blocks)):
        new = spots and (not heights or chance.random() < 0.5)
        spot = spots.pop() if new else chance.choice(list(heights))
        heights[spot] = heights.get(spot, 0) + 1
        poses[block] = (*spot, (heights[spot] - 0.5) * cell.block_size, chance.uniform(-0.3, 0.3))
    return poses


class SimulatedCell(Simulator):
    """The demo's simulator. Its goal stacks the blocks in order, in the zone most arms reach.

    `disturb` is a number of random disturbances. With None there are two: the person undoes one
    move of the robot, and makes one for it. The person waits until an arm has moved.
    """

    def __init__(
        self, cell: Cell, seed: int = 0, disturb: int | None = None, engine: Engine = Physics
    ) -> None:
        if not 0 <= (disturb or 0) <= MAX_DISTURBANCES:
            raise InputError(f"there can be 0 to {MAX_DISTURBANCES} disturbances, not {disturb}")
        self._cell, self._chance = cell, random.Random(seed)
        self._tower: list[str] = [str(b) for b in cell.blocks][::-1]
        self._zone = max(cell.zones, key=lambda z: sum(z in m.reaches for m in cell.arms.values()))
        self._origins = scramble(cell, self._chance)
        super().__init__(cell, dict(self._origins), seed, engine)
        self.disturbances: list[tuple[float, str]] = []
        """What the person has done, and when."""
        self._kinds = [self._knock_off, self._drop, self._snatch, self._help]
        self._random = disturb is not None
        self._pending: list[Intervention] = (
            [self._undo, self._help]
            if disturb is None
            else self._chance.choices(self._kinds, k=disturb)
        )
        self._due: float | None = None
        self._before: GroundTruth | None = None

    @property
    def goal(self) -> str:
        stacked = [f"(on {x} {y})" for x, y in itertools.pairwise(reversed(self._tower))]
        base = self._tower[0]
        return f"(and {' '.join([*stacked, f'(ontable {base})'])} (in {base} {self._zone}))"

    def tower_stands(self) -> bool:
        """Whether the goal is true of the simulator's own poses."""
        return self._height(GroundTruth(self._cell, self.physics)) == len(self._tower)

    def _interfere(self) -> None:
        physics, now = self.physics, self.time
        if self._due is None and physics.driven:
            self._due = now + self._pause()
        if self._due is None or not self._pending:
            return
        truth = GroundTruth(self._cell, physics)
        for index, disturbance in self._options(truth, now - self._due):
            if move := disturbance(truth):
                block, pose, words = move
                physics.move(block, pose)
                self.disturbances.append((now, words))
                self._due = now + self._pause()
                del self._pending[index]
                break
        for block in truth.gaps.keys() - (self._before or truth).gaps.keys():
            self._origins[block] = truth.poses[block]
        self._before = truth

    def _pause(self) -> float:
        return self._chance.uniform(*_PAUSE) if self._random else 0.0

    def _options(self, truth: GroundTruth, overdue: float) -> Iterable[tuple[int, Intervention]]:
        if not self._random:
            return enumerate(self._pending)
        if self._height(truth) == len(self._tower):  # the last chance
            return [(0, self._knock_off)]
        kinds = [] if overdue < 0 else self._pending[:1] + self._kinds * (overdue > _WAIT)
        return [(0, kind) for kind in kinds]

    def _height(self, truth: GroundTruth) -> int:
        return truth.height(self._tower, self._zone)

    def _aside(
        self, truth: GroundTruth, block: str, words: str, zones: Iterable[str]
    ) -> Move | None:
        """Let a block fall on a free spot."""
        spots = [spot for zone in zones for spot in truth.free_spots(zone) if truth.safe(spot)]
        if not spots:
            return None
        x, y, z, _ = self._chance.choice(spots)
        x, y = (value + self._chance.uniform(-0.01, 0.01) for value in (x, y))
        return block, (x, y, 2 * z, self._chance.uniform(-math.pi, math.pi)), words

    def _knock_off(self, truth: GroundTruth) -> Move | None:
        height = self._height(truth)
        block = self._tower[height - 1]
        if height < min(2, len(self._tower)) or not truth.clear(block):
            return None
        return self._aside(truth, block, f"{block} is knocked off the tower", self._cell.zones)

    def _drop(self, truth: GroundTruth) -> Move | None:
        for block in filter(truth.held, truth.gaps):
            if math.dist(truth.poses[block][:2], self._origins[block][:2]) > self._cell.block_size:
                return self._aside(truth, block, f"{block} is dropped", self._cell.zones)
        return None

    def _snatch(self, truth: GroundTruth) -> Move | None:
        for block, gap in truth.gaps.items():
            closing = self._before and gap < self._before.gaps.get(block, 0) - 0.002
            if closing and not truth.held(block) and (zone := truth.zone(block)):
                return self._aside(truth, block, f"{block} is moved as the hand closes", [zone])
        return None

    def _help(self, truth: GroundTruth) -> Move | None:
        height = self._height(truth)
        if height == len(self._tower) or not truth.clear(block := self._tower[height]):
            return None
        if height == 0:
            return self._aside(truth, block, f"someone lays {block} as the base", [self._zone])
        below = self._tower[height - 1]
        if not (truth.clear(below) and truth.safe(truth.poses[below])):
            return None
        return block, truth.above(below), f"someone stacks {block} on {below}"

    def _undo(self, truth: GroundTruth) -> Move | None:
        """Put a block that the robot has just let go back where the robot took it from."""
        for block in truth.gaps:
            if self._before and self._before.held(block) and not truth.held(block):
                x, y, z, _ = origin = self._origins[block]
                below = truth.at((x, y, z - self._cell.block_size, 0))
                stands = z < self._cell.block_size or (below and below not in truth.gaps)
                if stands and not truth.at(origin) and truth.safe(origin):
                    return block, origin, f"someone puts {block} back where it came from"
        return None
