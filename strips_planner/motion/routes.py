"""Routes: straight out from where an arm is, across, straight in to its work, and out again."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from strips_planner.geometry.poses import Array, Pose, inverse, to_matrix, to_pose
from strips_planner.motion import paths
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import CLEARANCE, Checker, Load, Scene
from strips_planner.motion.crossing import STEP, Crossing, to_any
from strips_planner.motion.jobs import Job, Outlook, Skill
from strips_planner.motion.reach import NoRoute, Reach, Stance, drawn_on
from strips_planner.motion.reservations import BERTH, Floats
from strips_planner.motion.seats import DROP
from strips_planner.motion.stances import Stances
from strips_planner.motion.sweeps import gaps
from strips_planner.motion.traffic import Crowds

SWEEP = 0.04
"""About the most metres that a link moves between two waypoints. Less makes more spheres to
reserve; more would slip through the reservations' margin."""

_STANCES = 3  # that a path is sought to
# The seconds that a detour may cost, and the samples for it: around what is left of the others'
# routes, and around those that will not move on by themselves.
_DETOURS = (0.15, 0), (1.0, 120)
_ESCAPES = 6  # goals that a way out is sought to
_NUDGES = 300  # ways out of a tight spot that are tried
_TOUCH = 0.0005  # the margin of an arm that has to get out of a tight spot
_AT_HAND = 0.03  # a part is so near the tool


@dataclass(frozen=True, eq=False)
class Route:
    """Waypoints in joint space. The arm has got clear by `left`, and goes straight in from `hover`
    to `work`. It was planned among the parts of `scene`, and sets off with `load`."""

    path: Array
    spheres: Floats = field(default_factory=lambda: np.empty((1, 0, 4), np.float32))
    left: int = 0
    hover: int = 0
    work: int = 0
    scene: Scene = ()
    load: Load | None = None
    handover: tuple[int, Pose] | None = None
    job: Job | None = None
    stance: Stance | None = None
    relies_on: tuple[str, Pose] | None = None
    """The part that it goes to, and where that was to be."""

    @property
    def last(self) -> int:
        return len(self.path) - 1

    @property
    def intent(self) -> Pose | None:
        """Where it puts its part, or holds it out."""
        if not (self.stance and self.load and self.job):
            return None
        x, y, z, *turn = to_pose(self.stance.pose)
        return x, y, z - DROP * (self.job.skill is Skill.PLACE), *turn


class Start(NamedTuple):
    """An arm at rest. Its load is `shared` while another hand may still be around it."""

    configuration: Array
    load: Load | None = None
    shared: bool = False
    trail: Array | None = None
    """The way back from its last work, along which it came."""


class Router:
    """An arm's path planner. The same question always gets the same route."""

    def __init__(self, cell: Cell, arms: Mapping[str, Reach], arm: str) -> None:
        self._cell, self._arms, self._reach = cell, arms, arms[arm]
        self._kinematics, self._collisions = self._reach.kinematics, self._reach.collisions

    def stand(self, start: Start) -> Route:
        path, laden = start.configuration[None], range(start.shared, bool(start.load))
        return Route(
            path,
            self._spheres(path, start.load, laden),
            load=start.load,
            handover=self._shared(start),
        )

    def to_work(self, start: Start, job: Job, outlook: Outlook, crowds: Crowds) -> Route:
        """Raises `NoRoute`. It goes around the other arms where that costs little."""
        load, collisions = start.load, self._collisions
        present, everywhere = (
            self._besides(load, each) for each in (outlook.present, outlook.everywhere)
        )
        out = self._depart(start, present)
        # A part that is yet to come where the arm is waits for it, and one that is to leave
        # where it goes is waited for.
        coming = [each for each in everywhere if each not in present]
        behind = collisions.checker(coming, load, fixed=False).culprits(drawn_on(out))
        passing = [each for each in everywhere if each in present or each[0] not in behind]
        leaving = [each for each in passing if outlook.poses.get(each[0]) != each[1]]
        known, failure = [each for each in everywhere if each not in leaving], "there is no path"
        for stance in itertools.islice(self._stances(job, outlook, start, out, crowds), _STANCES):
            into, after = (stance.laden, stance.empty) if load else (stance.empty, stance.laden)
            ahead = collisions.checker(leaving, load, fixed=False).culprits(drawn_on(into))
            scene = [each for each in passing if each not in leaving or each[0] not in ahead]
            across = self._across(out, into, scene, load, crowds, job)
            if across is None:
                failure = self._excuse(out, into, scene, load)
                continue
            legs = [out, across, into[::-1], after[:1] if job.skill is Skill.TAKE else after]
            path, (left, hover, work, last) = self._join(legs, load or stance.load)
            alone = job.skill in (
                Skill.PICK,
                Skill.PLACE,
            )  # at its work, no other hand is on the part
            laden = range(start.shared, work + alone) if load else range(work + 1 - alone, last + 1)
            spheres = self._spheres(path, load or stance.load, laden)
            handover = self._shared(start) or (None if alone else (work, to_pose(stance.pose)))
            aim = job.part if job.grasps else job.target
            relies_on = (aim, outlook.poses[aim]) if aim in outlook.poses else None
            return Route(
                path, spheres, left, hover, work, known, load, handover, job, stance, relies_on
            )
        raise NoRoute(failure)

    def escape(
        self,
        start: Start,
        scene: Scene,
        crowds: Crowds,
        asker: str = "",
        spare: float = 0.0,
        attempt: int = 0,
    ) -> Route:
        """A short way to where the arm is in nobody's way, or at least not in the `asker`'s.

        It leaves so much `spare` room beyond that if it can. Each `attempt` samples anew.
        """
        load, scene = start.load, self._besides(start.load, scene)
        out = self._depart(start, scene)
        checker = self._among(scene, load, crowds.granted(), out[-1:])
        for only, berth in dict.fromkeys(
            [("", BERTH + spare), (asker, BERTH + spare / 2), (asker, BERTH)]
        ):
            clear = self._collisions.checker(
                scene, load, np.vstack([crowds.remaining(only), crowds.granted()]), berth
            )
            free = filter(clear.is_free, self._retreats(out[-1]))
            goals = np.array(list(itertools.islice(free, 0, _ESCAPES**2, _ESCAPES // 2)))
            across = to_any(self._kinematics, checker, out, goals, attempt) if len(goals) else None
            if (
                across is not None
                or (across := self._retrace(start, out, checker, clear)) is not None
            ):
                path, (left, last) = self._join([out, across], load)
                laden = range(start.shared, len(path) * bool(load))
                spheres = self._spheres(path, load, laden)
                return Route(path, spheres, left, last, last, scene, load, self._shared(start))
        raise NoRoute("there is no way out")

    def _retrace(self, start: Start, out: Array, checker: Checker, clear: Checker) -> Array | None:
        """Back the way that the arm came, until it is `clear`."""
        trail = out[:0] if start.trail is None else start.trail
        end = next((k for k, each in enumerate(trail) if clear.is_free(each)), None)
        if end is None or not checker.is_clear(corners := [out[-1], *trail[: end + 1]]):
            return None
        return paths.round_off(checker, paths.skip_corners(checker, corners))

    def clear_until(self, route: Route, passed: int, scene: Scene) -> int:
        """The last waypoint that is not blocked by parts which have moved or come since."""
        known, solid = defaultdict(list), self._cell.solid
        for name, pose in route.scene:
            known[name].append(pose)
        news = [
            (name, pose)
            for name, pose in self._besides(route.load, scene)
            if all(solid(name).has_moved(pose, each, CLEARANCE / 3) for each in known[name])
        ]
        stops = 0, route.left, route.hover, route.work, route.last
        for leg, (first, last) in enumerate(itertools.pairwise(stops)):
            if not news or last <= passed or first == last:
                continue
            load = (
                route.load
                if leg < 3 or not route.stance
                else None
                if route.load
                else route.stance.load
            )
            if leg == 1:
                checker = self._collisions.checker(news, load, margin=CLEARANCE / 3, fixed=False)
            else:
                handled = self._at_hand(route.path[route.work if leg else 0], news)
                others = [each for each in news if each[0] not in handled]
                checker = self._collisions.at_work(others, load, margin=CLEARANCE / 3, fixed=False)
            if (blocked := checker.sweep(route.path[max(first, passed) : last + 1])) >= 0:
                return int(max(first, passed) + blocked - 1)
        return route.last

    def _stances(
        self, job: Job, outlook: Outlook, start: Start, out: Array, crowds: Crowds
    ) -> Iterator[Stance]:
        stances = Stances(self._cell, self._arms, job, outlook, drawn_on(out)[-1])
        if start.load:
            return (stances.to_place if job.skill is Skill.PLACE else stances.to_give)(start.load)
        return (
            stances.to_pick()
            if job.skill is Skill.PICK
            else stances.to_take(crowds.at_work(job.target))
        )

    @staticmethod
    def _besides(load: Load | None, scene: Scene) -> Scene:
        return [each for each in scene if not load or load.part != each[0]]

    def _shared(self, start: Start) -> tuple[int, Pose] | None:
        if not (start.load and start.shared):
            return None
        return 0, to_pose(self._kinematics.tool(start.configuration) @ inverse(start.load.grasp))

    def _at_hand(self, configuration: Array, scene: Scene) -> set[str]:
        """The nearest part, if the tool is at it."""
        tool, solid = self._kinematics.tool(configuration)[:3, 3], self._cell.solid
        near = [(np.linalg.norm(tool - pose[:3]), name, pose) for name, pose in scene]
        near = [each for each in near if each[0] < solid(each[1]).radius + _AT_HAND]
        return {
            n
            for _, n, pose in sorted(near)[:1]
            if solid(n).contains(to_matrix(pose), tool, _AT_HAND)
        }

    def _depart(self, start: Start, scene: Scene) -> Array:
        """An arm that is nearer to something than its margin first backs out."""
        here, load, reach = start.configuration, start.load, self._reach
        handled = self._at_hand(here, scene)
        if (out := reach.way_out(here, scene, load, handled)) is not None:
            return out
        others = [each for each in scene if each[0] not in handled]
        close = self._collisions.at_work(others, load, margin=_TOUCH)
        if (out := reach.way_out(here, scene, load, close=close)) is not None:
            return out
        checker, kinematics = self._collisions.checker(scene, load), self._kinematics
        nudges = np.random.default_rng(0).normal(size=(_NUDGES, len(here)))
        for end in (here + nudges * np.geomspace(0.01, 0.3, _NUDGES)[:, None]).clip(
            kinematics.low, kinematics.high
        ):
            if checker.is_free(end) and close.is_clear(line := np.linspace(here, end, 5)):
                return line
        checker.is_free(here)
        raise NoRoute(f"the arm cannot get clear of {checker.culprit}")

    def _across(
        self, out: Array, into: Array, scene: Scene, load: Load | None, crowds: Crowds, job: Job
    ) -> Array | None:
        """A smooth path between the ends of two straight ways."""
        collisions, crossing = self._collisions, Crossing(self._kinematics, out, into)
        plain, here = collisions.checker(scene, load), collisions.spheres(out[:1], load)
        if crowds.unyielding and (
            found := crossing.find(self._among(scene, load, crowds.granted(), out[-1:]))
        ):
            return found.path
        if job.skill is Skill.TAKE:  # the giver stays until it has been there
            plain = self._among(
                scene, load, crowds.at_work(job.target), np.array([out[-1], into[-1]])
            )
        if (direct := crossing.find(plain)) is None:
            return None
        others = crowds.remaining(), crowds.lingering(here.astype(np.float32))
        for crowd, (detour, samples) in zip(others, _DETOURS, strict=True):
            if len(crowd) and job.skill is not Skill.TAKE:
                checker = (
                    self._among(scene, load, crowd, out[-1:])
                    if samples
                    else collisions.checker(scene, load, crowd, BERTH)
                )
                if checker.is_clear(direct.path):
                    break
                if around := crossing.find(checker, direct.seconds + detour, samples):
                    return around.path
        return direct.path

    def _retreats(self, here: Array) -> Array:
        """Places to go to, towards the home posture and at random, the handiest first."""
        kinematics, home = self._kinematics, self._kinematics.home
        swing = np.eye(len(home))[0]
        aims = np.array(
            [
                home + swing * (here[0] - home[0] + turn)
                for turn in (0, -0.6, 0.6, -1.3, 1.3, -2.2, 2.2)
            ]
        )
        shares = np.array([0.0, 0.15, 0.3, 0.45, 0.6, 0.8, 1.0, 1.2])[:, None, None]
        homeward = (here + shares * (np.vstack([home, aims]) - here)).reshape(-1, len(home))
        noise = np.random.default_rng(0).normal(size=(3, len(homeward), len(home)))
        strays = homeward + noise * np.array([0.15, 0.3, 0.6])[:, None, None]
        points = np.vstack([homeward[7:], *strays]).clip(kinematics.low, kinematics.high)
        costs = kinematics.seconds(here, points) + 0.5 * kinematics.seconds(aims[0], points)
        costs[len(homeward) - 7 :] += 0.2
        retreats: Array = points[costs.argsort(kind="stable")]
        return retreats

    def _among(self, scene: Scene, load: Load | None, crowd: Array, here: Array) -> Checker:
        """A checker whose berth around a crowd is no wider than the arm has `here`."""
        own = self._collisions.spheres(here, load).astype(np.float32)
        gap = float(gaps(own, crowd[None].astype(np.float32), 1).min()) if len(crowd) else 1
        return self._collisions.checker(scene, load, crowd, min(BERTH, gap - 0.001))

    def _excuse(self, out: Array, into: Array, scene: Scene, load: Load | None) -> str:
        found = Crossing(self._kinematics, out, into).find(self._collisions.checker((), load))
        if found and (blockers := self._collisions.checker(scene, load).culprits(found.path)):
            return f"the way is blocked by {' and '.join(sorted(blockers))}"
        return "there is no path past the obstacles"

    def _join(self, legs: list[Array], load: Load | None) -> tuple[Array, list[int]]:
        """One path of close waypoints, and the one at which each leg ends."""
        pieces = [legs[0][:1]]
        for leg in legs:
            turns = np.abs(np.diff(leg, axis=0)).max(axis=1, initial=0) / STEP
            centers = self._collisions.spheres(close := paths.split(leg, turns), load)[..., :3]
            moves = np.sqrt((np.diff(centers, axis=0) ** 2).sum(axis=2).max(axis=1)) / SWEEP
            pieces.append(paths.split(close, moves)[1:])
        return np.vstack(pieces), np.cumsum([len(piece) for piece in pieces[1:]]).tolist()

    def _spheres(self, path: Array, load: Load | None, laden: range) -> Floats:
        """The load's have no radius, but at the waypoints of `laden`."""
        spheres, own = self._collisions.spheres(path, load), len(self._collisions.links)
        spheres[: laden.start, own:, 3] = spheres[laden.stop :, own:, 3] = 0
        return spheres.astype(np.float32)
