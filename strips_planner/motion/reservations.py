"""The authority that shares space between the arms at run time.

An arm asks for a whole route, which ends where the arm is in nobody's way. Routes stand in one
queue, and an arm is granted its route as far as it is clear of what is left of those before it.
A route joins the queue as late as it can, in a place where no arm stands on a route that is before
its own; if there is none, it is refused and the arm keeps the route that it had. So the first arm
can always finish, then the second, and so on: there is no deadlock.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Spheres = NDArray[np.float32]
"""For each waypoint, the spheres (x, y, z, radius) that cover an arm and what it holds."""

MARGIN = 0.015
"""Kept between two arms' spheres, for the motion between waypoints. A real arm's spheres have its
controller's tolerance in them already."""

SLACK = 0.01
"""An arm that waits stays this much further off, so that the other may change its route."""

REFUSED = -1
ROLL_CALL = 0
"""The ticket of a grant to an arm that the authority does not know: it must stop and ask anew."""


@dataclass(frozen=True, eq=False)
class Request:
    """A request by an arm at rest to exchange its route for one that starts where it stands."""

    arm: str
    ticket: int
    spheres: Spheres


@dataclass(frozen=True)
class Release:
    """Word that an arm is at or past the waypoint `passed`, and would go on to `wanted`."""

    arm: str
    ticket: int
    passed: int
    wanted: int
    yielding: bool = False
    """It is moving with no step of its own."""


@dataclass(frozen=True)
class Interruption:
    """Word that someone has stopped an arm at its controller, so all must stop."""

    arm: str
    reason: str = ""


type Claim = Request | Release | Interruption


@dataclass(frozen=True)
class Grant:
    """Leave to go as far as the waypoint `upto`, which never falls; or it is `REFUSED`."""

    arm: str
    ticket: int
    upto: int
    make_way: bool = False
    """Another arm is waiting for it to go further."""
    others_yielding: bool = False
    others_driving: bool = False
    """Another arm has yet to go where it both wants to and may."""
    interruption: str = ""
    """The reason for one that no step has ended for yet."""


@dataclass
class _Entry:
    spheres: Spheres
    state: Release
    upto: int = 0

    @property
    def driving(self) -> bool:
        return self.state.passed < min(self.state.wanted, self.upto)


class Reservations:
    """The arms' space. None is granted until all say where they are; silence frees none."""

    def __init__(self, arms: Iterable[str]) -> None:
        self._arms = list(arms)
        self._queue: dict[str, _Entry] = {}
        self._gaps: dict[tuple[str, str], NDArray[np.float32]] = {}
        self._refusals: list[Grant] = []
        self._sent: dict[str, Grant] = {}
        self._interruption = ""
        self._changed = False

    def receive(self, message: Claim) -> None:
        if message.arm not in self._arms:
            return
        self._changed = True
        claim = self._queue.get(message.arm)
        if isinstance(message, Request):
            self._admit(message)
        elif isinstance(message, Interruption):
            self._interruption = message.reason
        elif claim and claim.state.ticket == message.ticket and 0 <= message.passed <= claim.upto:
            claim.state = message

    def grants(self) -> list[Grant]:
        """What the arms have not been told yet."""
        if not self._changed:
            return []
        absent = [arm for arm in self._arms if arm not in self._queue]
        news = [Grant(arm, ROLL_CALL, REFUSED, interruption=self._interruption) for arm in absent]
        awaited = set() if absent else self._advance()
        for arm, claim in self._queue.items():
            others = [other for other in self._queue.values() if other is not claim]
            grant = Grant(
                arm,
                claim.state.ticket,
                claim.upto,
                make_way=arm in awaited,
                others_yielding=any(other.state.yielding for other in others),
                others_driving=any(other.driving for other in others),
                interruption=self._interruption,
            )
            if self._sent.get(arm) != grant:
                self._sent[arm] = grant
                news.append(grant)
        news += [replace(refusal, interruption=self._interruption) for refusal in self._refusals]
        self._refusals, self._changed = [], False
        return news

    def _admit(self, request: Request) -> None:
        arm = request.arm
        self._sent.pop(arm, None)  # even before a refusal, it hears which route it has
        others = [item for item in self._queue.items() if item[0] != arm]
        tables = {other: gaps(request.spheres, claim.spheres) for other, claim in others}
        place = next(
            (i for i, (o, c) in enumerate(others) if tables[o][0, c.state.passed :].min() < 0),
            len(others),
        )
        if any(tables[o][:, c.state.passed : c.upto + 1].min() < 0 for o, c in others[place:]):
            self._refusals.append(Grant(arm, request.ticket, REFUSED))
            return
        others.insert(place, (arm, _Entry(request.spheres, Release(arm, request.ticket, 0, 0))))
        self._queue = dict(others)
        for other, table in tables.items():
            self._gaps[arm, other], self._gaps[other, arm] = table, table.T

    def _advance(self) -> set[str]:
        """Extend every grant as far as it can go. Returns the arms that others are waiting for."""
        awaited = set()
        queue = list(self._queue.items())
        for place, (arm, claim) in enumerate(queue):
            wanted = upto = min(claim.state.wanted, len(claim.spheres) - 1)
            for other, before in queue[:place]:
                ahead = self._gaps[arm, other][claim.upto + 1 : wanted + 1]
                blocked = ahead[:, before.state.passed :].min(axis=1) < SLACK
                if blocked.any():
                    upto = min(upto, claim.upto + int(blocked.argmax()))
                    awaited.add(other)
            claim.upto = max(claim.upto, upto)
        return awaited


def gaps(first: Spheres, second: Spheres) -> NDArray[np.float32]:
    """The room beyond the margin between each waypoint of a route and each of another.

    It is infinite where there is plenty.
    """
    table = np.full((len(first), len(second)), np.inf, dtype=np.float32)
    (rows, a), (columns, b) = _within(first, second), _within(second, first)
    squares = sum((a[:, None, axis] - b[None, :, axis]) ** 2 for axis in range(3))
    room = np.sqrt(squares) - (a[:, None, 3] + b[None, :, 3] + MARGIN)
    i, j = np.nonzero(room < SLACK)
    np.minimum.at(table, (rows[i], columns[j]), room[i, j])
    return table


def _within(route: Spheres, other: Spheres) -> tuple[NDArray[np.intp], Spheres]:
    """The spheres of a route that reach into the bounding box of another, and their waypoints."""
    low = (other[..., :3] - other[..., 3:]).min(axis=(0, 1))
    high = (other[..., :3] + other[..., 3:]).max(axis=(0, 1))
    centers, reach = route[..., :3], route[..., 3:] + MARGIN + SLACK
    inside = ((centers + reach > low) & (centers - reach < high)).all(axis=2)
    return np.nonzero(inside)[0], route[inside]
