"""Driving an arm along a route, never beyond what has been granted."""

import math

import numpy as np

from strips_planner.geometry.poses import Array, Pose, to_pose
from strips_planner.motion.commands import Hold, Trajectory
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reservations import ROLL_CALL, Grant, Release, Request
from strips_planner.motion.restamps import Restamps
from strips_planner.motion.routes import Route
from strips_planner.motion.timing import Timing

_ASTRAY = 0.15  # radians from the path, for any joint, where no tolerance says less
# The share of the path tolerance by which an arm may trail the clock and still be on time. More
# lets it go on without a pause more often, but makes a larger jump under speed scaling.
_ON_TIME = 0.25
_GLANCE = 0.015  # the least seconds between two joint states, or noise would look like speed
_STILL = 0.05  # radians a second
_LATE = 1.0  # seconds behind a trajectory that no controller is working on
_HOLD = 0.1
_ANSWER_TIME = 3.0  # seconds for the reservations to take note of a route
_CRUISE = 0.75  # the share of its top speed that an arm keeps up on average
_PAUSE = 0.4  # the seconds that it spends at its work, and in slowing down for that
_RESEND = 0.08  # the least time between two trajectories, as a grant grows


class Driver:
    """An arm's trajectory executor, between the reservations and the trajectory controller.

    A controller may run a trajectory at any share of its speed, or pause it. So progress is what
    the joint states show, and the clock says only how far the arm can be at most.
    """

    def __init__(
        self, arm: str, kinematics: Kinematics, controllers: Controllers | None = None
    ) -> None:
        """With no `controllers`, the arm is simulated: at full speed, and commanded at once."""
        self._arm, self._kinematics = arm, kinematics
        self.speed = controllers.speed if controllers else 1.0
        self._limits = kinematics.speeds * self.speed, kinematics.acceleration * self.speed
        self._latency = controllers.latency if controllers else 0.0
        self._arrived = (controllers or Controllers()).goal_tolerance
        self._tolerance = controllers.path_tolerance if controllers else 0.0
        self.restamps = Restamps(self._arrived)
        self.running = False
        """Whether a goal is open at the controller. The owner keeps this up to date."""
        self.configuration = kinematics.home
        self.stamp = -math.inf
        self.still = False
        self.yielding = self.cornered = False
        self._asked = math.inf  # when the route was sent, until the reservations answer
        self._tickets = 0
        self._outbox: list[Trajectory | Request | Release] = []
        self._release: Release | None = None
        self._sent_at = self._now = -math.inf
        self._adopt(Route(self.configuration[None]), Grant(arm, ROLL_CALL, 0))

    def _adopt(self, route: Route, grant: Grant) -> None:
        self.route, self.grant = route, grant
        self.passed = self.wanted = 0
        self._intention = 0, False, 0.0
        self._path = route.path
        self._place = 0.0  # the waypoint before the arm, and the share of the way to the next
        self._error = 0.0  # how far it is off the path there
        self._halting = self._holding = False
        self._trajectory: Trajectory | None = None
        self._timing = Timing(self._arm, route.path, *self._limits, self._latency)

    @property
    def registered(self) -> bool:
        return self.grant.ticket != ROLL_CALL

    @property
    def unanswered(self) -> bool:
        return self._asked < math.inf

    @property
    def driving(self) -> bool:
        """Whether it is on a trajectory."""
        return self.running or self._now < self._timing.end

    @property
    def tool(self) -> Pose:
        return to_pose(self._kinematics.tool(self.configuration))

    @property
    def moving(self) -> bool:
        """Whether the arm may yet move, or its joints were last measured in motion."""
        return self._commanded or self._holding or not self.still

    @property
    def arrived(self) -> bool:
        return self.passed == self._timing.stop == self.wanted and not self.moving

    @property
    def trouble(self) -> str | None:
        """Why the arm cannot go on along its route."""
        if self._astray:
            return "the arm has left its path"
        if self.running or self._holding or self.passed >= self._timing.reached(self.stamp - _LATE):
            return None
        return "the arm does not follow its trajectory"

    @property
    def _commanded(self) -> bool:
        return self.running or self.stamp < self._timing.end

    @property
    def _astray(self) -> bool:
        """Whether the arm is off its path. While driven, its controller judges the tolerance."""
        driven = self._commanded or self._holding
        return self._error > (self._tolerance if self._tolerance and not driven else _ASTRAY)

    def update_joints(self, stamp: float, configuration: Array) -> None:
        if stamp < self.stamp + _GLANCE or not np.isfinite(configuration).all():
            return
        if not self.restamps.is_new(stamp, configuration):
            return
        moved = float(np.abs(configuration - self.configuration).max())
        self.still = moved < _STILL * (stamp - self.stamp)
        self.stamp, self.configuration = stamp, configuration
        self._locate()
        if self._holding:
            if self.still and not self.running:
                self._rest_here()
        elif self.running and (self._timing.late or self._lag > _ON_TIME * self._tolerance):
            self._timing.fall_behind(self._place, stamp)

    def receive(self, grant: Grant) -> None:
        if grant.ticket == self.grant.ticket != ROLL_CALL:
            self.grant, self._asked = grant, math.inf
        elif not self.unanswered:  # its route is not the one on record
            self._lose_place()

    def propose(self, route: Route) -> None:
        """Take a new route, and tell the reservations. The arm must be at rest."""
        self._tickets, self._asked = self._tickets + 1, self._now
        self._adopt(route, Grant(self._arm, self._tickets, 0))
        lapses = np.abs(np.diff(route.path, axis=0, prepend=route.path[:1])) / self._limits[0]
        times = lapses.max(axis=1).cumsum() / _CRUISE
        times[route.work + 1 :] += _PAUSE
        about = route.work, route.job.call if route.job else (), route.intent, route.handover
        self._outbox.append(
            Request(self._arm, self._tickets, route.spheres, times.astype(np.float32), *about)
        )

    def intend(self, upto: int, committed: bool, urgency: float) -> None:
        """Ask for the route up to a waypoint, as `Release` describes."""
        self._intention = upto, committed, urgency

    def drive(self, stop: int) -> None:
        """Go on to a waypoint, as that is granted."""
        self.wanted, self._halting = stop, False

    def halt(self) -> None:
        """Brake along the route, as hard as the limits allow."""
        self._halting, self._intention = True, (0, False, 0.0)
        if not self._holding:
            self.wanted = max(self._timing.earliest_stop(self._now), self.passed)

    def hold(self) -> None:
        """Have the controller stop at once, wherever that is. The arm keeps its route."""
        if not self._holding:
            self._outbox.append(self._stay())
        self.wanted, self._halting, self._holding = self.passed, True, True
        self._intention = 0, False, 0.0

    def freeze(self) -> None:
        """Hold the measured position and give up the route, which the arm is not following."""
        if self.driving or self.trouble:
            self._outbox.append(self._stay())
        if self.registered:  # so that no arm goes on making way for it, or waits for it to yield
            self._outbox.append(Release(self._arm, self.grant.ticket, self.passed, self.passed))
        self._adopt(Route(self.configuration[None]), Grant(self._arm, ROLL_CALL, 0))
        self._asked = math.inf

    def tick(self, now: float) -> list[Trajectory | Request | Release]:
        self._now = now
        if self._halting and self.running and self.still:
            self.hold()  # paused, or nearly so: it would never finish braking
        messages, self._outbox = self._outbox, []
        if not self._holding:
            messages += self._steer(now)
        if now > self._asked + _ANSWER_TIME:
            self._lose_place()
        intended, committed, urgency = self._intention
        progress = self.grant.ticket, self.passed, max(self.wanted, intended), self.yielding
        release = Release(self._arm, *progress, committed, urgency, self.cornered, self.driving)
        if release != self._release and self.registered:
            self._release = release
            messages.append(release)
        return messages

    def _steer(self, now: float) -> list[Trajectory]:
        """A new trajectory, if the arm is to stop somewhere else and can be told so now."""
        timing, stop = self._timing, min(self.wanted, self.grant.upto)
        if stop < timing.stop:
            self.wanted = stop = max(stop, timing.earliest_stop(now))
        due = stop == self.wanted or now >= self._sent_at + _RESEND
        ending = timing.committed(now) or (self.running and now >= timing.end)
        if stop == timing.stop or not due or (ending and stop > timing.stop):
            return []
        self._trajectory, self._sent_at = timing.run_to(stop, now), now
        return [self._trajectory]

    def _lose_place(self) -> None:
        self.halt()
        self.grant, self._asked = Grant(self._arm, ROLL_CALL, self.grant.upto), math.inf

    def _stay(self) -> Hold:
        here = np.array([self.configuration] * 2)
        return Hold(self._arm, self._now, np.array([0, _HOLD]), here, 0 * here)

    @property
    def _lag(self) -> float:
        """The radians by which the arm is not where its trajectory has it by the clock."""
        if self._trajectory is None or self.stamp < self._trajectory.start:
            return 0.0
        due, _ = self._trajectory.sample(np.array([self.stamp]))
        return float(np.abs(due - self.configuration).max())

    def _locate(self) -> None:
        """A path may come back along itself, so the arm is sought no further on than it can be."""
        furthest = max(min(self._timing.reached(self.stamp) + 1, self._timing.stop), self.passed)
        ahead = self._path[self.passed : furthest + 1]
        place, self._error = _project(self.configuration, ahead)
        self._place = self.passed + place
        errors = np.abs(ahead - self.configuration).max(axis=1)
        if errors[-1] < self._arrived and self.stamp >= self._timing.end:
            self.passed = self._timing.stop
        elif not self._astray:
            self.passed += max(int(errors.argmin()) - 1, 0)

    def _rest_here(self) -> None:
        """Time the route anew for an arm that was held, most likely between two waypoints."""
        self.passed, self._path = max(self.passed, int(self._place)), self._path.copy()
        if self._error <= self._tolerance:
            self._path[self.passed] = self.configuration
        self._timing = Timing(self._arm, self._path, *self._limits, self._latency, self.passed)
        self.wanted, self._holding = self.passed, False


def _project(point: Array, path: Array) -> tuple[float, float]:
    """The place on a path that is nearest to a point, and the largest error of a joint there."""
    chords = np.diff(path, axis=0, append=path[-1:])
    shares = ((point - path) * chords).sum(axis=1) / ((chords**2).sum(axis=1) + 1e-18)
    shares = shares.clip(0, 1)
    errors = np.abs(path + shares[:, None] * chords - point).max(axis=1)
    nearest = int(errors.argmin())
    return nearest + float(shares[nearest]), float(errors[nearest])
