"""Goals that a step sends to someone else's action server, and what became of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event as Flag
from typing import Any
from uuid import uuid4

from action_msgs.msg import GoalStatus, GoalStatusArray

from strips_planner.model.world import Ending
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.conversions.fields import topic
from strips_planner.ros.managed import LATCHED, Managed
from strips_planner.ros.runtime.actions import Client

_WAIT = 3.0  # steady seconds for a goal's server to appear: more is slower to tell of a missing one
_ASK_AGAIN = 2.0  # steady seconds between cancels: less sooner repairs a lost one, but floods
_OPEN = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING


@dataclass
class ActionCall:
    """A goal and its result. `done` is set once the server is known not to be working on it."""

    goal: Any
    canceled: Callable[[], bool]
    done: Flag = field(default_factory=Flag)
    ending: Ending = Ending.FAILED
    result: Any = None
    trouble: str = ""
    """Why there is no result."""
    since: float = 0.0
    servers: frozenset[bytes] | None = None
    """Who served the action when the goal was sent."""
    doubted: bool = False
    asked: float = -math.inf
    overtaken: bool = False
    """Whether the server has a newer goal of someone else's. Nav2 then aborts this one."""


class RemoteServer(Client):
    """A client of someone else's action server, which may vanish and restart.

    A goal then stays open, since the robot may still be moving. When a server is back, the goal is
    canceled and asked for. One that restarted knows nothing of it, and that ends it.
    """

    def __init__(self, node: Managed, kind: Any, name: str) -> None:
        self._owner, self._kind, self.name = node, kind, node.resolve_topic_name(topic(name))
        super().__init__(node, kind, self.name, self._on_answer)
        self._unfinished: dict[str, ActionCall] = {}
        self._status = f"{self.name}/_action/status"
        node.create_subscription(GoalStatusArray, self._status, self._on_status, LATCHED)

    @property
    def accountable(self) -> bool:
        """Whether it can tell what its goals are doing."""
        return not any(call.doubted for call in self._unfinished.values())

    def faults(self) -> list[str]:
        if not self.accountable:
            return [f"the action server '{self.name}' was lost with a goal that may be running"]
        kind = self._kind.__name__
        return [] if self.server_is_ready() else [f"no {kind} action server at '{self.name}'"]

    def add(self, call: ActionCall) -> None:
        call.since = self._owner.awake
        self._unfinished[uuid4().hex] = call
        self.review()

    def review(self) -> None:
        """Send the waiting goals and follow the rest. Call it each tick and after a cancel."""
        for tag, call in list(self._unfinished.items()):
            if call.servers is None:
                self._dispatch(tag, call)
            else:
                self._follow(tag, call, call.servers)

    def _dispatch(self, tag: str, call: ActionCall) -> None:
        if call.canceled():
            self._finish(tag, Ending.CANCELED, None, "was not asked")
        elif self.server_is_ready() and (servers := self._servers()):
            call.servers = servers
            self.send(tag, call.goal, goal_id=bytes.fromhex(tag))
        elif self._owner.awake > call.since + _WAIT:
            self._finish(tag, Ending.FAILED, None, "is missing")

    def _follow(self, tag: str, call: ActionCall, former: frozenset[bytes]) -> None:
        servers, handle = self._servers(), self._calls[tag].handle
        call.doubted |= not servers >= former
        wanted = not (call.canceled() or call.doubted)
        if wanted or self._owner.awake < call.asked + _ASK_AGAIN or not self.server_is_ready():
            return
        call.asked = self._owner.awake
        self.cancel(tag)
        if call.doubted and handle:
            handle.get_result_async().add_done_callback(lambda r: self._ended(tag, r))
        elif call.doubted and servers.isdisjoint(former):
            self._end(tag, Ending.FAILED, None)

    def _servers(self) -> frozenset[bytes]:
        found = self._owner.get_publishers_info_by_topic(self._status)
        return frozenset(bytes(each.endpoint_gid) for each in found)

    def _on_status(self, report: GoalStatusArray) -> None:
        goals = {bytes(each.goal_info.goal_id.uuid).hex(): each for each in report.status_list}
        accepted = {tag: from_stamp(each.goal_info.stamp) for tag, each in goals.items()}
        strangers = [t for t in goals.keys() - self._unfinished.keys() if goals[t].status in _OPEN]
        for tag in goals.keys() & self._unfinished.keys():
            self._unfinished[tag].overtaken = any(accepted[t] >= accepted[tag] for t in strangers)

    def _on_answer(self, tag: str, ending: Ending, result: Any) -> None:
        lost = self._unfinished[tag].doubted
        self._finish(tag, ending, result, "has restarted" if lost else "rejected the goal")

    def _finish(self, tag: str, ending: Ending, result: Any, trouble: str) -> None:
        call = self._unfinished.pop(tag)
        call.ending, call.result = ending, result
        call.trouble = trouble if result is None else ""
        call.done.set()
