"""The authority that shares space between the arms at run time.

An arm says its route, and is granted it piece by piece. The pieces that two arms hold never meet,
so they never touch, and a silent arm keeps its piece. A waypoint that is clear of all that is left
of the other routes is a harbour. An arm is granted harbours freely, and a stretch between two only
as a whole, so it never stops in anybody's way. A new route can still find an arm on it. That one is
told to make way if it has no step, and so is the least urgent of any that wait for each other.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from strips_planner.geometry.poses import Pose
from strips_planner.model.facts import Call
from strips_planner.motion.sweeps import gaps

Floats = NDArray[np.float32]

MARGIN = 0.015
"""Kept between two arms' spheres, for the motion between waypoints. A real arm's spheres have its
controller's tolerance in them already."""

SLACK = 0.01
"""An arm that waits stays this much further off, so that the other may change its route."""

BERTH = MARGIN + SLACK + 0.008
"""A path that is planned so far from another arm has harbours all along it."""

ROLL_CALL = 0
"""The ticket of a grant to an arm that the authority does not know: it must stop and ask anew."""

_HEMMED = 0.12  # metres
_HORIZON = 0.35  # seconds before an arm gets there that a stretch is given: less makes it brake
_DEFERENCE = 0.6  # the most seconds that one arm waits longer than another would, for urgency


@dataclass(frozen=True, eq=False)
class Request:
    """Word from an arm at rest that it has a new route, which starts where it stands."""

    arm: str
    ticket: int
    spheres: Floats
    """For each waypoint, the spheres (x, y, z, radius) that cover the arm and what it holds."""
    times: Floats
    """About how many seconds after the start it would pass each."""
    work: int = 0
    call: Call = ()
    intent: Pose | None = None
    """Where that step is to put its part, at the waypoint `work`."""
    handover: tuple[int, Pose] | None = None
    """A waypoint whose spheres leave out the part, since two hands are on it, and where that is."""


@dataclass(frozen=True)
class Release:
    """Word that an arm is at or past the waypoint `passed`, and would go on to `wanted`."""

    arm: str
    ticket: int
    passed: int
    wanted: int
    yielding: bool = False
    """It is making way, with no step of its own."""
    committed: bool = False
    """It needs no other arm's step to end, to get to the end of its route and move on."""
    urgency: float = 0.0
    """The length of the plan's critical path from its step on."""
    cornered: bool = False
    """It has found no way out."""
    driving: bool = False
    """It is on a trajectory, though its controller may have paused that."""


@dataclass(frozen=True)
class Interruption:
    """Word that someone has stopped an arm at its controller, so all must stop."""

    arm: str
    reason: str = ""


type Claim = Request | Release | Interruption


@dataclass(frozen=True)
class Grant:
    """Leave to go as far as the waypoint `upto`, which never falls."""

    arm: str
    ticket: int
    upto: int
    waits_for: str = ""
    """The arm that keeps it from going further."""
    awaited: bool = False
    """Another arm is waiting for it to go on."""
    make_way: str = ""
    """An arm that it has to find a way out for."""
    others_yielding: bool = False
    others_driving: bool = False
    interruption: str = ""
    """The reason for one that no step has ended for yet."""


@dataclass(eq=False)
class _Entry:
    route: Request
    state: Release
    upto: int = 0
    waits_for: "_Entry | None" = None
    stuck: bool = False
    """Whether that one would still be in its way at the end of its grant."""

    @property
    def wanted(self) -> int:
        return min(self.state.wanted, len(self.route.spheres) - 1)

    @property
    def rank(self) -> tuple[bool, float, str]:
        return self.state.committed, self.state.urgency, self.route.arm

    def eta(self, waypoint: int) -> float:
        return float(self.route.times[waypoint] - self.route.times[self.state.passed])


class Reservations:
    """The arms' space. None is granted until all say where they are; silence frees none."""

    def __init__(self, arms: Iterable[str]) -> None:
        self._arms = list(arms)
        self._entries: dict[str, _Entry] = {}
        self._rooms: dict[tuple[str, str], Floats] = {}  # only for routes that come near each other
        self._sent: dict[str, Grant] = {}
        self._interruption = ""
        self._changed = False

    def receive(self, message: Claim) -> None:
        if message.arm not in self._arms:
            return
        self._changed = True
        entry = self._entries.get(message.arm)
        if isinstance(message, Request):
            self._admit(message)
        elif isinstance(message, Interruption):
            self._interruption = message.reason
        elif entry and entry.state.ticket == message.ticket and 0 <= message.passed <= entry.upto:
            entry.state = message

    def grants(self) -> list[Grant]:
        """What the arms have not been told yet."""
        if not self._changed:
            return []
        self._changed, entries = False, self._entries.values()
        absent = [arm for arm in self._arms if arm not in self._entries]
        news = [Grant(arm, ROLL_CALL, 0, interruption=self._interruption) for arm in absent]
        ranked = sorted(entries, key=lambda entry: entry.rank, reverse=True)
        for entry in () if absent else ranked:
            self._extend(entry)
        for arm, entry in self._entries.items():
            others = [other for other in ranked if other is not entry]
            askers = [o for o in others if o.waits_for is entry and _must_yield(entry, o)]
            askers += (
                [entry.waits_for] if entry.waits_for and _hems_in(entry, entry.waits_for) else []
            )
            grant = Grant(
                arm,
                entry.state.ticket,
                entry.upto,
                entry.waits_for.route.arm if entry.waits_for else "",
                awaited=any(other.waits_for is entry for other in others),
                make_way=askers[0].route.arm if askers else "",
                others_yielding=any(other.state.yielding for other in others),
                others_driving=any(other.state.driving for other in others),
                interruption=self._interruption,
            )
            if self._sent.get(arm) != grant:
                self._sent[arm] = grant
                news.append(grant)
        return news

    def _admit(self, request: Request) -> None:
        arm = request.arm
        self._sent.pop(arm, None)
        self._entries[arm] = _Entry(request, Release(arm, request.ticket, 0, 0))
        for name, other in self._entries.items():
            self._rooms.pop((arm, name), None)
            self._rooms.pop((name, arm), None)
            if name != arm and (table := room(request.spheres, other.route.spheres)).min() < SLACK:
                self._rooms[arm, name], self._rooms[name, arm] = table, table.T

    def _extend(self, entry: _Entry) -> None:
        """Grant an arm as much as it can have. Rows count from its present `upto`."""
        entry.waits_for, entry.stuck, first = None, False, entry.upto
        if first >= entry.wanted:
            return
        rooms = {
            other: table[first : entry.wanted + 1]
            for name, other in self._entries.items()
            if (table := self._rooms.get((entry.route.arm, name))) is not None
        }
        contested = np.zeros(entry.wanted + 1 - first, dtype=bool)
        for other, table in rooms.items():
            heeded = entry.state.committed or other.rank > entry.rank
            contested |= (
                table[:, other.state.passed : None if heeded else other.upto + 1].min(axis=1)
                < SLACK
            )
        row = 1
        while row < len(contested):
            if contested[row]:
                harbours = np.flatnonzero(~contested[row:])
                end = row + int(harbours[0]) if len(harbours) else len(contested) - 1
                if not self._may_enter(entry, rooms, first, row, end, bool(len(harbours))):
                    return
                row = end
            entry.upto, row = first + row, row + 1

    def _may_enter(
        self,
        entry: _Entry,
        rooms: dict[_Entry, Floats],
        first: int,
        row: int,
        end: int,
        exits: bool,
    ) -> bool:
        """Whether an arm gets the stretch of these rows now. If not, note whom it waits for."""
        for other, table in rooms.items():
            held = table[:, other.state.passed : other.upto + 1]
            floor = (
                min(float(held[row - 1].min()), 0.0) if exits or entry.state.committed else SLACK
            )
            if (taken := held[row : end + 1].min(axis=0) < floor).any() and not entry.stuck:
                entry.waits_for, entry.stuck = other, bool(taken[-1])
        if entry.waits_for:
            return False
        for other, table in rooms.items():
            ahead = table[row : end + 1, other.upto :].min(axis=0) < SLACK
            if not ahead.any() or other.rank < entry.rank:
                continue
            inside = table[row - 1, other.upto :].min() < SLACK
            if not (exits or entry.state.committed) or (
                not inside and _goes_first(other, entry, ahead, first + row, first + end)
            ):
                entry.waits_for = other
                return False
        return entry.eta(first + row - 1) < _HORIZON


def _goes_first(
    urgent: _Entry, entry: _Entry, meets: NDArray[np.bool_], start: int, end: int
) -> bool:
    """Whether the plan ends sooner if an arm leaves a stretch to a more urgent one."""
    waypoints = urgent.upto + np.flatnonzero(meets)
    if (
        not urgent.state.committed
        or urgent.waits_for not in (None, entry)
        or waypoints[0] > urgent.wanted
    ):
        return False
    its_wait = entry.eta(end) - urgent.eta(int(waypoints[0]))
    own_wait = urgent.eta(int(waypoints[-1])) - entry.eta(start)
    slack = min(urgent.state.urgency - entry.state.urgency, _DEFERENCE)
    return its_wait > 0 and own_wait < its_wait + slack


def _must_yield(entry: _Entry, asker: _Entry) -> bool:
    """Whether an arm that another is waiting for has to find a way out."""
    if not asker.stuck:
        return False
    if not entry.state.committed:
        return asker.rank > entry.rank and (entry.upto >= entry.wanted or bool(entry.waits_for))
    cycle = [entry]
    while cycle[-1].stuck and (following := cycle[-1].waits_for) and following not in cycle:
        cycle.append(following)
    return cycle[-1] is asker and entry is min(
        cycle, key=lambda each: (each.state.cornered, each.rank)
    )


def _hems_in(entry: _Entry, blocker: _Entry) -> bool:
    """Whether an arm waits so near to one that finds no way out, that it may be the reason."""
    if not (entry.stuck and entry.state.committed and blocker.state.cornered):
        return False
    first, second = (each.route.spheres[each.upto :][:1] for each in (entry, blocker))
    return bool(gaps(first, second, _HEMMED)[0, 0] < 0.99 * _HEMMED)


def room(first: Floats, second: Floats) -> Floats:
    """The room beyond the margin between each waypoint of a route and each of another.

    It is no more than twice `SLACK`.
    """
    table: Floats = gaps(first, second, MARGIN + 2 * SLACK) - np.float32(MARGIN)
    return table
