"""Actions served and called through callbacks, so that nothing blocks and nothing polls."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import uuid4

from action_msgs.msg import GoalInfo, GoalStatus
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.action.client import ClientGoalHandle
from rclpy.action.server import GoalEvent, ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future

from strips_planner.model.world import Ending

# Every status message lists all the goals whose results are kept. The fraction keeps the expiry
# off the ticks of a simulated clock, on which rcl's timer would spin.
_RESULTS_KEPT = 10.0007

_ENDINGS = {
    GoalStatus.STATUS_SUCCEEDED: Ending.SUCCEEDED,
    GoalStatus.STATUS_CANCELED: Ending.CANCELED,
}


class Server(ActionServer):
    """An action server that accepts every goal, and holds it until `end`.

    A rejection would carry no reason, and an `execute` coroutine that awaited the end would keep
    Jazzy's executor spinning.
    """

    def __init__(
        self,
        node: Node,
        kind: Any,
        name: str,
        on_goal: Callable[[str, Any], None],
        on_cancel: Callable[[str], None],
    ) -> None:
        self._open: dict[str, ServerGoalHandle] = {}
        self._results: dict[str, tuple[Ending, Any]] = {}
        self._on_goal, self._on_cancel = on_goal, on_cancel
        super().__init__(
            node,
            kind,
            name,
            self._conclude,
            cancel_callback=self._cancel,
            result_timeout=_RESULTS_KEPT,
        )

    def notify_execute(self, goal_handle: ServerGoalHandle, execute_callback: object) -> None:
        key = _key(goal_handle)
        self._open[key] = goal_handle
        self._on_goal(key, goal_handle.request)

    def feedback(self, key: str, feedback: Any) -> None:
        if key in self._open:
            self._open[key].publish_feedback(feedback)

    def end(self, key: str, ending: Ending, result: Any) -> None:
        """End a goal. It is aborted, not canceled, unless its client asked for that."""
        if handle := self._open.pop(key, None):
            self._results[key] = ending, result
            super().notify_execute(handle, self._conclude)

    def mark_canceled(self, key: str) -> None:
        """Let a goal end as canceled, though that was asked for by another way than its action."""
        if (handle := self._open.get(key)) and not handle.is_cancel_requested:
            handle._update_state(GoalEvent.CANCEL_GOAL)

    def abort_all(self, result: Any) -> None:
        for key in list(self._open):
            self.end(key, Ending.FAILED, result)

    def _conclude(self, handle: ServerGoalHandle) -> Any:
        ending, result = self._results.pop(_key(handle))
        if ending is Ending.SUCCEEDED:
            handle.succeed()
        elif ending is Ending.CANCELED and handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    def _cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if (key := _key(handle)) in self._open:
            self._on_cancel(key)
        return CancelResponse.ACCEPT


@dataclass
class _Call:
    reply: Future
    """To the goal request, and then to the result request."""
    handle: ClientGoalHandle | None = None
    canceled: bool = False
    unlisted_since: float | None = None


class Client(ActionClient):
    """An action client that calls `on_end` once for each goal, with no result if it was lost."""

    def __init__(
        self, node: Node, kind: Any, name: str, on_end: Callable[[str, Ending, Any], None]
    ) -> None:
        super().__init__(node, kind, name)
        self._calls: dict[str, _Call] = {}
        self._on_end = on_end

    def send(
        self,
        tag: str,
        goal: Any,
        on_feedback: Callable[[Any], None] | None = None,
        goal_id: bytes | None = None,
    ) -> None:
        given = GoalInfo().goal_id
        given.uuid = list(goal_id or uuid4().bytes)
        reply = self.send_goal_async(goal, on_feedback, given)
        self._calls[tag] = _Call(reply)
        reply.add_done_callback(partial(self._answered, tag))

    def cancel(self, tag: str) -> None:
        """Cancel a goal, now or as soon as it has been accepted."""
        if call := self._calls.get(tag):
            call.canceled = True
            if call.handle:
                call.handle.cancel_goal_async()

    def cancel_all(self) -> None:
        for tag in self._calls:
            self.cancel(tag)

    def unanswered(self, tag: str) -> bool:
        return tag in self._calls and self._calls[tag].handle is None

    def reconcile(self, running: Collection[str], now: float, timeout: float) -> None:
        """Give up the goals that the server's heartbeats have not listed for `timeout`."""
        for tag, call in list(self._calls.items()):
            if tag in running:
                call.unlisted_since = None
            elif call.unlisted_since is None:
                call.unlisted_since = now
            elif now - call.unlisted_since > timeout:
                self._end(tag, Ending.FAILED, None)
                call.reply.cancel()

    def _answered(self, tag: str, reply: Future) -> None:
        if tag not in self._calls:
            return
        call, handle = self._calls[tag], reply.result()
        if not handle.accepted:
            self._end(tag, Ending.FAILED, None)
            return
        call.handle, call.reply = handle, handle.get_result_async()
        call.reply.add_done_callback(partial(self._ended, tag))
        if call.canceled:
            self.cancel(tag)

    def _ended(self, tag: str, reply: Future) -> None:
        if tag in self._calls:
            status, result = reply.result().status, reply.result().result
            known = status != GoalStatus.STATUS_UNKNOWN
            self._end(tag, _ENDINGS.get(status, Ending.FAILED), result if known else None)

    def _end(self, tag: str, ending: Ending, result: Any) -> None:
        del self._calls[tag]
        self._on_end(tag, ending, result)


def _key(handle: ServerGoalHandle) -> str:
    return bytes(handle.goal_id.uuid).hex()
