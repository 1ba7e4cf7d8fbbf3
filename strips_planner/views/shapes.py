"""The cell in 3D, as plain shapes: the table, the blocks, their facts and the reserved space."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from strips_planner.model.facts import show
from strips_planner.model.pose import Pose, yaw_quaternion
from strips_planner.model.world import WorldState
from strips_planner.motion.cell import Cell
from strips_planner.motion.reservations import REFUSED, Grant, Release, Request

Vector = tuple[float, ...]

_TEXT = 0.018
_GRID = 0.05  # a link's sweep gets a sphere in each such cube: less is smoother, and slower
_ARM_COLORS = (0.2, 0.55, 1.0), (1.0, 0.6, 0.1), (0.3, 0.9, 0.5), (0.9, 0.3, 0.8)


class Shape(NamedTuple):
    """One thing to draw."""

    group: str
    kind: str
    """box, cylinder, sphere, spheres, mesh or text."""
    size: Vector
    color: Vector
    position: Vector = (0, 0, 0)
    turn: Vector = (1, 0, 0, 0)
    """A quaternion, w first."""
    content: str = ""
    """A text's words, or a mesh's URL."""
    points: tuple[Vector, ...] = ()


def zones(cell: Cell) -> Iterator[Shape]:
    for name, zone in cell.zones.items():
        (x, y), (_, depth) = zone.center, zone.size
        yield Shape("zones", "box", (*zone.size, 0.002), (0.5, 0.5, 0.5, 0.6), (x, y, -0.001))
        yield _text("zones", name, (x, y - depth / 2 - _TEXT, _TEXT))


def blocks(cell: Cell, poses: Mapping[str, Pose], world: WorldState) -> Iterator[Shape]:
    """The blocks. One that is out of sight is faint, and one that has gone is left out."""
    for name, block in cell.blocks.items():
        if name in poses and name not in world.gone:
            color, (*place, yaw) = (*block.color, 0.3 if name in world.unseen else 1), poses[name]
            size = (cell.block_size,) * 3
            yield Shape("objects", "box", size, color, tuple(place), tuple(yaw_quaternion(yaw)))


def facts(cell: Cell, poses: Mapping[str, Pose], world: WorldState) -> Iterator[Shape]:
    """The facts that can change, each beside the first block or arm that it names."""
    places = {name: (x + 5 * cell.block_size, y, z) for name, (x, y, z, _) in poses.items()}
    for name, mount in cell.arms.items():
        places[name] = mount.base[0], mount.base[1] - 0.2, mount.base[2] + _TEXT
    texts = defaultdict(list)
    for fact in sorted(world.facts - cell.facts):
        texts[next((places[n] for n in fact[1:] if n in places), (0, 0, 1))].append(show(fact))
    for place, lines in texts.items():
        yield _text("facts", " ".join(lines), place)


def _text(group: str, words: str, place: Vector) -> Shape:
    return Shape(group, "text", (_TEXT / 3, _TEXT, _TEXT), (1, 1, 1, 1), place, content=words)


class ReservedSpace:
    """Each arm's route from where it is to where it may go, overheard from the reservations."""

    def __init__(self, cell: Cell) -> None:
        colors = (_ARM_COLORS[place % len(_ARM_COLORS)] for place in range(len(cell.arms)))
        self._colors: dict[str, Vector] = dict(zip(cell.arms, colors, strict=True))
        self._asked: dict[str, Request] = {}
        self._routes: dict[str, Request] = {}
        self._passed: dict[str, Release] = {}
        self._granted: dict[str, Grant] = {}

    def hear(self, message: Request | Release | Grant) -> None:
        """Take a message. A grant and its request come on two topics, and so in either order."""
        if (arm := message.arm) not in self._colors:
            return
        if isinstance(message, Request):
            self._asked[arm] = message
        elif isinstance(message, Release):
            self._passed[arm] = message
        elif message.upto != REFUSED:
            self._granted[arm] = message
        asked, grant = self._asked.get(arm), self._granted.get(arm)
        if asked and grant and asked.ticket == grant.ticket:
            self._routes[arm] = asked

    def shapes(self) -> Iterator[Shape]:
        for arm, route in self._routes.items():
            grant, release = self._granted[arm], self._passed.get(arm)
            passed = release.passed if release and release.ticket == route.ticket else 0
            if grant.ticket != route.ticket or passed >= grant.upto:
                continue
            for sweep in route.spheres[passed : grant.upto + 1].transpose(1, 0, 2):
                cubes = map(tuple, (sweep[:, :3] // _GRID).tolist())
                points = dict(zip(cubes, map(tuple, sweep[:, :3].tolist()), strict=True))
                size, color = (2 * float(sweep[0, 3]),) * 3, (*self._colors[arm], 0.06)
                yield Shape("reserved", "spheres", size, color, points=tuple(points.values()))
