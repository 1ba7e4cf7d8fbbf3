"""The monitor's side of `achieve_goal`, its services and its status, kept in the state store."""

from collections.abc import Callable, Iterable
from functools import partial

from std_srvs.srv import Trigger

import strips_planner.msg as msg
from strips_planner.action import AchieveGoal
from strips_planner.execution.events import GoalResult, Progress, ResultCode
from strips_planner.execution.messages import Cancel, Order, Pause, Resume
from strips_planner.execution.status import GoalState, Status
from strips_planner.model.errors import InputError
from strips_planner.model.world import Ending
from strips_planner.ros.conversions import goals
from strips_planner.ros.managed import LATCHED, Managed
from strips_planner.ros.runtime.actions import Server
from strips_planner.srv import CancelGoals
from strips_planner.store.goals import GoalStore

_ENDINGS = {
    ResultCode.SUCCEEDED: Ending.SUCCEEDED,
    ResultCode.PLANNED: Ending.SUCCEEDED,
    ResultCode.CANCELED: Ending.CANCELED,
}


class GoalServer:
    """Takes orders for a monitor, which it reaches by `obey` and `status`, and tells how they go.

    The services are under the monitor's name, since the simulators have a `pause` of their own.
    """

    def __init__(
        self,
        node: Managed,
        store: GoalStore | None,
        obey: Callable[..., None],
        status: Callable[[], Status],
    ) -> None:
        self._node, self._store, self._obey, self._status = node, store, obey, status
        self._told: Status | None = None
        self._progress: dict[str, Progress] = {}
        self._statuses = node.create_publisher(msg.MonitorStatus, "monitor_status", LATCHED)
        for name, order in (("pause", Pause()), ("resume", Resume())):
            node.create_service(Trigger, f"execution_monitor/{name}", partial(self._on_call, order))
        node.create_service(CancelGoals, "execution_monitor/cancel", self._on_cancel_goals)
        self._server = Server(node, AchieveGoal, "achieve_goal", self._on_goal, self._on_cancel)

    def publish_status(self) -> None:
        if (status := self._status()) != self._told:
            self._told = status
            self._statuses.publish(goals.to_status(status, self._node.now()))
            if self._node.active:
                self._forget(g.goal_id for g in status.goals if g.state is GoalState.STOPPING)

    def feedback(self, progresses: Iterable[Progress]) -> None:
        before, self._progress = self._progress, {each.goal_id: each for each in progresses}
        for key, progress in self._progress.items():
            if progress != before.get(key):
                self._server.feedback(key, goals.to_feedback(progress))

    def end(self, *results: GoalResult) -> None:
        """Give results. A goal that a shutdown ends stays in the store, as one that was cut off."""
        self._forget(each.goal_id for each in results if each.code is not ResultCode.SHUT_DOWN)
        for result in results:
            ending = _ENDINGS.get(result.code, Ending.FAILED)
            self._server.end(result.goal_id, ending, goals.to_result(result))

    def abandon(self, message: str) -> None:
        self._server.abort_all(goals.to_result(GoalResult("", ResultCode.SHUT_DOWN, message)))

    def _on_goal(self, key: str, request: AchieveGoal.Goal) -> None:
        try:
            goal = goals.from_goal(key, request)
        except InputError as error:
            self.end(GoalResult(key, ResultCode.INVALID_GOAL, str(error)))
            return
        if failure := self._node.active and self._keep(goal):
            self.end(GoalResult(key, ResultCode.WORLD_LOST, failure))
        else:
            self._obey(goal)

    def _on_cancel(self, key: str) -> None:
        self._keep(Cancel(key))
        self._obey(Cancel(key))

    def _on_call(
        self, order: Order, _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        response.success, response.message = True, self._keep(order)
        self._obey(order)
        self.publish_status()
        return response

    def _on_cancel_goals(
        self, request: CancelGoals.Request, response: CancelGoals.Response
    ) -> CancelGoals.Response:
        known = [goal.goal_id for goal in self._status().goals]
        try:
            response.canceling = [_completed(start, known) for start in request.ids] or known
        except InputError as error:
            response.message = str(error)
            return response
        self._forget(response.canceling)
        for key in response.canceling:
            self._server.mark_canceled(key)
        self._obey(*map(Cancel, response.canceling))
        self.publish_status()
        response.success = True
        return response

    def _keep(self, order: Order) -> str:
        """Store an order, or else say why that failed."""
        return self._write(lambda store: store.note(order))

    def _forget(self, keys: Iterable[str]) -> None:
        self._write(lambda store: store.drop(*keys))

    def _write(self, change: Callable[[GoalStore], None]) -> str:
        try:
            if self._store:
                change(self._store)
        except InputError as error:
            self._node.get_logger().error(str(error))
            return str(error)
        return ""


def _completed(start: str, known: list[str]) -> str:
    found = [key for key in known if start and key.startswith(start.lower())]
    if len(found) != 1:
        raise InputError(f"{len(found) or 'no'} goals have an id that starts with '{start}'")
    return found[0]
