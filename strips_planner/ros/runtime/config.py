"""The core nodes' settings: the config file, and the parameters that override it."""

import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from strips_planner.execution.settings import ActionSettings, MonitorSettings
from strips_planner.files.yaml_reader import Name
from strips_planner.model.errors import InputError, within
from strips_planner.model.task import Domain
from strips_planner.motion.cell import read_cell
from strips_planner.pddl.reader import read_domain
from strips_planner.ros.managed import TICK, Managed
from strips_planner.ros.runtime import tenancy
from strips_planner.ros.runtime.config_file import Config, PlannerSettings, read_config
from strips_planner.store.database import Database
from strips_planner.workcell.settings import with_cell

PLANNER = "planner"
"""The planner's name in its heartbeats."""

_MONITOR_PARAMETERS = {
    "serial": "Run one step at a time.",
    "max_repeats": "How often one step is repeated before the monitor plans around it.",
    "max_replans": "How often a goal is planned again with no progress in between.",
    "settle_time": "Seconds that a step's effects may take to show in perception.",
    "max_age": "No step starts on an observation older than this many seconds.",
    "step_timeout": "Seconds by which a step may overrun its duration before it is stopped.",
    "liveness_timeout": "Steady seconds after which a silent node, or the monitor, counts as lost.",
    "plan_timeout": "Steady seconds to wait for a plan. Keep it above the planner's time_limit.",
    "patience": "Seconds to wait for something lost to come back, or for a step to stop.",
    "start_timeout": "Steady seconds that goals wait for one more node, while the system starts.",
    "max_wait": "Seconds that a goal which was reachable waits for the world to change back.",
    "retry_delay": "Seconds from a step's failure to its next try. It doubles with each failure.",
}
_ACTION_PARAMETERS = {
    "timeout": "step_timeout",
    "max_repeats": "max_repeats",
    "retry_delay": "retry_delay",
}
_PLANNER_PARAMETERS = {
    "strategy": "The planning method.",
    "improve": "Seconds spent on shortening the first plan.",
    "time_limit": "Seconds after which the planner gives up.",
    "minimize_cost": "Prefer plans of less total cost.",
}


def domain(node: Managed) -> Domain:
    paths = node.path("domain", "The PDDL domain file, or several joined by colons.")
    return read_domain([paths] if Path(paths).is_file() else [p for p in paths.split(":") if p])


def store(node: Managed, domain: Domain, role: str) -> Database | None:
    """The state store, if the node is given one. It is open until the node is cleaned up."""
    about = "The state store: a file that keeps beliefs and goals over a restart."
    if not (path := node.parameter("state", "", about)):
        return None
    node.resources.enter_context(tenancy.claim(path, role))
    return node.resources.enter_context(closing(Database(path, domain.name)))


def planner_settings(node: Managed) -> PlannerSettings:
    return node.override(read(node).planner, _PLANNER_PARAMETERS)


def monitor_settings(node: Managed, domain: Domain) -> MonitorSettings:
    settings = node.override(read(node).monitor, _MONITOR_PARAMETERS)
    actions = {Name(name): _action_settings(node, settings, name) for name in domain.actions}
    settings = replace(settings, actions={**settings.actions, **actions})
    if cell := node.parameter("cell", "", "A cell file, whose arms are performers."):
        settings = with_cell(settings, read_cell(cell), domain)
    if settings.liveness_timeout < 3 * TICK - 1e-9:
        raise InputError(f"'liveness_timeout' must be at least {3 * TICK:g} s: three heartbeats")
    for name in [performer.name for performer in settings.performers]:
        if name == PLANNER or not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
            rule = f"letters, digits and single underscores, and not '{PLANNER}'"
            raise InputError(f"'{name}' cannot name a performer in ROS; use {rule}")
    return settings


def _action_settings(node: Managed, settings: MonitorSettings, action: str) -> ActionSettings:
    """An action's settings, as parameters such as `actions.load.timeout`."""
    own, values = settings.actions.get(Name(action), ActionSettings()), {}
    for key, shared in _ACTION_PARAMETERS.items():
        default = getattr(settings, shared) if getattr(own, key) is None else getattr(own, key)
        about = f"In place of {shared}, for this action."
        values[key] = node.parameter(f"actions.{action}.{key}", default, about)
    with within(f"actions.{action}"):
        return ActionSettings(**values)


def read(node: Managed) -> Config:
    about = "A YAML file with 'monitor' and 'planner' sections. Parameters override it."
    return read_config(node.parameter("config", "", about))
