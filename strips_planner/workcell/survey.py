"""Facts from geometry: what each arm reaches, what blocks what, and how long a move takes."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from strips_planner.geometry.poses import Pose, settled, to_matrix, to_pose
from strips_planner.geometry.scene import ELSEWHERE
from strips_planner.model.facts import Fact
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import Scene
from strips_planner.motion.jobs import Job, Outlook, Skill
from strips_planner.motion.meetings import can_pass
from strips_planner.motion.reach import Reach, Stance
from strips_planner.motion.seats import Destination, stances_at
from strips_planner.workcell.vocabulary import Vocabulary

_AT_WORK = 0.7  # seconds for the straight ways in and out, and for the fingers
_FAR = 3.0  # seconds of work at what an arm does not reach, should it come to
_NEAR = 0.5  # a part further than this from another does not block it


class Findings(NamedTuple):
    """Facts, and the values of `work-time`."""

    facts: frozenset[Fact] = frozenset()
    values: Mapping[Fact, float] = {}


class _Ways:
    """The stances at one thing with no other part about, sought only as they are needed."""

    def __init__(self, stances: Iterator[Stance]) -> None:
        self._stances = stances
        self._found = list(itertools.islice(stances, 1))

    def __bool__(self) -> bool:
        return bool(self._found)

    def __iter__(self) -> Iterator[Stance]:
        """The last to be asked for comes first, since it was most likely the one to serve."""
        for index, stance in enumerate(itertools.chain(list(self._found), self._stances)):
            self._found[index : index + 1] = []
            self._found.insert(0, stance)
            yield stance


class Survey:
    """A cell's geometric facts, as far as its vocabulary has them. It serves one thread."""

    def __init__(self, cell: Cell, vocabulary: Vocabulary) -> None:
        self._cell, self._vocabulary, self._names = cell, vocabulary, vocabulary.names
        self.arms = {str(arm): Reach(cell, arm) for arm in cell.arms}
        first: dict[object, str] = {}
        parts = cell.movables.items()
        self._kinds = {n: first.setdefault((p.solid, p.grasps, p.mass), n) for n, p in parts}
        self._at_spot = cache(self._ways_at_spot)
        self._poses: dict[str, Pose] = {}
        self._at_part: dict[tuple[str, str], _Ways] = {}
        self._blockers: dict[tuple[str, str], set[str]] = {}

    @property
    def varies(self) -> bool:
        """Whether any of it depends on where the parts are."""
        return not self._names.isdisjoint({"free", "no-grasp", "blocks", "work-time"})

    @cached_property
    def fixed(self) -> Findings:
        """What holds wherever the parts are."""
        cell, facts, values = self._cell, set[Fact](), dict[Fact, float]()
        for arm, location in itertools.product(self.arms, cell.locations):
            if self._reaches(arm, location):
                facts.add(("reaches", arm, location))
                if "work-time" in self._names:
                    ways = (self._at(arm, kind, location) for kind in self._kinds.values())
                    values["work-time", location, arm] = self._seconds(
                        arm, next(filter(None, ways), ())
                    )
        facts |= {("reaches", arm, ELSEWHERE) for arm in self.arms}
        if "screens" in self._names:
            facts.update(self._screens())
        if "passable" in self._names:
            passes = cache(can_pass)
            for (part, kind), (a, b) in itertools.product(
                self._kinds.items(), itertools.permutations(self.arms, 2)
            ):
                if passes(self.arms[a], self.arms[b], kind):
                    facts.add(("passable", part, a, b))
        return Findings(self._vocabulary.keep(facts), values)

    def reached_spots(self, arm: str, location: str, part: str | None = None) -> list[bool]:
        """For each spot, whether the arm can hold the part there, or some part."""
        kinds = [self._kinds[part]] if part else dict.fromkeys(self._kinds.values())
        spots = range(len(self._cell.spots(location)))
        return [any(self._at_spot(arm, kind, location, spot) for kind in kinds) for spot in spots]

    def of(self, resting: Mapping[str, Pose], locations: Mapping[str, str]) -> Findings:
        """All of it, with the parts that no hand holds at these poses and locations."""
        cell, (facts, values) = self._cell, (set(self.fixed.facts), dict(self.fixed.values))
        changed, taken = self._note(resting), set(locations.values())
        outlook, some = Outlook(self._poses), next(iter(cell.movables))
        free = [str(name) for name in cell.places if name not in taken]
        zones = [
            z
            for z in cell.zones
            if Destination(cell, Job((), "", Skill.PLACE, some, z), outlook, (0, 0))
        ]
        facts |= {("free", name) for name in free + zones}
        for arm, part in itertools.product(self.arms, cell.movables):
            here = self._at_part.get((part, arm))
            values["work-time", part, arm] = self._seconds(arm, here or ())
            for location in [*cell.locations, ELSEWHERE]:
                if ("reaches", arm, location) not in facts:
                    continue
                if location == locations.get(part):
                    possible = bool(here)
                else:
                    possible = location == ELSEWHERE or bool(
                        self._at(arm, self._kinds[part], location)
                    )
                if not possible:
                    facts.add(("no-grasp", part, location, arm))
        if "blocks" in self._names:
            facts.update(self._blocks(free, changed))
        return Findings(
            self._vocabulary.keep(facts),
            {t: n for t, n in values.items() if self._vocabulary.fits(t)},
        )

    def _note(self, resting: Mapping[str, Pose]) -> list[Pose]:
        """Take the parts' poses. Returns where any has come or gone."""
        old, self._poses = self._poses, dict(resting)
        moved = {name: pose for name, pose in resting.items() if old.get(name) != pose}
        gone = [name for name in old if name in moved or name not in resting]
        for (arm, reach), part in itertools.product(self.arms.items(), {*gone, *moved}):
            self._at_part.pop((part, arm), None)
            if part in moved:
                pose = settled(to_matrix(moved[part]))
                self._at_part[part, arm] = _Ways(
                    reach.grasping(part, pose, (), reach.kinematics.home)
                )
        return [*moved.values(), *(old[name] for name in gone)]

    def _blocks(self, free: list[str], changed: list[Pose]) -> Iterator[Fact]:
        targets = {name: pose[:3] for name, pose in self._poses.items()}
        targets |= {name: self._cell.spots(name)[0].position for name in free}
        known, self._blockers = self._blockers, {}
        for (target, point), (arm, reach) in itertools.product(targets.items(), self.arms.items()):
            blockers = known.get((target, arm))
            if blockers is None or any(math.dist(point, pose[:3]) < _NEAR for pose in changed):
                near = [
                    (n, p)
                    for n, p in self._poses.items()
                    if n != target and math.dist(point, p[:3]) < _NEAR
                ]
                if target in self._poses:
                    blockers = reach.blockers(self._at_part[target, arm], near)
                else:
                    blockers = self._in_the_way(arm, target, near)
            self._blockers[target, arm] = blockers = blockers or set()
            for part in blockers:
                yield from (("blocks", part, target, arm), ("in-the-way", part))

    def _in_the_way(self, arm: str, place: str, scene: Scene) -> set[str] | None:
        """The fewest parts that keep an arm from putting any part at a place."""
        ways = (self._at(arm, kind, place) for kind in dict.fromkeys(self._kinds.values()))
        return self.arms[arm].blockers(itertools.chain.from_iterable(ways), scene)

    def _screens(self) -> Iterator[Fact]:
        """The places at which any part would keep an arm from another."""
        kinds, solid = dict.fromkeys(self._kinds.values()), self._cell.solid
        for (front, place), (back, other) in itertools.permutations(self._cell.places.items(), 2):
            for arm in self.arms if math.dist(place.position, other.position) < _NEAR else ():
                scenes = ([(kind, to_pose(place.seat(solid(kind))))] for kind in kinds)
                if all(self._in_the_way(arm, back, scene) for scene in scenes):
                    yield "screens", front, back, arm

    def _reaches(self, arm: str, location: str) -> bool:
        """With no word for a part that it cannot grasp, an arm has to reach all of a zone."""
        if (given := self._cell.mount(arm).reaches) is not None:
            return location in given
        if "no-grasp" in self._names:
            return any(self._at(arm, kind, location) for kind in self._kinds.values())
        return all(self.reached_spots(arm, location))

    def _at(self, arm: str, kind: str, location: str) -> Iterable[Stance]:
        """The stances at the spot nearest to a location's middle that has any."""
        spots, middle = self._cell.spots(location), self._cell.locations[location].frame[:3, 3]
        order = sorted(range(len(spots)), key=lambda k: math.dist(spots[k].position, middle))
        return next(filter(None, (self._at_spot(arm, kind, location, k) for k in order)), ())

    def _ways_at_spot(self, arm: str, kind: str, location: str, spot: int) -> _Ways:
        place, in_zone = self._cell.spots(location)[spot], location in self._cell.zones
        return _Ways(stances_at(self.arms[arm], kind, place, square=in_zone))

    def _seconds(self, arm: str, stances: Iterable[Stance]) -> float:
        kinematics = self.arms[arm].kinematics
        for stance in stances:
            return round(_AT_WORK + float(kinematics.seconds(kinematics.home, stance.empty[-1])), 1)
        return _FAR
