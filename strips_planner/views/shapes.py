"""The cell in 3D, as plain shapes: the scenery, the parts, their facts and the reserved space."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from strips_planner.geometry.meshes import resolve
from strips_planner.geometry.poses import Matrix, Pose, to_matrix, to_pose, transform
from strips_planner.geometry.scene import Zone
from strips_planner.geometry.solids import Solid
from strips_planner.model.facts import show
from strips_planner.model.world import WorldState
from strips_planner.motion.cell import Cell
from strips_planner.motion.traffic import Traffic

Vector = tuple[float, ...]

_TEXT, _BESIDE = 0.018, 0.2
_OF_GEOMETRY = {"reaches", "screens", "passable", "no-grasp", "free"}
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


def scenery(cell: Cell) -> Iterator[Shape]:
    for name, each in cell.locations.items():
        size = each.size if isinstance(each, Zone) else (2 * each.tolerance,) * 2
        x, y, z, *turn = to_pose(each.frame)
        yield Shape(
            "zones", "box", (*size, 0.002), (0.5, 0.5, 0.5, 0.6), (x, y, z - 0.001), tuple(turn)
        )
        yield _text("zones", name, (x, y - size[1] / 2 - _TEXT, z + _TEXT))
    for obstacle in cell.obstacles.values():
        yield _solid("obstacles", obstacle.solid, obstacle.pose, (*obstacle.color, 0.8))


def parts(cell: Cell, poses: Mapping[str, Pose], world: WorldState) -> Iterator[Shape]:
    """One that is out of sight is faint, and one that has gone is left out."""
    for name, part in cell.movables.items():
        if name in poses and name not in world.gone:
            color = (*part.color, 0.3 if name in world.unseen else 1)
            yield _solid("objects", part.solid, to_matrix(poses[name]), color)


def facts(cell: Cell, poses: Mapping[str, Pose], world: WorldState) -> Iterator[Shape]:
    """The facts that say where things are, each beside the first part or arm that it names."""
    places = {name: (pose[0] + _BESIDE, *pose[1:3]) for name, pose in poses.items()}
    for name, mount in cell.arms.items():
        places[name] = mount.base[0], mount.base[1] - _BESIDE, mount.base[2] + _TEXT
    texts = defaultdict(list)
    for fact in sorted(fact for fact in world.facts if fact[0] not in _OF_GEOMETRY):
        texts[next((places[n] for n in fact[1:] if n in places), (0, 0, 1))].append(show(fact))
    for place, lines in texts.items():
        yield _text("facts", " ".join(lines), place)


def reserved(cell: Cell, traffic: Traffic) -> Iterator[Shape]:
    """Each arm's route from where it is to where it may go."""
    progress = traffic.progress()
    for arm, color in zip(cell.arms, itertools.cycle(_ARM_COLORS)):
        if arm not in progress or progress[arm].passed >= progress[arm].upto:
            continue
        route, passed, upto = progress[arm]
        for sweep in route.spheres[passed : upto + 1].transpose(1, 0, 2):
            if len(there := sweep[sweep[:, 3] > 0]):
                cubes = map(tuple, (there[:, :3] // _GRID).tolist())
                points = dict(zip(cubes, map(tuple, there[:, :3].tolist()), strict=True))
                size = (2 * float(there[0, 3]),) * 3
                yield Shape(
                    "reserved", "spheres", size, (*color, 0.06), points=tuple(points.values())
                )


def _solid(group: str, solid: Solid, matrix: Matrix, color: Vector) -> Shape:
    shape, pose = solid.shape, to_pose(matrix @ transform((-solid.middle).tolist()))
    if shape.mesh:
        return Shape(
            group,
            "mesh",
            (shape.scale,) * 3,
            color,
            pose[:3],
            pose[3:],
            f"file://{resolve(shape.mesh)}",
        )
    return Shape(group, "box" if shape.box else "cylinder", solid.size, color, pose[:3], pose[3:])


def _text(group: str, words: str, place: Vector) -> Shape:
    return Shape(group, "text", (_TEXT / 3, _TEXT, _TEXT), (1, 1, 1, 1), place, content=words)
