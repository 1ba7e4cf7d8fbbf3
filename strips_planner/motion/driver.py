"""Driving an arm along a route, never beyond what has been granted."""

import math

import numpy as np

from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell
from strips_planner.motion.commands import Array, Hold, Trajectory
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reservations import REFUSED, ROLL_CALL, Grant, Release, Request
from strips_planner.motion.routes import Route
from strips_planner.motion.timing import Timing

_ASTRAY = 0.15  # radians from the nearest waypoint, for any joint
_GLANCE = 0.015  # the least seconds between two joint states, or noise would look like speed
_STILL = 0.05  # radians a second
_LATE = 1.0  # seconds behind its trajectory
_HOLD = 0.1
_RESEND = 0.08  # the least time between two trajectories, as a grant grows


class Driver:
    """Talks to the reservations and to the trajectory controller. Others set `wanted`."""

    def __init__(
        self, cell: Cell, arm: str, kinematics: Kinematics, controllers: Controllers | None = None
    ) -> None:
        """With no `controllers`, the arm is simulated: at full speed, and commanded at once."""
        self._arm, self._kinematics = arm, kinematics
        self.speed = controllers.speed if controllers else 1.0
        self._limits = kinematics.speeds * self.speed, cell.robot(arm).acceleration * self.speed
        self._latency = controllers.latency if controllers else 0.0
        self._arrived = (controllers or Controllers()).goal_tolerance
        self.configuration = np.array(cell.robot(arm).home)
        self.stamp = -math.inf
        self.still = False
        self.yielding = False
        self.proposals: dict[int, Route] = {}
        """The routes that have been asked for, by ticket, until the answers come."""
        self._tickets = 0
        self._outbox: list[Trajectory | Request | Release] = []
        self._release: Release | None = None
        self._sent_at = self._now = -math.inf
        self._adopt(Route(self.configuration[None]), Grant(arm, ROLL_CALL, 0))

    def _adopt(self, route: Route, grant: Grant) -> None:
        self.route, self.grant = route, grant
        self.passed = self.wanted = 0
        self._astray = False
        self._timing = Timing(self._arm, route.path, *self._limits, self._latency)

    @property
    def registered(self) -> bool:
        return self.grant.ticket != ROLL_CALL

    @property
    def tool(self) -> Pose:
        return self._kinematics.pose(self.configuration)

    @property
    def moving(self) -> bool:
        """Whether a trajectory is running, or the joints were last measured in motion."""
        return not self.still or self.stamp < self._timing.end

    @property
    def arrived(self) -> bool:
        return self.passed == self._timing.stop == self.wanted and not self.moving

    @property
    def trouble(self) -> str | None:
        """Why the arm cannot go on along its route."""
        if self._astray:
            return "the arm has left its path"
        if self.passed < self._timing.reached(self.stamp - _LATE):
            return "the arm does not follow its trajectory"
        return None

    def feel(self, stamp: float, configuration: Array) -> None:
        if stamp < self.stamp + _GLANCE or not np.isfinite(configuration).all():
            return
        moved = float(np.abs(configuration - self.configuration).max())
        self.still = moved < _STILL * (stamp - self.stamp)
        self.stamp, self.configuration = stamp, configuration
        ahead = self.route.path[self.passed : self._timing.stop + 1]
        errors = np.abs(ahead - configuration).max(axis=1)
        self._astray = bool(errors.min() > _ASTRAY)
        if errors[-1] < self._arrived and stamp >= self._timing.end:
            self.passed = self._timing.stop
        elif not self._astray:
            self.passed += max(int(errors.argmin()) - 1, 0)

    def receive(self, grant: Grant) -> None:
        if grant.ticket in self.proposals:
            if grant.upto != REFUSED:
                self._adopt(self.proposals[grant.ticket], grant)
            self.proposals = {t: route for t, route in self.proposals.items() if t > grant.ticket}
        elif grant.ticket == ROLL_CALL:
            self.halt()
            self.grant = Grant(self._arm, ROLL_CALL, self.grant.upto)
        elif grant.ticket == self.grant.ticket:
            self.grant = grant
        elif not self.proposals:
            self.receive(Grant(self._arm, ROLL_CALL, REFUSED))  # its route is not the one on record

    def propose(self, route: Route) -> None:
        """Ask for a route. The arm must be at rest, and it stays so until the answer comes."""
        self._tickets += 1
        self.proposals[self._tickets] = route
        spheres = self._kinematics.spheres(route.path).astype(np.float32)
        self._outbox.append(Request(self._arm, self._tickets, spheres))

    def halt(self) -> None:
        """Brake along the route, as hard as the limits allow."""
        self.wanted = max(self._timing.earliest_stop(self._now), self.passed)

    def freeze(self) -> None:
        """Hold the measured position and give up the route, which the arm is not following."""
        here = np.array([self.configuration] * 2)
        if self._now < self._timing.end or self.trouble:
            times = np.array([0, _HOLD])
            self._outbox.append(Hold(self._arm, self._now, times, here, 0 * here))
        self._adopt(Route(here[:1]), Grant(self._arm, ROLL_CALL, 0))

    def tick(self, now: float) -> list[Trajectory | Request | Release]:
        self._now = now
        messages, self._outbox = self._outbox, []
        stop = min(self.wanted, self.grant.upto)
        if stop < self._timing.stop:
            self.wanted = stop = max(stop, self._timing.earliest_stop(now))
        due = stop == self.wanted or now >= self._sent_at + _RESEND
        if (
            stop != self._timing.stop
            and due
            and not (self.proposals or self._timing.committed(now))
        ):
            messages.append(self._timing.run_to(stop, now))
            self._sent_at = now
        release = Release(self._arm, self.grant.ticket, self.passed, self.wanted, self.yielding)
        if release != self._release and self.registered:
            self._release = release
            messages.append(release)
        return messages
