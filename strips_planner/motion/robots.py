"""The arms of a cell file: each kind of robot, and where one is mounted."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from strips_planner.files.yaml_reader import Name
from strips_planner.geometry.poses import ZERO, Matrix, Vector, transform
from strips_planner.geometry.scene import check_angles
from strips_planner.model.errors import InputError, require_positive

_WIDEST = 0.5  # metres; a wider gripper is a mistake of units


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
        if self.span > _WIDEST:
            raise InputError(f"'span' is in metres, but {self.span:g} looks like millimetres")

    def gap(self, position: float) -> float:
        return self.span * (position - self.closed) / (self.open - self.closed)

    def position(self, gap: float) -> float:
        return self.closed + (self.open - self.closed) * gap / self.span


@dataclass(frozen=True)
class Robot:
    """A kind of arm."""

    urdf: str
    joints: tuple[str, ...]
    home: tuple[float, ...]
    tool: str
    gripper: Gripper
    acceleration: float
    speed: float = 0.25
    attachments: tuple[str, ...] = ()
    """Further URDFs, such as a gripper's, whose joints may name the links of `urdf`."""
    arguments: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For xacro."""
    srdf: str | None = None
    refuge: float | None = None
    """It is read, since cell files have it, and has no effect."""

    def __post_init__(self) -> None:
        require_positive(speed=self.speed, acceleration=self.acceleration)
        if self.speed > 1:
            raise InputError("'speed' is a share of the URDF's limits, so it is at most 1")
        if len(self.home) != len(self.joints):
            raise InputError(f"'home' needs a position for each of {len(self.joints)} joints")

    @property
    def driven(self) -> tuple[str, ...]:
        return *self.joints, self.gripper.joint


@dataclass(frozen=True)
class Mount:
    """One arm: its robot, and the pose of that one's root link."""

    robot: Name
    base: Vector
    yaw: float = 0.0
    rpy: Vector = ZERO
    home: tuple[float, ...] = ()
    """If not its robot's."""
    reaches: tuple[Name, ...] | None = None
    """The only zones and places that it is to work in."""
    joint_names: tuple[str, ...] = ()
    """What its drivers call the robot's joints and then the gripper's, if not `ARM_JOINT`."""

    def __post_init__(self) -> None:
        check_angles(self.rpy, self.yaw)

    @property
    def frame(self) -> Matrix:
        return transform(self.base, self.rpy if any(self.rpy) else (0, 0, self.yaw))
