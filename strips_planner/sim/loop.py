"""The whole loop in one process: a robot, the world model, the monitor and the planner."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from strips_planner.execution.events import Event, EventKind, GoalResult, ResultCode
from strips_planner.execution.messages import (
    Achieve,
    Cancel,
    CancelPlan,
    Input,
    Now,
    Output,
    PlanAdopted,
    PlannerAlive,
    PlanReply,
    PlanRequest,
    StopStep,
    Unreachable,
)
from strips_planner.execution.monitor import Monitor
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Fact, show
from strips_planner.model.plan import PlanResult
from strips_planner.model.task import Task
from strips_planner.model.world import Heartbeat, Observation, Preview, StepCommand, WorldState
from strips_planner.pddl.reader import parse_goal
from strips_planner.perception.world import WorldModel
from strips_planner.planner import Planner
from strips_planner.sim.robot import Robot
from strips_planner.views.events import exit_code, summary
from strips_planner.views.recording import Recorder, Recording


class Loop:
    """The parts, and the messages that ROS would carry.

    The planner answers one request at a time, each in the script's `planning_time` or else by the
    robot's next turn. The robot's time serves as steady time too: nothing here can pause alone.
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
        self.monitor = Monitor(task.domain, settings, parse_goal, "loop", task.timed)
        self._planner = Planner()
        self._task = task
        self._performers = [each.name for each in settings.performers]
        self._canceled = canceled
        self._replies: list[tuple[float, PlanReply]] = []  # each with the time at which it is ready

    def turn(self, *inputs: Input, until: float = math.inf) -> list[Output]:
        """Advance the robot, then let the monitor act on its reports and on `inputs`."""
        self.robot.wake(min(until, self.monitor.alarm, *(time for time, _ in self._replies)))
        batch: list[Input] = [PlannerAlive()]
        for report in self.robot.advance():
            if isinstance(report, Observation):
                self.world.observe(report, self.robot.time)
            else:
                batch.append(report)
        alive = {each.performer for each in batch if isinstance(each, Heartbeat)}
        batch += [Unreachable(name) for name in self._performers if name not in alive]
        now = Now(self.robot.time, self.robot.time)
        while self._replies and self._replies[0][0] <= now.robot:
            batch.append(self._replies.pop(0)[1])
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
        task = replace(
            request.task, minimize_cost=self._task.minimize_cost, metric=self._task.metric
        )
        return self._planner.plan(task, avoid=request.avoid, canceled=self._canceled)

    def _deliver(self, output: Output) -> None:
        match output:
            case StepCommand():
                self.robot.start(output)
            case StopStep():
                self.robot.stop(output.attempt)
            case Preview():
                self.robot.foresee(output)
            case PlanRequest():
                free = max([self.robot.time, *(time for time, _ in self._replies)])
                reply = PlanReply(output.request, self.plan(output))
                self._replies.append((free + self.robot.script.planning_time, reply))
            case CancelPlan():
                self._replies = [
                    each for each in self._replies if each[1].request != output.request
                ]
            case Event():
                self.robot.notice(output)


@dataclass(frozen=True)
class Run:
    """How the goals ended, and all that a replay needs.

    `code`, `message` and `recording` are those of the first goal that did not succeed, if any.
    """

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
    goals: tuple[tuple[Achieve, GoalResult], ...] = ()
    """In the order in which they were given."""
    truth: frozenset[Fact] = frozenset()
    """The simulator's own facts at the end."""
    recordings: tuple[Recording, ...] = ()
    """Those of all the goals, in the order in which they ended."""

    @property
    def exit_code(self) -> int:
        return exit_code(self.code)

    def to_dict(self) -> dict[str, Any]:
        goals = [
            {
                "id": order.goal_id,
                "goal": order.text,
                "status": result.code.status.value,
                "code": result.code.name.lower(),
                "message": result.message,
                "replans": result.replans,
                "unreached": list(result.unreached),
            }
            for order, result in self.goals
        ]
        head = summary(self.code, self.message, self.replans, self.sim_seconds, self.events)
        return head | {"goals": goals, "truth": sorted(map(show, self.truth))}


def run(
    task: Task,
    robot: Robot,
    settings: MonitorSettings,
    on_event: Callable[[Event], object] | None = None,
    canceled: Callable[[], bool] | None = None,
    on_turn: Callable[[], object] | None = None,
) -> Run:
    """Pursue the task's goal and the script's to their ends, or until `canceled` returns true."""
    loop, start, recorder = Loop(task, robot, settings, canceled), robot.time, Recorder(settings)
    script = robot.script
    orders = [Achieve("goal", str(task.goal), plan=script.plan, partial=script.partial)]
    coming = deque((start + time, order) for time, order in script.goals)
    inputs: list[Input] = [*orders]
    events: list[Event] = []
    plans: list[PlanResult] = []
    results: dict[str, GoalResult] = {}
    recordings: dict[str, Recording] = {}
    while coming or len(results) < len(orders):
        fresh = any(isinstance(each, Achieve) for each in inputs)
        outputs = loop.turn(
            *inputs, until=robot.time if fresh else coming[0][0] if coming else math.inf
        )
        world = loop.world.state(robot.time)
        ended = recorder.record(robot.time, [world, *inputs], outputs, loop.monitor.progress())
        recordings |= {each.result.goal_id: each for each in ended if each.result}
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
                case GoalResult():
                    results[output.goal_id] = output
        inputs = []
        if canceled and canceled():
            inputs += [
                Cancel(order.goal_id) for order in reversed(orders) if order.goal_id not in results
            ]
            coming.clear()
        while coming and coming[0][0] <= robot.time:
            orders.append(coming.popleft()[1])
            inputs.append(orders[-1])
    goals = tuple((order, results[order.goal_id]) for order in orders)
    first = min((result for _, result in goals), key=lambda each: each.code is ResultCode.SUCCEEDED)
    replans = sum(event.kind is EventKind.REPLANNED for event in events)
    record = tuple(events), tuple(plans), world, recordings[first.goal_id], goals, robot.truth()
    return Run(
        first.code, first.message, replans, robot.time - start, *record, (*recordings.values(),)
    )
