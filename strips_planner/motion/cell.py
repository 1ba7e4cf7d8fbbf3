"""The cell file: robots, where they stand, the zones that they reach, and the blocks."""

import dataclasses
import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError, require_known, require_positive
from strips_planner.model.facts import Fact


@dataclass(frozen=True)
class Gripper:
    """A parallel gripper. `open` and `closed` are positions of `joint`; `span` is the open gap."""

    joint: str
    open: float
    closed: float
    span: float
    effort: float

    def __post_init__(self) -> None:
        require_positive(span=self.span, effort=self.effort)
        if self.open == self.closed:
            raise InputError("'open' and 'closed' must differ")


@dataclass(frozen=True)
class Robot:
    """A kind of arm."""

    urdf: str
    joints: tuple[str, ...]
    home: tuple[float, ...]
    tool: str
    gripper: Gripper
    acceleration: float
    refuge: float
    speed: float = 0.25
    attachments: tuple[str, ...] = ()
    """Further URDFs, such as a gripper's, whose joints may name the links of `urdf`."""

    def __post_init__(self) -> None:
        require_positive(speed=self.speed, acceleration=self.acceleration, refuge=self.refuge)
        if self.speed > 1:
            raise InputError("'speed' is a share of the URDF's limits, so it is at most 1")
        if len(self.home) != len(self.joints):
            raise InputError(f"'home' needs a position for each of {len(self.joints)} joints")

    @property
    def driven(self) -> tuple[str, ...]:
        return *self.joints, self.gripper.joint


@dataclass(frozen=True)
class Mount:
    """One arm: its robot, where it stands, and the zones that it reaches."""

    robot: Name
    base: tuple[float, float, float]
    reaches: tuple[Name, ...]
    yaw: float = 0.0
    joint_names: tuple[str, ...] = ()
    """What its drivers call the robot's joints and then the gripper's, if not `ARM_JOINT`."""


@dataclass(frozen=True)
class Zone:
    """A rectangle on the table."""

    center: tuple[float, float]
    size: tuple[float, float]

    def __post_init__(self) -> None:
        require_positive(size=min(self.size))

    def contains(self, x: float, y: float, margin: float = 0.0) -> bool:
        return (
            abs(x - self.center[0]) <= self.size[0] / 2 + margin
            and abs(y - self.center[1]) <= self.size[1] / 2 + margin
        )

    def overlaps(self, other: "Zone") -> bool:
        sides = zip(self.center, other.center, self.size, other.size, strict=True)
        return all(abs(a - b) < (first + second) / 2 - 1e-9 for a, b, first, second in sides)

    def spots(self, spacing: float) -> list[tuple[float, float]]:
        """A centred grid of places for stacks."""

        def row(center: float, size: float) -> list[float]:
            count = max(1, math.floor(size / spacing + 1e-6))
            return [center + spacing * (index - (count - 1) / 2) for index in range(count)]

        xs, ys = map(row, self.center, self.size)
        return [(x, y) for x in xs for y in ys]


@dataclass(frozen=True)
class Block:
    """A cube."""

    color: tuple[float, float, float] = (0.7, 0.7, 0.7)
    mass: float = 0.05

    def __post_init__(self) -> None:
        require_positive(mass=self.mass)


@dataclass(frozen=True)
class Camera:
    """A level RGB-D camera that looks at `target`. With no `position`, TF says where it is."""

    position: tuple[float, float, float] | None = None
    target: tuple[float, float, float] = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Skills:
    """The domain's actions that each skill performs."""

    pick: tuple[Name, ...]
    place: tuple[Name, ...]


@dataclass(frozen=True)
class Cell:
    """The cell file."""

    domain: Path
    skills: Skills
    robots: Mapping[Name, Robot]
    arms: Mapping[Name, Mount]
    zones: Mapping[Name, Zone]
    spacing: float
    blocks: Mapping[Name, Block]
    block_size: float
    cameras: Mapping[Name, Camera] = field(default_factory=dict)
    frame: str = "world"
    """The cell's frame in TF."""

    def __post_init__(self) -> None:
        require_positive(spacing=self.spacing, block_size=self.block_size)
        if not (self.arms and self.zones and self.blocks):
            raise InputError("a cell needs at least one arm, one zone and one block")
        if self.spacing < 2 * self.block_size:
            raise InputError("'spacing' must be at least twice 'block_size'")
        for name, count in Counter([*self.arms, *self.zones, *self.blocks]).items():
            if not re.fullmatch(r"\w[\w-]*", name):
                raise InputError(f"'{name}' is not a PDDL name; use letters, digits, - and _")
            if count > 1:
                raise InputError(f"'{name}' names two things")
        for (first, zone), (second, other) in itertools.combinations(self.zones.items(), 2):
            if zone.overlaps(other):
                raise InputError(f"the zones '{first}' and '{second}' overlap")
        self._check_arms()

    def _check_arms(self) -> None:
        for arm, mount in self.arms.items():
            require_known("robot", mount.robot, self.robots)
            for name in mount.reaches:
                require_known("zone", name, self.zones)
            if self.robot(arm).gripper.span <= self.block_size:
                raise InputError(f"the gripper of '{arm}' does not open wider than a block")
            if len(mount.joint_names) not in (0, count := len(self.robot(arm).driven)):
                raise InputError(f"'joint_names' of '{arm}' needs {count}, with the gripper's last")
        names = Counter(self.joint(arm, j) for arm in self.arms for j in self.robot(arm).driven)
        if twice := [name for name, count in names.items() if count > 1]:
            raise InputError(f"'{twice[0]}' names two joints")

    @property
    def objects(self) -> dict[str, str]:
        """The PDDL objects and their types."""
        kinds = {"block": self.blocks, "zone": self.zones, "arm": self.arms}
        return {name: kind for kind, names in kinds.items() for name in names}

    @property
    def facts(self) -> frozenset[Fact]:
        """The facts that never change."""
        return frozenset(
            ("reaches", arm, zone) for arm, mount in self.arms.items() for zone in mount.reaches
        )

    def mount(self, arm: str) -> Mount:
        require_known("arm", arm, self.arms)
        return self.arms[Name(arm)]

    def robot(self, arm: str) -> Robot:
        return self.robots[self.mount(arm).robot]

    def joint(self, arm: str, name: str) -> str:
        """What joint states and controllers call a joint of the arm's URDF."""
        given = dict(zip(self.robot(arm).driven, self.mount(arm).joint_names, strict=False))
        return given.get(name, f"{arm}_{name}")

    def joints(self, arm: str) -> list[str]:
        return [self.joint(arm, name) for name in self.robot(arm).joints]

    def gripper_joint(self, arm: str) -> str:
        return self.joint(arm, self.robot(arm).gripper.joint)

    def gap(self, arm: str, positions: Mapping[str, float]) -> float | None:
        """The distance between the arm's fingers, if these joint positions tell it."""
        position, gripper = positions.get(self.gripper_joint(arm)), self.robot(arm).gripper
        if position is None:
            return None
        return gripper.span * (position - gripper.closed) / (gripper.open - gripper.closed)

    def zone_at(self, x: float, y: float, former: str | None = None) -> str | None:
        """The zone of a point. It stays in its `former` zone until it is half a block outside."""
        if former and self.zones[Name(former)].contains(x, y, self.block_size / 2):
            return former
        return next((name for name, zone in self.zones.items() if zone.contains(x, y)), None)

    def with_blocks(self, count: int) -> "Cell":
        """The cell with only its first blocks."""
        if not 1 <= count <= len(self.blocks):
            raise InputError(f"the cell has 1 to {len(self.blocks)} blocks, not {count}")
        return dataclasses.replace(self, blocks=dict(list(self.blocks.items())[:count]))


def read_cell(path: FilePath) -> Cell:
    """Read a cell file. A URDF that is not a `package://` URL is relative to it."""

    def locate(url: str) -> str:
        return url if "://" in url else str(Path(path).parent / Path(url).expanduser())

    cell = read_settings(path, Cell)
    robots = {
        name: dataclasses.replace(
            robot, urdf=locate(robot.urdf), attachments=tuple(map(locate, robot.attachments))
        )
        for name, robot in cell.robots.items()
    }
    return dataclasses.replace(cell, robots=robots)
