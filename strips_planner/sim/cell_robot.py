"""The MuJoCo cell as a `Robot`: the parts that are nodes in ROS, wired together in one process."""

from dataclasses import replace

from strips_planner.execution.events import Event, Kind
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.errors import InputError
from strips_planner.model.task import Task
from strips_planner.model.world import Heartbeat, StepCommand, StepOutcome
from strips_planner.motion.arm import Arm, Output
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.reservations import Reservations
from strips_planner.pddl.reader import parse_goal, read_domain
from strips_planner.perception.tracker import SENSED, Tracker
from strips_planner.sim.cell_settings import with_cell
from strips_planner.sim.rig import Simulator
from strips_planner.sim.robot import Report
from strips_planner.sim.scenario import Scenario
from strips_planner.sim.staging import Stage


def cell_task(cell: Cell, goal: str) -> Task:
    """The cell's objects and static facts. Perception supplies the rest."""
    domain = read_domain(cell.domain)
    return Task(domain, cell.objects, cell.facts, parse_goal(goal, domain, cell.objects))


def monitor_settings(cell: Cell, serial: bool = False) -> MonitorSettings:
    return with_cell(MonitorSettings(serial=serial), cell)


class CellRobot:
    """The tracker and the arms get only detections and joint positions from the rig."""

    def __init__(self, cell: Cell, rig: Simulator) -> None:
        self._rig = rig
        self._tracker = Tracker(cell)
        self._reservations = Reservations(cell.arms)
        self._arms = {str(name): Arm(cell, name) for name in cell.arms}
        self._attempts: dict[str, str] = {}

    @property
    def time(self) -> float:
        return self._rig.time

    def start(self, command: StepCommand) -> None:
        self._arms[command.performer].start(command.call)
        self._attempts[command.performer] = command.attempt

    def stop(self, attempt: str) -> None:
        for name, running in self._attempts.items():
            if running == attempt:
                self._arms[name].cancel()

    def notice(self, event: Event) -> None:
        """The demo's script takes its cues from the simulator."""

    def advance(self) -> list[Report]:
        frames, tracker = self._rig.step(), self._tracker
        now, positions = self.time, self._rig.joint_positions()
        tracker.feel(now, positions)
        for frame in frames:
            tracker.see(*frame)
        reports: list[Report] = [seen] if frames and (seen := tracker.observe()) else []
        for name, arm in self._arms.items():
            arm.feel(now, positions)
            arm.see(tracker.poses, tracker.held)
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
            self._rig.command(output)
        else:
            self._reservations.receive(output)
        return []


class _StagedRobot(CellRobot):
    def __init__(self, cell: Cell, stage: Stage) -> None:
        super().__init__(cell, stage)
        self._stage = stage

    def start(self, command: StepCommand) -> None:
        super().start(command)
        if self._stage.fails(command.call):
            self._arms[command.performer].fault("the scenario makes it fail")

    def notice(self, event: Event) -> None:
        self._stage.finished += event.kind is Kind.FINISHED


def from_scenario(scenario: Scenario, seed: int) -> tuple[Task, CellRobot, MonitorSettings]:
    """Set a scenario's problem up in its cell, with only the blocks that the problem names."""
    task, whole = scenario.task, read_cell(scenario.cell or "")
    for name, kind in task.objects.items():
        if whole.objects.get(name) != kind:
            raise InputError(f"{scenario.cell}: the problem's {kind} '{name}' is not in the cell")
    if missing := SENSED - task.domain.predicates.keys():
        raise InputError(f"in a cell, the domain needs the predicate '{min(missing)}'")
    cell = replace(
        whole, blocks={b: block for b, block in whole.blocks.items() if b in task.objects}
    )
    stage = Stage(cell, task.facts, scenario.disturbances, seed)
    arms = monitor_settings(cell)
    settings = replace(scenario.monitor, performers=arms.performers, sensed=arms.sensed)
    task = replace(task, objects=cell.objects, facts=task.facts | cell.facts)
    return task, _StagedRobot(cell, stage), settings
