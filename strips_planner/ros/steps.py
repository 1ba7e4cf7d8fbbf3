"""A performer's side of `execute_step`: its heartbeat, and stopping when the monitor is gone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from uuid import uuid4

import strips_planner.msg as msg
from strips_planner.action import ExecuteStep
from strips_planner.model.facts import show
from strips_planner.model.world import Ending, StepCommand, StepOutcome
from strips_planner.ros.conversions import outcomes
from strips_planner.ros.managed import FLEETING, TICK, Managed
from strips_planner.ros.runtime.actions import Server


@dataclass
class _Running:
    key: str
    command: StepCommand
    reason: str = ""
    """Why the performer stopped it of its own accord."""


@dataclass
class _Ended:
    """A step whose ending is told in heartbeats too, in case its result was lost."""

    command: StepCommand
    outcome: StepOutcome
    beats: int
    """The monitor's heartbeats that are still to come before it is forgotten."""


class StepServer:
    """Serves `NAME/execute_step` for a node, which calls `tick` from its own.

    `start` begins a step, and `stop` asks for an attempt to be halted. Neither may block. The node
    answers each `start` with one `end` or `conclude`, once it stands still. Given the `actions`
    that it can perform, the monitor reports any other that it would be sent.
    """

    def __init__(
        self,
        node: Managed,
        name: str,
        start: Callable[[StepCommand], None],
        stop: Callable[[str], None],
        actions: Iterable[str] = (),
    ) -> None:
        self.actions = sorted(actions)
        self._node, self.name, self._start, self._stop = node, name, start, stop
        self._running: dict[str, _Running] = {}
        self._ended: dict[str, _Ended] = {}
        self._epoch = uuid4().hex
        self._monitor: msg.MonitorHeartbeat | None = None
        self._heard = 0.0
        action = f"{name}/execute_step"
        self._server = Server(node, ExecuteStep, action, self._on_goal, self._on_cancel)
        self._heartbeats = node.create_publisher(msg.Heartbeat, "heartbeats", FLEETING)
        node.create_subscription(msg.MonitorHeartbeat, "monitor_heartbeat", self._hear, FLEETING)

    @property
    def idle(self) -> bool:
        return not self._running

    @property
    def monitored(self) -> bool:
        return self._monitor is not None

    @property
    def session(self) -> str:
        """That of the monitor that it hears, if any."""
        return self._monitor.session if self._monitor else ""

    def faults(self) -> list[str]:
        return [] if self.monitored else [f"'{self.name}' hears no monitor"]

    def tick(self, ready: bool = True, accountable: bool = True, preparing: bool = False) -> None:
        """Send a heartbeat, and stop every step if the monitor has fallen silent.

        A performer that is not `ready` sends none when idle, so it is given no steps. One that is
        not `accountable` cannot tell what its steps are doing, and sends none at all.
        """
        if self._monitor and self._node.awake - self._heard > self._monitor.timeout:
            self._lose_monitor()
        if accountable and (self._running or preparing or (ready and self._node.active)):
            heard = self._monitor or msg.MonitorHeartbeat()
            ended = self._ended.items()
            finished = {t: e for t, e in ended if e.outcome.ending is Ending.SUCCEEDED}
            stopped = {t: e.outcome.message for t, e in ended if t not in finished}
            heartbeat = msg.Heartbeat(
                name=self.name,
                epoch=self._epoch,
                session=heard.session,
                beat=heard.beat,
                running=list(self._running),
                actions=self.actions,
                preparing=preparing,
                finished=list(finished),
                finished_steps=[show(e.command.call) for e in finished.values()],
                finished_durations=[e.command.duration for e in finished.values()],
                finished_findings=[outcomes.to_findings(e.outcome) for e in finished.values()],
                interrupted=list(stopped),
                interrupted_messages=list(stopped.values()),
            )
            self._heartbeats.publish(heartbeat)

    def progress(self, attempt: str, fraction: float, waiting: str = "") -> None:
        """Give feedback: how far an attempt is, and what it waits for if it can do nothing."""
        if step := self._running.get(attempt):
            feedback = ExecuteStep.Feedback(progress=float(fraction), waiting=waiting)
            self._server.feedback(step.key, feedback)

    def end(self, attempt: str, ending: Ending, message: str = "", stamp: float = 0.0) -> None:
        """End an attempt. `stamp` is the ROS time since which it has stood still; 0 means now."""
        self.conclude(StepOutcome(attempt, ending, stamp, message))

    def conclude(self, outcome: StepOutcome) -> None:
        """End an attempt with a whole outcome, which may have findings and advice on a retry."""
        step = self._running.pop(outcome.attempt)
        if outcome.ending in (Ending.SUCCEEDED, Ending.INTERRUPTED):
            beats = round(self._monitor.timeout / TICK) if self._monitor else 0
            self._ended[outcome.attempt] = _Ended(step.command, outcome, max(beats, 10))
        elif outcome.ending is Ending.CANCELED:
            outcome = replace(outcome, message=step.reason or outcome.message)
        self._server.end(step.key, outcome.ending, outcomes.to_result(outcome))

    def halt(self, reason: str = "the performer is shutting down") -> None:
        """Stop every step."""
        for attempt, step in list(self._running.items()):
            self._node.get_logger().warning(f"stopping {show(step.command.call)}: {reason}")
            step.reason = step.reason or reason
            self._stop(attempt)

    def _hear(self, monitor: msg.MonitorHeartbeat) -> None:
        if self._monitor and monitor.session != self._monitor.session:
            self._lose_monitor()
        self._monitor, self._heard = monitor, self._node.awake
        self._ended = {t: replace(e, beats=e.beats - 1) for t, e in self._ended.items() if e.beats}

    def _lose_monitor(self) -> None:
        self._monitor, self._epoch = None, uuid4().hex
        self.halt("the monitor was lost")

    def _on_goal(self, key: str, goal: ExecuteStep.Goal) -> None:
        if refusal := self._refusal(goal):
            self._server.end(key, Ending.FAILED, ExecuteStep.Result(message=refusal, refused=True))
            return
        command = StepCommand(self.name, goal.attempt, (goal.action, *goal.args), goal.duration)
        self._running[goal.attempt] = _Running(key, command)
        self._start(command)

    def _refusal(self, goal: ExecuteStep.Goal) -> str:
        if not self._node.active:
            return "the performer is shutting down"
        if not self._monitor:
            return "the performer hears no monitor"
        if goal.epoch != self._epoch:
            return "the step does not carry the epoch of the performer's latest heartbeat"
        return "this attempt is running already" if goal.attempt in self._running else ""

    def _on_cancel(self, key: str) -> None:
        for attempt in [tag for tag, step in self._running.items() if step.key == key]:
            self._stop(attempt)
