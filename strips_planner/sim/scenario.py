"""The scenario file: a task, the monitor's settings, and what goes wrong."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from strips_planner.execution.settings import MonitorSettings
from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.model.facts import Call, Fact
from strips_planner.model.task import Task
from strips_planner.pddl.reader import parse_call, parse_fact, read_files
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.robot import Robot
from strips_planner.sim.symbolic.robot import SymbolicRobot


@dataclass(frozen=True)
class _Entry:
    """A `Disturbance` as it is written."""

    after_steps: int = 0
    at: float = 0.0
    add: tuple[str, ...] = ()
    delete: tuple[str, ...] = ()
    gone: tuple[Name, ...] = ()
    fail: str | None = None
    in_vain: str | None = None
    times: int | None = None
    hide: tuple[Name, ...] = ()
    blind: bool = False
    kill: str | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for key in ("after_steps", "at", "times", "seconds"):
            if (getattr(self, key) or 0) < 0:
                raise InputError(f"'{key}' must not be negative")
        counted, timed = self.fail or self.in_vain, self.hide or self.blind or self.kill
        if self.times is not None and not counted:
            raise InputError("'times' goes with 'fail' or 'in_vain'")
        if self.seconds is not None and not timed:
            raise InputError("'seconds' goes with 'hide', 'blind' or 'kill'")
        if not (counted or timed or self.add or self.delete or self.gone):
            raise InputError("this disturbance does nothing; give it 'add', 'delete' or 'fail'")


@dataclass(frozen=True)
class _File:
    domain: Path
    problem: Path
    cell: Path | None = None
    disturbances: tuple[_Entry, ...] = ()
    monitor: MonitorSettings = field(default_factory=MonitorSettings)
    believed: tuple[Name, ...] = ()
    latency: float = 0.0
    jitter: float = 0.0

    def __post_init__(self) -> None:
        if self.latency < 0 or not 0 <= self.jitter <= 1:
            raise InputError("'latency' must not be negative, and 'jitter' must be from 0 to 1")
        if self.cell and (self.believed or self.latency or self.jitter):
            raise InputError("'believed', 'latency' and 'jitter' do not go with 'cell'")
        if both := set(self.believed) & set(self.monitor.sensed):
            raise InputError(f"'{min(both)}' cannot be both believed and sensed")


@dataclass(frozen=True)
class Scenario:
    """A scenario file, read and checked."""

    task: Task
    monitor: MonitorSettings = field(default_factory=MonitorSettings)
    disturbances: tuple[Disturbance, ...] = ()
    believed: tuple[str, ...] = ()
    latency: float = 0.0
    jitter: float = 0.0
    cell: Path | None = None

    def symbolic_robot(self, seed: int = 0) -> SymbolicRobot:
        names = [performer.name for performer in self.monitor.performers]
        return SymbolicRobot(
            self.task, names, self.disturbances, self.believed, self.latency, self.jitter, seed
        )

    def stage(self, seed: int = 0) -> tuple[Task, Robot, MonitorSettings]:
        """The task, the robot and the settings that a run needs. Only a cell needs MuJoCo."""
        if self.cell is None:
            robot = self.symbolic_robot(seed)
            return self.task, robot, replace(self.monitor, sensed=tuple(map(Name, robot.senses)))
        try:
            from strips_planner.sim.mujoco.robot import from_scenario  # noqa: PLC0415
        except ModuleNotFoundError as error:
            hint = "pip install 'strips_planner[sim]'"
            raise InputError(f"a scenario with a cell needs {error.name}: {hint}") from None
        return from_scenario(self.cell, self.task, self.monitor, self.disturbances, seed)


def read_scenario(path: FilePath) -> Scenario:
    """Read the file and those that it names, or raise `InputError`."""
    file = read_settings(path, _File)
    task = read_files(file.domain, file.problem)
    with within(path):
        file.monitor.check(task.domain)
        _known(file.believed, "predicate", task.domain.predicates)
        disturbances = []
        for number, entry in enumerate(file.disturbances, 1):
            with within(f"disturbance {number}"):
                disturbances.append(_disturbance(entry, task, file.monitor))
    return Scenario(
        task, file.monitor, tuple(disturbances), file.believed, file.latency, file.jitter, file.cell
    )


def _disturbance(entry: _Entry, task: Task, settings: MonitorSettings) -> Disturbance:
    def facts(texts: Iterable[str]) -> frozenset[Fact]:
        return frozenset(parse_fact(text, task.domain, task.objects) for text in texts)

    def call(text: str | None) -> Call | None:
        return parse_call(text, task.domain, task.objects) if text else None

    if entry.kill:
        _known([entry.kill], "performer", [performer.name for performer in settings.performers])
    if constants := set(entry.gone).intersection(task.domain.constants):
        raise InputError(f"'{min(constants)}' is a constant of the domain, and cannot go")
    return Disturbance(
        after_steps=entry.after_steps,
        at=entry.at,
        add=facts(entry.add),
        delete=facts(entry.delete),
        gone=_known(entry.gone, "object", task.objects),
        fail=call(entry.fail),
        in_vain=call(entry.in_vain),
        times=1 if entry.times is None else entry.times,
        hide=_known(entry.hide, "object", task.objects),
        blind=entry.blind,
        kill=entry.kill,
        seconds=math.inf if entry.seconds is None else entry.seconds,
    )


def _known(names: Collection[str], kind: str, known: Collection[str]) -> frozenset[str]:
    for name in names:
        require_known(kind, name, known)
    return frozenset(names)
