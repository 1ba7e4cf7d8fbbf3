"""Pick, place and make way. Each is a generator that is resumed once a tick."""

import itertools
import math
from collections.abc import Callable, Generator, Iterator, Mapping

from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell, Zone
from strips_planner.motion.commands import Grip
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.driver import Driver
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.routes import NoRoute, Route, Router

Routine = Iterator[None]

_MOVED = 0.008  # a block this far from where it was has been moved
_DROP = 0.0015  # a block is let go this far above its support
_SHUN = 5  # the detour that is worth it, for each metre of a stack's height, not to be beside it
_ANSWER_TIME = 3.0  # seconds for a gripper to move, or for the reservations to answer
_PATIENCE = 5.0  # seconds that an arm waits for arms at rest before it backs off, at full speed
_RETRY = 0.3  # seconds after a way out was refused
_TRIES = 12  # routes planned for one step


class StepFailed(Exception):
    """A skill's failure. The message says why."""


class Skills:
    """One arm's skills. The owner keeps `now`, `gap`, `poses` and `held` up to date."""

    def __init__(self, cell: Cell, arm: str, controllers: Controllers | None = None) -> None:
        self._cell, self._arm = cell, arm
        self._kinematics = Kinematics(cell, arm)
        self._router = Router(cell, arm, self._kinematics)
        self._gripper = cell.robot(arm).gripper
        self.driver = Driver(cell, arm, self._kinematics, controllers)
        self.grips: list[Grip] = []
        self.now = self.gap = 0.0
        self.poses: Mapping[str, Pose] = {}
        self.held: Mapping[str, str] = {}

    def pick(self, block: str) -> Routine:
        if self._load:
            raise StepFailed(f"{self._arm} is already holding {self._load}")
        if self._cell.block_size * 0.75 < self.gap < self._cell.block_size * 1.25:
            raise StepFailed(f"{self._arm} is holding something")
        target = self._find(block)
        self._grip(self._gripper.open)
        yield from self._travel(lambda: [target], lambda: self._check_unmoved(block, target), block)
        yield from self._await(lambda: self.gap > 0.9 * self._gripper.span, "the hand did not open")
        self._grip(self._gripper.closed)
        yield from self._await(
            lambda: bool(self._load) or self.gap < self._cell.block_size / 2,
            f"the hand did not close on {block}",
        )
        if not self._load:
            yield from self._let_go(block)
            raise StepFailed(f"the hand closed on nothing: {block} was not there")
        yield from self._lift(lambda: self._check_held(block), block)

    def place(self, block: str, support: str | Zone) -> Routine:
        """Put the held block on another, or on a free spot of a zone."""
        if self._load != block:
            raise StepFailed(f"{self._arm} is not holding {block}")
        below = None if isinstance(support, Zone) else (support, self._find(support))

        def targets() -> list[Pose]:
            if isinstance(support, Zone):
                return self._spots(support)
            x, y, z, yaw = self._find(support)
            return [(x, y, z + self._cell.block_size + _DROP, yaw)]

        def check() -> None:
            self._check_held(block)
            if below:
                self._check_unmoved(*below)

        yield from self._travel(targets, check, block)
        yield from self._let_go(block)

    def make_way(self, needed: Callable[[], bool]) -> Routine:
        """Retreat towards the refuge for as long as it is `needed`."""
        driver = self.driver
        leaving = len(driver.route.path) > 1 and driver.passed >= driver.route.work
        if not leaving or self._obstacle(len(driver.route.path) - 1, None):
            route = self._router.to_refuge(driver.configuration, self._blocks(), bool(self._load))
            if not (yield from self.claim(route)):
                later = self.now + _RETRY
                while self.now < later:
                    yield
                return
        for _ in self._follow(len(driver.route.path) - 1, lambda: None, None):
            yield
            if not needed():
                break
        yield from self.stop()

    def stop(self) -> Routine:
        self.driver.halt()
        while self.driver.moving:
            yield

    def claim(self, route: Route) -> Generator[None, None, bool]:
        """Ask for a route, and say whether the arm now has it."""
        self.driver.propose(route)
        yield from self._await(lambda: not self.driver.proposals, "the reservations do not answer")
        return self.driver.route is route

    def _travel(
        self, targets: Callable[[], list[Pose]], check: Callable[[], None], block: str
    ) -> Routine:
        """Bring the tool to the first target that has a route, planning anew as blocks move."""
        for _ in range(_TRIES):
            yield from self.stop()
            check()
            route = self._plan(targets(), block)
            if (yield from self.claim(route)):
                if (yield from self._follow(route.work, check, block)):
                    return
                if self.driver.passed < self.driver.grant.upto:
                    continue  # it was a block that stopped the arm, so there is no need to back off
            yield from self.stop()
            yield from self.make_way(lambda: True)
        raise StepFailed("the way is never clear")

    def _plan(self, targets: list[Pose], block: str) -> Route:
        failure = "there is no free spot"
        for target in targets:
            try:
                start, loaded = self.driver.configuration, bool(self._load)
                return self._router.to_work(start, target, self._blocks(block), loaded)
            except NoRoute as error:
                failure = str(error)
        raise StepFailed(failure)

    def _follow(
        self, stop: int, check: Callable[[], None], block: str | None
    ) -> Generator[None, None, bool]:
        """Drive to a waypoint, or brake and return False if a block or an arm stays in the way."""
        driver = self.driver
        driver.drive(stop)
        checked: Mapping[str, Pose] = {}
        passed, since = driver.passed, self.now
        while not (driver.arrived and driver.passed == stop):
            check()
            blocks = self._blocks(block)
            if any(_moved(pose, checked.get(name)) for name, pose in blocks.items()):
                checked = blocks
                if self._obstacle(stop, block):
                    driver.halt()
                    return False
            if driver.passed > passed or driver.running or driver.grant.others_driving:
                passed, since = driver.passed, self.now
            if driver.trouble or not driver.registered:
                raise StepFailed(driver.trouble or "the reservations were lost")
            if self.now > since + _PATIENCE / driver.speed:
                driver.halt()
                return False
            yield
        check()
        return True

    def _let_go(self, block: str) -> Routine:
        self._grip(self._gripper.open)
        free = (self._cell.block_size + self._gripper.span) / 2
        yield from self._await(lambda: self.gap > free, "the hand did not open")
        yield from self._lift(lambda: None, block)

    def _lift(self, check: Callable[[], None], block: str) -> Routine:
        for _ in range(_TRIES):
            if (yield from self._follow(self.driver.route.lifted, check, block)):
                return
            yield from self.stop()
        raise StepFailed("the way up is never clear")

    def _await(self, done: Callable[[], bool], failure: str) -> Routine:
        deadline = self.now + _ANSWER_TIME
        while not done():
            if self.now > deadline:
                raise StepFailed(failure)
            yield

    def _spots(self, zone: Zone) -> list[Pose]:
        """Free spots, best first, and then the places between spots."""
        spacing, here = self._cell.spacing, self.driver.tool
        blocks, spots = self._blocks().values(), zone.spots(spacing)

        def tallest(spot: tuple[float, float], radius: float) -> float:
            return max((p[2] for p in blocks if math.dist(spot, p[:2]) < radius), default=0.0)

        free = [spot for spot in spots if not tallest(spot, 0.85 * spacing)]
        free.sort(key=lambda s: math.dist(s, here[:2]) + _SHUN * tallest(s, 1.2 * spacing))
        between = [
            ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2)
            for a, b in itertools.combinations(spots, 2)
            if math.dist(a, b) < 1.01 * spacing
        ]
        tight = [spot for spot in between if not tallest(spot, 0.4 * spacing)]
        tight.sort(key=lambda spot: tallest(spot, spacing))
        return [(x, y, self._cell.block_size / 2 + _DROP, 0.0) for x, y in free[:4] + tight[:4]]

    @property
    def _load(self) -> str | None:
        return self.held.get(self._arm)

    def _blocks(self, but: str | None = None) -> dict[str, Pose]:
        """The blocks to keep clear of. A held one is part of its arm."""
        skipped = {but, *self.held.values()}
        return {name: pose for name, pose in self.poses.items() if name not in skipped}

    def _obstacle(self, stop: int, block: str | None) -> str | None:
        ahead = self.driver.route.path[self.driver.passed + 1 : stop + 1]
        return self._kinematics.obstacle(ahead, self._blocks(block), bool(self._load))

    def _find(self, block: str) -> Pose:
        if block not in self._blocks():
            raise StepFailed(f"{block} is {'in a hand' if block in self.poses else 'not in sight'}")
        return self.poses[block]

    def _check_unmoved(self, block: str, pose: Pose) -> None:
        if _moved(self._find(block), pose):
            raise StepFailed(f"{block} has moved")

    def _check_held(self, block: str) -> None:
        if self._load != block:
            raise StepFailed(f"{block} is not in the hand")

    def _grip(self, position: float) -> None:
        self.grips.append(Grip(self._arm, position, self._gripper.effort))


def _moved(pose: Pose, former: Pose | None) -> bool:
    if former is None or math.dist(pose[:3], former[:3]) > _MOVED:
        return True
    return abs(math.remainder(pose[3] - former[3], math.pi / 2)) > 0.2
