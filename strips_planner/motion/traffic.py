"""The arms' routes, as overheard from the reservations."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from strips_planner.geometry.poses import Array, Pose
from strips_planner.model.facts import Call
from strips_planner.model.world import Preview
from strips_planner.motion.reservations import SLACK, Floats, Grant, Release, Request, room

_THIN = 0.005  # a sphere that has moved less since the last waypoint is left out of a crowd


class Progress(NamedTuple):
    """A route, how far its arm has come, and how far it may go."""

    route: Request
    passed: int
    upto: int


class Crowds(NamedTuple):
    """Other arms at one moment, as heaps of spheres to plan around."""

    arms: Mapping[str, Progress] = {}
    unyielding: bool = False
    """Whether they have been waited for in vain."""

    def remaining(self, only: str = "") -> Array:
        arms = [each for name, each in self.arms.items() if only in ("", name)]
        return _heap([each.route.spheres[each.passed :] for each in arms])

    def granted(self) -> Array:
        return _heap(
            [each.route.spheres[each.passed : each.upto + 1] for each in self.arms.values()]
        )

    def lingering(self, here: Floats) -> Array:
        """Those that have nowhere to go, or that cannot pass an arm with these spheres."""
        spots = []
        for route, _, upto in self.arms.values():
            ahead = route.spheres[upto:]
            blocked = np.flatnonzero(room(here, ahead)[0] < SLACK)
            if len(blocked) or not route.call:
                spots.append(ahead[:1] if len(blocked) else ahead[-1:])
        return _heap(spots)

    def at_work(self, arm: str) -> Array:
        """One of them at its work, and on its way out from there."""
        route = self.arms[arm].route
        return _heap([route.spheres[route.work :]])


class Traffic:
    """Each arm's latest route, and where steps are to put their parts."""

    def __init__(self) -> None:
        self.intents: Mapping[Call, Pose] = {}
        """It is replaced when it changes."""
        self._routes: dict[str, Request] = {}
        self._passed: dict[str, Release] = {}
        self._granted: dict[str, Grant] = {}

    def hear(self, message: Request | Release | Grant) -> None:
        """Take a message. A grant and its request come on two topics, and so in either order."""
        if isinstance(message, Release):
            self._passed[message.arm] = message
        elif isinstance(message, Grant):
            self._granted[message.arm] = message
        else:
            self._routes[message.arm] = message
            if message.intent:
                self.intents = {**self.intents, message.call: message.intent}

    def forget(self, preview: Preview) -> None:
        """Drop the intents of steps that are neither in the preview nor on a route."""
        calls = {each.call for each in preview.steps} | {r.call for r in self._routes.values()}
        if not calls.issuperset(self.intents):
            self.intents = {call: pose for call, pose in self.intents.items() if call in calls}

    def progress(self) -> dict[str, Progress]:
        found = {}
        for arm, route in self._routes.items():
            release, grant = self._passed.get(arm), self._granted.get(arm)
            passed = release.passed if release and release.ticket == route.ticket else 0
            upto = grant.upto if grant and grant.ticket == route.ticket else 0
            found[arm] = Progress(route, passed, max(passed, upto))
        return found

    def uncovered(self, arm: str) -> Pose | None:
        """Where the part is that an arm holds, if its route does not cover that just now."""
        route, release = self._routes.get(arm), self._passed.get(arm)
        passed = release.passed if route and release and release.ticket == route.ticket else 0
        return (
            route.handover[1] if route and route.handover and route.handover[0] == passed else None
        )

    def is_cornered(self, arm: str) -> bool:
        return arm in self._passed and self._passed[arm].cornered

    def around(self, arm: str, unyielding: bool = False) -> Crowds:
        return Crowds({n: each for n, each in self.progress().items() if n != arm}, unyielding)


def _heap(routes: list[Floats]) -> Array:
    heaps: list[Any] = [np.empty((0, 4))]
    for spheres in routes:
        moves = np.abs(np.diff(spheres, axis=0, prepend=spheres[:1])).sum(axis=2)
        fresh = np.diff(moves.cumsum(axis=0) // _THIN, axis=0, prepend=-1) > 0
        heaps.append(spheres[fresh & (spheres[..., 3] > 0)])
    return np.vstack(heaps)
