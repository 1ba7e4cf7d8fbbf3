"""The cell file: the arms, the scene around them, and the domain that they work in."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.geometry.poses import ZERO, Vector
from strips_planner.geometry.scene import ELSEWHERE, Obstacle, Part, Place, Zone
from strips_planner.geometry.solids import Shaped, Solid
from strips_planner.model.errors import InputError, require_known, require_positive, within
from strips_planner.motion.robots import Mount, Robot
from strips_planner.perception.declarations import Region, Spatial
from strips_planner.shipped import CONFIG

TABLE = "the table"

_SHIPPED = {"tower": CONFIG / "cell.yaml"} | {
    path.parent.name: path for path in sorted(CONFIG.glob("cells/*/cell.yaml"))
}
_TABLE = Obstacle(box=(20, 20, 1), position=(0, 0, -0.5), color=(0.55, 0.5, 0.45))
_HAND = 0.12  # the room for an open hand that a zone leaves beside each part, unless it says
_LARGEST_PART, _SMALLEST_PART, _FURTHEST = 3.0, 0.001, 25.0  # metres; beyond, units are mistaken


@dataclass(frozen=True)
class Block:
    """A cube with an edge of `block_size`."""

    color: Vector = (0.7, 0.7, 0.7)
    mass: float = 0.05

    def __post_init__(self) -> None:
        require_positive(mass=self.mass)


@dataclass(frozen=True)
class Camera:
    """A level RGB-D camera that looks at `target`. With no `position`, TF says where it is."""

    position: Vector | None = None
    target: Vector = ZERO


@dataclass(frozen=True)
class Skills:
    """The domain's actions that each skill performs."""

    pick: tuple[Name, ...] = ()
    place: tuple[Name, ...] = ()
    give: tuple[Name, ...] = ()
    take: tuple[Name, ...] = ()


_HANDLING = Skills(
    (Name("pick"), Name("fetch")),
    (Name("place"), Name("put")),
    (Name("give"), Name("let-go")),
    (Name("take"),),
)


@dataclass(frozen=True)
class Cell:
    """The cell file."""

    robots: Mapping[Name, Robot]
    arms: Mapping[Name, Mount]
    domain: Path = CONFIG / "handling.pddl"
    additions: tuple[Path, ...] = ()
    """Further domain files."""
    skills: Skills = _HANDLING
    machines: Mapping[Name, tuple[Name, ...]] = field(default_factory=dict)
    """The performers that are no arms, each with its actions."""
    table: bool = True
    obstacles: Mapping[Name, Obstacle] = field(default_factory=dict)
    parts: Mapping[Name, Part] = field(default_factory=dict)
    places: Mapping[Name, Place] = field(default_factory=dict)
    zones: Mapping[Name, Zone] = field(default_factory=dict)
    spacing: float | None = None
    blocks: Mapping[Name, Block] = field(default_factory=dict)
    block_size: float | None = None
    regions: Mapping[Name, Region] = field(default_factory=dict)
    predicates: Mapping[Name, Spatial] = field(default_factory=dict)
    cameras: Mapping[Name, Camera] = field(default_factory=dict)
    goal: str | None = None
    """The demo's."""
    frame: str = "world"
    """The cell's frame in TF."""
    folder: Path = Path()
    """Where the files are that it names."""

    def __post_init__(self) -> None:
        if not (self.arms and (self.zones or self.places) and (self.blocks or self.parts)):
            raise InputError("a cell needs at least one arm, one place or zone, and one part")
        if self.blocks and self.block_size is None:
            raise InputError("the key 'block_size' is missing")
        sizes = {"spacing": self.spacing, "block_size": self.block_size}
        require_positive(**{key: size for key, size in sizes.items() if size is not None})
        if self.spacing and self.block_size and self.spacing < 2 * self.block_size:
            raise InputError("'spacing' must be at least twice 'block_size'")
        named = self.arms, self.machines, self.obstacles, self.parts, self.blocks, self.places
        for name, count in Counter(itertools.chain(*named, self.zones, self.regions)).items():
            if not re.fullmatch(r"\w[\w-]*", name):
                raise InputError(f"'{name}' is not a PDDL name; use letters, digits, - and _")
            if count > 1 or (name == ELSEWHERE and self.parts):
                raise InputError(f"'{name}' names two things")
        for (first, zone), (second, other) in itertools.combinations(self.zones.items(), 2):
            if zone.overlaps(other):
                raise InputError(f"the zones '{first}' and '{second}' overlap")
        for start in itertools.chain(*(part.starts for part in self.parts.values())):
            require_known("place or zone", start, [*self.places, *self.zones])
        self._check_arms()

    def _check_arms(self) -> None:
        for arm, mount in self.arms.items():
            require_known("robot", mount.robot, self.robots)
            for name in mount.reaches or ():
                require_known("zone", name, [*self.zones, *self.places])
            if self.blocks and self.robot(arm).gripper.span <= (self.block_size or 0):
                raise InputError(f"the gripper of '{arm}' does not open wider than a block")
            if len(mount.joint_names) not in (0, count := len(self.robot(arm).driven)):
                raise InputError(f"'joint_names' of '{arm}' needs {count}, with the gripper's last")
            if len(mount.home) not in (0, count - 1):
                raise InputError(
                    f"'home' of '{arm}' needs a position for each of {count - 1} joints"
                )
        names = Counter(self.joint(arm, j) for arm in self.arms for j in self.robot(arm).driven)
        if twice := [name for name, count in names.items() if count > 1]:
            raise InputError(f"'{twice[0]}' names two joints")

    @property
    def domains(self) -> list[Path]:
        return [self.domain, *self.additions]

    @cached_property
    def movables(self) -> Mapping[str, Part]:
        """The parts, and each block as one."""
        cube, kind = (self.block_size or 0,) * 3, Name("block")
        blocks = {n: Part(box=cube, type=kind, **vars(b)) for n, b in self.blocks.items()}
        return {**blocks, **self.parts}  # type: ignore[dict-item]

    @cached_property
    def fixtures(self) -> Mapping[str, Obstacle]:
        """The obstacles, with the table."""
        return {**({TABLE: _TABLE} if self.table else {}), **self.obstacles}  # type: ignore[dict-item]

    @cached_property
    def locations(self) -> Mapping[str, Place | Zone]:
        return {**self.places, **self.zones}  # type: ignore[dict-item]

    @cached_property
    def objects(self) -> Mapping[str, str]:
        """The PDDL objects and their types."""
        typed: Mapping[str, Part | Place | Zone] = {**self.movables, **self.locations}
        return {name: each.type for name, each in typed.items()} | dict.fromkeys(self.arms, "arm")

    def solid(self, part: str) -> Solid:
        return self.movables[part].solid

    def pitch(self, zone: Zone) -> float:
        """The distance between a zone's spots."""
        widest = max(max(part.solid.size[:2]) for part in self.movables.values())
        return zone.spacing or self.spacing or widest + _HAND

    def spots(self, location: str, finer: int = 1) -> list[Place]:
        found = self.locations[location]
        if isinstance(found, Place):
            return [found]
        if (location, finer) not in self._spots:
            self._spots[location, finer] = found.spots(self.pitch(found), finer)
        return self._spots[location, finer]

    @cached_property
    def _spots(self) -> dict[tuple[str, int], list[Place]]:
        return {}

    def mount(self, arm: str) -> Mount:
        require_known("arm", arm, self.arms)
        return self.arms[Name(arm)]

    def robot(self, arm: str) -> Robot:
        return self.robots[self.mount(arm).robot]

    def home(self, arm: str) -> tuple[float, ...]:
        return self.mount(arm).home or self.robot(arm).home

    def joint(self, arm: str, name: str) -> str:
        """What joint states and controllers call a joint of the arm's URDF."""
        given = dict(zip(self.robot(arm).driven, self.mount(arm).joint_names, strict=False))
        return given.get(name, f"{arm}_{name}")

    def joints(self, arm: str) -> list[str]:
        return [self.joint(arm, name) for name in self.robot(arm).joints]

    def gripper_joint(self, arm: str) -> str:
        return self._gripper_joints[arm]

    @cached_property
    def _gripper_joints(self) -> dict[str, str]:
        return {arm: self.joint(arm, self.robot(arm).gripper.joint) for arm in self.arms}

    def span(self, arm: str) -> float:
        return self.robot(arm).gripper.span

    def gap(self, arm: str, positions: Mapping[str, float]) -> float | None:
        """The distance between the arm's fingers, if these joint positions tell it."""
        position = positions.get(self.gripper_joint(arm))
        return None if position is None else self.robot(arm).gripper.gap(position)

    def with_blocks(self, count: int) -> "Cell":
        """The cell with only its first blocks."""
        if not self.blocks:
            raise InputError("the cell has no 'blocks' to choose a number of")
        if not 1 <= count <= len(self.blocks):
            raise InputError(f"the cell has 1 to {len(self.blocks)} blocks, not {count}")
        return self.with_only([*self.parts, *list(self.blocks)[:count]])

    def with_only(self, names: Collection[str]) -> "Cell":
        blocks = {name: block for name, block in self.blocks.items() if name in names}
        return replace(
            self, blocks=blocks, parts={n: p for n, p in self.parts.items() if n in names}
        )


def cell_path(name: FilePath) -> Path:
    """A file's path, or that of the shipped cell with this name."""
    return Path(name) if Path(name).is_file() else _SHIPPED.get(str(name), Path(name))


def read_cell(name: FilePath) -> Cell:
    """Read a cell file. A URDF or a mesh that is not a `package://` URL is relative to it."""
    path = cell_path(name)
    cell = read_settings(path, Cell)
    folder = path.parent.absolute() if cell.folder == Path() else cell.folder

    def locate(url: str) -> str:
        return url if "://" in url else str(folder / Path(url).expanduser())

    def located[T: Shaped](things: Mapping[Name, T]) -> dict[Name, T]:
        return {
            n: replace(each, mesh=each.mesh and locate(each.mesh)) for n, each in things.items()
        }

    robots = {
        name: replace(
            robot,
            urdf=locate(robot.urdf),
            attachments=tuple(map(locate, robot.attachments)),
            srdf=robot.srdf and locate(robot.srdf),
        )
        for name, robot in cell.robots.items()
    }
    things = {"parts": located(cell.parts), "obstacles": located(cell.obstacles)}
    cell = replace(cell, robots=robots, folder=folder, **things)  # type: ignore[arg-type]
    with within(path):
        _check_units(cell)
    return cell


def _check_units(cell: Cell) -> None:
    hint = "lengths are in metres, and a mesh in millimetres needs 'scale: 0.001'"
    things: dict[str, Shaped] = {**cell.movables, **cell.obstacles}  # type: ignore[dict-item]
    for name, thing in things.items():
        with within(name):
            size = max(thing.solid.size)
        if not _SMALLEST_PART <= size <= (_LARGEST_PART if isinstance(thing, Part) else _FURTHEST):
            raise InputError(f"'{name}' is {size:g} m long; {hint}")
    origin = next(iter(cell.arms.values())).base
    posed: list[tuple[str, Mount | Obstacle | Place | Zone]] = [
        *cell.arms.items(),
        *cell.obstacles.items(),
        *cell.locations.items(),
    ]
    for name, each in posed:
        if (distance := max(abs(each.frame[:3, 3] - origin))) > _FURTHEST:
            raise InputError(
                f"'{name}' is {distance:g} m from the first arm; lengths are in metres"
            )
