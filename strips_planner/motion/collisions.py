"""What an arm and its load would hit. Sweeps bound the distances, and coal measures them."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import coal
import numpy as np

from strips_planner.geometry.meshes import Mesh
from strips_planner.geometry.poses import Array, Matrix, Pose, apply, inverse, to_matrix
from strips_planner.geometry.solids import Solid
from strips_planner.motion.arm_model import ArmModel, Body, Role, to_convex
from strips_planner.motion.cell import Cell
from strips_planner.motion.chain import Chain
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.sweeps import CROWD, Sweeper
from strips_planner.motion.urdf import disabled_collisions

CLEARANCE = 0.008
"""The margin at every check of an arm and its load. Between two checks, 6 mm of it is left."""

_SELF = 0.004  # the margin between an arm's own links
_CLOSE, _LOW = 0.0015, 0.004  # those of a hand at work: to the part that it is at, and to obstacles
_SKIN = 0.004  # a load at work is this much smaller, so that it may touch what it rests on
_SAMPLES, _ALWAYS = 40, 0.9  # links that touch in this share of so many postures always do
_OFF = -1.0
_NO_CROWD = np.empty((0, 4))
_REQUEST = coal.DistanceRequest()
_REQUEST.enable_signed_distance = False

ANOTHER_ARM, OWN_LINKS = "another arm", "itself"


class Load(NamedTuple):
    """A part in a hand. `grasp` is the tool's pose in the part's frame."""

    part: str
    grasp: Matrix
    up: Array | None = None
    """The direction in the part's frame that was up while it rested."""


class Thing(NamedTuple):
    """A solid at a pose, as the checks need it."""

    name: str
    shape: Any
    placement: Any
    box: list[float]

    @staticmethod
    def at(name: str, solid: Solid, pose: Matrix, hollow: bool = False) -> "Thing":
        box = [*inverse(pose)[:3].ravel().tolist(), *(size / 2 for size in solid.size)]
        return Thing(name, _shape(solid, hollow), coal.Transform3s(pose[:3, :3], pose[:3, 3]), box)


type Scene = Sequence[tuple[str, Pose]]
"""The parts to keep clear of. One may be there twice: where it is, and where it is going."""


@dataclass(frozen=True, eq=False)
class Rig:
    """An arm's bodies, in the arrays that `Sweeper` describes."""

    members: Sequence[Body]
    model: ArmModel
    pairs: Any
    tolerance: float = 0.0
    self_margin: float = _SELF

    @cached_property
    def bodies(self) -> Any:
        ends = list(itertools.accumulate((len(body.spheres) for body in self.members), initial=0))
        return np.array([[b.carrier for b in self.members], ends[:-1], ends[1:]], np.intc).T.copy()

    @cached_property
    def spheres(self) -> Array:
        return np.vstack([body.spheres for body in self.members])

    @cached_property
    def bounds(self) -> Array:
        return np.array([body.bound for body in self.members])

    @cached_property
    def levers(self) -> Array:
        return np.array([_levers(self.model, body) for body in self.members])

    @cached_property
    def roles(self) -> Any:
        return np.array([body.role for body in self.members])

    @cached_property
    def cover(self) -> tuple[Array, Any]:
        """The spheres that stand for the arm, and their carriers. Those of a load come last."""
        members = [body for body in self.members if body.role is not Role.FINGER]
        carriers = [body.carrier for body in members for _ in body.spheres]
        return np.vstack([body.spheres for body in members]), np.array(carriers, np.intc)


class Checker:
    """An arm in one situation. It serves one thread."""

    def __init__(
        self, chain: Chain, rig: Rig, things: Sequence[Thing], margins: Array, crowd: Array
    ) -> None:
        self._chain, self._rig, self._things = chain, rig, things
        self._margins, self._crowd = margins, crowd
        boxes = np.array([thing.box for thing in things]).reshape(-1, 15)
        gauge = _Gauge(rig.members, things)
        self._sweeper = sweeper = Sweeper(chain, rig, boxes, margins, crowd, gauge.distance)
        gauge.frames = [(pose[:, :3], pose[:, 3]) for pose in sweeper.poses.reshape(-1, 3, 4)]
        self.is_free, self.sweep = sweeper.is_free, sweeper.sweep

    @property
    def culprit(self) -> str:
        """What was in the way at the last check that failed."""
        other = self._sweeper.other
        if other >= 0:
            return self._things[int(other)].name
        return ANOTHER_ARM if other == CROWD else OWN_LINKS

    @property
    def link(self) -> str:
        """And what came too near it."""
        return self._rig.members[int(self._sweeper.body)].link

    def widened(self, extra: float) -> "Checker":
        """One with a wider margin to each thing."""
        margins = self._margins.copy()
        margins[:, :-1] += extra * (margins[:, :-1] > 0)
        return Checker(self._chain, self._rig, self._things, margins, self._crowd)

    def is_clear(self, path: Array | Sequence[Array]) -> bool:
        return bool(self.sweep(np.ascontiguousarray(path)) < 0)

    def hand_is_free(self, tools: Matrix) -> Any:
        return self._sweeper.hand_is_free(tools, inverse(self._rig.model.tool))

    def culprits(self, path: Array) -> set[str]:
        """All the things that are in the way of a path."""
        found, margins = set(), self._margins.copy()
        while not self.is_clear(path) and self.culprit not in found:
            found.add(name := self.culprit)
            self._margins[:, [k for k, each in enumerate(self._things) if each.name == name]] = _OFF
        self._margins[:] = margins
        return found


class _Gauge:
    def __init__(self, bodies: Sequence[Body], things: Sequence[Thing]) -> None:
        self.frames: list[tuple[Array, Array]] = []
        self._bodies, self._things = bodies, things
        self._here, self._there = coal.Transform3s(), coal.Transform3s()
        self._result = coal.DistanceResult()

    def distance(self, index: int, other: int) -> Any:
        body = self._bodies[index]
        self._here.setTransform(*self.frames[body.carrier])
        if other < 0:
            shape, there = self._bodies[~other].convex, self._there
            there.setTransform(*self.frames[self._bodies[~other].carrier])
        else:
            _, shape, there, _ = self._things[other]
        self._result.clear()
        return coal.distance(body.convex, self._here, shape, there, _REQUEST, self._result)


class Collisions:
    """The maker of an arm's checkers. Its spheres cover every joint's being off by `tolerance`."""

    def __init__(self, cell: Cell, kinematics: Kinematics, tolerance: float = 0.0) -> None:
        self._cell, self._chain, self._model = cell, kinematics.chain, kinematics.model
        self._fixtures = [Thing.at(n, o.solid, o.pose, True) for n, o in cell.fixtures.items()]
        self._tolerance = tolerance
        self._part = lru_cache(4 * len(cell.movables) + 64)(self._make_part)

    def checker(
        self,
        scene: Scene = (),
        load: Load | None = None,
        crowd: Array = _NO_CROWD,
        berth: float = 0.0,
        *,
        margin: float = CLEARANCE,
        fixed: bool = True,
    ) -> Checker:
        """For free motion, with the whole margin everywhere, and a `berth` around the `crowd`.

        Unless `fixed`, it leaves out the obstacles and the arm's own links.
        """
        rig, things = self._rig(load, 0.0, fixed), self._things(scene, fixed)
        margins = np.full((len(rig.members), len(things) + 1), margin)
        margins[:, -1] = max(berth, 0) if len(crowd) else _OFF
        margins[(rig.roles == Role.FINGER) | (rig.bodies[:, 0] == 0)] = _OFF
        return Checker(self._chain, rig, things, margins, crowd)

    def at_work(
        self,
        scene: Scene = (),
        load: Load | None = None,
        handled: Collection[str] = (),
        *,
        margin: float = CLEARANCE,
        fixed: bool = True,
    ) -> Checker:
        """For the last few centimetres, where open fingers straddle the `handled` parts."""
        rig, things = self._rig(load, _SKIN, fixed), self._things(scene, fixed)
        margins = np.full((len(rig.members), len(things) + 1), margin)
        roles, parts = rig.roles, len(things) - len(scene)
        margins[roles > Role.LINK, :parts] = min(margin, _LOW)
        margins[roles == Role.FINGER] = _OFF
        margins[roles == Role.LOAD] = _CLOSE / 3
        for column, (name, _) in enumerate(scene, parts):
            if name in handled:
                margins[:, column] = np.where(roles == Role.STROKE, _OFF, min(margin, _CLOSE))
        margins[:, -1] = margins[rig.bodies[:, 0] == 0] = _OFF
        return Checker(self._chain, rig, things, margins, _NO_CROWD)

    def spheres(self, path: Array, load: Load | None = None) -> Array:
        """For each configuration, spheres (x, y, z, radius) that cover the arm and its load."""
        spheres: Array = self._chain.spheres(path, *self._rig(load, 0.0).cover, self._tolerance)
        return spheres

    def hand_spheres(self, tool: Matrix) -> Array:
        """Those that cover the hand alone, with its tool at a pose."""
        spheres, carriers = self._rig(None, 0.0).cover
        hand: Array = spheres[carriers == self._chain.size]
        hand[:, :3] = apply(tool @ inverse(self._model.tool), hand[:, :3])
        return hand

    @property
    def links(self) -> list[str]:
        """The link of each sphere of the bare arm."""
        bodies = [body for body in self._model.bodies if body.role is not Role.FINGER]
        return [body.link for body in bodies for _ in body.spheres]

    def _things(self, scene: Iterable[tuple[str, Pose]], fixed: bool = True) -> list[Thing]:
        return self._fixtures * fixed + [self._part(name, pose) for name, pose in scene]

    def _make_part(self, name: str, pose: Pose) -> Thing:
        return Thing.at(name, self._cell.solid(name), to_matrix(pose))

    def _rig(self, load: Load | None, skin: float, itself: bool = True) -> Rig:
        held = load and (self._cell.solid(load.part), load.grasp.round(5).tobytes(), skin)
        return _rig(self._model, held, self._tolerance, itself)


@lru_cache(2048)
def _rig(
    model: ArmModel, held: tuple[Solid, bytes, float] | None, tolerance: float, itself: bool
) -> Rig:
    members, pairs = list(model.bodies), self_pairs(model)
    if held:
        (solid, grasp, skin), last = held, len(model.joints)
        pose = model.tool @ inverse(np.frombuffer(grasp).reshape(4, 4))
        far = [k for k, body in enumerate(members) if body.carrier < last - 1]
        pairs = [*pairs, *((k, len(members)) for k in far)]
        members.append(_moved(_load(solid, skin, last), pose))
    return Rig(members, model, np.array(pairs * itself, np.intc).reshape(-1, 2), tolerance)


@cache
def _load(solid: Solid, skin: float, carrier: int) -> Body:
    shrunk = solid.hull.vertices * (1 - 2 * skin / np.maximum(solid.size, 4 * skin + 1e-9))
    return Body("its load", Role.LOAD, carrier, Mesh(shrunk, solid.hull.faces))


def _moved(body: Body, pose: Matrix) -> Body:
    """It keeps its cover, which takes long to make."""
    moved = replace(body, hull=Mesh(apply(pose, body.hull.vertices), body.hull.faces))
    spheres = np.vstack([body.spheres, body.bound])
    spheres[:, :3] = apply(pose, spheres[:, :3])
    vars(moved).update(spheres=spheres[:-1], bound=spheres[-1])
    return moved


@lru_cache(2048)
def _levers(model: ArmModel, body: Body) -> Array:
    return model.levers(body.carrier, body.bound)


@cache
def _shape(solid: Solid, hollow: bool) -> Any:
    """A fixed mesh keeps its hollows. A part is its hull."""
    if solid.shape.box:
        return coal.Box(*solid.size)
    if solid.shape.cylinder:
        return coal.Cylinder(solid.size[0] / 2, solid.size[2])
    if not hollow or solid.is_convex:
        return to_convex(solid.hull.vertices)
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(solid.surface.faces), len(solid.points))
    model.addVertices(solid.points)
    model.addTriangles(solid.surface.faces.astype(np.int64))
    model.endModel()
    return model


@cache
def self_pairs(model: ArmModel) -> list[tuple[int, int]]:
    """The bodies that can hit each other: not neighbours, nor any that always touch by design."""
    bodies, disabled = model.bodies, disabled_collisions(model.robot)
    carriers = sorted({body.carrier for body in bodies})
    pairs = [
        (a, b)
        for (a, first), (b, second) in itertools.combinations(enumerate(bodies), 2)
        if carriers.index(second.carrier) - carriers.index(first.carrier) > 1
        if Role.FINGER not in (first.role, second.role)
        if frozenset((first.link, second.link)) not in disabled
    ]
    chain, (low, high) = Chain(np.eye(4), model.joints, model.tool), model.joints[:, 7:].T
    postures = np.random.default_rng(0).uniform(low, high, (_SAMPLES, len(low)))
    margins, rig = np.full((len(bodies), 1), _OFF), Rig(bodies, model, None)
    arrays = {name: getattr(rig, name) for name in ("bodies", "spheres", "bounds", "levers")}

    def always_touches(pair: tuple[int, int]) -> bool:
        alone = replace(rig, pairs=np.array([pair], np.intc))
        vars(alone).update(arrays)
        free = sum(map(Checker(chain, alone, [], margins, _NO_CROWD).is_free, postures))
        return bool(free <= (1 - _ALWAYS) * _SAMPLES)

    return [pair for pair in pairs if not always_touches(pair)]
