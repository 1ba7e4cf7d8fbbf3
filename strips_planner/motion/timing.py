"""Timing a path: as fast as the limits allow, to a stop that can be moved while the arm runs."""

import bisect
import math
import operator

import numpy as np

from strips_planner.geometry.poses import Array
from strips_planner.motion.commands import Trajectory

_LEAD = 0.04  # seconds for which a running trajectory stays as it is, at the least
_BEND = 0.95  # the share of the acceleration that a bend may use up


class Timing:
    """When the arm passes each waypoint up to `stop`, where it comes to rest.

    A trajectory changes nothing before it has reached the controller, which takes `latency`.
    The arm starts at rest at the waypoint `start`.
    """

    def __init__(
        self,
        arm: str,
        path: Array,
        speeds: Array,
        acceleration: float,
        latency: float = 0.0,
        start: int = 0,
    ) -> None:
        self.late = False
        """Whether the arm has fallen behind since it set off, as under speed scaling."""
        self._latency = latency
        self._rested = start  # the waypoint from which the arm last set off
        self._arm, self._path, self._acceleration = arm, path, acceleration
        self._times = [-math.inf] * (start + 1)
        self._squares = [0.0] * (start + 1)  # squared speeds along the path
        chords = np.diff(path, axis=0, prepend=path[:1], append=path[-1:])
        lengths = np.maximum(np.linalg.norm(chords, axis=1), 1e-9)[:, None]
        units = chords / lengths
        units[0], units[-1] = units[1], units[-2]
        before, after = units[:-1], units[1:]
        weights = lengths[1:] / (lengths[:-1] + lengths[1:])
        self._tangents = weights * before + (1 - weights) * after
        # How the controller's spline bends on each segment. Where a path turns back, the arm rests.
        onward = (before * after).sum(axis=1, keepdims=True) > 0
        first, last = (onward * (self._tangents - unit) for unit in (after, before))
        self._lengths = lengths[1:, 0].tolist()
        # At either end of a segment, a joint accelerates by a * (squared speed at its start) + b *
        # (that at its end).
        turns = (
            np.hstack([-4 * first[:-1], 2 * first[:-1]]),
            np.hstack([-2 * last[1:], 4 * last[1:]]),
        )
        along = np.tile(after[:-1], 2) / 2
        a = (0.75 * turns[0] + 0.25 * turns[1] - along) / lengths[1:-1]
        b = (0.25 * turns[0] + 0.75 * turns[1] + along) / lengths[1:-1]
        self._onward, self._backward = _gains(a, b, acceleration), _gains(b, a, acceleration)
        bends = np.abs(a + b).max(axis=1) + 1e-9
        sharpest = np.maximum(np.append(bends, 1e-9), np.append(1e-9, bends))
        steepest = np.maximum(np.abs(before), np.abs(after)) + 1e-9
        caps = np.minimum((speeds / steepest).min(axis=1) ** 2, _BEND * acceleration / sharpest)
        self._caps = caps.tolist()

    @property
    def stop(self) -> int:
        return len(self._times) - 1

    @property
    def end(self) -> float:
        """The time at which the arm is to be at `stop`."""
        return self._times[-1]

    def reached(self, time: float) -> int:
        """The last waypoint that the arm is to have passed by then."""
        return max(bisect.bisect_right(self._times, time) - 1, 0)

    def earliest_stop(self, now: float) -> int:
        """The first waypoint at which the arm can be at rest."""
        first = self._pivot(now)
        for stop in range(first, self.stop):
            square = 0.0
            for index in range(stop, first, -1):
                square = self._gain(square, index, index - 1)
            if square >= self._squares[first] - 1e-9:
                return stop
        return self.stop

    def committed(self, now: float) -> bool:
        """Whether the arm must come to rest before it can go on: it is near its stop, or late."""
        return now < self.end and (self.late or self.end < now + self._latency)

    def fall_behind(self, place: float, time: float) -> None:
        """Shift the times to an arm that was then at `place`: a waypoint, and part of the way on.

        It runs no faster than planned, so they are then the soonest at which it can pass.
        """
        index, share = divmod(max(place, self._rested), 1)
        first, due = int(index), self._times[int(index)]
        if share:
            before, after = self._squares[first : first + 2]
            speeds = math.sqrt(before) + math.sqrt(before + share * (after - before))
            if speeds:
                share *= (math.sqrt(before) + math.sqrt(after)) / speeds
            due += share * (self._times[first + 1] - due)
        self._times, self.late = [each + time - due for each in self._times], True

    def run_to(self, stop: int, now: float) -> Trajectory:
        """Move the stop, to no sooner than `earliest_stop`.

        Nobody knows just where a late arm will be when this arrives. So its trajectory begins
        ahead of it, and the controller leads it there from where it is.
        """
        first = self._pivot(now)
        if setting_off := first == self.stop and self.end <= now:
            self._times, self._rested = [-math.inf] * first + [now + self._latency], first
            self.late = False
        squares = [*self._squares[: first + 1], *[0.0] * (stop - first)]
        for index in range(stop - 1, first, -1):
            squares[index] = self._gain(squares[index + 1], index + 1, index)
        del self._times[first + 1 :]
        for index in range(first + 1, stop + 1):
            squares[index] = min(squares[index], self._gain(squares[index - 1], index - 1, index))
            length = self._lengths[index - 1]
            speed = (math.sqrt(squares[index - 1]) + math.sqrt(squares[index])) / 2
            lapse = length / speed if speed else math.sqrt(6 * length / self._acceleration)
            self._times.append(self._times[-1] + lapse)
        self._squares = squares
        part = slice(first if self.late else max(self.reached(now), self._rested), stop + 1)
        times, positions = np.array(self._times[part]), self._path[part]
        velocities = self._tangents[part] * np.sqrt(squares[part])[:, None]
        if setting_off and self._latency:
            # With a point in the past, a controller refuses to start from anywhere else.
            times = np.append(now - self._latency, times)
            positions, velocities = (np.vstack([v[:1], v]) for v in (positions, velocities))
        return Trajectory(self._arm, times[0], times - times[0], positions, velocities)

    def _pivot(self, now: float) -> int:
        """The last waypoint whose timing can no longer change."""
        lead = self._latency + _LEAD if self.late else max(self._latency, _LEAD)
        return min(bisect.bisect_left(self._times, now + lead), self.stop)

    def _gain(self, square: float, start: int, end: int) -> float:
        """The highest squared speed at a waypoint, given that at its neighbour."""
        factors, terms = self._onward[start] if start < end else self._backward[end]
        return float(min(self._caps[end], *map(operator.add, map(square.__mul__, factors), terms)))


def duration(path: Array, speeds: Array, acceleration: float) -> float:
    """The seconds that a path takes from rest to rest."""
    timing = Timing("", path, speeds, acceleration)
    timing.run_to(len(path) - 1, 0.0)
    return timing.end


def _gains(
    known: Array, sought: Array, acceleration: float
) -> list[tuple[list[float], list[float]]]:
    """For each segment, the lines that bound one squared speed by the other."""
    sought = np.copysign(np.abs(sought) + 1e-12, sought)
    return list(
        zip((-known / sought).tolist(), (acceleration / np.abs(sought)).tolist(), strict=True)
    )
