"""The scenario file: a task, the monitor's settings, and what goes wrong."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from strips_planner.execution import given_plans
from strips_planner.execution.messages import Achieve, Mode
from strips_planner.execution.settings import MonitorSettings
from strips_planner.files.text import FilePath, read_text
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.model.task import Task
from strips_planner.pddl.plan_file import parse_plan
from strips_planner.pddl.reader import parse_goal, read_files
from strips_planner.perception.world import check_object
from strips_planner.sim.disturbance_entries import Entry, disturbance_from
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.robot import Robot
from strips_planner.sim.script import Script
from strips_planner.sim.symbolic.robot import SymbolicRobot


@dataclass(frozen=True)
class _Goal:
    """A further goal as it is written."""

    goal: str
    at: float = 0.0
    mode: Mode = Mode.QUEUE
    plan: Path | None = None
    partial: bool = False

    def __post_init__(self) -> None:
        if self.at < 0:
            raise InputError("'at' must not be negative")


@dataclass(frozen=True)
class _File:
    domain: Path | tuple[Path, ...]
    problem: Path
    cell: Path | None = None
    disturbances: tuple[Entry, ...] = ()
    monitor: MonitorSettings = field(default_factory=MonitorSettings)
    believed: tuple[Name, ...] = ()
    latency: float = 0.0
    jitter: float = 0.0
    plan: Path | None = None
    planning_time: float = 0.0
    partial: bool = False
    goals: tuple[_Goal, ...] = ()

    def __post_init__(self) -> None:
        if self.latency < 0 or not 0 <= self.jitter <= 1:
            raise InputError("'latency' must not be negative, and 'jitter' must be from 0 to 1")
        if not 0 <= self.planning_time < self.monitor.plan_timeout:
            raise InputError("'planning_time' must be from 0 to below the monitor's 'plan_timeout'")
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
    script: Script = field(default_factory=Script)

    def symbolic_robot(self, seed: int = 0) -> SymbolicRobot:
        names = [performer.name for performer in self.monitor.performers]
        noise = self.latency, self.jitter, seed
        robot = SymbolicRobot(
            self.task, names, self.disturbances, self.believed, *noise, self.script
        )
        robot.senses |= frozenset(self.monitor.sensed)
        return robot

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
        staged = from_scenario(self.cell, self.task, self.monitor, self.disturbances, seed)
        staged[1].script = self.script
        return staged


def read_scenario(path: FilePath) -> Scenario:
    """Read the file and those that it names, or raise `InputError`."""
    file = read_settings(path, _File)
    task = read_files(file.domain, file.problem)
    with within(path):
        file.monitor.check(task.domain)
        for name in file.believed:
            require_known("predicate", name, [*task.domain.predicates, *task.domain.functions])
        disturbances, whole = [], _with_arrivals(task, file.disturbances)
        for number, entry in enumerate(file.disturbances, 1):
            with within(f"disturbance {number}"):
                disturbances.append(disturbance_from(entry, whole, file.monitor))
        goals = [_goal(number, each, whole) for number, each in enumerate(file.goals, 1)]
        goals.sort(key=lambda each: each[0])
        script = Script(_plan(file.plan, task), file.partial, tuple(goals), file.planning_time)
    noise = file.believed, file.latency, file.jitter
    return Scenario(task, file.monitor, tuple(disturbances), *noise, file.cell, script)


def _with_arrivals(task: Task, entries: Iterable[Entry]) -> Task:
    """The task with every object that there will be."""
    objects = dict(task.objects)
    for number, entry in enumerate(entries, 1):
        with within(f"disturbance {number}"):
            for name, kind in entry.objects.items():
                check_object(task.domain, objects, name, kind)
                objects[name] = kind
    return replace(task, objects=objects)


def _goal(number: int, written: _Goal, task: Task) -> tuple[float, Achieve]:
    with within(f"goal {number}"):
        task = replace(task, goal=parse_goal(written.goal, task.domain, task.objects))
        plan = _plan(written.plan, task)
    return written.at, Achieve(f"goal-{number}", written.goal, written.mode, plan, written.partial)


def _plan(path: Path | None, task: Task) -> str:
    if path is None:
        return ""
    text = read_text(path)
    written = parse_plan(text, str(path))
    with within(path):
        given_plans.check(task, written)
    return text
