"""Facts about blocks, from detections and the grippers' joint states."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from strips_planner.model.facts import Fact
from strips_planner.model.pose import Pose
from strips_planner.model.world import Observation
from strips_planner.perception.poses import WINDOW, Point, PoseFilter

SOURCE = "perception"
SENSED = frozenset({"on", "ontable", "clear", "in", "holding", "handempty"})

_CONFIRM = 3  # detections in a row that a new place needs: more resist noise, but lag
_STALL = 0.05  # seconds that a gap stays put on a block: less takes a slow hand for a grip
_FLIGHT = 3.0  # seconds before a block in the air loses its place: less loses it in a mere fall
_SILENCE = 0.5  # a longer gap between frames does not count against a hidden block
# Seconds out of sight that are only flicker. Less makes the monitor wait for passing shadows; more
# lets it believe an old place for longer.
_FLICKER = 1.0
_TRAIL = 50  # reports of a tool that are kept: more serve a slower camera, but slow the search
_SKEW = 0.05  # seconds between a report and a detection that are compared: more lets the tool move


class Layout(Protocol):
    """What the tracker needs to know of a cell."""

    @property
    def block_size(self) -> float: ...
    @property
    def blocks(self) -> Collection[str]: ...
    @property
    def arms(self) -> Collection[str]: ...
    @property
    def objects(self) -> Mapping[str, str]: ...
    def gap(self, arm: str, positions: Mapping[str, float]) -> float | None: ...
    def zone_at(self, x: float, y: float, former: str | None = None) -> str | None: ...


class Place(NamedTuple):
    """Where a block is: `holding` an arm, `on` a block, `ontable`, or none of these."""

    relation: str = ""
    other: str = ""
    zone: str | None = None


@dataclass
class _Track:
    place: Place | None = None
    candidate: Place | None = None
    """Where the block seems to be, while that is in doubt."""
    votes: int = 0
    since: float = 0.0
    seen: float = 0.0
    """On the clock that runs only while frames come."""
    vacated: bool = False
    """Its place has been seen without it since then."""


@dataclass
class _Hand:
    gap: float = math.inf
    since: float = 0.0
    stamp: float = -math.inf
    gripping: bool = False
    seen: float = math.inf
    """When its tool was last reported, on the clock of the tracks."""
    trail: deque[tuple[float, Pose]] = field(default_factory=lambda: deque(maxlen=_TRAIL))
    misses: int = 0
    """Detections in a row that had the held block far from the tool."""


def is_look(names: Collection[str], arms: Collection[str]) -> bool:
    """Whether a frame shows that a camera works. Tools alone come from joint encoders."""
    return not names or any(name not in arms for name in names)


class Tracker:
    """The blocks' places, from detections that name each block, and each tool by its arm.

    A hidden block stays where it was, and is unseen. It is gone only once its place has been seen
    without it, and it has turned up nowhere else for `lost_after` seconds.
    """

    def __init__(self, layout: Layout, lost_after: float = 10.0) -> None:
        self._layout, self._size, self._lost_after = layout, layout.block_size, lost_after
        self._filter = PoseFilter([*layout.blocks, *layout.arms])
        self._tracks = {block: _Track() for block in layout.blocks}
        self._hands = {arm: _Hand() for arm in layout.arms}
        self._stamp = self._reported = -math.inf
        self._watched = 0.0
        self._gone: set[str] = set()
        self.held: dict[str, str] = {}
        """The block that each arm holds."""

    @property
    def poses(self) -> dict[str, Pose]:
        """Where the blocks are, or were last seen if they may still be there."""
        known = self._filter.poses
        return {name: known[name] for name in self._tracks if name in known}

    def update_joints(self, stamp: float, positions: Mapping[str, float]) -> None:
        """Take joint states. A gripper grips when it has stalled at about the width of a block."""
        for arm, hand in self._hands.items():
            gap = self._layout.gap(arm, positions)
            if gap is None or stamp <= hand.stamp:
                continue
            hand.stamp = stamp
            if abs(gap - hand.gap) > self._size / 40:
                hand.gap, hand.since = gap, stamp
            fits = abs(gap - self._size) < self._size / 4
            if (
                gripping := fits and (hand.gripping or stamp > hand.since + _STALL)
            ) != hand.gripping:
                hand.gripping = gripping
                self._review_hand(arm)

    def update_poses(
        self, stamp: float, detections: Mapping[str, Pose], empty: Sequence[Point] = ()
    ) -> None:
        """Take a frame, which may be late, out of order, or lack some things."""
        if stamp > self._stamp and is_look(detections, self._hands):
            self._watched += min(stamp - self._stamp, _SILENCE)
            self._stamp = stamp
        fresh = self._filter.add(stamp, detections)
        seen = [name for name in fresh if name in self._tracks]
        self._gone.difference_update(seen)
        for arm, hand in self._hands.items():
            if arm in fresh:
                hand.seen = self._watched
                hand.trail.append((stamp, detections[arm]))
            if (block := self.held.get(arm)) in seen:
                self._check_load(hand, stamp, detections[block])
            self._review_hand(arm)
        felt = [block for arm, block in self.held.items() if not self._unseen(self._hands[arm])]
        for block in [*seen, *felt]:
            self._tracks[block].seen, self._tracks[block].vacated = self._watched, False
        for block, place in self._places([b for b in seen if b not in self.held.values()]):
            self._vote(self._tracks[block], place)
        for block in seen:
            self._vouch_for_supports(block)
        self._review_hidden(stamp, seen, empty)

    def dismiss(self, blocks: Iterable[str]) -> list[Point]:
        """Take a person's word that unseen blocks have gone. Returns the places that they leave."""
        unseen = [b for b in blocks if b in self._tracks and self._unseen(self._tracks[b])]
        leaving = [block for block in unseen if block not in self.held.values()]
        places = [self._filter.poses[b][:3] for b in leaving if b in self._filter.poses]
        for block in leaving:
            self._remove(block)
        return places

    def observe(self) -> Observation | None:
        """All the facts, if there is a new frame. At first it waits a while to see every block."""
        stamp = min(self._stamp, *[hand.stamp for hand in self._hands.values()])
        places = {block: track.place for block, track in self._tracks.items() if track.place}
        unplaced = self._tracks.keys() - places.keys() - self._gone
        starting = self._reported == -math.inf and unplaced and self._watched <= self._lost_after
        if stamp <= self._reported or starting:
            return None
        self._reported = stamp
        things: dict[str, _Track | _Hand] = {**self._tracks, **self._hands}
        hidden = {name for name, thing in things.items() if self._unseen(thing)}
        doubted = {block for block in places if self._tracks[block].candidate}
        return Observation(
            SOURCE,
            stamp,
            frozenset(self._facts(places)),
            SENSED,
            objects={n: kind for n, kind in self._layout.objects.items() if n not in self._gone},
            unseen=frozenset((unplaced | hidden | doubted) - self._gone),
            gone=frozenset(self._gone),
        )

    def _unseen(self, thing: _Track | _Hand) -> bool:
        return self._watched > thing.seen + _FLICKER

    def _apart(self, first: Sequence[float], second: Sequence[float]) -> float:
        """In edges of a block."""
        return math.dist(first[:3], second[:3]) / self._size

    def _check_load(self, hand: _Hand, stamp: float, load: Pose) -> None:
        """Check a held block by sight, since joint states may be old ones with new stamps."""
        reported, tool = min(hand.trail, key=lambda report: abs(report[0] - stamp))
        if abs(reported - stamp) < _SKEW:
            hand.misses = hand.misses + 1 if self._apart(load, tool) > 2 else 0

    def _review_hidden(self, stamp: float, seen: list[str], empty: Sequence[Point]) -> None:
        """Vacate each place that looks empty, or has another block or a shut hand in it."""
        poses = self._filter.poses
        shut = [
            arm
            for arm, hand in self._hands.items()
            if arm in poses and hand.gap < self._size / 2 and not self._unseen(hand)
        ]
        settled = [block for block in seen if not self._tracks[block].candidate]
        signs = [*empty, *[poses[name] for name in (*settled, *shut)]]
        for block, track in self._tracks.items():
            if track.seen == self._watched or block in self.held.values():
                continue
            if block in poses and stamp >= self._filter.stamps[block]:
                track.vacated |= any(self._apart(poses[block], sign) < 0.5 for sign in signs)
            if track.vacated and self._watched > track.seen + self._lost_after:
                self._remove(block)
            elif track.vacated and self._unseen(track):
                self._filter.forget(block)

    def _remove(self, block: str) -> None:
        self._gone.add(block)
        self._filter.forget(block)
        self._tracks[block].place = self._tracks[block].candidate = None

    def _vouch_for_supports(self, block: str) -> None:
        """Count the blocks under this one as seen: a camera above a stack sees only its top."""
        place, candidate = self._tracks[block].place, self._tracks[block].candidate
        if place and place.relation == "on" and not candidate:
            support = self._tracks[place.other]
            if support.seen < self._watched and not support.vacated:
                support.seen = self._watched
                self._vouch_for_supports(place.other)

    def _facts(self, places: Mapping[str, Place]) -> list[Fact]:
        facts: list[Fact] = []
        occupied = {place.other for place in places.values()}
        for block, (relation, other, zone) in places.items():
            if relation == "holding" or other in places:
                facts.append((relation, block, other))
            elif relation == "ontable":
                facts.append((relation, block))
            if relation in ("on", "ontable") and block not in occupied:
                facts.append(("clear", block))
            if zone:
                facts.append(("in", block, zone))
        free = [arm for arm, hand in self._hands.items() if not hand.gripping]
        return facts + [("handempty", arm) for arm in free if arm not in occupied]

    def _review_hand(self, arm: str) -> None:
        """Give a gripping hand the block at its tool, or the one it held unless that is away."""
        hand, tool, former = self._hands[arm], self._filter.poses.get(arm), self.held.get(arm)
        if tool is None or not (hand.gripping or former):
            return
        block = None
        if hand.gripping:
            near = [(math.dist(pose[:3], tool[:3]), name) for name, pose in self.poses.items()]
            distance, block = min(near, default=(math.inf, None))
            if distance >= 0.75 * self._size:
                block = former if hand.misses < WINDOW else None
        if former and block != former:
            del self.held[arm]
            track = self._tracks[former]
            track.candidate, track.votes, track.since = Place(), 0, self._stamp
            if not hand.gripping:
                self._filter.assume(former, hand.stamp, tool)
        if block:
            if block != former:
                hand.misses = 0
                self._vouch_for_supports(block)  # it was found where it was thought to rest
            self.held[arm] = block
            track = self._tracks[block]
            track.place, track.candidate = Place("holding", arm), None

    def _places(self, blocks: list[str]) -> list[tuple[str, Place]]:
        """Where blocks seem to be. The tolerances are wider for the place that a block has."""
        if not blocks:
            return []
        poses = {name: pose for name, pose in self.poses.items() if name not in self.held.values()}
        names = list(poses)
        centers = np.array(list(poses.values()))[:, :3] / self._size
        under = np.array([poses[block][:3] for block in blocks]) / self._size - (0, 0, 1)
        misfits = (np.abs(under[:, None] - centers[None]) * (2, 2, 4)).max(axis=2)
        places = []
        nearest = zip(misfits.argmin(axis=1).tolist(), misfits.min(axis=1).tolist(), strict=True)
        for block, (index, misfit) in zip(blocks, nearest, strict=True):
            (x, y, z, _), former = poses[block], self._tracks[block].place or Place()
            zone, place = self._layout.zone_at(x, y, former.zone), Place()
            if abs(z / self._size - 0.5) * 4 < (1.5 if former.relation == "ontable" else 1):
                place = Place("ontable", "", zone)
            elif misfit < (1.5 if former.other == names[index] else 1):
                place = Place("on", names[index], zone)
            places.append((block, place))
        return places

    def _vote(self, track: _Track, place: Place) -> None:
        if place == track.place:
            track.candidate = None
            return
        if place != track.candidate:
            track.candidate, track.votes, track.since = place, 0, self._stamp
        track.votes += 1
        if track.votes >= _CONFIRM and (place.relation or self._stamp > track.since + _FLIGHT):
            track.place, track.candidate = place, None
