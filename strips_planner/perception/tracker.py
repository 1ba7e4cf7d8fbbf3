"""Facts about parts, from detections and the grippers' joint states."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from strips_planner.geometry.poses import Matrix, Pose, inverse, to_matrix, to_pose
from strips_planner.model.facts import Fact
from strips_planner.model.world import Observation
from strips_planner.perception.placements import (
    HELD,
    NOWHERE,
    SENSED,
    Layout,
    Placement,
    describe,
    locate,
)
from strips_planner.perception.poses import WINDOW, Point, PoseFilter

SOURCE = "perception"

LOOSE = 0.003
"""Fingers that are so near to open, or to shut, hold nothing."""

_CONFIRM = 3  # detections in a row that a new place needs: more resist noise, but lag
_STALL = 0.05  # seconds that a gap stays put on a part: less takes a slow hand for a grip
_TREMOR = 0.001  # and by how little
_FLIGHT = 3.0  # seconds before a part in the air loses its place: less loses it in a mere fall
_SILENCE = 0.5  # a longer gap between frames does not count against a hidden part
# Seconds out of sight that are only flicker. Less makes the monitor wait for passing shadows; more
# lets it believe an old place for longer.
_FLICKER = 1.0
_TRAIL = 50  # reports of a tool that are kept: more serve a slower camera, but slow the search
_SKEW = 0.05  # seconds between a report and a detection that are compared: more lets the tool move
_STIRRED = 0.0025  # a part has moved if it is so far from where it last did
_NO_POSE = (math.inf,) * 7
_AT_TOOL, _ASTRAY = 0.01, 0.05  # beyond a part: a tool that takes it, and one that has lost it


class Sight(NamedTuple):
    """The tracker's view, for an arm."""

    resting: Mapping[str, Pose] = {}
    """Where the parts are that no hand holds, or were last seen if they may still be there."""
    held: Mapping[str, str] = {}
    """The part of each arm that holds one."""
    grasps: Mapping[str, Matrix] = {}
    """For those arms, the tool's pose in the part's frame."""
    gripping: frozenset[str] = frozenset()
    """The arms whose fingers have stalled on something."""
    version: int = 0
    """It grows whenever more has changed than noise explains."""


@dataclass
class _Track:
    place: Placement | None = None
    candidate: Placement | None = None
    """Where the part seems to be, while that is in doubt."""
    votes: int = 0
    since: float = 0.0
    seen: float = 0.0
    """On the clock that runs only while frames come."""
    vacated: bool = False
    """Its place has been seen without it since then."""
    anchor: Pose | None = None
    """Where it last moved to."""
    judged: int = -1
    """The version of the scene in which it was last located."""


@dataclass
class _Hand:
    gap: float = math.inf
    since: float = 0.0
    stamp: float = -math.inf
    grip: float | None = None
    """The gap at which it has stalled on something."""
    seen: float = math.inf
    """When its tool was last reported, on the clock of the tracks."""
    trail: deque[tuple[float, Pose]] = field(default_factory=lambda: deque(maxlen=_TRAIL))
    misses: int = 0
    """Detections in a row that had the held part far from the tool."""
    origin: Pose = _NO_POSE
    """Where its tool was as it took hold."""
    emptied: bool = False
    """Its part has slipped out on the way, so it holds nothing until it has opened."""

    @property
    def tool(self) -> Pose:
        return self.trail[-1][1] if self.trail else _NO_POSE


def is_look(names: Collection[str], arms: Collection[str]) -> bool:
    """Whether a frame shows that a camera works. Tools alone come from joint encoders."""
    return not names or any(name not in arms for name in names)


class Tracker:
    """The parts' places, from detections that name each part, and each tool by its arm.

    A hidden part stays where it was, and is unseen. It is gone only once its place has been seen
    without it, and it has turned up nowhere else for `lost_after` seconds.
    """

    def __init__(self, layout: Layout, lost_after: float = 10.0) -> None:
        self._layout, self._lost_after = layout, lost_after
        self._solids = {name: part.solid for name, part in layout.movables.items()}
        self.filter = PoseFilter(self._solids)
        self._tracks = {part: _Track() for part in self._solids}
        self._hands = {arm: _Hand() for arm in layout.arms}
        parts = layout.movables.values()
        plain = [size for part in parts for size in part.solid.size]
        self._widths = (
            0.75 * min(plain) * (not any(p.mesh or p.grasps for p in parts)),
            1.25 * max(plain),
        )
        self._stamp = self._reported = -math.inf
        self._watched, self._version = 0.0, 0
        self._gone: set[str] = set()
        self._held: dict[str, str] = {}
        self._grasps: dict[str, Matrix] = {}
        self._sight: Sight | None = None
        self._described: tuple[object, frozenset[Fact]] = None, frozenset()

    @property
    def sight(self) -> Sight:
        if self._sight is None or self._sight.version != self._version:
            held = set(self._held.values())
            resting = {name: pose for name, pose in self.filter.poses.items() if name not in held}
            gripping = frozenset(arm for arm, hand in self._hands.items() if hand.grip)
            self._sight = Sight(
                resting, dict(self._held), dict(self._grasps), gripping, self._version
            )
        return self._sight

    @property
    def placements(self) -> dict[str, Placement]:
        return {part: track.place for part, track in self._tracks.items() if track.place}

    def update_joints(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Take joint states. A gripper grips when it has stalled at a width that a part has."""
        for arm, hand in self._hands.items():
            gap = self._layout.gap(arm, positions)
            if gap is None or stamp <= hand.stamp:
                continue
            hand.stamp = stamp
            if abs(gap - hand.gap) > _TREMOR:
                hand.emptied &= gap < hand.gap
                hand.gap, hand.since = gap, stamp
            least, most = self._widths
            fits = max(least, LOOSE) < gap < min(most, self._layout.span(arm) - LOOSE)
            if hand.grip and not (fits and abs(gap - hand.grip) < LOOSE):
                hand.emptied = (
                    gap < hand.grip and math.dist(hand.tool[:3], hand.origin[:3]) > _AT_TOOL
                )
                hand.grip, hand.since = None, stamp
            elif fits and not (hand.grip or hand.emptied) and stamp > hand.since + _STALL:
                hand.grip, hand.origin = gap, hand.tool
            else:
                continue
            self._version += 1
            self._review_hand(arm)

    def update_poses(
        self, stamp: float, detections: Mapping[str, Pose], empty: Sequence[Point] = ()
    ) -> list[str]:
        """Take a frame, which may be late, out of order, or lack some things. Returns its parts."""
        if stamp > self._stamp and is_look(detections, self._hands):
            self._watched += min(stamp - self._stamp, _SILENCE)
            self._stamp = stamp
        if seen := self.filter.add(stamp, detections):
            self._sight = None
        self._gone.difference_update(seen)
        for arm, hand in self._hands.items():
            fresh = not hand.trail or stamp > hand.trail[-1][0]
            if fresh and arm in detections and math.isfinite(sum(detections[arm])):
                hand.seen = self._watched
                hand.trail.append((stamp, detections[arm]))
            if (part := self._held.get(arm)) in seen:
                self._check_load(hand, stamp, part, detections[part])
            self._review_hand(arm)
        felt = [part for arm, part in self._held.items() if not self._unseen(self._hands[arm])]
        for part in [*seen, *felt]:
            self._tracks[part].seen, self._tracks[part].vacated = self._watched, False
        self._review_seen([part for part in seen if part not in self._held.values()])
        for part in seen:
            self._vouch_for_supports(part)
        self._review_hidden(stamp, seen, empty)
        return seen

    def dismiss(self, parts: Iterable[str]) -> list[Point]:
        """Take a person's word that unseen parts have gone. Returns the places that they leave."""
        unseen = [p for p in parts if p in self._tracks and self._unseen(self._tracks[p])]
        leaving = [part for part in unseen if part not in self._held.values()]
        places: list[Point] = [self.filter.poses[p][:3] for p in leaving if p in self.filter.poses]
        for part in leaving:
            self._remove(part)
        return places

    def observe(self) -> Observation | None:
        """All the facts, if there is a new frame. At first it waits a while to see every part."""
        stamp = min(self._stamp, *[hand.stamp for hand in self._hands.values()])
        places = self.placements
        unplaced = self._tracks.keys() - places.keys() - self._gone
        starting = self._reported == -math.inf and unplaced and self._watched <= self._lost_after
        if stamp <= self._reported or starting:
            return None
        self._reported = stamp
        things: dict[str, _Track | _Hand] = {**self._tracks, **self._hands}
        hidden = {name for name, thing in things.items() if self._unseen(thing)}
        doubted = {part for part in places if self._tracks[part].candidate}
        if (key := (places, self._version)) != self._described[0]:
            empty = [arm for arm, hand in self._hands.items() if not hand.grip]
            self._described = key, describe(places, self._held, empty)
        return Observation(
            SOURCE,
            stamp,
            self._described[1],
            SENSED,
            objects={n: kind for n, kind in self._layout.objects.items() if n not in self._gone},
            unseen=frozenset((unplaced | hidden | doubted) - self._gone),
            gone=frozenset(self._gone),
        )

    def _unseen(self, thing: _Track | _Hand) -> bool:
        return self._watched > thing.seen + _FLICKER

    def _check_load(self, hand: _Hand, stamp: float, part: str, pose: Pose) -> None:
        """Check a held part by sight, since joint states may be old ones with new stamps."""
        reported, tool = min(hand.trail, key=lambda report: abs(report[0] - stamp))
        if abs(reported - stamp) < _SKEW:
            astray = math.dist(pose[:3], tool[:3]) > self._solids[part].radius + _ASTRAY
            hand.misses = hand.misses + 1 if astray else 0

    def _review_seen(self, parts: list[str]) -> None:
        """Locate those that are in doubt, and all if any has moved."""
        poses = self.filter.poses
        for part in parts:
            track = self._tracks[part]
            if not track.anchor or self._solids[part].has_moved(
                poses[part], track.anchor, _STIRRED
            ):
                track.anchor, track.judged, self._version = poses[part], -1, self._version + 1
        for part in parts:
            track = self._tracks[part]
            steady = track.place and track.place.relation == "ontable" and track.judged >= 0
            if track.candidate or not (steady or track.judged == self._version):
                track.judged = self._version
                self._vote(
                    track, locate(self._layout, part, self.sight.resting, track.place or NOWHERE)
                )

    def _review_hidden(self, stamp: float, seen: list[str], empty: Sequence[Point]) -> None:
        """Vacate each place that looks empty, or has another part or a shut hand in it."""
        poses, held = self.filter.poses, self._held.values()
        hidden = [
            p for p, track in self._tracks.items() if track.seen != self._watched and p not in held
        ]
        if not hidden:
            return
        hands = [hand for hand in self._hands.values() if hand.trail and not self._unseen(hand)]
        signs = [
            *empty,
            *(hand.tool for hand in hands if hand.gap < max(self._widths[0] * 2 / 3, LOOSE)),
        ]
        signs += [poses[p] for p in seen if not self._tracks[p].candidate and p not in held]
        for part in hidden:
            track, inside = self._tracks[part], min(self._solids[part].size) / 2
            if part in poses and stamp >= self.filter.stamps[part]:
                track.vacated |= any(
                    math.dist(poses[part][:3], sign[:3]) < inside for sign in signs
                )
            if track.vacated and self._watched > track.seen + self._lost_after:
                self._remove(part)
            elif track.vacated and self._unseen(track):
                self._forget(part)

    def _forget(self, part: str) -> None:
        self._version += part in self.filter.poses
        self.filter.forget(part)
        self._tracks[part].anchor = None

    def _remove(self, part: str) -> None:
        self._gone.add(part)
        self._forget(part)
        self._tracks[part].place = self._tracks[part].candidate = None

    def _vouch_for_supports(self, part: str) -> None:
        """Count the parts under this one as seen: a camera above a stack sees only its top."""
        place, candidate = self._tracks[part].place, self._tracks[part].candidate
        if place and place.relation == "on" and not candidate:
            support = self._tracks[place.other]
            if support.seen < self._watched and not support.vacated:
                support.seen = self._watched
                self._vouch_for_supports(place.other)

    def _review_hand(self, arm: str) -> None:
        """Give a gripping hand the part at its tool, and take away one that it has not got."""
        hand, former = self._hands[arm], self._held.get(arm)
        if (
            not hand.trail
            or not (hand.grip or former)
            or (hand.grip and former and hand.misses < WINDOW)
        ):
            return
        tool = to_matrix(hand.tool)
        if former:
            del self._held[arm]
            grasp, self._version = self._grasps.pop(arm), self._version + 1
            if former not in self._held.values():
                track = self._tracks[former]
                track.candidate, track.votes, track.since, track.anchor = (
                    NOWHERE,
                    0,
                    self._stamp,
                    None,
                )
                if not hand.grip:
                    self.filter.assume(former, hand.stamp, to_pose(tool @ inverse(grasp)))
        elif found := self._at_tool(tool):
            part, pose = found
            self._vouch_for_supports(part)  # it was found where it was thought to rest
            self._held[arm], self._grasps[arm], hand.misses = part, inverse(pose) @ tool, 0
            self._tracks[part].place, self._tracks[part].candidate = HELD, None
            self._version += 1

    def _at_tool(self, tool: Matrix) -> tuple[str, Matrix] | None:
        """The nearest part that has the tool in it, and its pose. It may be in another hand."""
        poses = {name: to_matrix(pose) for name, pose in self.sight.resting.items()}
        for arm, part in self._held.items():
            poses[part] = to_matrix(self._hands[arm].tool) @ inverse(self._grasps[arm])
        at_tool = [
            each
            for each in poses.items()
            if self._solids[each[0]].contains(each[1], tool[:3, 3], _AT_TOOL)
        ]
        return min(at_tool, key=lambda each: math.dist(each[1][:3, 3], tool[:3, 3]), default=None)

    def _vote(self, track: _Track, place: Placement) -> None:
        if place == track.place:
            track.candidate = None
            return
        if place != track.candidate:
            track.candidate, track.votes, track.since = place, 0, self._stamp
        track.votes += 1
        if track.votes >= _CONFIRM and (place.relation or self._stamp > track.since + _FLIGHT):
            track.place, track.candidate = place, None
