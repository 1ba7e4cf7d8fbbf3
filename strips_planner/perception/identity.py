"""Data association by greedy nearest neighbours: which object each detection is."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from strips_planner.files.yaml_reader import Name
from strips_planner.geometry.poses import Matrix, Vector
from strips_planner.model.errors import InputError

REACH = 0.15
"""How far an object may move unseen and be known by its place. More confuses neighbours."""


@dataclass(frozen=True)
class Thing:
    """How an object is found: as a TF `frame`, or as a detection with this `id` or `class_id`."""

    frame: str | None = None
    id: str | None = None
    class_id: str | None = None
    offset: Vector = (0.0, 0.0, 0.0)
    """From the pose that is found to the object's centre, along that pose's axes."""
    start: Vector | None = None
    """About where it is at first, to tell it from others of its class."""
    type: Name | None = None
    """Its PDDL type. With none, no fact names it."""
    size: Vector = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        if sum(key is not None for key in (self.frame, self.id, self.class_id)) != 1:
            raise InputError("an object needs just one of 'frame', 'id' and 'class_id'")
        if min(self.size) < 0:
            raise InputError("'size' must not be negative")


class Sighting(NamedTuple):
    """A pose that a detector reports, with its track's id and its class."""

    id: str
    class_id: str
    pose: Matrix


class Identities:
    """The names of detections. Objects of one class are told apart by where they last were.

    An object that turns up far from there is named only if no other of its class is missing.
    """

    def __init__(self, things: Mapping[Name, Thing], reach: float = REACH) -> None:
        self._reach = reach
        self._by_id: dict[str, str] = {}
        self._classes: dict[str, list[str]] = {}
        for name, thing in things.items():
            if thing.class_id:
                self._classes.setdefault(thing.class_id, []).append(name)
            elif thing.id and (other := self._by_id.setdefault(thing.id, name)) != name:
                raise InputError(f"'{other}' and '{name}' have the same 'id'")
        self._places: dict[str, Sequence[float]] = {
            name: thing.start for name, thing in things.items() if thing.start
        }
        self._tracks: dict[str, str] = {}  # the id that the detector last gave each object

    def expect(self, name: str, position: Sequence[float]) -> None:
        """Note that an object has been carried here, perhaps out of sight."""
        self._places[name] = position

    def name(self, sightings: Iterable[Sighting]) -> dict[str, Matrix]:
        """The objects in one frame. The surest sightings come first."""
        found: dict[str, Matrix] = {}
        classes: dict[str, list[Sighting]] = {}
        for sighting in sightings:
            if not np.isfinite(sighting.pose).all():
                continue
            if sighting.id in self._by_id:
                found.setdefault(self._by_id[sighting.id], sighting.pose)
            elif sighting.class_id in self._classes:
                classes.setdefault(sighting.class_id, []).append(sighting)
        for class_id, alike in classes.items():
            for name, sighting in self._match(self._classes[class_id], alike).items():
                found[name], self._tracks[name] = sighting.pose, sighting.id
                self._places[name] = sighting.pose[:3, 3].tolist()
        return found

    def _match(self, names: list[str], sightings: list[Sighting]) -> dict[str, Sighting]:
        """Match by place, then by the detector's own track, then newcomers, then by elimination.

        Place comes first because some detectors number each frame's objects afresh.
        """
        matched: dict[str, Sighting] = {}
        free = dict(enumerate(sightings))
        pairs = sorted(
            (math.dist(self._places[name], sighting.pose[:3, 3].tolist()), name, index)
            for name in names
            if name in self._places
            for index, sighting in free.items()
        )

        def assign(candidates: Iterable[tuple[str, int]]) -> None:
            for name, index in candidates:
                if name not in matched and index in free:
                    matched[name] = free.pop(index)

        assign((name, index) for distance, name, index in pairs if distance <= self._reach)
        assign((n, i) for _, n, i in pairs if sightings[i].id == (self._tracks.get(n) or None))
        missing = [name for name in names if name not in matched]
        newcomers = [name for name in missing if name not in self._places]
        if len(free) >= len(missing) or len(newcomers) == len(missing):
            assign((name, index) for _, name, index in pairs)
            assign(zip(newcomers, list(free), strict=False))
        return matched
