"""Following one goal for a person at a terminal."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import strips_planner.msg as msg
from strips_planner.action import ExecuteStep
from strips_planner.execution.events import Event, EventKind, GoalResult
from strips_planner.model.errors import GaveUp
from strips_planner.ros.clients.goal_client import GoalClient
from strips_planner.ros.managed import FLEETING
from strips_planner.views.live_view import LiveView

_MONITOR = "execution_monitor"
_SILENCES = 5  # liveness timeouts before the monitor is given up: fewer mistake a stall for death
_STRAGGLERS = 1.0  # seconds that the last events may trail the result, or be waited for in vain
_VERDICTS = {EventKind.SUCCEEDED, EventKind.ABORTED, EventKind.CANCELED}


class Follower(GoalClient):
    """A goal client that gives up on a monitor whose heartbeat stops or changes session."""

    def __init__(self, namespace: str) -> None:
        super().__init__(namespace)
        self._beat = msg.MonitorHeartbeat()
        self._heard = self._sent = 0.0
        self._watched: set[str] = set()
        self.node.create_subscription(
            msg.MonitorHeartbeat, "monitor_heartbeat", self._on_beat, FLEETING
        )

    def find(self, seconds: float) -> None:
        self.expect(_MONITOR, lambda: self._beat.session and self._goals.server_is_ready(), seconds)

    def pursue(self, goal: str, view: LiveView, interrupted: Callable[[], bool]) -> GoalResult:
        """Show a goal to its end. A lost monitor raises `GaveUp`; other errors cancel first."""

        def on_feedback(message: Any) -> None:
            view.plan(message.feedback.kernel, message.feedback.steps, message.feedback.replans)

        self.on_event = partial(self._show, view)
        self.events.clear()
        self._sent = time.monotonic()
        session, key = self._beat.session, self.send(goal, on_feedback)

        def over() -> bool:
            return key in self.results or bool(self._loss(session))

        try:
            self.wait(lambda: over() or interrupted())
        except OSError:  # nobody reads the output any more
            self.on_event = None
            raise
        finally:
            if not over():
                view.canceling()
                self.cancel(key)
                self.wait(over)
        if key not in self.results:
            self.cancel(key)
            raise GaveUp(self._loss(session))
        result = self.results[key]
        verdict = result.code.status, result.message
        if not self.wait(lambda: _verdict(view.events) == verdict, _STRAGGLERS):
            view.event(Event(view.events[-1].time if view.events else 0.0, *verdict))
        return result

    def _loss(self, session: str) -> str:
        if self._beat.session != session:
            return "the monitor has restarted, and does not know the goal"
        patience = _SILENCES * self._beat.timeout
        if time.monotonic() > self._heard + patience:
            return "the monitor has fallen silent. Performers stop by themselves when they lose it"
        if not self.events and self._heard > self._sent + patience:
            return "the monitor has not acknowledged the goal, which may have been lost on its way"
        return ""

    def _show(self, view: LiveView, event: Event) -> None:
        view.event(event)
        if event.kind is EventKind.STARTED and (name := event.performer) not in self._watched:
            self._watched.add(name)
            self.node.create_subscription(
                ExecuteStep.Impl.FeedbackMessage,
                f"{name}/execute_step/_action/feedback",
                lambda message: view.step(name, message.feedback.progress),
                FLEETING,
            )

    def _on_beat(self, beat: msg.MonitorHeartbeat) -> None:
        self._beat, self._heard = beat, time.monotonic()


def _verdict(events: list[Event]) -> tuple[EventKind, str] | None:
    return next(((e.kind, e.message) for e in reversed(events) if e.kind in _VERDICTS), None)
