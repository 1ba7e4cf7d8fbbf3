"""The `plansys2_bridge` node: performers whose steps are done by PlanSys2's action nodes."""

from typing import Any

from strips_planner.model.errors import InputError
from strips_planner.model.world import StepCommand, StepOutcome
from strips_planner.ros.bridges.auction import Auction, Feedback, HubMessage
from strips_planner.ros.managed import Managed
from strips_planner.ros.runtime import config
from strips_planner.ros.steps import StepServer

_HUB, _DEPTH = "actions_hub", 100
_EXECUTOR = "executor"  # the name of PlanSys2's own


class BridgeNode(Managed):
    """A `StepServer` for each performer that the config file lists under `plansys2`."""

    def load(self) -> None:
        self._performers = config.read(self).plansys2
        if not self._performers:
            raise InputError("the config file lists no performer under 'plansys2'")
        try:
            from plansys2_msgs.msg import ActionExecution, ActionPerformerStatus  # noqa: PLC0415
        except ImportError as error:
            raise InputError(f"{error}; source the workspace that has PlanSys2") from None
        self._message, self._status = ActionExecution, ActionPerformerStatus
        self._has_ids = "request_id" in ActionExecution.get_fields_and_field_types()

    def start(self) -> None:
        self._auction = Auction(self.get_name(), self.awake)
        self._servers = {
            n: StepServer(self, n, self._begin, self._cancel) for n in self._performers
        }
        self._owners: dict[str, StepServer] = {}
        self._hub = self.create_publisher(self._message, _HUB, _DEPTH)
        self.create_subscription(self._message, _HUB, self._on_hub, _DEPTH)
        self.create_subscription(self._status, "performers_status", self._on_status, _DEPTH)

    def tick(self) -> None:
        auction, peers = self._auction, self.get_publishers_info_by_topic(self._hub.topic_name)
        auction.alone = all(each.node_name != _EXECUTOR for each in peers)
        self._act()
        for name, server in self._servers.items():
            server.actions = auction.actions
            server.tick(ready=not auction.obstacles(), accountable=not auction.silent(name))

    def stop(self) -> None:
        for server in self._servers.values():
            server.halt()

    def stopped(self) -> bool:
        return not self._owners

    def faults(self) -> list[str]:
        silent = [node for name in self._servers for node in self._auction.silent(name)]
        return [
            *self._auction.obstacles(),
            *(f"'{node}' has gone silent with a step that may be running" for node in silent),
            *(fault for server in self._servers.values() for fault in server.faults()),
        ]

    def _begin(self, command: StepCommand) -> None:
        self._owners[command.attempt] = self._servers[command.performer]
        self._auction.start(command)
        self._act()

    def _cancel(self, attempt: str) -> None:
        self._auction.stop(attempt)
        self.executor.create_task(self._act)  # the cancel has to be accepted before its goal ends

    def _on_status(self, status: Any) -> None:
        running, arguments = status.state == status.RUNNING, tuple(status.specialized_arguments)
        self._auction.status(status.node_name, running, status.action, arguments)

    def _on_hub(self, heard: Any) -> None:
        call = heard.action.lower(), *map(str.lower, heard.arguments)
        request = heard.request_id if self._has_ids else ""
        outcome = heard.success, heard.completion, heard.status
        self._auction.hear(HubMessage(heard.type, heard.node_id, call, request, 0.0, *outcome))
        self._act()

    def _act(self) -> None:
        for output in self._auction.tick(self.awake):
            match output:
                case HubMessage():
                    self._hub.publish(self._to_message(output))
                case Feedback(attempt, progress, waiting):
                    self._owners[attempt].progress(attempt, progress, waiting)
                case StepOutcome():
                    self._owners.pop(output.attempt).conclude(output)

    def _to_message(self, sent: HubMessage) -> Any:
        action, *arguments = sent.call
        message = self._message(type=int(sent.kind), node_id=sent.node)
        message.action, message.arguments = action, arguments
        if self._has_ids:
            message.request_id = sent.request
        if hasattr(message, "planned_duration"):
            message.planned_duration = float(sent.duration)
        return message
