"""A performer's side of `execute_step`: its heartbeat, and stopping when the monitor is gone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from uuid import uuid4

import strips_planner.msg as msg
from strips_planner.action import ExecuteStep
from strips_planner.model.facts import Call, show
from strips_planner.model.world import Ending, StepCommand
from strips_planner.ros.conversions.convert import to_stamp
from strips_planner.ros.managed import FLEETING, TICK, Managed
from strips_planner.ros.runtime.actions import Server


@dataclass
class _Running:
    key: str
    call: Call
    reason: str = ""
    """Why the performer stopped it of its own accord."""


@dataclass
class _Ended:
    """A step whose ending is told in heartbeats too, in case its result was lost."""

    call: Call
    ending: Ending
    message: str
    beats: int
    """The monitor's heartbeats that are still to come before it is forgotten."""


class StepServer:
    """Serves `NAME/execute_step` for a node, which calls `tick` from its own.

    `start` begins a step, and `stop` asks for an attempt to be halted. Neither may block. The node
    answers each `start` with one `end`, once it stands still. Given the `actions` that it can
    perform, the monitor reports any other that it would be sent.
    """

    def __init__(
        self,
        node: Managed,
        name: str,
        start: Callable[[StepCommand], None],
        stop: Callable[[str], None],
        actions: Iterable[str] = (),
    ) -> None:
        self._actions = sorted(actions)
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

    def faults(self) -> list[str]:
        return [] if self.monitored else [f"'{self.name}' hears no monitor"]

    def tick(self, ready: bool = True, accountable: bool = True) -> None:
        """Send a heartbeat, and stop every step if the monitor has fallen silent.

        A performer that is not `ready` sends none when idle, so it is given no steps. One that is
        not `accountable` cannot tell what its steps are doing, and sends none at all.
        """
        if self._monitor and self._node.awake - self._heard > self._monitor.timeout:
            self._lose_monitor()
        if accountable and (self._running or (ready and self._node.active)):
            heard = self._monitor or msg.MonitorHeartbeat()
            finished = {t: e.call for t, e in self._ended.items() if e.ending is Ending.SUCCEEDED}
            stopped = {t: e.message for t, e in self._ended.items() if t not in finished}
            heartbeat = msg.Heartbeat(
                name=self.name,
                epoch=self._epoch,
                session=heard.session,
                beat=heard.beat,
                running=list(self._running),
                actions=self._actions,
                finished=list(finished),
                finished_steps=list(map(show, finished.values())),
                interrupted=list(stopped),
                interrupted_messages=list(stopped.values()),
            )
            self._heartbeats.publish(heartbeat)

    def progress(self, attempt: str, fraction: float) -> None:
        if step := self._running.get(attempt):
            self._server.feedback(step.key, ExecuteStep.Feedback(progress=float(fraction)))

    def end(self, attempt: str, ending: Ending, message: str = "", stamp: float = 0.0) -> None:
        """End an attempt. `stamp` is the ROS time since which it has stood still; 0 means now."""
        step = self._running.pop(attempt)
        interrupted = ending is Ending.INTERRUPTED
        if ending is Ending.SUCCEEDED or interrupted:
            beats = round(self._monitor.timeout / TICK) if self._monitor else 0
            self._ended[attempt] = _Ended(step.call, ending, message, max(beats, 10))
        elif ending is Ending.CANCELED:
            message = step.reason or message
        result = ExecuteStep.Result(message=message, stamp=to_stamp(stamp), interrupted=interrupted)
        self._server.end(step.key, ending, result)

    def halt(self, reason: str = "the performer is shutting down") -> None:
        """Stop every step."""
        for attempt, step in list(self._running.items()):
            self._node.get_logger().warning(f"stopping {show(step.call)}: {reason}")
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
        call = (goal.action, *goal.args)
        self._running[goal.attempt] = _Running(key, call)
        self._start(StepCommand(self.name, goal.attempt, call, goal.duration))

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
