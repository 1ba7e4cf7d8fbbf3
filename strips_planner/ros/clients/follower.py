"""Following one goal for a person at a terminal."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from strips_planner.action import ExecuteStep
from strips_planner.execution.events import Event, EventKind, GoalResult
from strips_planner.model.errors import GaveUp
from strips_planner.ros.clients.monitor_client import NODE, MonitorClient
from strips_planner.ros.managed import FLEETING
from strips_planner.views.events import VERDICTS
from strips_planner.views.live_view import LiveView

_STRAGGLERS = 1.0  # seconds that the last events may trail the result, or be waited for in vain


class Follower(MonitorClient):
    """A goal client that gives up on a monitor whose heartbeat stops or changes session."""

    def __init__(self, namespace: str, seconds: float) -> None:
        super().__init__(namespace, seconds)
        self._sent = 0.0
        self._watched: set[str] = set()

    def find(self) -> None:
        self.expect(
            NODE, lambda: self._beat.session and self._goals.server_is_ready(), self._seconds
        )

    def pursue(
        self, goal: str, view: LiveView, interrupted: Callable[[], bool], **options: Any
    ) -> GoalResult:
        """Show a goal to its end. A lost monitor raises `GaveUp`; other errors cancel first."""

        def on_feedback(message: Any) -> None:
            news = message.feedback
            view.plan(news.kernel, news.steps, news.replans, news.waiting)

        self.on_event = None if options.get("dry_run") else partial(self._show, view)
        self._sent = time.monotonic()
        session, key = self._beat.session, self.send(goal, on_feedback, **options)
        view.goal_id = key

        def over() -> bool:
            return key in self.results or bool(self._loss(session, key))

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
            raise GaveUp(self._loss(session, key))
        result = self.results[key]
        if self.on_event and not self.wait(lambda: _has_ended(key, view.events), _STRAGGLERS):
            last = view.events[-1].time if view.events else 0.0
            view.event(Event(last, result.code.status, result.message, goal_id=key))
        return result

    def _loss(self, session: str, key: str) -> str:
        if self._beat.session != session:
            return "the monitor has restarted. 'strips-planner status' lists the goals that it kept"
        if self.silent:
            return "the monitor has fallen silent. Performers stop by themselves when they lose it"
        if self._goals.unanswered(key) and self._heard > self._sent + self._patience:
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


def _has_ended(key: str, events: list[Event]) -> bool:
    return any(event.kind in VERDICTS and event.goal_id == key for event in reversed(events))
