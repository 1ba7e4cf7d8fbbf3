"""Sending goals to a running system from a script, and following what it does."""

import math
import time
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.validate_namespace import validate_namespace

import strips_planner.msg as msg
from strips_planner.action import AchieveGoal
from strips_planner.execution.events import Event, GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Mode
from strips_planner.model.errors import GaveUp, InputError, require_known
from strips_planner.model.world import Ending
from strips_planner.ros.conversions import goals
from strips_planner.ros.conversions.convert import from_event
from strips_planner.ros.runtime.actions import Client
from strips_planner.ros.runtime.health import faults_in


class GoalClient:
    """A client of `achieve_goal` in a ROS context of its own, which spins only in `wait`."""

    def __init__(self, namespace: str = "") -> None:
        try:
            validate_namespace("/" + namespace.removeprefix("/"))
        except InvalidNamespaceException as error:
            raise InputError(str(error)) from None
        self._context = rclpy.Context()
        options = rclpy.SignalHandlerOptions.NO
        rclpy.init(args=[], context=self._context, signal_handler_options=options)
        self.node = rclpy.create_node(
            f"goal_client_{uuid4().hex[:8]}",
            namespace=namespace,
            context=self._context,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.events: list[Event] = []
        self.on_event: Callable[[Event], object] | None = None
        self.results: dict[str, GoalResult] = {}
        self.plans: dict[str, str] = {}
        """What each dry run found, as the text of a plan file."""
        self.health: dict[str, str] = {}
        """Each node of the namespace that has reported, and its faults, which are empty if none."""
        self._goals = Client(self.node, AchieveGoal, "achieve_goal", self._on_result)
        self.node.create_subscription(msg.ExecutionEvent, "execution_events", self._on_event, 1000)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()
        rclpy.shutdown(context=self._context)

    def ready(self, *nodes: str) -> bool:
        """Whether the monitor takes goals, and it and these nodes report no fault."""
        healthy = all(self.health.get(name) == "" for name in ("execution_monitor", *nodes))
        return healthy and bool(self._goals.server_is_ready())

    def send(
        self,
        goal: str,
        on_feedback: Callable[[Any], None] | None = None,
        *,
        mode: str = Mode.REPLACE,
        plan: str = "",
        partial: bool = False,
        dry_run: bool = False,
    ) -> str:
        """Send a goal, and return its id, under which its result will stand in `results`."""
        require_known("mode", mode, list(Mode))
        key = uuid4().hex
        request = goals.to_goal(Achieve(key, goal, Mode(mode), plan, partial, dry_run))
        self._goals.send(key, request, on_feedback, bytes.fromhex(key))
        return key

    def cancel(self, key: str) -> None:
        self._goals.cancel(key)

    def wait(self, condition: Callable[[], object], seconds: float = math.inf) -> bool:
        """Spin until the condition holds, and say whether it did in time."""
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                return False
            self._executor.spin_once(0.2)
        return True

    def expect(self, node: str, condition: Callable[[], object], seconds: float) -> None:
        """Wait for a sign of a node, or raise `GaveUp` with what is known of it."""
        if self.wait(condition, seconds):
            return
        here = self.node.get_namespace()
        problem = f"no {node} answered in the namespace {here} within {seconds:g} s"
        found = {space for name, space in self.node.get_node_names_and_namespaces() if name == node}
        if self.health.get(node):
            raise GaveUp(f"{problem}: {self.health[node]}")
        if others := sorted(found - {here}):
            raise GaveUp(f"{problem}; try --namespace {' or '.join(others)}")
        raise GaveUp(f"{problem}. Are the nodes running, with the same ROS_DOMAIN_ID?")

    def _on_result(self, key: str, ending: Ending, result: AchieveGoal.Result | None) -> None:
        result = result or AchieveGoal.Result(message="the monitor does not know the goal")
        self.results[key] = goals.from_result(key, result)
        if result.code == ResultCode.PLANNED:
            self.plans[key] = result.plan_text

    def _on_event(self, event: msg.ExecutionEvent) -> None:
        self.events.append(from_event(event))
        if self.on_event:
            self.on_event(self.events[-1])

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        self.health |= faults_in(report, self.node.get_namespace())
