"""The free motion between two straight ways: a line if it can be, or else as little as it takes."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from strips_planner.geometry.poses import UP, Array
from strips_planner.motion import paths
from strips_planner.motion.collisions import Checker
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reach import LEAD, drawn_on
from strips_planner.motion.timing import duration

STEP = 0.125
"""The most radians that a joint turns between two waypoints."""

_LEADS = LEAD, 0.13, 0.24  # metres that a straight way is drawn on for, to get clear of a shelf
_DRAWN_IN = 0.3, 0.6, 1.0  # shares of the way to the home posture, for a corner between two leads
_CORNER = 0.1  # about the seconds that such a corner costs
_TRIED = 25  # simple paths that are checked before any are sampled
_SAMPLES = 1500  # of RRT-Connect: more find narrower passages, and make a failure take longer


class Way(NamedTuple):
    """A smooth path, and the seconds that it takes with the straight ways at its ends."""

    path: Array
    seconds: float


class Crossing:
    """The search for a path between the ends of `out` and `into`, which both lead from work."""

    def __init__(self, kinematics: Kinematics, out: Array, into: Array) -> None:
        self._kinematics, self._out, self._into = kinematics, out, into

    def find(
        self, checker: Checker, within: float = math.inf, samples: int = _SAMPLES
    ) -> Way | None:
        """One that takes less time than `within`."""
        kinematics, out, into = self._kinematics, self._out, self._into
        if not (checker.is_free(out[-1]) and checker.is_free(into[-1])):
            return None
        outs, intos = (leads(kinematics, each, checker) for each in (out, into))
        heads = [next(outs, out[-1:]) if len(out) > 1 else out]
        tails = [next(intos, into[-1:]) if len(into) > 1 else into]
        corners = [*heads[0], *tails[0][::-1]]
        if not checker.is_clear([heads[0][-1], tails[0][-1]]):
            heads, tails = [*heads, *outs], [*tails, *intos]
            found = next(filter(checker.is_clear, self._simple(heads, tails, within)), None)
            if not (found := found or self._sampled(checker, heads, tails, samples)):
                return None
            corners = self._shortened(checker, found)
        way = self._smooth(checker, corners)
        return way if way.seconds < within else None

    def _sampled(
        self, checker: Checker, heads: list[Array], tails: list[Array], samples: int
    ) -> list[Array]:
        starts, goals = (np.array([lead[-1] for lead in each]) for each in (heads, tails))
        found = (
            paths.connect(self._kinematics, checker, starts, goals, samples) if samples else None
        )
        return [self._out[-1], *found, self._into[-1]] if found else []

    def _shortened(self, checker: Checker, corners: list[Array]) -> list[Array]:
        """The first centimetres beyond a straight way stay, to be rounded off."""
        corners = list(paths.without_repeats(np.array(corners)))
        stubs = []
        for line, (end, beyond) in ((self._out, corners[:2]), (self._into, corners[:-3:-1])):
            length = np.linalg.norm(np.diff(drawn_on(line)[-2:], axis=0)) * (len(line) > 1)
            stubs.append(end + (beyond - end) * min(length / np.linalg.norm(beyond - end), 1))
        middle = paths.shorten(checker, [stubs[0], *corners[1:-1], stubs[1]])
        return [corners[0], *middle, corners[-1]]

    def _simple(
        self, heads: list[Array], tails: list[Array], within: float
    ) -> Iterator[list[Array]]:
        """Two leads, joined by a line or by a corner that draws the arm in as it swings."""
        kinematics = self._kinematics
        starts, ends = (np.array([lead[[0, -1]] for lead in each]) for each in (heads, tails))
        first, last = starts[:, None, None, 1], ends[None, :, None, 1]
        middle = (first + last) / 2
        pull = (kinematics.home - middle) * (np.arange(len(kinematics.home)) > 0)
        vias = middle + np.array([0, *_DRAWN_IN])[:, None] * pull

        def lapse(start: Array, end: Array) -> Array:
            seconds: Array = (np.abs(end - start) / kinematics.speeds).max(axis=-1)
            return seconds

        costs = lapse(starts[:, None, None, 0], first) + lapse(last, ends[None, :, None, 0])
        costs = costs + lapse(first, vias) + lapse(vias, last)
        costs[..., 1:] += _CORNER
        for index in costs.argsort(axis=None, kind="stable")[:_TRIED].tolist():
            head, tail, via = where = np.unravel_index(index, costs.shape)
            if costs[where] > within:
                return
            yield [*heads[head], *[vias[where]] * bool(via), *tails[tail][::-1]]

    def _smooth(self, checker: Checker, corners: list[Array]) -> Way:
        across = paths.round_off(checker, corners)
        across = paths.split(across, np.abs(np.diff(across, axis=0)).max(axis=1, initial=0) / STEP)
        whole = np.vstack([self._out[:-1], across, self._into[-2::-1]])
        return Way(across, duration(whole, self._kinematics.speeds, self._kinematics.acceleration))


def to_any(
    kinematics: Kinematics, checker: Checker, out: Array, goals: Array, seed: int
) -> Array | None:
    """A smooth path from the end of a straight way to any of the goals, the first for choice."""
    heads = list(leads(kinematics, out, checker))
    heads.insert(len(out) > 1, out[-1:])
    for head, goal in itertools.product(heads[:2], goals):
        if checker.is_clear([head[-1], goal]):
            return paths.round_off(checker, [*head, goal])
    starts = np.array([head[-1] for head in heads])
    if found := paths.connect(kinematics, checker, starts, goals, _SAMPLES // 2, seed):
        return paths.round_off(checker, [out[-1], *paths.shorten(checker, found)])
    return None


def leads(kinematics: Kinematics, line: Array, checker: Checker) -> Iterator[Array]:
    """The end of a straight way and a point beyond: just beyond, then further on, up or back."""
    end = line[-1]
    lead = np.array([end, drawn_on(line)[-1].clip(kinematics.low, kinematics.high)])
    if len(line) > 1 and checker.is_clear(lead):
        yield lead
    tool = kinematics.tool(end)
    onward = tool[:3, 3] - kinematics.tool(line[-2])[:3, 3] if len(line) > 1 else -tool[:3, 2]
    ways = [onward / np.linalg.norm(onward)]
    for way in (UP, -tool[:3, 2] * (1, 1, 0)):
        if (size := np.linalg.norm(way)) > 0.4 and way @ ways[0] < 0.98 * size:
            ways.append(way / size)
    for length, way in itertools.product(_LEADS, ways):
        drawn = kinematics.chain.line(end, way * length / 3, 3)
        if len(drawn) == 4 and checker.is_clear(lead := drawn[::3]):
            yield lead
