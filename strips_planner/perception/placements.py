"""Where a part rests, from its pose, and the facts that follow."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple, Protocol

from strips_planner.geometry.poses import Pose, to_matrix
from strips_planner.geometry.relations import Body, on_top_of
from strips_planner.geometry.scene import ELSEWHERE, Obstacle, Part, Place, Zone
from strips_planner.model.facts import Fact

SENSED = frozenset({"on", "ontable", "clear", "in", "at", "holding", "handempty"})

_GAP = 0.01  # a part rests on what is so near under it, or a quarter of its height if that is less
_WIDER = 1.5  # the tolerances for the placement that a part has already


class Layout(Protocol):
    """What perception needs to know of a cell."""

    @property
    def movables(self) -> Mapping[str, Part]: ...
    @property
    def fixtures(self) -> Mapping[str, Obstacle]: ...
    @property
    def locations(self) -> Mapping[str, Place | Zone]: ...
    @property
    def arms(self) -> Collection[str]: ...
    @property
    def objects(self) -> Mapping[str, str]: ...
    def span(self, arm: str) -> float: ...
    def gap(self, arm: str, positions: Mapping[str, float]) -> float | None: ...


class Placement(NamedTuple):
    """A part is `on` another, `ontable` (any fixed surface), `holding`, or none of these."""

    relation: str = ""
    other: str = ""
    zone: str | None = None
    place: str | None = None

    @property
    def location(self) -> str:
        return self.place or self.zone or ELSEWHERE


NOWHERE, HELD = Placement(), Placement("holding")


def locate(
    layout: Layout, part: str, resting: Mapping[str, Pose], former: Placement = NOWHERE
) -> Placement:
    """Where a part seems to be, among those that no hand holds."""
    solid, pose = layout.movables[part].solid, resting[part]
    body = Body(part, to_matrix(pose), solid.size)
    bottom, top = solid.heights(body.pose)
    gap = min(_GAP, (top - bottom) / 4)
    reach = gap * (_WIDER if former.relation else 1)
    places = [
        (each.misfit(solid, body.pose) / (_WIDER if name == former.place else 1), name)
        for name, each in layout.locations.items()
        if isinstance(each, Place)
        and math.dist(each.position, pose[:3]) < 2 * solid.radius + each.tolerance
    ]
    misfit, place = min(places, default=(math.inf, ""))
    zones = [
        (
            name == former.zone and abs(bottom - each.height) < reach,
            each.height,
            name == former.zone,
            name,
        )
        for name, each in layout.locations.items()
        if isinstance(each, Zone) and each.height < bottom + reach
        if each.contains(pose[0], pose[1], 2 * gap * (name == former.zone))
    ]
    _, floor, _, zone = max(zones, default=(False, -math.inf, False, None))
    if misfit <= 1 or bottom - floor < reach:
        return Placement(
            "ontable", "", zone if bottom - floor < reach else None, place if misfit <= 1 else None
        )
    supports = [
        (
            on_top_of(body, Body(name, to_matrix(other), below.size), gap)
            - gap * (name == former.other),
            name,
        )
        for name, other in resting.items()
        if name != part
        if math.dist(pose[:3], other[:3])
        < solid.radius + (below := layout.movables[name].solid).radius
    ]
    excess, support = min(supports, default=(math.inf, ""))
    if excess < 0:
        return Placement("on", support, zone)
    fixtures = (Body(name, each.pose, each.solid.size) for name, each in layout.fixtures.items())
    return (
        Placement("ontable")
        if any(on_top_of(body, each, reach) < 0 for each in fixtures)
        else NOWHERE
    )


def describe(
    placements: Mapping[str, Placement], held: Mapping[str, str], empty: Iterable[str]
) -> frozenset[Fact]:
    """The facts, given the part that each arm holds and the arms whose hands are `empty`."""
    facts: list[Fact] = [("holding", part, arm) for arm, part in held.items()]
    covered = {each.other for each in placements.values()}
    for part, each in placements.items():
        if each == HELD:
            continue
        facts.append(("at", part, each.location))
        if each.other in placements or each.relation == "ontable":
            facts.append((each.relation, part, each.other) if each.other else (each.relation, part))
        if each.relation and part not in covered:
            facts.append(("clear", part))
        if each.zone:
            facts.append(("in", part, each.zone))
    return frozenset([*facts, *(("handempty", arm) for arm in empty)])
