"""Goals that a step sends to someone else's action server, and what became of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event as Flag
from typing import Any
from uuid import uuid4

from action_msgs.msg import GoalStatus, GoalStatusArray

from strips_planner.model.world import Ending
from strips_planner.ros.actions import Client
from strips_planner.ros.convert import from_stamp
from strips_planner.ros.fields import topic
from strips_planner.ros.managed import LATCHED, Managed

_WAIT = 3.0  # steady seconds for which a goal waits for its server to appear
_ASK_AGAIN = 2.0
_OPEN = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING


@dataclass
class Errand:
    """`done` is set once the server is known not to be working on the goal."""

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
    """A goal whose server vanishes stays open, since the robot may still be moving.

    When a server is back, the goal is canceled and asked for. One that restarted knows nothing
    of it, and that ends it.
    """

    def __init__(self, node: Managed, kind: Any, name: str) -> None:
        self._owner, self._kind, self.name = node, kind, node.resolve_topic_name(topic(name))
        super().__init__(node, kind, self.name, self._on_answer)
        self._errands: dict[str, Errand] = {}
        self._status = f"{self.name}/_action/status"
        node.create_subscription(GoalStatusArray, self._status, self._on_status, LATCHED)

    @property
    def accountable(self) -> bool:
        """Whether it can tell what its goals are doing."""
        return not any(errand.doubted for errand in self._errands.values())

    def faults(self) -> list[str]:
        if not self.accountable:
            return [f"the action server '{self.name}' was lost with a goal that may be running"]
        kind = self._kind.__name__
        return [] if self.server_is_ready() else [f"no {kind} action server at '{self.name}'"]

    def add(self, errand: Errand) -> None:
        errand.since = self._owner.awake
        self._errands[uuid4().hex] = errand
        self.review()

    def review(self) -> None:
        """Call it on each tick, and after a cancel."""
        for tag, errand in list(self._errands.items()):
            if errand.servers is None:
                self._dispatch(tag, errand)
            else:
                self._follow(tag, errand, errand.servers)

    def _dispatch(self, tag: str, errand: Errand) -> None:
        if errand.canceled():
            self._finish(tag, Ending.CANCELED, None, "was not asked")
        elif self.server_is_ready() and (servers := self._servers()):
            errand.servers = servers
            self.send(tag, errand.goal, goal_id=bytes.fromhex(tag))
        elif self._owner.awake > errand.since + _WAIT:
            self._finish(tag, Ending.FAILED, None, "is missing")

    def _follow(self, tag: str, errand: Errand, former: frozenset[bytes]) -> None:
        servers, call = self._servers(), self._calls[tag]
        errand.doubted |= not servers >= former
        wanted = not (errand.canceled() or errand.doubted)
        if wanted or self._owner.awake < errand.asked + _ASK_AGAIN or not self.server_is_ready():
            return
        errand.asked = self._owner.awake
        self.cancel(tag)
        if errand.doubted and call.handle:
            call.handle.get_result_async().add_done_callback(lambda r: self._ended(tag, r))
        elif errand.doubted and servers.isdisjoint(former):
            self._end(tag, Ending.FAILED, None)

    def _servers(self) -> frozenset[bytes]:
        found = self._owner.get_publishers_info_by_topic(self._status)
        return frozenset(bytes(each.endpoint_gid) for each in found)

    def _on_status(self, report: GoalStatusArray) -> None:
        goals = {bytes(each.goal_info.goal_id.uuid).hex(): each for each in report.status_list}
        accepted = {tag: from_stamp(each.goal_info.stamp) for tag, each in goals.items()}
        strangers = [t for t in goals.keys() - self._errands.keys() if goals[t].status in _OPEN]
        for tag in goals.keys() & self._errands.keys():
            self._errands[tag].overtaken = any(accepted[t] >= accepted[tag] for t in strangers)

    def _on_answer(self, tag: str, ending: Ending, result: Any) -> None:
        lost = self._errands[tag].doubted
        self._finish(tag, ending, result, "has restarted" if lost else "rejected the goal")

    def _finish(self, tag: str, ending: Ending, result: Any, trouble: str) -> None:
        errand = self._errands.pop(tag)
        errand.ending, errand.result = ending, result
        errand.trouble = trouble if result is None else ""
        errand.done.set()
