"""An arm that performs steps: a state machine with no thread, clock or socket inside."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum

import numpy as np

from strips_planner.geometry.poses import Pose
from strips_planner.model.facts import Call, Fact, show
from strips_planner.model.world import Ending, Preview, Stage
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.hand import Hand
from strips_planner.motion.jobs import Job, read_job
from strips_planner.motion.navigator import Navigator, Routine, StepFailed, Submit, at_once
from strips_planner.motion.reach import NoGrasp, NoRoute
from strips_planner.motion.reservations import Claim, Grant, Interruption, Request
from strips_planner.motion.restamps import Restamps
from strips_planner.motion.skills import Skills
from strips_planner.motion.tolerance import fit_tolerance
from strips_planner.perception.tracker import Sight

type Output = Trajectory | Grip | Claim | Outcome

STALE = 0.5
"""Seconds without joint states after which an arm stops."""

# Seconds that a stop waits for the fingers, and for an arm that was making way. It must outlast
# slow braking, but a monitor gives up on a stop after its `patience`.
_SETTLE = 8.0
_VERDICT = 3.0  # seconds that a step which is done waits for the gripper's controller to agree
_TREMOR, _QUIET = 0.001, 0.15  # fingers are at rest when they move less than this in this time
_ELSEWHERE = 0.3  # the share of the fingers' stroke that no controller's goal tolerance explains


class Activity(StrEnum):
    """What an arm spends its time on."""

    MOVING = "moving"
    GRIPPING = "gripping"
    SPACE = "waiting for space"
    STEP = "waiting for a step"
    PERCEPTION = "waiting for perception"


class Arm:
    """One arm's performer. With no step it moves only towards its next, or to make way for another.

    Every `start` gets one `Outcome`, once the arm is measured at rest and has no goal open. After a
    success it may then be on its way at once, to the next step of a preview.
    """

    def __init__(
        self,
        cell: Cell,
        name: str,
        controllers: Controllers | None = None,
        submit: Submit = at_once,
    ) -> None:
        self._cell, self._name = cell, name
        self._joints, gripper = cell.joints(name), cell.robot(name).gripper
        self.controllers = fit_tolerance(controllers, cell) if controllers else None
        """The settings in force, whose `path_tolerance` may be less than was asked for."""
        self.spent: Counter[Activity] = Counter()
        """The seconds of each activity, while there was a preview."""
        self._navigator = Navigator(cell, name, self.controllers, submit)
        self._driver, self._hand = self._navigator.driver, Hand(name, gripper)
        self._skills = Skills(cell, name, self._navigator, self._hand)
        self._preview = Preview()
        self._routine = self._idle()
        self._outbox: list[Outcome | Interruption] = []
        self._stopping: Outcome | None = None
        self._declined: Grant | None = None
        self._interruption = self._announced = ""  # as this arm has it, and as the reservations do
        self._interrupted = False  # until nobody waits for the arm on behalf of an earlier step
        self._fingers = Restamps(_ELSEWHERE * abs(gripper.open - gripper.closed))
        self._fingers_felt = self._fingers_moved = -math.inf
        self._grip = -math.inf, gripper.open  # when the latest was sent, and its position
        self._gripping = self._others_yielding = False
        self._job: Job | None = None
        self.busy = False

    @property
    def moving(self) -> bool:
        return self._driver.moving

    @property
    def measured(self) -> float:
        """When the arm's joints were last measured."""
        return self._driver.stamp

    @property
    def sensed(self) -> float:
        """The time up to which both the arm's joints and the gripper's have been measured."""
        return min(self._driver.stamp, self._fingers_felt)

    @property
    def tool(self) -> Pose:
        return self._driver.tool

    @property
    def progress(self) -> float:
        """The share of the way to the end of the step, while it is running."""
        driver = self._driver
        return driver.passed / driver.route.last if driver.passed < driver.route.last else 0.0

    @property
    def thinking(self) -> bool:
        """Whether it has a path being planned."""
        return self._navigator.thinking

    @property
    def preparing(self) -> bool:
        """Whether it has a preview, or has yet to come to rest with no step."""
        return bool(self._preview.steps) or (not self.busy and self._driver.driving)

    @property
    def activity(self) -> Activity:
        if self._skills.gripping:
            return Activity.GRIPPING
        if self._driver.driving:
            return Activity.MOVING
        step = self._navigator.upcoming()
        ready = step is not None and step.stage is Stage.READY
        if self._driver.grant.waits_for and (self.busy or ready):
            return Activity.SPACE
        if self.busy:
            return Activity.STEP if self._skills.partner else Activity.MOVING
        return Activity.PERCEPTION if ready else Activity.STEP

    @property
    def waiting(self) -> str:
        """What its step waits for, while it stands still."""
        if self.activity is Activity.SPACE:
            return f"space that {self._driver.grant.waits_for} holds"
        return self._skills.partner and f"the hand of {self._skills.partner}"

    def update_joints(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Take joint states. The arm's joints and the gripper's may come apart."""
        if all(joint in positions for joint in self._joints):
            self._driver.update_joints(
                stamp, np.array([positions[joint] for joint in self._joints])
            )
        if (gap := self._cell.gap(self._name, positions)) is None:
            return
        if self._fingers.is_new(stamp, np.array([positions[self._cell.gripper_joint(self._name)]])):
            self._fingers_felt = max(self._fingers_felt, stamp)
        if abs(gap - self._hand.gap) > _TREMOR:
            self._hand.gap, self._fingers_moved = gap, stamp

    def witness(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Take the trajectory controller's own measurement, to check the joint states by."""
        if all(joint in positions for joint in self._joints):
            self._driver.restamps.witness(stamp, np.array([positions[j] for j in self._joints]))

    def witness_grip(self) -> None:
        """Note that the fingers have moved: their controller has reached its goal or stalled."""
        sent, position = self._grip
        self._fingers.witness(sent, np.array([position]))

    def note_goals(self, trajectory: bool, grip: bool) -> None:
        """Take which of the controllers have a goal open."""
        self._driver.running, self._gripping = trajectory, grip

    def see(self, sight: Sight) -> None:
        self._navigator.sight = sight

    def foresee(self, preview: Preview) -> None:
        if preview != self._preview:
            self._preview = self._navigator.preview = preview
            self._navigator.traffic.forget(preview)

    def overhear(self, claim: Claim) -> None:
        """Take what any arm tells the reservations."""
        if claim.arm != self._name and not isinstance(claim, Interruption):
            self._navigator.traffic.hear(claim)

    def receive(self, grant: Grant) -> None:
        """Take a grant, which may be another arm's."""
        self._navigator.traffic.hear(grant)
        if grant.arm != self._name:
            return
        self._driver.receive(grant)
        self._others_yielding = grant.others_yielding  # even if it has given up its route
        if grant.interruption != self._announced:
            self._announced = self._interruption = grant.interruption
            if grant.interruption:
                self._heed(grant.interruption)
        if not (self._interruption or grant.awaited):
            self._interrupted = False

    def start(self, call: Call) -> None:
        """Begin a step. After an interruption that ended no step, it ends so, with no motion."""
        if self.busy:
            raise RuntimeError(f"{self._name} has not ended its step")
        self.busy, self._stopping, self._driver.yielding = True, None, False
        self._job, self._navigator.preview = read_job(self._cell, self._name, call), self._preview
        self._routine, self._navigator.started = self._perform(call), call
        if self._interruption:
            self._heed(self._interruption)

    def cancel(self) -> None:
        """Brake and stay there. The gripper is left alone, so a held block stays held."""
        self._abandon(Ending.CANCELED, "")

    def fault(self, message: str) -> None:
        """Fail the step, and hold the position that the arm was last measured in."""
        self._driver.freeze()
        self._abandon(Ending.FAILED, message)

    def interrupt(self, reason: str, holding: bool = False) -> None:
        """Stop: someone else has ended a goal at a controller, which may be `holding` already."""
        if holding:
            self._driver.hold()
        self._outbox.append(Interruption(self._name, reason))
        self._heed(reason)

    def tick(self, now: float) -> list[Output]:
        driver, grips, navigator = self._driver, self._hand.commands, self._navigator
        if self._preview.steps:
            self.spent[self.activity] += now - navigator.now  # type: ignore[assignment]
        navigator.now = now
        if driver.running and now > driver.stamp + STALE:
            driver.hold()  # braking would need to know where the controller has got to
        if self._stale and (self.busy or driver.yielding or navigator.preview.steps):
            self._abandon(Ending.FAILED, "the joint states are stale")
        try:
            next(self._routine)
        except (StepFailed, NoRoute) as failure:
            self._abandon(Ending.FAILED, str(failure), self._findings(failure))
        if (self.busy or navigator.preview.steps) and not self._stopping:
            self._hand.follow_up()
        outputs: list[Output] = [*driver.tick(now), *grips, *self._outbox]
        if grips:
            self._fingers_moved, self._grip = now, (now, grips[-1].position)
        for output in outputs:
            if isinstance(output, Request):
                navigator.traffic.hear(output)
        grips.clear()
        self._outbox.clear()
        return outputs

    @property
    def _stale(self) -> bool:
        return self._navigator.now > self.sensed + STALE

    @property
    def _unsettled(self) -> str:
        """What else may still move, once the arm's joints are at rest or cannot be measured."""
        doubts = {
            "a controller has not ended its goal": self._driver.running or self._gripping,
            "an arm is still making way": self._others_yielding,
            "the fingers are moving": self._navigator.now < self._fingers_moved + _QUIET,
            "the other arms have not been told": self._interruption and not self._announced,
        }
        return next((doubt for doubt, holds in doubts.items() if holds), "")

    def _heed(self, interruption: str) -> None:
        """Act on an interruption, which overrules any other reason for stopping."""
        self._interruption, self._interrupted = interruption, True
        self._abandon(Ending.INTERRUPTED, interruption)
        if self._stopping and self._stopping.ending is not Ending.INTERRUPTED:
            self._stopping = Outcome(self._name, Ending.INTERRUPTED, interruption)

    def _findings(self, failure: Exception) -> frozenset[Fact]:
        job = (
            self._job
            if isinstance(failure, NoGrasp) and self._job and not self._job.grasps
            else None
        )
        return frozenset([("awkward", job.part, job.target)] if job else [])

    def _abandon(self, ending: Ending, message: str, facts: frozenset[Fact] = frozenset()) -> None:
        """Stop, and prepare for nothing until there is a new preview or a new step."""
        self._navigator.preview = Preview()
        if not self._stopping:
            self._stopping = Outcome(self._name, ending, message, facts)
            if self._driver.yielding:
                self._declined = self._driver.grant
            if self._driver.trouble:
                self._driver.freeze()
            self._driver.halt()
            self._routine = self._stop(self._stopping)

    def _stop(self, outcome: Outcome) -> Routine:
        while self._driver.moving and not self._stale:
            yield
        yield from self._linger(lambda: self.busy and bool(self._unsettled), _SETTLE)
        outcome, self._stopping = self._stopping or outcome, None
        if doubt := "the joint states are stale" if self._stale else self._unsettled:
            message = f"{doubt}, so the stop is not confirmed"
            if outcome.ending is Ending.INTERRUPTED:
                outcome = replace(outcome, message=f"{outcome.message}; {message}")
            else:
                outcome = Outcome(self._name, Ending.FAILED, message)
        yield from self._finish(outcome)

    def _linger(self, needed: Callable[[], bool], seconds: float) -> Routine:
        deadline = self._navigator.now + seconds
        while needed() and self._navigator.now < deadline:
            yield

    def _perform(self, call: Call) -> Routine:
        if self._job is None:
            raise StepFailed(f"{self._name} has no skill for {show(call)}")
        yield from self._skills.perform(self._job)
        yield from self._linger(lambda: self._gripping, _VERDICT)
        yield from self._finish(Outcome(self._name, Ending.SUCCEEDED))

    def _finish(self, outcome: Outcome) -> Routine:
        if self.busy:
            self._outbox.append(outcome)
            if outcome.ending is Ending.INTERRUPTED:
                self._outbox.append(Interruption(self._name))
                self._interruption = ""
        self.busy = self._driver.yielding = False
        self._routine = self._idle()
        yield

    def _idle(self) -> Routine:
        driver, navigator = self._driver, self._navigator
        while True:
            grant, route = driver.grant, driver.route
            if self._stale:
                pass
            elif not driver.registered or driver.trouble:
                if not driver.moving:
                    navigator.stand()
            elif self._interrupted:
                pass
            elif grant.make_way and grant is not self._declined:
                driver.yielding = True
                yield from navigator.make_way(grant.make_way, self._is_needed)
                driver.yielding = False
            elif route.job is None and driver.passed < route.last and navigator.preview.steps:
                yield from navigator.finish_escape(self._is_needed)
            elif (yield from navigator.approach()):
                continue
            elif driver.passed < route.last:
                yield from navigator.stop()
                navigator.stand()
            else:
                driver.intend(0, False, 0.0)
            driver.cornered &= bool(driver.grant.make_way)
            yield

    def _is_needed(self) -> bool:
        """Whether an arm that is getting out of the way has to go on."""
        return self._driver.grant.awaited or bool(self._navigator.preview.steps)
