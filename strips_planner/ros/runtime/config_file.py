"""The core nodes' config file."""

from dataclasses import dataclass, field
from pathlib import Path

from strips_planner.execution.settings import MonitorSettings
from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import read_settings
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.planner import DEFAULT_IMPROVE, DEFAULT_TIME_LIMIT


@dataclass(frozen=True)
class PlannerSettings:
    """The config file's `planner` section."""

    strategy: str = "abstrips"
    improve: float = DEFAULT_IMPROVE
    time_limit: float = DEFAULT_TIME_LIMIT
    minimize_cost: bool = False
    criticality: Path | None = None
    advice: Path | None = None


@dataclass(frozen=True)
class Config:
    """The config file."""

    monitor: MonitorSettings = field(default_factory=MonitorSettings)
    planner: PlannerSettings = field(default_factory=PlannerSettings)
    plansys2: tuple[str, ...] = ()
    """The performers whose steps go to PlanSys2's action nodes."""

    def __post_init__(self) -> None:
        with within("plansys2"):
            for name in self.plansys2:
                require_known("performer", name, [each.name for each in self.monitor.performers])
            if len(set(self.plansys2)) < len(self.plansys2):
                raise InputError("a performer is listed twice")


def read_config(path: FilePath) -> Config:
    """The file, or the defaults if the path is empty."""
    return read_settings(path, Config) if path else Config()
