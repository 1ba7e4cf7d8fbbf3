"""The MuJoCo cell as a `Robot`: the parts that are nodes in ROS, wired together in one process."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from strips_planner.execution.events import Event, EventKind
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Fact
from strips_planner.model.task import Task
from strips_planner.model.world import Heartbeat, Preview, StepCommand, StepOutcome, StepWaiting
from strips_planner.motion.arm import Arm, Output
from strips_planner.motion.cell import read_cell
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.reservations import Reservations
from strips_planner.pddl.reader import parse_goal
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.loop import Run, run
from strips_planner.sim.mujoco.scenario_cell import ScenarioCell
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell
from strips_planner.sim.mujoco.simulator import Simulator
from strips_planner.sim.robot import Report
from strips_planner.sim.script import Script
from strips_planner.workcell.inspection import require_apart
from strips_planner.workcell.observer import Observer
from strips_planner.workcell.settings import with_cell
from strips_planner.workcell.vocabulary import Vocabulary


class CellRobot:
    """Perception and the arms, which get only detections and joint positions from a simulator."""

    def __init__(self, simulator: Simulator) -> None:
        require_apart(cell := simulator.cell)
        self.script = Script()
        self.arms = {str(name): Arm(cell, name) for name in cell.arms}
        self._cell, self._simulator = cell, simulator
        self._observer = Observer(cell, simulator.vocabulary)
        self._reservations = Reservations(cell.arms)
        self._attempts: dict[str, str] = {}

    @property
    def time(self) -> float:
        return self._simulator.time

    def start(self, command: StepCommand) -> None:
        if command.performer in self._cell.machines:
            self._simulator.machines.start(command, self.time)
        else:
            self.arms[command.performer].start(command.call)
            self._attempts[command.performer] = command.attempt

    def stop(self, attempt: str) -> None:
        self._simulator.machines.stop(attempt, self.time)
        for name, running in self._attempts.items():
            if running == attempt:
                self.arms[name].cancel()

    def foresee(self, preview: Preview) -> None:
        for arm in self.arms.values():
            arm.foresee(preview)

    def wake(self, time: float) -> None:
        """Ignore it: the physics goes on in short steps."""

    def truth(self) -> frozenset[Fact]:
        return self._observer.geometric | self._simulator.state().facts

    def notice(self, event: Event) -> None:
        """Ignore the event: the demo's person takes cues from the simulator."""

    def advance(self) -> list[Report]:
        frames, observer = self._simulator.step(), self._observer
        now, positions = self.time, self._simulator.joint_positions()
        observer.tracker.update_joints(now, positions)
        for frame in frames:
            observer.see(frame)
        reports: list[Report] = [*(observer.observe() if frames else ())]
        for name, arm in self.arms.items():
            arm.update_joints(now, positions)
            arm.see(observer.tracker.sight)
            for output in arm.tick(now):
                reports += self._deliver(output)
            reports.append(Heartbeat(name, preparing=arm.preparing))
        for grant in self._reservations.grants():
            for arm in self.arms.values():
                arm.receive(grant)
        reports += [
            StepWaiting(tag, self.arms[name].waiting) for name, tag in self._attempts.items()
        ]
        return [
            *reports,
            *self._simulator.machines.outcomes(now),
            *map(Heartbeat, self._cell.machines),
        ]

    def _deliver(self, output: Output) -> list[StepOutcome]:
        if isinstance(output, Outcome):
            attempt, facts = (
                self._attempts.pop(output.arm),
                self._simulator.vocabulary.keep(output.facts),
            )
            return [StepOutcome(attempt, output.ending, self.time, output.message, facts=facts)]
        if isinstance(output, Trajectory | Grip):
            self._simulator.command(output)
        else:
            self._reservations.receive(output)
            for arm in self.arms.values():
                arm.overhear(output)
        return []


def pursue(
    robot: CellRobot,
    simulator: SimulatedCell,
    serial: bool = False,
    on_event: Callable[[Event], object] | None = None,
    canceled: Callable[[], bool] | None = None,
    on_turn: Callable[[], object] | None = None,
) -> Run:
    """Run the demo in one process. Ask the simulator afterwards whether its goal holds."""
    domain, objects = simulator.vocabulary.domain, simulator.vocabulary.objects
    task = Task(domain, objects, frozenset(), parse_goal(simulator.goal, domain, objects))
    settings = with_cell(MonitorSettings(serial=serial), simulator.cell, domain)
    return run(task, robot, settings, on_event, canceled, on_turn)


class _ScenarioRobot(CellRobot):
    def __init__(self, simulator: ScenarioCell) -> None:
        super().__init__(simulator)
        self._scenario = simulator

    def start(self, command: StepCommand) -> None:
        super().start(command)
        if self._scenario.fails(command.call):
            if command.performer in self.arms:
                self.arms[command.performer].fault("the scenario makes it fail")
            else:
                self._scenario.machines.fail(
                    command.attempt, self.time, "the scenario makes it fail"
                )

    def notice(self, event: Event) -> None:
        self._scenario.finished += event.kind is EventKind.FINISHED


def from_scenario(
    path: Path,
    task: Task,
    settings: MonitorSettings,
    disturbances: Iterable[Disturbance],
    seed: int,
) -> tuple[Task, CellRobot, MonitorSettings]:
    """Set a scenario's problem up in its cell, with only the parts that the problem names."""
    whole = read_cell(path)
    known = Vocabulary(whole, task.domain).objects
    for name, kind in task.objects.items():
        if known.get(name) != kind and name not in task.domain.constants:
            raise InputError(f"{path}: the problem's {kind} '{name}' is not in the cell")
    cell = whole.with_only(task.objects)
    vocabulary = Vocabulary(cell, task.domain)
    simulator = ScenarioCell(cell, vocabulary, task, disturbances, seed)
    arms = with_cell(MonitorSettings(), cell, task.domain)
    settings = replace(settings, performers=arms.performers, sensed=arms.sensed)
    return (
        replace(task, objects={**task.objects, **vocabulary.objects}),
        _ScenarioRobot(simulator),
        settings,
    )
