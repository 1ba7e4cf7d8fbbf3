"""What a person can do to a cell at work: move parts, take them out of hands, and hide them."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from strips_planner.geometry.poses import Pose, level, to_matrix, to_pose, transform
from strips_planner.geometry.scene import ELSEWHERE
from strips_planner.model.facts import Fact
from strips_planner.motion.cell import Cell
from strips_planner.motion.reach import Reach
from strips_planner.perception.placements import SENSED, locate
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.workcell.vocabulary import Vocabulary

_FALL = 0.02  # a part that is put aside falls so far, or by a sixth of its width if it is tall
_THROW = 0.15, 0.6  # how far from where it was
_ROOM = 0.16  # around it there
_CARRIED = 0.05  # a part is dropped once it has been carried so far
_HIDDEN = 1.5, 4.0  # seconds


class Move(NamedTuple):
    """What is done to a part: it is put at a pose, or else hidden for some seconds."""

    part: str
    words: str
    pose: Pose | None = None
    seconds: float = 0.0


type Intervention = Callable[[GroundTruth], Move | None]
"""Gives a move if this is a moment for it."""


class Person:
    """Someone who knows the facts of the goal, and never makes that unreachable."""

    def __init__(
        self, cell: Cell, vocabulary: Vocabulary, goal: Sequence[Fact], chance: random.Random
    ) -> None:
        self._cell, self._goal, self._chance = cell, goal, chance
        self._anywhere = ELSEWHERE in vocabulary.objects and cell.table
        self._reach = cache(partial(Reach, cell))
        self._origins: dict[str, Pose] = {}
        self._before: GroundTruth | None = None
        self.kinds: list[Intervention] = [self.knock, self.drop, self.snatch, self.help, self.hide]

    def watch(self, truth: GroundTruth) -> None:
        """Note where each part was taken from."""
        for part in truth.gaps.keys() - (self._before.gaps if self._before else {}).keys():
            self._origins[part] = truth.poses[part]
        self._before = truth

    def knock(self, truth: GroundTruth) -> Move | None:
        """Move a part that is where it should be."""
        done = [part for part in truth.poses if self._is_done(part, truth) and truth.clear(part)]
        stacked = any(fact[0] == "on" for fact in self._goal)
        done = [part for part in done if not stacked or truth.placements[part].other]
        return self._aside(truth, self._chance.choice(done), "{} is knocked away") if done else None

    def drop(self, truth: GroundTruth) -> Move | None:
        for part in truth.holders.values():
            if (
                math.dist(truth.poses[part][:2], self._origins.get(part, truth.poses[part])[:2])
                > _CARRIED
            ):
                return self._aside(truth, part, "{} is dropped")
        return None

    def snatch(self, truth: GroundTruth) -> Move | None:
        for part, gap in truth.gaps.items():
            if (
                self._before
                and gap < self._before.gaps.get(part, 0) - 0.002
                and not truth.held(part)
            ):
                return self._aside(truth, part, "{} is moved as the hand closes", near=True)
        return None

    def help(self, truth: GroundTruth) -> Move | None:
        """Put a part where it should be, if that is all that the goal wants of it."""
        for part in truth.poses:
            wanted = {fact[0]: fact[-1] for fact in self._goal if fact[1:2] == (part,)}
            support, location = wanted.get("on"), wanted.get("at") or wanted.get("in")
            if (
                wanted.keys() - {"on", "ontable", "at", "in"}
                or self._is_done(part, truth)
                or not truth.clear(part)
            ):
                continue
            if support and self._is_done(support, truth) and truth.clear(support):
                poses, words = [truth.above(part, support)], f"someone stacks {part} on {support}"
            elif location and location in self._cell.locations and not support:
                poses, words = (
                    truth.free_spots(part, location),
                    f"someone puts {part} in {location}",
                )
            else:
                continue
            if poses := list(filter(truth.safe, poses)):
                return Move(part, words, self._chance.choice(poses))
        return None

    def hide(self, truth: GroundTruth) -> Move | None:
        part, seconds = self._chance.choice(list(truth.poses)), self._chance.uniform(*_HIDDEN)
        return Move(part, f"{part} is hidden for {seconds:.1f} s", seconds=seconds)

    def undo(self, truth: GroundTruth) -> Move | None:
        """Put a part that the robot has just let go back where the robot took it from."""
        for part in self._before.holders.values() if self._before else ():
            origin = self._origins.get(part)
            if (
                origin
                and not truth.held(part)
                and truth.is_vacant(part, origin)
                and truth.safe(origin)
            ):
                after = {name: pose for name, pose in truth.poses.items() if name not in truth.gaps}
                if locate(self._cell, part, after | {part: origin}).relation:
                    return Move(part, f"someone puts {part} back where it came from", origin)
        return None

    def _is_done(self, part: str, truth: GroundTruth) -> bool:
        wanted = [fact for fact in self._goal if fact[1:2] == (part,) and fact[0] in SENSED]
        supports = (fact[2] for fact in wanted if fact[0] == "on")
        return (
            bool(wanted)
            and truth.facts.issuperset(wanted)
            and all(self._is_done(s, truth) for s in supports)
        )

    def _aside(self, truth: GroundTruth, part: str, words: str, near: bool = False) -> Move | None:
        """Let a part fall where it can be fetched from."""
        size = self._cell.solid(part).size
        fall = transform((0, 0, _FALL if size[2] < 1.2 * min(size) else min(size) / 6))
        landings = (
            self._on_the_table(truth, part) if self._anywhere else self._in_zones(truth, part, near)
        )
        pose = next(landings, None)
        return Move(part, words.format(part), to_pose(fall @ to_matrix(pose))) if pose else None

    def _in_zones(self, truth: GroundTruth, part: str, near: bool) -> Iterator[Pose]:
        cell, chance, zone = self._cell, self._chance, truth.placements[part].zone
        locations = [zone] if near and zone else cell.zones or cell.places
        spots = [
            spot for each in locations for spot in truth.free_spots(part, each) if truth.safe(spot)
        ]
        for x, y, z, *turn in chance.sample(spots, len(spots)):
            shaken = level(
                x + chance.uniform(-0.01, 0.01),
                y + chance.uniform(-0.01, 0.01),
                z,
                chance.uniform(-math.pi, math.pi),
            )
            yield shaken if cell.zones else (x, y, z, *turn)

    def _on_the_table(self, truth: GroundTruth, part: str) -> Iterator[Pose]:
        """Anywhere that the nearest arm can grasp it, away from the edges of the zones."""
        cell, chance, (x, y, *_) = self._cell, self._chance, truth.poses[part]
        holders = [arm for arm, held in truth.holders.items() if held == part]
        arm = min(
            holders or cell.arms, key=lambda each: math.dist(cell.mount(each).base[:2], (x, y))
        )
        reach, solid = self._reach(arm), cell.solid(part)
        scene = [each for each in truth.poses.items() if each[0] != part]
        for _ in range(20):
            bearing, distance = chance.uniform(0, math.tau), chance.uniform(*_THROW)
            there = x + distance * math.cos(bearing), y + distance * math.sin(bearing)
            pose = level(*there, solid.size[2] / 2, chance.uniform(-math.pi, math.pi))
            if any(zone.contains(*there, _ROOM) for zone in cell.zones.values()):
                continue
            if truth.is_vacant(part, pose, _ROOM + solid.radius) and truth.safe(pose):
                stances = reach.stances(
                    reach.around(part, to_matrix(pose)), scene, reach.kinematics.home
                )
                slants = (reach.kinematics.tool(each.configuration)[2, 2] for each in stances)
                if any(slant < -0.99 for slant in slants):  # so it is under the open sky
                    yield pose
