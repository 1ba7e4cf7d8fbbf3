"""An arm that performs steps: a state machine with no thread, clock or socket inside."""

import math
from collections.abc import Mapping

import numpy as np

from strips_planner.model.facts import Call, show
from strips_planner.model.pose import Pose
from strips_planner.model.settings import Name
from strips_planner.model.world import Ending
from strips_planner.motion.cell import Cell, Zone
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.reservations import Grant, Release, Request
from strips_planner.motion.routes import NoRoute, Route
from strips_planner.motion.skills import Routine, Skills, StepFailed

Output = Trajectory | Grip | Request | Release | Outcome

STALE = 0.5
"""Seconds without joint states after which an arm stops."""

_SETTLE = 3.0  # seconds that a stop waits for the fingers, and for an arm that was making way
_TREMOR, _QUIET = 0.001, 0.15  # fingers are at rest when they move less than this in this time


class Arm:
    """Every `start` gets one `Outcome`, once the arm has been measured at rest.

    With no step the arm stands still, unless the step of another arm needs its space.
    """

    def __init__(self, cell: Cell, name: str, controllers: Controllers | None = None) -> None:
        self._cell, self._name = cell, name
        self._joints = cell.joints(name)
        self._skills = Skills(cell, name, controllers)
        self._driver = self._skills.driver
        self._routine = self._idle()
        self._outcomes: list[Outcome] = []
        self._stopping = False
        self._declined: Grant | None = None
        self._fingers_moved = -math.inf
        self.busy = False

    @property
    def moving(self) -> bool:
        return self._driver.moving

    @property
    def measured(self) -> float:
        """When the arm's joints were last measured."""
        return self._driver.stamp

    @property
    def tool(self) -> Pose:
        return self._driver.tool

    @property
    def progress(self) -> float:
        """The share of the way to the end of the step, while it is running."""
        driver = self._driver
        return driver.passed / driver.route.lifted if driver.passed < driver.route.lifted else 0.0

    def feel(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Take joint states. The arm's joints and the gripper's may come apart."""
        if all(joint in positions for joint in self._joints):
            self._driver.feel(stamp, np.array([positions[joint] for joint in self._joints]))
        gap = self._cell.gap(self._name, positions)
        if gap is not None and abs(gap - self._skills.gap) > _TREMOR:
            self._skills.gap, self._fingers_moved = gap, stamp

    def see(self, poses: Mapping[str, Pose], held: Mapping[str, str]) -> None:
        """Take the tracker's view: where the blocks are, and which one each arm holds."""
        self._skills.poses, self._skills.held = poses, held

    def receive(self, grant: Grant) -> None:
        self._driver.receive(grant)

    def start(self, call: Call) -> None:
        if self.busy:
            raise RuntimeError(f"{self._name} has not ended its step")
        self.busy, self._stopping, self._driver.yielding = True, False, False
        self._routine = self._perform(call)

    def cancel(self) -> None:
        """Brake and stay there. The gripper is left alone, so a held block stays held."""
        self._abandon(Ending.CANCELED, "")

    def fail(self, message: str) -> None:
        """Brake as for a cancel, and fail the step."""
        self._abandon(Ending.FAILED, message)

    def fault(self, message: str) -> None:
        """A controller has given up. The arm holds the position that it was last measured in."""
        self._driver.freeze()
        self.fail(message)

    def tick(self, now: float) -> list[Output]:
        self._skills.now = now
        if self._stale and (self.busy or self._driver.yielding):
            self._abandon(Ending.FAILED, "the joint states are stale")
        try:
            next(self._routine)
        except (StepFailed, NoRoute) as failure:
            self._abandon(Ending.FAILED, str(failure))
        outputs: list[Output] = [*self._driver.tick(now), *self._skills.grips, *self._outcomes]
        if self._skills.grips:
            self._fingers_moved = now
        self._skills.grips.clear()
        self._outcomes.clear()
        return outputs

    @property
    def _stale(self) -> bool:
        return self._skills.now > self._driver.stamp + STALE

    @property
    def _unsettled(self) -> bool:
        """Whether the fingers, or an arm that was making way, may still be moving."""
        return self._driver.grant.others_yielding or self._skills.now < self._fingers_moved + _QUIET

    def _abandon(self, ending: Ending, message: str) -> None:
        if not self._stopping:
            self._stopping = True
            if self._driver.yielding:
                self._declined = self._driver.grant
            if self._driver.trouble:
                self._driver.freeze()
            self._driver.halt()
            self._routine = self._stop(Outcome(self._name, ending, message))

    def _stop(self, outcome: Outcome) -> Routine:
        driver, deadline = self._driver, self._skills.now + _SETTLE
        while driver.moving and not self._stale:
            yield
        while self.busy and self._unsettled and self._skills.now < deadline:
            yield
        if self._stale:
            message = "the joint states are stale, so the stop is not confirmed"
            outcome = Outcome(self._name, Ending.FAILED, message)
        self._stopping = False
        yield from self._finish(outcome)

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
        yield from self._finish(Outcome(self._name, Ending.SUCCEEDED))

    def _finish(self, outcome: Outcome) -> Routine:
        if self.busy:
            self._outcomes.append(outcome)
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
            elif driver.grant.make_way and driver.grant is not self._declined:
                driver.yielding = True
                yield from skills.make_way(lambda: driver.grant.make_way)
                driver.yielding = False
            yield
