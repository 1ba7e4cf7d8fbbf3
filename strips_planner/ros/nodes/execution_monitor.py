"""The `execution_monitor` node: carries messages to the monitor, and its commands out."""

from collections import deque
from itertools import chain, repeat
from uuid import uuid4

import strips_planner.msg as msg
from strips_planner.action import AchieveGoal, ExecuteStep, MakePlan
from strips_planner.execution.coverage import Coverage
from strips_planner.execution.events import Event, GoalResult, Progress, ResultCode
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
    Shutdown,
    StopStep,
)
from strips_planner.execution.monitor import Monitor
from strips_planner.model.facts import show
from strips_planner.model.task import Task
from strips_planner.model.world import Ending, Heartbeat, Observation, StepCommand, StepOutcome
from strips_planner.pddl.reader import parse_goal
from strips_planner.ros.conversions import convert, plan_requests
from strips_planner.ros.managed import FLEETING, LATCHED, Managed
from strips_planner.ros.runtime import config
from strips_planner.ros.runtime.actions import Client, Server
from strips_planner.views.archive import Archive
from strips_planner.views.events import TROUBLES, describe
from strips_planner.views.recording import Recorder

_ENDINGS = {ResultCode.SUCCEEDED: Ending.SUCCEEDED, ResultCode.CANCELED: Ending.CANCELED}


class MonitorNode(Managed):
    """The `Monitor` as the server of `achieve_goal`."""

    def load(self) -> None:
        self._domain, self._settings = config.domain(self), config.monitor_settings(self)
        self._settings.check(self._domain)
        about = "An HTML file for the first goal's report. Later ones are numbered."
        report, log = self.parameter("report", "", about), self.get_logger()
        self._archive = Archive(report, log.info, log.error) if report else None

    def start(self) -> None:
        self._session = uuid4().hex[:12]
        self._monitor = Monitor(self._domain, self._settings, parse_goal, self._session)
        self._coverage = Coverage(self._domain, self._settings)
        self._recorder = Recorder(self._settings)
        self._epochs: dict[str, str] = {}
        self._tasks: dict[str, Task] = {}
        self._refusals: deque[tuple[float, StepOutcome]] = deque()
        self._progress: Progress | None = None
        self._planner = Client(self, MakePlan, "make_plan", self._on_plan)
        self._performers = {
            each.name: Client(self, ExecuteStep, f"{each.name}/execute_step", self._on_outcome)
            for each in self._settings.performers
        }
        self._observations = self.create_publisher(msg.Observation, "observations", 10)
        self._plans = self.create_publisher(msg.Plan, "plan", LATCHED)
        self._events = self.create_publisher(msg.ExecutionEvent, "execution_events", 1000)
        self._beats = self.create_publisher(msg.MonitorHeartbeat, "monitor_heartbeat", FLEETING)
        self.create_subscription(msg.Heartbeat, "heartbeats", self._on_heartbeat, FLEETING)
        self.create_subscription(msg.WorldState, "world_state", self._on_world, LATCHED)
        self._goals = Server(self, AchieveGoal, "achieve_goal", self._on_goal, self._on_cancel)

    def tick(self) -> None:
        timeout = self._settings.liveness_timeout
        beat = msg.MonitorHeartbeat(session=self._session, timeout=timeout, beat=self.awake)
        self._beats.publish(beat)
        for fault in self._coverage.news():
            self.get_logger().warning(fault)
        due = sum(self.awake > since + timeout for since, _ in self._refusals)
        self._handle(*[self._refusals.popleft()[1] for _ in range(due)])

    def stop(self) -> None:
        self._handle(Shutdown())

    def stopped(self) -> bool:
        return self._monitor.idle and (self._archive is None or self._archive.idle)

    def abandon(self) -> None:
        message = "the monitor has shut down, and not every step has confirmed that it stopped"
        self._goals.abort_all(AchieveGoal.Result(code=int(ResultCode.SHUT_DOWN), message=message))

    def faults(self) -> list[str]:
        return self._monitor.faults() + self._coverage.faults()

    def _on_goal(self, key: str, request: AchieveGoal.Goal) -> None:
        self._handle(Achieve(key, request.goal))

    def _on_cancel(self, key: str) -> None:
        self._handle(Cancel(key))

    def _on_world(self, world: msg.WorldState) -> None:
        self._handle(convert.from_world(world))

    def _on_heartbeat(self, heartbeat: msg.Heartbeat) -> None:
        """Count a peer as alive if it can be called, and a performer only if it hears us too."""
        name, timeout = heartbeat.name, self._settings.liveness_timeout
        client = self._planner if name == config.PLANNER else self._performers.get(name)
        if client is None or not client.server_is_ready():
            return
        if client is self._planner:
            self._handle(PlannerAlive(heartbeat.epoch))
        elif heartbeat.session == self._session and self.awake - heartbeat.beat <= timeout:
            self._epochs[name] = heartbeat.epoch
            self._coverage.hear(name, heartbeat.actions)
            steps = map(convert.from_text, heartbeat.finished_steps)
            finished = dict(zip(heartbeat.finished, steps, strict=False))
            reasons = chain(heartbeat.interrupted_messages, repeat(""))
            interrupted = dict(zip(heartbeat.interrupted, reasons, strict=False))
            self._handle(Heartbeat(name, frozenset(heartbeat.running), finished, interrupted))
        client.reconcile(heartbeat.running, self.awake, timeout)

    def _on_outcome(self, attempt: str, ending: Ending, result: ExecuteStep.Result | None) -> None:
        """Pass a result on. A refusal waits out the liveness timeout, so as to spare repeats."""
        if result is None:  # the heartbeats will tell whether the step is running
            return
        stamp = convert.from_stamp(result.stamp) or self.now()
        ending = Ending.INTERRUPTED if result.interrupted else ending
        outcome = StepOutcome(attempt, ending, stamp, result.message, result.refused)
        if result.refused:
            self._refusals.append((self.awake, outcome))
        else:
            self._handle(outcome)

    def _on_plan(self, request: str, ending: Ending, result: MakePlan.Result | None) -> None:
        task = self._tasks.pop(request)
        self._handle(PlanReply(request, result and plan_requests.from_result(result, task)))

    def _handle(self, *inputs: Input) -> None:
        now = Now(self.now(), self.awake)
        outputs = self._monitor.handle(now, *inputs)
        for output in outputs:
            self._deliver(output)
        before, self._progress = self._progress, self._monitor.progress()
        if self._archive:
            for recording in self._recorder.record(now.robot, inputs, outputs, self._progress):
                self._archive.keep(recording)
        if (progress := self._progress) and progress != before:
            feedback = AchieveGoal.Feedback(
                kernel=progress.kernel,
                steps=progress.steps,
                running=list(map(show, progress.running)),
                replans=progress.replans,
                waiting=progress.waiting,
            )
            self._goals.feedback(progress.goal_id, feedback)

    def _deliver(self, output: Output) -> None:
        match output:
            case StepCommand(performer, attempt, call, duration):
                goal = ExecuteStep.Goal(action=call[0], args=call[1:], duration=float(duration))
                goal.attempt, goal.epoch = attempt, self._epochs[performer]
                self._performers[performer].send(attempt, goal)
            case StopStep(performer, attempt):
                self._performers[performer].cancel(attempt)
            case PlanRequest(request, task):
                self._tasks[request] = task
                self._planner.send(request, plan_requests.to_goal(output))
            case CancelPlan(request):
                self._planner.cancel(request)
            case Observation():
                self._observations.publish(convert.to_observation(output))
            case PlanAdopted():
                self._plans.publish(convert.to_plan(output.result))
            case Event():
                self._report(output)
            case GoalResult(key, code, message, replans):
                result = AchieveGoal.Result(code=int(code), message=message, replans=replans)
                self._goals.end(key, _ENDINGS.get(code, Ending.FAILED), result)

    def _report(self, event: Event) -> None:
        self._events.publish(convert.to_event(event))
        _, line = describe(event).split(maxsplit=1)  # the log has its own times
        if event.kind in TROUBLES:
            self.get_logger().warning(line)
        else:
            self.get_logger().info(line)
