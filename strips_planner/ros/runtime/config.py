"""The core nodes' config file, and the parameters that override it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from strips_planner.cell_settings import with_cell
from strips_planner.execution.settings import MonitorSettings
from strips_planner.files.yaml_reader import read_settings
from strips_planner.model.errors import InputError
from strips_planner.model.task import Domain
from strips_planner.motion.cell import read_cell
from strips_planner.pddl.reader import read_domain
from strips_planner.planner import DEFAULT_IMPROVE, DEFAULT_TIME_LIMIT
from strips_planner.ros.managed import TICK, Managed

PLANNER = "planner"
"""The planner's name in its heartbeats."""

_MONITOR_PARAMETERS = {
    "serial": "Run one step at a time.",
    "max_repeats": "How often one step is repeated before the monitor plans around it.",
    "max_replans": "How often one goal is planned again.",
    "settle_time": "Seconds that a step's effects may take to show in perception.",
    "max_age": "No step starts on an observation older than this many seconds.",
    "step_timeout": "Seconds by which a step may overrun its duration before it is stopped.",
    "liveness_timeout": "Steady seconds after which a silent node, or the monitor, counts as lost.",
    "plan_timeout": "Steady seconds to wait for a plan. Keep it above the planner's time_limit.",
    "patience": "Seconds to wait for something lost to come back, or for a step to stop.",
    "start_timeout": "Steady seconds that goals wait for one more node, while the system starts.",
}
_PLANNER_PARAMETERS = {
    "strategy": "The planning method.",
    "improve": "Seconds spent on shortening the first plan.",
    "time_limit": "Seconds after which the planner gives up.",
    "minimize_cost": "Prefer plans of less total cost.",
}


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


def domain(node: Managed) -> Domain:
    return read_domain(node.path("domain", "The PDDL domain file."))


def planner_settings(node: Managed) -> PlannerSettings:
    return node.override(_config(node).planner, _PLANNER_PARAMETERS)


def monitor_settings(node: Managed) -> MonitorSettings:
    settings = node.override(_config(node).monitor, _MONITOR_PARAMETERS)
    if cell := node.parameter("cell", "", "A cell file, whose arms are performers."):
        settings = with_cell(settings, read_cell(cell))
    if settings.liveness_timeout < 3 * TICK - 1e-9:
        raise InputError(f"'liveness_timeout' must be at least {3 * TICK:g} s: three heartbeats")
    for name in [performer.name for performer in settings.performers]:
        if name == PLANNER or not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
            rule = f"letters, digits and single underscores, and not '{PLANNER}'"
            raise InputError(f"'{name}' cannot name a performer in ROS; use {rule}")
    return settings


def _config(node: Managed) -> Config:
    about = "A YAML file with 'monitor' and 'planner' sections. Parameters override it."
    path = node.parameter("config", "", about)
    return read_settings(path, Config) if path else Config()
