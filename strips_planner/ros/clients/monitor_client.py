"""Reading the status of a running monitor, and giving it orders."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from std_srvs.srv import Trigger

import strips_planner.msg as msg
from strips_planner.execution.events import Event
from strips_planner.execution.status import Status
from strips_planner.model.errors import GaveUp, InputError
from strips_planner.ros.clients.goal_client import GoalClient
from strips_planner.ros.conversions.goals import from_status
from strips_planner.ros.managed import FLEETING, LATCHED
from strips_planner.srv import CancelGoals

NODE = "execution_monitor"
_SILENCES = 5  # liveness timeouts before the monitor is given up: fewer mistake a stall for death


class MonitorClient(GoalClient):
    """A client of the monitor. Each call waits up to `seconds` for it, then raises `GaveUp`."""

    def __init__(self, namespace: str, seconds: float) -> None:
        super().__init__(namespace)
        self._seconds = seconds
        self._status = msg.MonitorStatus()
        self._beat, self._heard = msg.MonitorHeartbeat(), 0.0
        self.node.create_subscription(msg.MonitorStatus, "monitor_status", self._on_status, LATCHED)
        self.node.create_subscription(
            msg.MonitorHeartbeat, "monitor_heartbeat", self._on_beat, FLEETING
        )

    @property
    def faults(self) -> dict[str, str]:
        """The nodes that have been heard to have a fault."""
        return {name: fault for name, fault in self.health.items() if fault}

    @property
    def silent(self) -> bool:
        return time.monotonic() > self._heard + self._patience

    @property
    def _patience(self) -> float:
        return float(_SILENCES * self._beat.timeout)

    def status(self) -> Status:
        """The status, once the monitor has also been heard to be alive, and to tell its faults."""
        self.expect(
            NODE,
            lambda: self._status.state and self._beat.session and NODE in self.health,
            self._seconds,
        )
        return from_status(self._status)

    def order(self, name: str) -> str:
        """Call `pause` or `resume`. Returns any warning."""
        return str(self._call(Trigger, name).message)

    def cancel_goals(self, ids: Sequence[str]) -> list[str]:
        """Cancel these goals, or all, and wait until they have ended. Returns their whole ids."""
        reply = self._call(CancelGoals, "cancel", ids=ids)
        if not reply.success:
            raise InputError(f"nothing was canceled: {reply.message}")
        ending = set(reply.canceling)
        self.wait(lambda: self.silent or ending.isdisjoint(g.id for g in self._status.goals))
        if self.silent:
            raise GaveUp("the monitor fell silent. Performers stop by themselves when they lose it")
        return list(reply.canceling)

    def watch(
        self,
        show: Callable[[Event], object],
        tell: Callable[[str], object],
        over: Callable[[], bool],
    ) -> None:
        """Show events until it is `over`, through any restart of the monitor. None are kept."""
        self.on_event = show
        session, silent = self._beat.session, False
        while not over():
            self.wait(lambda: self.events or over(), 0.5)
            self.events.clear()
            if self._beat.session != session:
                tell("the monitor has restarted")
            elif self.silent != silent:
                tell("the monitor is heard again" if silent else "the monitor has fallen silent")
            session, silent = self._beat.session, self.silent

    def _call(self, kind: Any, name: str, **fields: object) -> Any:
        """The reply, once the status that came of the call has had time to arrive too."""
        client = self.node.create_client(kind, f"{NODE}/{name}")
        self.status()
        self.expect(NODE, client.service_is_ready, self._seconds)
        reply = client.call_async(kind.Request(**fields))
        self.expect(NODE, reply.done, self._seconds)
        for _ in range(2):  # the first may have been on its way
            self.expect(NODE, self._next_beat(), self._seconds)
        return reply.result()

    def _next_beat(self) -> Callable[[], bool]:
        latest = self._beat
        return lambda: self._beat is not latest

    def _on_status(self, status: msg.MonitorStatus) -> None:
        self._status = status

    def _on_beat(self, beat: msg.MonitorHeartbeat) -> None:
        self._beat, self._heard = beat, time.monotonic()
