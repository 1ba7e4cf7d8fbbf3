"""What all nodes share: the lifecycle, parameters, a steady tick and diagnostics."""

import dataclasses
import math
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, cast

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.action import ActionClient, ActionServer
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future

from strips_planner.model.errors import InputError
from strips_planner.model.world import RESET

TICK = 0.2
"""The steady seconds between two calls of `tick`, and so between heartbeats."""

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
FLEETING = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
"""For heartbeats: one that was lost is not worth sending again."""
SENSORS = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Hears reliable and best-effort drivers alike."""

_DIAGNOSTICS_PERIOD = 1.0  # seconds between repeats: less tells a newcomer sooner, for more traffic
_FLUSH_TICKS = 2  # for the last results to reach their clients: more slows every stop
_LULL = 1.0  # seconds after a reset in which messages from before it may arrive, and are not heard
_STOP_AWAITED = 20.0  # seconds before a stop that was asked for is reported to have failed
_STOPS = {
    Transition.TRANSITION_DEACTIVATE: "deactivate",
    Transition.TRANSITION_ACTIVE_SHUTDOWN: "shutdown",
}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Managed(LifecycleNode):
    """A lifecycle node whose topics, services and actions exist only while it is serving.

    Configuring calls `load`, and activating calls `start`. Deactivating calls `stop`; the node
    goes on serving until it has `stopped`, and then all that `start` created is destroyed.
    Only then does `change_state` answer.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.active = self.serving = self._loaded = False
        self.awake = 0.0
        """Steady seconds, less any long stall of this process, in which it could hear nobody."""
        self.resources = ExitStack()
        """What `load` has opened. It is closed when the node is cleaned up."""
        self.forgets = False
        """Whether it starts afresh when ROS time is set back, since its state is full of stamps."""
        self.on_reset: list[Callable[[], None]] = []
        """What `start` wants done just before that."""
        self._clock_read, self._restart_at = -math.inf, math.inf
        self._next_tick = Future()
        self._ticked = time.monotonic()
        self._reported = -_DIAGNOSTICS_PERIOD, ""
        self._failure = ""
        self._quiet = 0
        self._lasting: set[int] = set()
        self._defaults: dict[str, object] = {}
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.create_timer(TICK, self._on_tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.add_on_set_parameters_callback(self._on_parameters)
        # A transition cannot wait in rclpy, so its request does, while other callbacks go on.
        service = next(each for each in self.services if each.srv_type is ChangeState)
        self._change_state, service.callback = service.callback, self._on_change_state
        service.callback_group = MutuallyExclusiveCallbackGroup()
        service.callback_group.add_entity(service)

    def load(self) -> None:
        """Read parameters and files, or raise `InputError`."""

    def start(self) -> None:
        """Create topics, services and actions."""

    def tick(self) -> None:
        """Do periodic work. It is called on steady time while the node is serving."""

    def stop(self) -> None:
        """Begin to end all work."""

    def stopped(self) -> bool:
        return True

    def abandon(self) -> None:
        """Tell whoever waits that the process is about to exit, though it has not `stopped`."""

    def faults(self) -> list[str]:
        return []

    def now(self) -> float:
        """ROS time in seconds."""
        return float(self.get_clock().now().nanoseconds / 1e9)

    def parameter[Scalar: (bool, int, float, str)](
        self, name: str, default: Scalar, description: str
    ) -> Scalar:
        """Declare and read a parameter. A whole number will do for a float."""
        former = self._defaults.get(name, default)
        if former != default and self.get_parameter(name).value == former:
            self.undeclare_parameter(name)  # the file that gave the default may have changed
        self._defaults[name] = default
        if not self.has_parameter(name):
            about = ParameterDescriptor(description=description, dynamic_typing=True)
            self.declare_parameter(name, default, about)
        kind, value = type(default), self.get_parameter(name).value
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise InputError(f"the parameter '{name}' must be {_KINDS[kind]}, not {value!r}")
        return kind(value)

    def path(self, name: str, description: str) -> str:
        """A file that has to be named."""
        if path := self.parameter(name, "", description):
            return path
        raise InputError(f"the parameter '{name}' is not set. {description}")

    def override[T](self, settings: T, descriptions: Mapping[str, str]) -> T:
        """A dataclass with these of its fields declared as parameters, and read from them."""
        values = {
            name: self.parameter(name, getattr(settings, name), description)
            for name, description in descriptions.items()
        }
        return cast(T, dataclasses.replace(cast(Any, settings), **values))

    def autostart(self) -> bool:
        """Configure and activate, unless a lifecycle manager will. False if that fails."""
        self._guarded(self._start_unless_managed)
        return not self._failure

    def wind_down(self) -> None:
        if self.active:
            self.trigger_shutdown()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        outcome = self._guarded(self.load)
        self._loaded = outcome == TransitionCallbackReturn.SUCCESS
        if not self._loaded:
            self.resources.close()
        return outcome

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if not self.serving:
            self._lasting = {id(entity) for entity, _ in self._entities()}
        outcome = self._guarded(self.start)
        if outcome == TransitionCallbackReturn.SUCCESS:
            self.active = self.serving = True
        elif not self.serving:
            self._release()
        return outcome

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._begin_to_stop()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_deactivate

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._loaded = False
        self.resources.close()
        return TransitionCallbackReturn.SUCCESS

    async def _on_change_state(
        self, request: ChangeState.Request, response: ChangeState.Response
    ) -> ChangeState.Response:
        """Leave the active state only once all has stopped. If that is slow, ask again."""
        label = request.transition.label or _STOPS.get(request.transition.id)
        if self.serving and label in _STOPS.values():
            self._begin_to_stop()
            deadline = self.awake + _STOP_AWAITED
            while self.serving and self.awake < deadline:
                await self._next_tick
            if self.serving:
                self.get_logger().error(f"cannot {label} yet: not everything has stopped")
                return response
        return self._change_state(request, response)

    def start_afresh(self) -> None:
        """Drop all state at once, and after a lull `load` and `start` again."""
        for callback in self.on_reset:
            callback()
        self.active = self.serving = self._loaded = False
        self._restart_at = self.awake + _LULL
        self._release()
        self.resources.close()

    def _follow_clock(self) -> None:
        before, self._clock_read = self._clock_read, self.now()
        if self.forgets and self.active and self._clock_read < before - RESET:
            self.get_logger().warning("the clock was set back; starting afresh")
            self.start_afresh()
        elif self.awake >= self._restart_at:
            self._restart_at = math.inf
            if self.on_configure(None) == TransitionCallbackReturn.SUCCESS:
                self.on_activate(None)

    def _begin_to_stop(self) -> None:
        self._restart_at = math.inf
        if self.active:
            self.active = False
            self.stop()

    def _start_unless_managed(self) -> None:
        about = "Configure and activate at start. Turn it off to use a lifecycle manager."
        if self.parameter("autostart", True, about):
            self.trigger_configure()
            if self._loaded:
                self.trigger_activate()

    def _guarded(self, transition: Callable[[], None]) -> TransitionCallbackReturn:
        """Run a transition and log its exception, which rclpy would swallow without a word."""
        try:
            if self.serving:
                raise InputError("the node has not finished stopping; try again")
            self._failure = ""
            transition()
            return TransitionCallbackReturn.SUCCESS
        except InputError as error:
            self._failure = str(error)
        except Exception:
            self._failure = traceback.format_exc()
        self.get_logger().error(self._failure)
        return TransitionCallbackReturn.FAILURE

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        if self._loaded and any(each.name != "use_sim_time" for each in parameters):
            reason = "parameters are read when the node is configured; clean it up first"
            return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)

    def _on_tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        self.awake += min(self._ticked - before, 2 * TICK)
        self._follow_clock()
        if self.serving:
            self.tick()
        done = self.serving and not self.active and self.stopped()
        self._quiet = self._quiet + 1 if done else 0
        if self._quiet > _FLUSH_TICKS:
            self.serving = False
            self._release()
        self._diagnose()
        tick, self._next_tick = self._next_tick, Future()
        tick.set_result(None)

    def _diagnose(self) -> None:
        faults = self.faults() if self.active else [self._failure or "not active"]
        message = "; ".join(faults) or "active"
        if message != self._reported[1] or self.awake >= self._reported[0] + _DIAGNOSTICS_PERIOD:
            self._reported = self.awake, message
            status = DiagnosticStatus(name=self.get_fully_qualified_name(), message=message)
            if faults:
                status.level = DiagnosticStatus.ERROR if self._failure else DiagnosticStatus.WARN
            report = DiagnosticArray(status=[status])
            report.header.stamp = self.get_clock().now().to_msg()
            self._diagnostics.publish(report)

    def _entities(self) -> list[tuple[Any, Callable[[Any], object]]]:
        actions = [w for w in self.waitables if isinstance(w, ActionClient | ActionServer)]
        return [
            *[(each, self.destroy_subscription) for each in self.subscriptions],
            *[(each, self.destroy_publisher) for each in self.publishers],
            *[(each, self.destroy_service) for each in self.services],
            *[(each, self.destroy_timer) for each in self.timers],
            *[(each, type(each).destroy) for each in actions],
        ]

    def _release(self) -> None:
        self.on_reset.clear()
        for entity, destroy in self._entities():
            if id(entity) not in self._lasting:
                destroy(entity)
