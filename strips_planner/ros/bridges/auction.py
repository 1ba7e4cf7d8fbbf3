"""The requester's side of PlanSys2's auction of actions: a state machine with no ROS inside.

A node bids for a request, and runs it once confirmed. It never acknowledges a cancel, so only its
status, which it sends once a second, tells that it has stopped or has gone.
"""

import math
from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from strips_planner.model.facts import Call, show
from strips_planner.model.world import Ending, Retry, StepCommand, StepOutcome

_AGAIN = 1.0  # steady seconds between requests, and between cancels
_SILENCE = 3.5  # steady seconds without a word, in which a node misses three statuses
_WARM_UP = 2.5  # steady seconds in which every node that is at work says so
_CROSSING = 0.5  # steady seconds by which a status may overtake the finish that was sent with it
_REMEMBERED = 1000  # requests whose late bids are still rejected


class Kind(IntEnum):
    """The types of `plansys2_msgs/ActionExecution`."""

    REQUEST = 1
    RESPONSE = 2
    CONFIRM = 3
    REJECT = 4
    FEEDBACK = 5
    FINISH = 6
    CANCEL = 7


class HubMessage(NamedTuple):
    """A message on `actions_hub`. Jazzy's have no `request` and no `duration`."""

    kind: int
    node: str
    call: Call
    request: str = ""
    duration: float = 0.0
    success: bool = False
    completion: float = 0.0
    status: str = ""


class Feedback(NamedTuple):
    """How far an attempt is, and what it waits for."""

    attempt: str
    progress: float
    waiting: str = ""


@dataclass
class _Node:
    """An action node, as it has shown itself."""

    heard: float
    action: str = ""
    arguments: tuple[str, ...] = ()
    """Those that it is specialised in. An empty one is any."""
    running: bool = False
    streak: int = 0
    """The statuses in a row that have said so, since it last got or ended a step of ours."""
    ours: bool = False
    """Whether it has ever had one."""
    latest: HubMessage | None = None
    """Its latest feedback, which tells what to cancel."""
    canceled: float = -math.inf

    def serves(self, call: Call) -> bool:
        pairs = zip(self.arguments, call[1:], strict=False)
        return self.action == call[0] and all(own in ("", given) for own, given in pairs)


@dataclass
class _Lot:
    """A step that is on offer, or has gone to `node`."""

    command: StepCommand
    offered: float
    sent: float = -math.inf
    node: str = ""
    stopping: bool = False
    seen_running: bool = False
    doubted: bool = False
    """Whether its node has been silent."""
    rested: float = math.inf
    """When its node was found to be running it no more."""

    def message(self, kind: Kind, node: str) -> HubMessage:
        return HubMessage(
            kind, node, self.command.call, self.command.attempt, self.command.duration
        )

    def concerns(self, message: HubMessage) -> bool:
        return message.call == self.command.call and message.request in ("", self.command.attempt)


type Output = HubMessage | Feedback | StepOutcome


class Auction:
    """Steps on the hub. Each is confirmed to one node, once, and gets one `StepOutcome`."""

    def __init__(self, requester: str, now: float) -> None:
        self.alone = True
        """Whether PlanSys2's own executor is absent. If not, no node at work is ours to stop."""
        self._requester, self._began, self._now = requester, now, now
        self._nodes: dict[str, _Node] = {}
        self._lots: dict[str, _Lot] = {}
        self._asked: deque[Call] = deque(maxlen=_REMEMBERED)
        self._outputs: list[Output] = []

    @property
    def actions(self) -> list[str]:
        return sorted({node.action for node in self._live().values()} - {""})

    def obstacles(self) -> list[str]:
        """Why no step should be taken on."""
        if not self.alone:
            return ["PlanSys2's executor uses the same 'actions_hub'"]
        if self._now < self._began + _WARM_UP or not self._nodes:
            return ["no PlanSys2 action node has been heard on 'performers_status'"]
        return [
            f"'{name}' is running an action that was not sent from here" for name in self._strays()
        ]

    def silent(self, performer: str) -> list[str]:
        """The nodes that have a step of this performer, and may be doing anything."""
        lots = [lot for lot in self._lots.values() if lot.command.performer == performer]
        return [lot.node for lot in lots if lot.node and lot.node not in self._live()]

    def start(self, command: StepCommand) -> None:
        self._lots[command.attempt] = _Lot(command, self._now)
        self._asked.append(command.call)

    def stop(self, attempt: str) -> None:
        if not (lot := self._lots.get(attempt)):
            return
        if not lot.node:
            self._end(lot, Ending.CANCELED, refused=True)
        elif not lot.stopping:
            lot.stopping, lot.sent = True, -math.inf

    def status(self, name: str, running: bool, action: str, arguments: tuple[str, ...]) -> None:
        node = self._heard(name)
        node.action, node.arguments = action.lower(), tuple(map(str.lower, arguments))
        node.streak, node.running = (node.streak + 1 if running == node.running else 1), running
        if not (lot := self._lot_of(name)):
            return
        lot.seen_running |= running
        if running:
            lot.rested = math.inf
        elif lot.seen_running or node.streak > 1:  # the first may be older than the confirmation
            lot.rested = min(lot.rested, self._now)

    def hear(self, message: HubMessage) -> None:
        lot = self._lot_of(message.node)
        lot = lot if lot and lot.concerns(message) else None
        match message.kind:
            case Kind.RESPONSE:
                self._heard(message.node)
                self._answer(message)
            case Kind.FEEDBACK:
                self._heard(message.node).latest = message
                if lot and 0 <= message.completion <= 1:
                    self._outputs.append(Feedback(lot.command.attempt, message.completion))
            case Kind.FINISH if lot and message.success:
                self._end(lot, Ending.SUCCEEDED, message.status)
            case Kind.FINISH if lot:
                ending = Ending.CANCELED if lot.stopping else Ending.FAILED
                self._end(
                    lot,
                    ending,
                    f"'{lot.node}' failed" + f": {message.status}" * bool(message.status),
                )

    def tick(self, now: float) -> list[Output]:
        """Follow every step. Returns all that is to be sent and told."""
        self._now = now
        for lot in list(self._lots.values()):
            if lot.node:
                self._follow(lot)
            elif now >= lot.sent + _AGAIN:
                self._offer(lot)
        for name, node in self._strays().items():
            if self.alone and now >= max(node.canceled + _AGAIN, self._began + _WARM_UP):
                last, node.canceled = node.latest or HubMessage(0, name, (node.action,)), now
                self._outputs.append(HubMessage(Kind.CANCEL, name, last.call, last.request))
        outputs, self._outputs = self._outputs, []
        return outputs

    def _offer(self, lot: _Lot) -> None:
        call, attempt = lot.command.call, lot.command.attempt
        able = {name: node for name, node in self._live().items() if node.serves(call)}
        if not able and self._now > lot.offered + _SILENCE:
            message = f"no PlanSys2 action node bids for {show(call)}"
            self._end(lot, Ending.FAILED, message, refused=True, retry=Retry.LATER)
            return
        if lot.sent > -math.inf:
            busy = [name for name, node in able.items() if node.running or self._lot_of(name)]
            waiting = f"'{busy[0]}' to be free" if busy else "a bid from a PlanSys2 action node"
            self._outputs.append(Feedback(attempt, 0.0, waiting))
            # On Jazzy, a node whose bid was never answered bids no more until it is rejected.
            self._outputs += [lot.message(Kind.REJECT, name) for name in able if name not in busy]
        lot.sent = self._now
        self._outputs.append(lot.message(Kind.REQUEST, self._requester))

    def _answer(self, bid: HubMessage) -> None:
        lot = next((lot for lot in self._lots.values() if not lot.node and lot.concerns(bid)), None)
        if lot and not self._lot_of(bid.node):
            lot.node, self._nodes[bid.node].streak = bid.node, 0
            self._outputs += [
                lot.message(Kind.CONFIRM, bid.node),
                Feedback(lot.command.attempt, 0.0),
            ]
        elif bid.call in self._asked:
            self._outputs.append(bid._replace(kind=Kind.REJECT))

    def _follow(self, lot: _Lot) -> None:
        lot.doubted |= lot.node not in self._live()
        if self._now < lot.rested + _CROSSING:
            if lot.stopping and self._now >= lot.sent + _AGAIN:
                lot.sent = self._now
                self._outputs.append(lot.message(Kind.CANCEL, lot.node))
        elif lot.stopping:
            self._end(lot, Ending.CANCELED)
        elif lot.seen_running and not lot.doubted:
            self._end(lot, Ending.INTERRUPTED, f"'{lot.node}' was deactivated or restarted")
        else:
            self._end(lot, Ending.FAILED, f"'{lot.node}' is not running it, and gave no result")

    def _end(
        self,
        lot: _Lot,
        ending: Ending,
        message: str = "",
        refused: bool = False,
        retry: Retry = Retry.USUAL,
    ) -> None:
        del self._lots[lot.command.attempt]
        if lot.node:
            node = self._nodes[lot.node]
            node.streak, node.running, node.latest, node.ours = 0, False, None, True
        self._outputs.append(StepOutcome(lot.command.attempt, ending, 0.0, message, refused, retry))

    def _heard(self, name: str) -> _Node:
        node = self._nodes.setdefault(name, _Node(self._now))
        node.heard = self._now
        return node

    def _live(self) -> dict[str, _Node]:
        return {
            name: node for name, node in self._nodes.items() if self._now <= node.heard + _SILENCE
        }

    def _lot_of(self, name: str) -> _Lot | None:
        return next((lot for lot in self._lots.values() if name and lot.node == name), None)

    def _strays(self) -> dict[str, _Node]:
        """The nodes at work for someone else, such as a bridge that has died.

        One status that comes just after a step of ours may be older than that step's finish.
        """
        return {
            name: node
            for name, node in self._live().items()
            if node.running and not self._lot_of(name) and (node.streak > 1 or not node.ours)
        }
