"""Choosing how to do a job: a grasp that serves what follows too, a spot, or a meeting."""

import itertools
import math
from collections.abc import Iterator, Mapping
from functools import cache

from strips_planner.geometry.poses import Array, settled, to_matrix
from strips_planner.motion import meetings
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import Load
from strips_planner.motion.jobs import Job, Outlook, Skill
from strips_planner.motion.meetings import Onward
from strips_planner.motion.reach import NoGrasp, NoRoute, Reach, Stance, drawn_on
from strips_planner.motion.seats import Destination

_COMPARED = 6  # grasps that work at both ends: more find a quicker one, and take longer
_HOPELESS = 60  # grasps that are tried for one that does
_SIDEWAYS = 0.6  # the seconds that a grasp from above is worth, when nobody knows what follows


class Stances:
    """The stances for one job of an arm that sets off from `near`, the best first."""

    def __init__(
        self, cell: Cell, arms: Mapping[str, Reach], job: Job, outlook: Outlook, near: Array
    ) -> None:
        self._cell, self._arms, self._job, self._outlook = cell, arms, job, outlook
        self._reach, self._near, self._scene = arms[job.arm], near, outlook.scene

    def to_pick(self) -> Iterator[Stance]:
        """Where no grasp serves the next step too, any will do: the plan can then regrasp."""
        job, reach = self._job, self._reach
        pose, onward = settled(to_matrix(self._outlook.poses[job.part])), self._onward(job)
        stances = reach.grasping(
            job.part, pose, self._scene, self._near, from_above=_SIDEWAYS * (not onward)
        )
        priced, useful = [], 0
        for stance in itertools.islice(stances, _HOPELESS if onward else 1):
            priced.append((stance.cost + (onward(stance) if onward else 0), stance))
            if (useful := useful + (priced[-1][0] < math.inf)) == _COMPARED:
                break
        if not priced:
            raise reach.excuse(reach.around(job.part, pose), self._scene, job.part)
        yield from (stance for _, stance in sorted(priced, key=lambda each: each[0]))
        yield from stances

    def to_place(self, load: Load) -> Iterator[Stance]:
        job, reach, found = self._job, self._reach, False
        hand = reach.kinematics.tool(self._near)[:3, 3].tolist()
        tiers = list(Destination(self._cell, job, self._outlook, hand).options(load))
        for thorough, options in itertools.product((False, True), tiers):
            for stance in reach.stances(options, self._scene, self._near, thorough=thorough):
                found = True
                yield stance._replace(load=load)
        if not tiers:
            raise NoRoute(f"{job.target} has no free spot")
        if not found:
            raise reach.excuse(tiers[0], self._scene, job.target)

    def to_give(self, load: Load) -> Iterator[Stance]:
        job, arms = self._job, self._arms
        for onward in dict.fromkeys([self._onward(self._taking(job)), None]):
            if found := meetings.meet(
                self._reach, arms[job.target], load, self._scene, self._near, onward
            ):
                yield found.offer._replace(load=load)
                return
        raise NoGrasp(f"there is no grasp with which {job.target} could take {job.part}")

    def to_take(self, giver: Array) -> Iterator[Stance]:
        """Clear of the spheres of the `giver`."""
        job, reach = self._job, self._reach
        options = reach.around(job.part, to_matrix(self._outlook.poses[job.part]), aloft=True)
        for onward, near in itertools.product((self._onward(job), None), (self._near, None)):
            if found := meetings.take(reach, options, giver, self._scene, near, onward):
                yield found[1]
                return
        raise NoRoute(f"there is no grasp of {job.part} beside the hand of {job.target}")

    @staticmethod
    def _taking(give: Job) -> Job:
        return Job((), give.target, Skill.TAKE, give.part, give.arm)

    def _onward(self, job: Job) -> Onward | None:
        """What each grasp costs for the next step with the part, if that is known."""
        cell, outlook, reach = self._cell, self._outlook, self._arms[job.arm]
        following = outlook.next_for(job)
        while following and following.grasps:
            following = outlook.next_for(following)
        if following is None:
            return None
        before = outlook.later[: outlook.later.index(following)]
        moved = {each.part for each in before}
        outlook = outlook._replace(poses={n: p for n, p in outlook.poses.items() if n not in moved})
        scene = outlook.scene
        if following.skill is Skill.GIVE:
            taker, onward = self._arms[following.target], self._onward(self._taking(following))

            def to_meeting(stance: Stance) -> float:
                found = meetings.meet(
                    reach, taker, stance.load, scene, stance.configuration, onward
                )
                return found.cost if found else math.inf

            return _once_a_grasp(to_meeting)
        if following.target in cell.movables and following.target not in outlook.poses:
            return None

        @cache
        def destination(hand: tuple[float, ...]) -> Destination:
            return Destination(cell, following, outlook, hand)

        def to_destination(stance: Stance) -> float:
            for options in destination(tuple(stance.pose[:3, 3].round(1))).options(stance.load):
                for found in reach.stances(
                    options, scene, drawn_on(stance.laden)[-1], thorough=False
                ):
                    return found.cost
            return math.inf

        return _once_a_grasp(to_destination)


def _once_a_grasp(onward: Onward) -> Onward:
    """A grasp costs much the same from postures that are much the same."""
    costs: dict[tuple[bytes, bytes], float] = {}

    def remembering(stance: Stance) -> float:
        key = stance.load.grasp.tobytes(), (stance.configuration / 2).round().astype(int).tobytes()
        return costs[key] if key in costs else costs.setdefault(key, onward(stance))

    return remembering
