"""Pick, place, give and take. Each is a generator that is resumed once a tick."""

from collections.abc import Callable

from strips_planner.geometry.poses import Pose
from strips_planner.model.world import Stage
from strips_planner.motion.cell import Cell
from strips_planner.motion.hand import Hand
from strips_planner.motion.jobs import Job, Skill
from strips_planner.motion.navigator import Navigator, Routine, StepFailed

_MOVED = 0.008  # a part this far from where it was has been moved
_ANSWER_TIME = 3.0  # seconds for a gripper to move, or for the other arm of a handover to join in


class Skills:
    """One arm's skills."""

    def __init__(self, cell: Cell, arm: str, navigator: Navigator, hand: Hand) -> None:
        self._cell, self._arm, self._navigator, self._hand = cell, arm, navigator, hand
        self.gripping = False
        self.partner = ""
        """The other arm of a handover, while that is waited for."""

    def perform(self, job: Job) -> Routine:
        try:
            yield from self._grasp(job) if job.grasps else self._release(job)
        finally:
            self.gripping, self.partner = False, ""

    def _grasp(self, job: Job) -> Routine:
        navigator, hand, part = self._navigator, self._hand, job.part
        if navigator.load:
            raise StepFailed(f"{self._arm} is already holding {navigator.load.part}")
        if self._arm in navigator.sight.gripping:
            raise StepFailed(f"{self._arm} is holding something")
        if job.skill is Skill.TAKE:
            yield from self._await_partner(job, lambda: navigator.is_offered(job))
        check = self._watch(job, part)
        if not hand.is_open:
            hand.open()
        yield from self._await(lambda: hand.is_open, "the hand did not open")
        yield from navigator.travel(job, check)
        if job.skill is Skill.TAKE:
            yield from self._await_partner(job, lambda: self._has_come(job), check)
        stance = navigator.driver.route.stance
        assert stance
        hand.grasp(stance.width)
        navigator.grasped, onward = stance.load, navigator.look_ahead(job)
        yield from self._await(
            lambda: bool(navigator.load) or hand.is_shut, f"the hand did not close on {part}"
        )
        if not navigator.load:
            yield from self._let_go(stance.width)
            navigator.grasped = None
            yield from navigator.leave(None, lambda: None)
            raise StepFailed(f"the hand closed on nothing: {part} was not there")
        yield from navigator.leave(onward, lambda: self._check_held(part))

    def _release(self, job: Job) -> Routine:
        navigator, part = self._navigator, job.part
        if not navigator.load or navigator.load.part != part:
            self._hand.follow_up(lost=True)
            raise StepFailed(f"{self._arm} is not holding {part}")
        if navigator.shares_load:
            if job.skill is Skill.PLACE:
                raise StepFailed(f"another hand is holding {part} too")
            yield from self._let_go(self._hand.gap)
            return
        check_support = self._watch(job, job.target)

        def check() -> None:
            self._check_held(part)
            check_support()

        yield from navigator.travel(job, check)
        if job.skill is Skill.GIVE:
            yield from self._await_partner(job, lambda: navigator.shares_load, check)
        onward = navigator.look_ahead(job)
        yield from self._let_go(self._hand.gap)
        navigator.grasped = None
        yield from navigator.leave(onward, lambda: None)

    def _let_go(self, width: float) -> Routine:
        self._hand.open()
        yield from self._await(lambda: self._hand.has_let_go(width), "the hand did not open")

    def _await(self, done: Callable[[], bool], failure: str) -> Routine:
        deadline = self._navigator.now + _ANSWER_TIME
        while not done():
            self.gripping = True
            if self._navigator.now > deadline:
                raise StepFailed(failure)
            yield
        self.gripping = False

    def _await_partner(
        self, job: Job, done: Callable[[], bool], check: Callable[[], None] = lambda: None
    ) -> Routine:
        """Wait while the other arm has a step with the part under way, and a little more."""
        navigator, since = self._navigator, self._navigator.now
        while not done():
            check()
            self.partner = job.target
            theirs = [each for each in navigator.preview.steps if each.performer == job.target]
            busy = any(each.stage is Stage.UNDER_WAY and job.part in each.call for each in theirs)
            if busy or navigator.driver.grant.others_driving:
                since = navigator.now
            if navigator.now > since + _ANSWER_TIME:
                raise StepFailed(f"{job.target} did not come to the handover")
            yield
        self.partner = ""

    def _has_come(self, job: Job) -> bool:
        giver = self._navigator.traffic.progress().get(job.target)
        return bool(giver and giver.route.intent and giver.passed >= giver.route.work)

    def _watch(self, job: Job, part: str) -> Callable[[], None]:
        """A check that a part which the job goes to stays where it is now."""
        if part not in self._cell.movables:
            return lambda: None
        first, solid = self._find(job, part), self._cell.solid(part)

        def check() -> None:
            if solid.has_moved(self._find(job, part), first, _MOVED):
                raise StepFailed(f"{part} has moved")
            if job.skill is Skill.TAKE and self._navigator.sight.held.get(job.target) != part:
                raise StepFailed(f"{job.target} is not holding {part}")

        return check

    def _find(self, job: Job, part: str) -> Pose:
        if (pose := self._navigator.outlook(job).poses.get(part)) is None:
            held = part in self._navigator.sight.held.values()
            raise StepFailed(f"{part} is {'in a hand' if held else 'not in sight'}")
        return pose

    def _check_held(self, part: str) -> None:
        if self._navigator.sight.held.get(self._arm) != part:
            self._hand.follow_up(lost=True)
            raise StepFailed(f"{part} is not in the hand")
