"""Getting an arm to its work and out of the way, by generators that are resumed once a tick."""

from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future
from enum import Enum, auto
from functools import partial
from typing import Any

import numpy as np

from strips_planner.geometry.poses import Array, Pose
from strips_planner.model.facts import Call
from strips_planner.model.world import Preview, Stage, Upcoming
from strips_planner.motion.cell import Cell
from strips_planner.motion.collisions import Load, Scene
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.driver import Driver
from strips_planner.motion.jobs import Job, Outlook, Skill, foresee, read_job
from strips_planner.motion.reach import NoRoute, Reach
from strips_planner.motion.reservations import SLACK, room
from strips_planner.motion.routes import Route, Router, Start
from strips_planner.motion.traffic import Traffic
from strips_planner.perception.tracker import Sight

type Routine = Iterator[None]
type Submit = Callable[[Callable[[], Any]], Future[Any]]
"""Has a function called where it holds nothing up."""

_EXACT = 0.0035  # a route still serves if its part is so near where it was to be
_PATIENCE = (
    3.0  # seconds that an arm waits for arms at rest before it tries otherwise, at full speed
)
_BACK_OFF = 0.15  # metres of further room that an arm gives, each time that giving less was in vain
_UNMOVED = 0.02  # radians
_TRIES = 8  # routes planned for one step
_TRUST = 1.0  # seconds for which a step that is ready is expected to start
_AGEING = 5.0  # the urgency that each second of standing still adds, so that no arm starves
_MAKING_WAY = 1e9  # the urgency of that


class StepFailed(Exception):
    """A skill's failure. The message says why."""


class _Trouble(Enum):
    PART = auto()
    ASKED = auto()
    STUCK = auto()


def at_once(function: Callable[[], Any]) -> Future[Any]:
    """The `Submit` of a run in one process."""
    future: Future[Any] = Future()
    try:
        future.set_result(function())
    except NoRoute as failure:
        future.set_exception(failure)
    return future


class _Arms(dict[str, Reach]):
    """Each arm's geometry, which is loaded when it is first needed."""

    def __init__(self, cell: Cell, tolerance: float) -> None:
        self._make = partial(Reach, cell, tolerance=tolerance)

    def __missing__(self, arm: str) -> Reach:
        return self.setdefault(arm, self._make(arm))


class Navigator:
    """One arm's routes. The owner keeps `now`, `sight`, `preview` and `traffic` up to date."""

    def __init__(
        self, cell: Cell, arm: str, controllers: Controllers | None, submit: Submit
    ) -> None:
        arms = _Arms(cell, controllers.path_tolerance if controllers else 0.0)
        self._cell, self._arm, self._submit = cell, arm, submit
        self._router = Router(cell, arms, arm)
        self.driver = Driver(arm, arms[arm].kinematics, controllers)
        self.now, self.sight, self.preview, self.traffic = 0.0, Sight(), Preview(), Traffic()
        self.started: Call = ()
        """The last step that it was sent."""
        self.grasped: Load | None = None
        """How the hand last took hold of a part."""
        self._took: Array | None = None  # the configuration of its last handover
        self._attempts = 0  # at a way out, that have failed
        self._trail: Array | None = None
        self._thought: Future[Any] | None = None
        self._foreseen: tuple[object, Outlook] | None = None
        self._checked: tuple[object, int] | None = None
        self._tried: object = None  # the situation in which there was no early approach or way out

    @property
    def thinking(self) -> bool:
        return self._thought is not None and not self._thought.done()

    @property
    def load(self) -> Load | None:
        if (part := self.sight.held.get(self._arm)) is None:
            return None
        own = self.grasped
        return own if own and own.part == part else Load(part, self.sight.grasps[self._arm])

    @property
    def shares_load(self) -> bool:
        held = self.sight.held
        return list(held.values()).count(held.get(self._arm, "")) > 1

    def upcoming(self, after: Job | None = None) -> Upcoming | None:
        """The arm's next step in the preview, which may be on its way to it already."""
        own = (each for each in self.preview.steps if each.performer == self._arm)
        due = (
            each for each in own if each.stage is not Stage.UNDER_WAY or each.call != self.started
        )
        step = next((each for each in due if not after or each.call != after.call), None)
        return step._replace(stage=Stage.READY) if step and step.stage is Stage.UNDER_WAY else step

    def outlook(self, job: Job, running: bool = True) -> Outlook:
        sight, intents = self.sight, self.traffic.intents
        key = job, running, sight.version, self.preview, intents, self._held_out()
        if self._foreseen is None or self._foreseen[0] != key:
            self._foreseen = (
                key,
                foresee(self._cell, job, running, self._resting(), self.preview, intents),
            )
        return self._foreseen[1]

    def stand(self) -> None:
        """Tell the reservations where the arm is, and that it needs no more."""
        self.driver.propose(self._router.stand(self._start()))

    def stop(self) -> Routine:
        self.driver.halt()
        while self.driver.moving:
            yield

    def travel(self, job: Job, check: Callable[[], None]) -> Routine:
        """Bring the tool to its work, planning anew as parts move or arms stay in the way."""
        driver, waits, yielded, trouble = self.driver, 0, 0, None
        if driver.route.job is None and driver.grant.awaited:
            yield from self.finish_escape(lambda: bool(driver.grant.awaited))
        for _ in range(_TRIES):
            check()
            if trouble or not self._serves(job, True):
                yield from self.stop()
                check()
                self._foreseen = None  # for the freshest poses
                crowds = self.traffic.around(self._arm, unyielding=waits > 0)
                plan = partial(self._router.to_work, self._start(), job, self.outlook(job), crowds)
                driver.propose((yield from self._await(self._submit(plan))))
            trouble = yield from self._follow(driver.route.work, check, job)
            if trouble is None:
                return
            asker, blocker = driver.grant.make_way, driver.grant.waits_for
            yield from self.stop()
            waits += trouble is _Trouble.STUCK
            if waits > 3:
                raise StepFailed(f"the way is never clear of {blocker or 'the other arms'}")
            if trouble is _Trouble.ASKED or waits > 1:
                spare, yielded = (
                    _BACK_OFF * (yielded + self.traffic.is_cornered(blocker)),
                    yielded + 1,
                )
                yield from self.make_way(asker or blocker, lambda: True, spare)
        raise StepFailed("the way is never clear")

    def look_ahead(self, job: Job) -> Future[Route | None]:
        """While the fingers work, plan the way on: to the next step, or out of the way."""
        route, intents = self.driver.route, self.traffic.intents
        assert route.stance
        resting = {name: pose for name, pose in self._resting().items() if name != job.part}
        self._trail = route.path[route.hover :: -1]
        self._took = self.driver.configuration if job.skill is Skill.TAKE else None
        start = Start(
            self.driver.configuration,
            route.stance.load if job.grasps else None,
            job.skill is Skill.TAKE,
        )
        left: Scene = [] if route.intent is None else [(job.part, route.intent)]
        crowds, coming = self.traffic.around(self._arm), self._near(start.load, job)
        outlook = coming and foresee(
            self._cell, coming, False, resting | dict(left), self.preview, intents
        )
        in_the_way = self.preview.steps and any(
            room(route.spheres[-1:], each.route.spheres[each.upto :]).min() < SLACK
            for each in crowds.arms.values()
            if each.route.call and each.upto < len(each.route.spheres) - 1
        )

        def plan() -> Route | None:
            try:
                if coming and outlook and self._is_foreseen(coming, outlook):
                    return self._router.to_work(start, coming, outlook, crowds)
                if in_the_way and not start.shared:
                    return self._router.escape(start, [*resting.items(), *left], crowds)
            except NoRoute:
                pass  # it is for that step to fail, and to say why
            return None

        return self._submit(plan)

    def leave(self, onward: Future[Route | None] | None, check: Callable[[], None]) -> Routine:
        """End a job: at once if there is a way `onward`, or else at rest clear of the part."""
        driver = self.driver
        if onward and (route := (yield from self._await(onward))) and self.preview.steps:
            driver.propose(route)
            self._press_on(route.job, self.upcoming(), 0.0)
            return
        for _ in range(_TRIES):
            if not (yield from self._follow(driver.route.last, check, driver.route.job)):
                return
            yield from self.stop()
        raise StepFailed("the way out is never clear")

    def make_way(self, asker: str, needed: Callable[[], bool], spare: float = 0.0) -> Routine:
        """Find a way out, and take it for as long as that is `needed`."""
        yield from self.stop()
        crowds = self.traffic.around(self._arm)
        situation = self.sight.version, [(each.route, each.upto) for each in crowds.arms.values()]
        self.driver.cornered = situation == self._tried or self.shares_load
        if self.driver.cornered:
            return
        try:
            plan = partial(
                self._router.escape,
                self._start(),
                self._everywhere(),
                crowds,
                asker,
                spare,
                self._attempts,
            )
            self.driver.propose((yield from self._await(self._submit(plan))))
        except NoRoute:
            self._tried, self.driver.cornered = situation, True
            self._attempts += 1
            return
        yield from self.finish_escape(needed)

    def finish_escape(self, needed: Callable[[], bool]) -> Routine:
        for _ in self._follow(self.driver.route.last, lambda: None, None):
            yield
            if not (needed() or self.driver.unanswered):
                break
        yield from self.stop()
        if self.driver.passed < self.driver.route.last:
            self.stand()

    def approach(self) -> Generator[None, None, bool]:
        """Hover where the next step will begin, until that changes. Returns whether it did."""
        driver, job, since = self.driver, self._near(self.load), self.now
        if job is None or not self._is_foreseen(job, outlook := self.outlook(job, False)):
            return False
        if not self._serves(job, False):
            if self._tried == (situation := (job, outlook)):
                return False
            yield from self.stop()
            try:
                crowds = self.traffic.around(self._arm)
                plan = partial(self._router.to_work, self._start(), job, outlook, crowds)
                driver.propose((yield from self._await(self._submit(plan))))
            except NoRoute:
                self._tried = situation
                return False
        while self._near(self.load) == job and self._serves(job, False) and not driver.trouble:
            step = self.upcoming()
            since = since if step and step.stage is Stage.READY else self.now
            self._press_on(job, step, self.now - since)
            yield
            if driver.grant.make_way:
                break
        return True

    def _press_on(self, job: Job | None, step: Upcoming | None, waited: float) -> None:
        """Drive towards a step that has not started, short of where it touches anything."""
        driver, route = self.driver, self.driver.route
        if job is None or step is None:
            driver.intend(route.last, True, _MAKING_WAY)
            return
        stop = route.work if job.skill is Skill.GIVE else route.hover
        clear = self._clear_until(self.outlook(job, False))
        stop = stop if clear >= stop else max(clear - 2, 0)
        expected = (
            step.stage is Stage.READY
            and waited < _TRUST
            and clear == route.last
            and self.is_held_out(job)
        )
        driver.intend(route.last if expected else stop, expected, step.tail)
        driver.drive(driver.passed if self.shares_load else max(stop, driver.passed))

    def _follow(
        self, stop: int, check: Callable[[], None], job: Job | None
    ) -> Generator[None, None, _Trouble | None]:
        """Drive to a waypoint, or say what keeps the arm from it."""
        driver = self.driver
        passed, since, moved = driver.passed, self.now, self.now
        while not (driver.arrived and driver.passed == stop):
            check()
            if driver.trouble or not driver.registered:
                raise StepFailed(driver.trouble or "the reservations were lost")
            if self._clear_until(self.outlook(job) if job else None) < stop:
                return _Trouble.PART
            if driver.grant.make_way and not driver.cornered and job and stop == driver.route.work:
                return _Trouble.ASKED
            if driver.passed > passed or driver.running or driver.grant.others_driving:
                passed, since = driver.passed, self.now
            moved = self.now if driver.driving else moved
            driver.cornered &= not driver.driving
            if self.now > since + _PATIENCE / driver.speed:
                return _Trouble.STUCK
            tails = (each.tail for each in self.preview.steps if job and each.call == job.call)
            free = job is None or self.is_held_out(job)
            driver.intend(
                driver.route.last if free else driver.route.hover,
                free,
                next(tails, 0.0 if job else _MAKING_WAY) + _AGEING * ((self.now - moved) // 1),
            )
            driver.drive(
                driver.passed if self.shares_load else stop if free else driver.route.hover
            )
            yield
        check()
        return None

    def _near(self, load: Load | None, after: Job | None = None) -> Job | None:
        """The next step, if it may be prepared for by a hand with this load."""
        step = self.upcoming(after)
        job = step and step.stage >= Stage.NEAR and read_job(self._cell, self._arm, step.call)
        return job if job and (load and load.part) == (None if job.grasps else job.part) else None

    def _is_foreseen(self, job: Job, outlook: Outlook) -> bool:
        """Whether it is known where the job's work will be."""
        aim = job.part if job.grasps else job.target
        giver = self.traffic.progress().get(job.target) if job.skill is Skill.TAKE else None
        offered = job.skill is not Skill.TAKE or bool(
            giver and job.part in giver.route.call and giver.route.intent
        )
        return offered and (aim in outlook.poses or aim not in self._cell.movables)

    def is_held_out(self, job: Job) -> bool:
        """Whether the job waits for no giver: that has been granted all its way to the handover."""
        giver = self.traffic.progress().get(job.target) if job.skill is Skill.TAKE else None
        return giver is None or self.load is not None or giver.upto >= giver.route.work

    def is_offered(self, job: Job) -> bool:
        return self._is_foreseen(job, self.outlook(job))

    def _serves(self, job: Job, running: bool) -> bool:
        """Whether the arm is on a route to the job's work, and that is still where it was to be."""
        driver, route, outlook = self.driver, self.driver.route, self.outlook(job, running)
        if route.job != job or not driver.registered or driver.passed > route.work:
            return False
        if route.relies_on and not self._is_at(*route.relies_on, outlook.poses):
            return False
        return route.load is self.load or (route.load and route.load.part) == (
            self.load and self.load.part
        )

    def _is_at(self, part: str, pose: Pose, poses: Mapping[str, Pose]) -> bool:
        return part in poses and not self._cell.solid(part).has_moved(poses[part], pose, _EXACT)

    def _clear_until(self, outlook: Outlook | None) -> int:
        driver = self.driver
        key = driver.route, outlook, self.sight.version
        if self._checked is None or self._checked[0] != key:
            scene = outlook.everywhere if outlook else self._everywhere()
            self._checked = key, self._router.clear_until(driver.route, driver.passed, scene)
        return self._checked[1]

    def _everywhere(self) -> Scene:
        return list(self._resting().items())

    def _resting(self) -> dict[str, Pose]:
        return {**self.sight.resting, **self._held_out()}

    def _held_out(self) -> dict[str, Pose]:
        """The parts that other arms hold at a handover, which no reservation covers."""
        holders = ((arm, part) for arm, part in self.sight.held.items() if arm != self._arm)
        return {part: pose for arm, part in holders if (pose := self.traffic.uncovered(arm))}

    def _start(self) -> Start:
        here = self.driver.configuration
        unmoved = self._took is not None and np.abs(here - self._took).max() < _UNMOVED
        return Start(
            here, self.load, bool(self.load and (self.shares_load or unmoved)), self._trail
        )

    def _await[T](self, future: Future[T]) -> Generator[None, None, T]:
        self._thought = future
        while not future.done():
            yield
        return future.result()
