"""Running a node as a process that ends in good order."""

import os
import signal
import sys
import time
from collections.abc import Callable
from threading import Event as Flag
from typing import TYPE_CHECKING

from strips_planner.importing import import_undisturbed
from strips_planner.model.errors import InputError
from strips_planner.ros.runtime import tenancy
from strips_planner.ros.runtime.launcher import Launcher

if TYPE_CHECKING:
    from strips_planner.ros.managed import Managed

NODES = {
    "adapter": "AdapterNode",
    "arm": "ArmNode",
    "camera": "CameraNode",
    "execution_monitor": "MonitorNode",
    "gazebo_simulator": "GazeboNode",
    "joint_relay": "RelayNode",
    "locator": "LocatorNode",
    "markers": "MarkersNode",
    "mock_follower": "FollowerNode",
    "mujoco_simulator": "MujocoNode",
    "perception": "PerceptionNode",
    "planner": "PlannerNode",
    "plansys2_bridge": "BridgeNode",
    "reservations": "ReservationsNode",
    "sensors": "SensorsNode",
    "symbolic_simulator": "SymbolicNode",
    "world_model": "WorldModelNode",
}
"""Each executable, which is a module of `nodes`, and the class of its node. CMake reads this."""

AWAITED = "STRIPS_PLANNER_AWAITED"
"""An environment variable with the names of some nodes. This one says when they are all ready."""

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

_FORGETFUL = "arm", "camera", "locator", "markers", "perception", "reservations", "sensors"
_DRAIN = 7.0  # seconds to stop in: more confirms slower stops, but launch kills 10 s after SIGINT
_FLUSH = 0.5  # seconds for the last results to reach their clients: more delays the exit


def main(executable: str) -> int:
    def create() -> "Managed":
        module = import_undisturbed(f"strips_planner.ros.nodes.{executable}")
        node: Managed = getattr(module, NODES[executable])(executable)
        node.forgets = executable in _FORGETFUL
        return node

    try:
        return spin(create)
    except ModuleNotFoundError as error:
        cell = error.name == "mujoco"
        hint = "install MuJoCo as docs/ros.md says" if cell else "run rosdep install"
        print(f"{executable}: {error}; {hint}", file=sys.stderr)
        return 2


def spin(create: Callable[[], "Managed"]) -> int:
    """Serve until Ctrl-C or the launcher's death, then stop all motion and return 0.

    A bad configuration returns 2. rclpy's own handler would shut the context down before any step
    could be canceled. It is imported late, so that a Ctrl-C during those seconds is caught too.
    """
    interrupted, launcher = _interruption(), Launcher()
    import rclpy  # noqa: PLC0415
    from rclpy.executors import SingleThreadedExecutor  # noqa: PLC0415

    from strips_planner.ros.runtime.health import announce_readiness  # noqa: PLC0415

    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node, executor = create(), SingleThreadedExecutor()
    executor.add_node(node)
    if awaited := os.environ.get(AWAITED):
        announce_readiness(node, awaited.split())

    def spin_once() -> None:
        try:
            executor.spin_once()  # the node's tick bounds the wait
        except InputError as error:
            node.get_logger().error(f"ignored a message: {error}", throttle_duration_sec=5)

    def drain(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while node.serving and time.monotonic() < deadline:
            launcher.mute()
            spin_once()

    try:
        with tenancy.occupy(node.get_namespace()):
            if not node.autostart():
                return 2
            while not (launcher.has_died() or interrupted.is_set()):
                spin_once()
            node.wind_down()
            drain(_DRAIN)
            if node.serving and not node.stopped():
                node.get_logger().error("exiting before the stop was confirmed")
                node.abandon()
                drain(_FLUSH)
            return 0
    except InputError as error:
        node.get_logger().error(str(error))
        return 2
    finally:
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()


def _interruption() -> Flag:
    """A flag that the signals set. Under `nohup`, a closed terminal goes on being ignored."""
    interrupted = Flag()
    for number in SIGNALS:
        if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):
            signal.signal(number, lambda *_: interrupted.set())
    return interrupted


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
