"""An arm that performs steps: a state machine with no thread, clock or socket inside."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from strips_planner.files.yaml_reader import Name
from strips_planner.model.facts import Call, show
from strips_planner.model.pose import Pose
from strips_planner.model.world import Ending
from strips_planner.motion.cell import Cell, Zone
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.reservations import REFUSED, ROLL_CALL, Claim, Grant, Interruption
from strips_planner.motion.restamps import Restamps
from strips_planner.motion.routes import NoRoute, Route
from strips_planner.motion.skills import Routine, Skills, StepFailed
from strips_planner.motion.tolerance import fit_tolerance

type Output = Trajectory | Grip | Claim | Outcome

STALE = 0.5
"""Seconds without joint states after which an arm stops."""

# Seconds that a stop waits for the fingers, and for an arm that was making way. It must outlast
# slow braking, but a monitor gives up on a stop after its `patience`.
_SETTLE = 8.0
_VERDICT = 3.0  # seconds that a step which is done waits for the gripper's controller to agree
_TREMOR, _QUIET = 0.001, 0.15  # fingers are at rest when they move less than this in this time
_ELSEWHERE = 0.3  # the share of the fingers' stroke that no controller's goal tolerance explains


class Arm:
    """One arm's performer. With no step it stands still, unless another arm needs its space.

    Every `start` gets one `Outcome`, once the arm is measured at rest and has no goal open.
    """

    def __init__(self, cell: Cell, name: str, controllers: Controllers | None = None) -> None:
        self._cell, self._name = cell, name
        self._joints, gripper = cell.joints(name), cell.robot(name).gripper
        self.controllers = fit_tolerance(controllers, cell) if controllers else None
        """The settings in force, whose `path_tolerance` may be less than was asked for."""
        self._skills = Skills(cell, name, self.controllers)
        self._driver = self._skills.driver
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
        return driver.passed / driver.route.lifted if driver.passed < driver.route.lifted else 0.0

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
        if abs(gap - self._skills.gap) > _TREMOR:
            self._skills.gap, self._fingers_moved = gap, stamp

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

    def update_poses(self, poses: Mapping[str, Pose], held: Mapping[str, str]) -> None:
        """Take the tracker's view: where the blocks are, and which one each arm holds."""
        self._skills.poses, self._skills.held = poses, held

    def receive(self, grant: Grant) -> None:
        self._driver.receive(grant)
        if grant.upto != REFUSED or grant.ticket == ROLL_CALL:
            self._others_yielding = grant.others_yielding  # even if it has given up its route
        if grant.interruption != self._announced:
            self._announced = self._interruption = grant.interruption
            if grant.interruption:
                self._heed(grant.interruption)
        if not (self._interruption or grant.make_way):
            self._interrupted = False

    def start(self, call: Call) -> None:
        """Begin a step. After an interruption that ended no step, it ends so, with no motion."""
        if self.busy:
            raise RuntimeError(f"{self._name} has not ended its step")
        self.busy, self._stopping, self._driver.yielding = True, None, False
        self._routine = self._perform(call)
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
        driver, grips = self._driver, self._skills.grips
        self._skills.now = now
        if driver.running and now > driver.stamp + STALE:
            driver.hold()  # braking would need to know where the controller has got to
        if self._stale and (self.busy or driver.yielding):
            self._abandon(Ending.FAILED, "the joint states are stale")
        try:
            next(self._routine)
        except (StepFailed, NoRoute) as failure:
            self._abandon(Ending.FAILED, str(failure))
        outputs: list[Output] = [*driver.tick(now), *grips, *self._outbox]
        if grips:
            self._fingers_moved, self._grip = now, (now, grips[-1].position)
        grips.clear()
        self._outbox.clear()
        return outputs

    @property
    def _stale(self) -> bool:
        return self._skills.now > self.sensed + STALE

    @property
    def _unsettled(self) -> str:
        """What else may still move, once the arm's joints are at rest or cannot be measured."""
        doubts = {
            "a controller has not ended its goal": self._driver.running or self._gripping,
            "an arm is still making way": self._others_yielding,
            "the fingers are moving": self._skills.now < self._fingers_moved + _QUIET,
            "the other arms have not been told": self._interruption and not self._announced,
        }
        return next((doubt for doubt, holds in doubts.items() if holds), "")

    def _heed(self, interruption: str) -> None:
        """Act on an interruption, which overrules any other reason for stopping."""
        self._interruption, self._interrupted = interruption, True
        self._abandon(Ending.INTERRUPTED, interruption)
        if self._stopping and self._stopping.ending is not Ending.INTERRUPTED:
            self._stopping = Outcome(self._name, Ending.INTERRUPTED, interruption)

    def _abandon(self, ending: Ending, message: str) -> None:
        if not self._stopping:
            self._stopping = Outcome(self._name, ending, message)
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
        deadline = self._skills.now + seconds
        while needed() and self._skills.now < deadline:
            yield

    def _perform(self, call: Call) -> Routine:
        cell, skills = self._cell, self._skills
        blocks = [arg for arg in call[1:] if arg in cell.blocks]
        zones = [cell.zones[Name(arg)] for arg in call[1:] if arg in cell.zones]
        supports: list[str | Zone] = [*blocks[1:], *zones]
        if call[0] in cell.skills.pick and blocks:
            yield from skills.pick(blocks[0])
        elif call[0] in cell.skills.place and blocks and supports:
            yield from skills.place(blocks[0], supports[0])
        else:
            raise StepFailed(f"{self._name} has no skill for {show(call)}")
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
        driver, skills = self._driver, self._skills
        while True:
            if self._stale or driver.moving:
                yield
                continue
            if not driver.registered or driver.trouble:
                yield from skills.claim(Route(driver.configuration[None]))
            elif driver.grant.make_way and not (
                self._interrupted or driver.grant is self._declined
            ):
                driver.yielding = True
                yield from skills.make_way(lambda: driver.grant.make_way)
                driver.yielding = False
            yield
