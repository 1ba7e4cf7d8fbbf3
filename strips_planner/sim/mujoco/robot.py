"""The MuJoCo cell as a `Robot`: the parts that are nodes in ROS, wired together in one process."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from strips_planner.cell_settings import with_cell
from strips_planner.execution.events import Event, EventKind
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Fact
from strips_planner.model.task import Task
from strips_planner.model.world import Heartbeat, StepCommand, StepOutcome
from strips_planner.motion.arm import Arm, Output
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.reservations import Reservations
from strips_planner.pddl.reader import parse_goal, read_domain
from strips_planner.perception.tracker import SENSED, Tracker
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.loop import Run, run
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.scenario_cell import ScenarioCell
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell
from strips_planner.sim.mujoco.simulator import Simulator
from strips_planner.sim.robot import Report
from strips_planner.sim.script import Script


class CellRobot:
    """The tracker and the arms, which get only detections and joint positions from a simulator."""

    def __init__(self, cell: Cell, simulator: Simulator) -> None:
        self.script = Script()
        self._cell, self._simulator = cell, simulator
        self._tracker = Tracker(cell)
        self._reservations = Reservations(cell.arms)
        self._arms = {str(name): Arm(cell, name) for name in cell.arms}
        self._attempts: dict[str, str] = {}

    @property
    def time(self) -> float:
        return self._simulator.time

    def start(self, command: StepCommand) -> None:
        self._arms[command.performer].start(command.call)
        self._attempts[command.performer] = command.attempt

    def stop(self, attempt: str) -> None:
        for name, running in self._attempts.items():
            if running == attempt:
                self._arms[name].cancel()

    def wake(self, time: float) -> None:
        """Ignore it: the physics goes on in short steps."""

    def truth(self) -> frozenset[Fact]:
        return self._cell.facts | GroundTruth(self._cell, self._simulator.physics).facts()

    def notice(self, event: Event) -> None:
        """Ignore the event: the demo's person takes cues from the simulator."""

    def advance(self) -> list[Report]:
        frames, tracker = self._simulator.step(), self._tracker
        now, positions = self.time, self._simulator.joint_positions()
        tracker.update_joints(now, positions)
        for frame in frames:
            tracker.update_poses(*frame)
        reports: list[Report] = [seen] if frames and (seen := tracker.observe()) else []
        for name, arm in self._arms.items():
            arm.update_joints(now, positions)
            arm.update_poses(tracker.poses, tracker.held)
            for output in arm.tick(now):
                reports += self._deliver(output)
            reports.append(Heartbeat(name))
        for grant in self._reservations.grants():
            self._arms[grant.arm].receive(grant)
        return reports

    def _deliver(self, output: Output) -> list[StepOutcome]:
        if isinstance(output, Outcome):
            attempt = self._attempts.pop(output.arm)
            return [StepOutcome(attempt, output.ending, self.time, output.message)]
        if isinstance(output, Trajectory | Grip):
            self._simulator.command(output)
        else:
            self._reservations.receive(output)
        return []


def build_tower(
    cell: Cell,
    simulator: SimulatedCell,
    serial: bool = False,
    on_event: Callable[[Event], object] | None = None,
    canceled: Callable[[], bool] | None = None,
    on_turn: Callable[[], object] | None = None,
) -> Run:
    """Run the demo in one process. Ask the simulator afterwards whether the tower stands."""
    domain = read_domain(cell.domain)
    task = Task(domain, cell.objects, cell.facts, parse_goal(simulator.goal, domain, cell.objects))
    settings = with_cell(MonitorSettings(serial=serial), cell)
    return run(task, CellRobot(cell, simulator), settings, on_event, canceled, on_turn)


class _ScenarioRobot(CellRobot):
    def __init__(self, cell: Cell, simulator: ScenarioCell) -> None:
        super().__init__(cell, simulator)
        self._scenario = simulator

    def start(self, command: StepCommand) -> None:
        super().start(command)
        if self._scenario.fails(command.call):
            self._arms[command.performer].fault("the scenario makes it fail")

    def notice(self, event: Event) -> None:
        self._scenario.finished += event.kind is EventKind.FINISHED


def from_scenario(
    path: Path,
    task: Task,
    settings: MonitorSettings,
    disturbances: Iterable[Disturbance],
    seed: int,
) -> tuple[Task, CellRobot, MonitorSettings]:
    """Set a scenario's problem up in its cell, with only the blocks that the problem names."""
    whole = read_cell(path)
    for name, kind in task.objects.items():
        if whole.objects.get(name) != kind:
            raise InputError(f"{path}: the problem's {kind} '{name}' is not in the cell")
    if missing := SENSED - task.domain.predicates.keys():
        raise InputError(f"in a cell, the domain needs the predicate '{min(missing)}'")
    blocks = {name: block for name, block in whole.blocks.items() if name in task.objects}
    cell = replace(whole, blocks=blocks)
    simulator = ScenarioCell(cell, task.facts, disturbances, seed)
    arms = with_cell(MonitorSettings(), cell)
    settings = replace(settings, performers=arms.performers, sensed=arms.sensed)
    task = replace(task, objects=cell.objects, facts=task.facts | cell.facts)
    return task, _ScenarioRobot(cell, simulator), settings
