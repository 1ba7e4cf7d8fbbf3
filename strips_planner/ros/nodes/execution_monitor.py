"""The `execution_monitor` node: carries messages to the monitor, and its commands out."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from typing import Any
from uuid import uuid4

import strips_planner.msg as msg
from strips_planner.action import ExecuteStep, MakePlan
from strips_planner.execution.coverage import Coverage
from strips_planner.execution.events import Event, GoalResult
from strips_planner.execution.messages import (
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
from strips_planner.files.text import read_text
from strips_planner.model.numbers import TOTAL_COST
from strips_planner.model.task import Domain, Metric, Task, TimedLiteral
from strips_planner.model.world import (
    Ending,
    Observation,
    Preview,
    Retry,
    StepCommand,
    StepOutcome,
    StepWaiting,
)
from strips_planner.pddl.reader import parse_goal, parse_task
from strips_planner.ros.conversions import convert, outcomes, plan_requests
from strips_planner.ros.managed import FLEETING, LATCHED, Managed
from strips_planner.ros.runtime import config
from strips_planner.ros.runtime.actions import Client
from strips_planner.ros.runtime.goal_server import GoalServer
from strips_planner.store.goals import GoalStore
from strips_planner.store.printed import is_printed_state
from strips_planner.views.archive import Archive
from strips_planner.views.events import OF_A_GOAL, TROUBLES, describe
from strips_planner.views.live_page import LivePage
from strips_planner.views.recording import Recorder


class MonitorNode(Managed):
    """The `Monitor` as the server of `achieve_goal`."""

    def load(self) -> None:
        self._domain = config.domain(self)
        self._settings = config.monitor_settings(self, self._domain)
        self._settings.check(self._domain)
        about = "A PDDL problem, whose metric and timed literals apply to each goal."
        self._timed, self._metric = _terms_of(self._domain, self.parameter("problem", "", about))
        database = config.store(self, self._domain, "monitor")
        self._store = GoalStore(database) if database else None
        about = "A folder for the goals' reports, or the first one's file. Later ones are numbered."
        report, log = self.parameter("report", "", about), self.get_logger()
        self._archive = Archive(report, log.info, log.error) if report else None
        port = self.parameter("page", 0, "A port on which to serve the live page. 0 means none.")
        about = "The address that the live page listens on. Whoever can reach it can read it."
        host = self.parameter("page_host", "127.0.0.1", about)
        self._page = self.resources.enter_context(closing(LivePage(host, port))) if port else None
        if self._page:
            log.info(f"the live page is at {self._page.url}")

    def start(self) -> None:
        self._session = uuid4().hex[:12]
        self._monitor = Monitor(
            self._domain, self._settings, parse_goal, self._session, self._timed
        )
        self._coverage = Coverage(self._domain, self._settings)
        self._recorder = Recorder(self._settings)
        self._epochs: dict[str, str] = {}
        self._tasks: dict[str, Task] = {}
        self._refusals: deque[tuple[float, StepOutcome]] = deque()
        self._planner = Client(self, MakePlan, "make_plan", self._on_plan)
        self._performers = {
            each.name: Client(self, ExecuteStep, f"{each.name}/execute_step", self._on_outcome)
            for each in self._settings.performers
        }
        self._observations = self.create_publisher(msg.Observation, "observations", 10)
        self._plans = self.create_publisher(msg.Plan, "plan", LATCHED)
        self._previews = self.create_publisher(msg.Preview, "preview", LATCHED)
        self._events = self.create_publisher(msg.ExecutionEvent, "execution_events", 1000)
        self._beats = self.create_publisher(msg.MonitorHeartbeat, "monitor_heartbeat", FLEETING)
        self.create_subscription(msg.Heartbeat, "heartbeats", self._on_heartbeat, FLEETING)
        self.create_subscription(msg.WorldState, "world_state", self._on_world, LATCHED)
        self._goals = GoalServer(self, self._store, self._handle, self._monitor.status)
        if self._store:
            self._handle(*self._store.inherited())

    def tick(self) -> None:
        timeout = self._settings.liveness_timeout
        beat = msg.MonitorHeartbeat(session=self._session, timeout=timeout, beat=self.awake)
        self._beats.publish(beat)
        for fault in self._coverage.news():
            self.get_logger().warning(fault)
        due = sum(self.awake > since + timeout for since, _ in self._refusals)
        self._handle(*[self._refusals.popleft()[1] for _ in range(due)])
        self._goals.publish_status()
        if self._archive:
            self._archive.draft(self._recorder.under_way())
            self._archive.index(now=not self.active)
        if self._page and self._page.wanted:
            self._page.show(self.now(), self._monitor.status(), self.faults(), self._recorder)

    def stop(self) -> None:
        self._handle(Shutdown())

    def stopped(self) -> bool:
        return self._monitor.idle and (self._archive is None or self._archive.idle)

    def abandon(self) -> None:
        message = "the monitor has shut down, and not every step has confirmed that it stopped"
        self._goals.abandon(message)

    def faults(self) -> list[str]:
        return self._monitor.faults() + self._coverage.faults()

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
            self._handle(outcomes.from_heartbeat(heartbeat, self.now()))
        client.reconcile(heartbeat.running, self.awake, timeout)

    def _on_outcome(self, attempt: str, ending: Ending, result: ExecuteStep.Result | None) -> None:
        """Pass a result on. A refusal waits out the liveness timeout, so as to spare repeats."""
        if result is None:  # the heartbeats will tell whether the step is running
            return
        outcome = outcomes.from_result(attempt, ending, result, self.now())
        if outcome.refused and outcome.retry is Retry.USUAL:
            self._refusals.append((self.awake, outcome))
        else:
            self._handle(outcome)

    def _listener(self, attempt: str) -> Callable[[Any], None]:
        """A callback for an attempt's feedback, which passes on each change in its waiting."""
        told = StepWaiting(attempt)

        def hear(message: Any) -> None:
            nonlocal told
            if message.feedback.waiting != told.reason:
                self._handle(told := StepWaiting(attempt, message.feedback.waiting))

        return hear

    def _on_plan(self, request: str, ending: Ending, result: MakePlan.Result | None) -> None:
        task = self._tasks.pop(request)
        self._handle(PlanReply(request, result and plan_requests.from_result(result, task)))

    def _handle(self, *inputs: Input) -> None:
        now = Now(self.now(), self.awake)
        outputs = self._monitor.handle(now, *inputs)
        for output in outputs:
            self._deliver(output)
        self._goals.end(*[each for each in outputs if isinstance(each, GoalResult)])
        progresses = self._monitor.progresses()
        self._goals.feedback(progresses)
        if self._archive or self._page:
            ended = self._recorder.record(now.robot, inputs, outputs, next(iter(progresses), None))
            if self._archive:
                for recording in ended:
                    self._archive.keep(recording)
            if self._page:
                self._page.note(outputs, ended)

    def _deliver(self, output: Output) -> None:
        match output:
            case StepCommand(performer, attempt, call, duration):
                goal = ExecuteStep.Goal(action=call[0], args=call[1:], duration=float(duration))
                goal.attempt, goal.epoch = attempt, self._epochs[performer]
                self._performers[performer].send(attempt, goal, self._listener(attempt))
            case StopStep(performer, attempt):
                self._performers[performer].cancel(attempt)
            case PlanRequest(request, task):
                self._tasks[request] = task
                self._planner.send(request, plan_requests.to_goal(output, self._metric))
            case CancelPlan(request):
                self._planner.cancel(request)
            case Preview():
                self._previews.publish(outcomes.to_preview(output, self._session))
            case Observation():
                self._observations.publish(convert.to_observation(output))
            case PlanAdopted():
                plan = convert.to_plan(output.result)
                plan.goal_ids, plan.origin = output.goal_ids, convert.to_stamp(output.origin)
                self._plans.publish(plan)
            case Event():
                self._report(output)

    def _report(self, event: Event) -> None:
        self._events.publish(convert.to_event(event))
        _, line = describe(event, with_goal=event.kind in OF_A_GOAL).split(
            maxsplit=1
        )  # the log has its own times
        if event.kind in TROUBLES:
            self.get_logger().warning(line)
        else:
            self.get_logger().info(line)


def _terms_of(domain: Domain, problem: str) -> tuple[tuple[TimedLiteral, ...], Metric | None]:
    """A problem's timed literals and its metric."""
    if not problem or is_printed_state(text := read_text(problem)):
        return (), None
    task = parse_task(domain, text, problem)
    return task.timed, Metric(TOTAL_COST) if task.minimize_cost else task.metric
