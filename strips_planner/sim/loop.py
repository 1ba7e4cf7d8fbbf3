"""The whole loop in one process: a robot, the world model, the monitor and the planner."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from strips_planner.execution.events import Event, GoalResult, ResultCode
from strips_planner.execution.messages import (
    Achieve,
    Cancel,
    Input,
    Now,
    Output,
    PlanAdopted,
    PlannerAlive,
    PlanReply,
    PlanRequest,
    StopStep,
)
from strips_planner.execution.monitor import Monitor
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.plan import PlanResult
from strips_planner.model.task import Task
from strips_planner.model.world import Observation, StepCommand, WorldState
from strips_planner.pddl.reader import parse_goal
from strips_planner.perception.world import WorldModel
from strips_planner.planner import Planner
from strips_planner.sim.robot import Robot
from strips_planner.views.events import exit_code, summary
from strips_planner.views.recording import Recorder, Recording


class Loop:
    """The parts, and the messages that ROS would carry. Planning takes one turn of the robot.

    The robot's time serves as steady time too, since nothing here can pause on its own.
    """

    def __init__(
        self,
        task: Task,
        robot: Robot,
        settings: MonitorSettings,
        canceled: Callable[[], bool] | None = None,
    ) -> None:
        self.robot = robot
        self.world = WorldModel(task.domain, "loop", task)
        self.monitor = Monitor(task.domain, settings, parse_goal, "loop")
        self._planner = Planner()
        self._minimize_cost = task.minimize_cost
        self._canceled = canceled
        self._replies: list[Input] = []

    def turn(self, *inputs: Input) -> list[Output]:
        """Advance the robot, then let the monitor act on its reports and on `inputs`."""
        batch: list[Input] = [PlannerAlive(), *self._replies]
        self._replies = []
        for report in self.robot.advance():
            if isinstance(report, Observation):
                self.world.observe(report, self.robot.time)
            else:
                batch.append(report)
        now = Now(self.robot.time, self.robot.time)
        outputs = []
        queue = deque(self.monitor.handle(now, *batch, self.world.state(now.robot), *inputs))
        while queue:
            outputs.append(output := queue.popleft())
            if isinstance(output, Observation):
                self.world.observe(output, now.robot)
                queue += self.monitor.handle(now, self.world.state(now.robot))
            else:
                self._deliver(output)
        return outputs

    def plan(self, request: PlanRequest) -> PlanResult:
        task = replace(request.task, minimize_cost=self._minimize_cost)
        return self._planner.plan(task, avoid=request.avoid, canceled=self._canceled)

    def _deliver(self, output: Output) -> None:
        match output:
            case StepCommand():
                self.robot.start(output)
            case StopStep():
                self.robot.stop(output.attempt)
            case PlanRequest():
                self._replies.append(PlanReply(output.request, self.plan(output)))
            case Event():
                self.robot.notice(output)


@dataclass(frozen=True)
class Run:
    """How a goal ended, and all that a replay needs."""

    code: ResultCode
    message: str
    replans: int
    sim_seconds: float
    events: tuple[Event, ...]
    plans: tuple[PlanResult, ...]
    """One for each `PLANNED` event."""
    world: WorldState
    """The last world state."""
    recording: Recording

    @property
    def exit_code(self) -> int:
        return exit_code(self.code)

    def to_dict(self) -> dict[str, Any]:
        return summary(self.code, self.message, self.replans, self.sim_seconds, self.events)


def run(
    task: Task,
    robot: Robot,
    settings: MonitorSettings,
    on_event: Callable[[Event], object] | None = None,
    canceled: Callable[[], bool] | None = None,
    on_turn: Callable[[], object] | None = None,
) -> Run:
    """Pursue the task's goal to its end. The goal is canceled once `canceled` returns true."""
    loop, start, recorder = Loop(task, robot, settings, canceled), robot.time, Recorder(settings)
    events: list[Event] = []
    plans: list[PlanResult] = []
    inputs: list[Input] = [Achieve("goal", str(task.goal))]
    while True:
        outputs = loop.turn(*inputs)
        world = loop.world.state(robot.time)
        ended = recorder.record(robot.time, [world, *inputs], outputs, loop.monitor.progress())
        if on_turn:
            on_turn()
        for output in outputs:
            match output:
                case Event():
                    events.append(output)
                    if on_event:
                        on_event(output)
                case PlanAdopted():
                    plans.append(output.result)
                case GoalResult(_, code, message, replans):
                    record = tuple(events), tuple(plans), world, ended[0]
                    return Run(code, message, replans, robot.time - start, *record)
        inputs = [Cancel("goal")] if canceled and canceled() else []
