"""The controllers file: which ros2_control actions drive each arm, and how hard."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError, require_known, require_positive, within
from strips_planner.motion.cell import Cell

_MOST = {"speed": 1, "latency": 1, "goal_time": 1, "path_tolerance": 0.15}


class GripperType(Enum):
    """The type of a gripper's action."""

    PARALLEL = "parallel_gripper_command"
    CLASSIC = "gripper_command"


@dataclass(frozen=True)
class Actions:
    """The actions of one arm's controllers."""

    trajectory: str | None = None
    gripper: str | None = None
    gripper_type: GripperType = GripperType.PARALLEL


@dataclass(frozen=True)
class Controllers:
    """The controllers file. Tolerances are radians, for any joint."""

    speed: float = 0.25
    """The share of the cell file's speed and acceleration that is used."""
    latency: float = 0.1
    """The most seconds that a trajectory takes to reach its controller."""
    path_tolerance: float = 0.03
    """An arm reserves all the space that this lets it stray into."""
    goal_tolerance: float = 0.004
    goal_time: float = 0.5
    """The seconds by which the arm may be late within `goal_tolerance`."""
    arms: Mapping[Name, Actions] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # To ros2_control, a tolerance of 0 means that nothing is checked.
        require_positive(**{name: value for name, value in vars(self).items() if name != "arms"})
        for name, most in _MOST.items():
            if getattr(self, name) > most:
                raise InputError(f"'{name}' must be at most {most}")
        if self.goal_tolerance > self.path_tolerance:
            raise InputError("'goal_tolerance' must be at most 'path_tolerance'")

    def actions(self, arm: str) -> tuple[str, str, GripperType]:
        """The names of the arm's trajectory action and gripper action, and the type of that."""
        given = self.arms.get(Name(arm), Actions())
        return (
            given.trajectory or f"{arm}_arm_controller/follow_joint_trajectory",
            given.gripper or f"{arm}_gripper_controller/gripper_cmd",
            given.gripper_type,
        )


def read_controllers(path: FilePath, cell: Cell) -> Controllers:
    controllers = read_settings(path, Controllers)
    with within(path):
        for arm in controllers.arms:
            require_known("arm", arm, cell.arms)
        names = [name for arm in cell.arms for name in controllers.actions(arm)[:2]]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"the action '{twice[0]}' is given twice")
    return controllers
