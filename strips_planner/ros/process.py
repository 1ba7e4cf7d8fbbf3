"""Running a node as a process that ends in good order."""

import os
import signal
import sys
import time
from collections.abc import Callable
from importlib import import_module
from threading import Event as Flag
from typing import TYPE_CHECKING

from strips_planner.model.errors import InputError

if TYPE_CHECKING:
    from strips_planner.ros.managed import Managed

NODES = {
    "adapter": "AdapterNode",
    "arm": "ArmNode",
    "camera": "CameraNode",
    "execution_monitor": "MonitorNode",
    "gazebo_simulator": "GazeboNode",
    "locator": "LocatorNode",
    "markers": "MarkersNode",
    "mujoco_simulator": "MujocoNode",
    "perception": "PerceptionNode",
    "planner": "PlannerNode",
    "reservations": "ReservationsNode",
    "sensors": "SensorsNode",
    "symbolic_simulator": "SymbolicNode",
    "world_model": "WorldModelNode",
}
"""Each executable, which is a module of `nodes`, and the class of its node. CMake reads this."""

PARENT = "STRIPS_PLANNER_PARENT"
"""An environment variable with a process id. The node ends when that is no longer its parent."""

SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

_DRAIN = 7.0  # launch sends SIGKILL 10 s after SIGINT
_FLUSH = 0.5  # for the last results to reach their clients


def main(executable: str) -> int:
    def create() -> "Managed":
        kind = getattr(import_module(f"strips_planner.ros.nodes.{executable}"), NODES[executable])
        node: Managed = kind(executable)
        return node

    try:
        return spin(create)
    except ModuleNotFoundError as error:
        cell = error.name in ("mujoco", "mink")
        hint = "run 'pip install mujoco mink example-robot-data'" if cell else "run rosdep install"
        print(f"{executable}: {error}; {hint}", file=sys.stderr)
        return 2


def spin(create: Callable[[], "Managed"]) -> int:
    """Serve until Ctrl-C, then stop all motion and return 0. A bad configuration returns 2.

    rclpy's own handler would shut the context down before any step could be canceled. It is
    imported late, so that a Ctrl-C during those seconds is caught too.
    """
    interrupted = Flag()
    for number in SIGNALS:
        signal.signal(number, lambda *_: interrupted.set())
    import rclpy  # noqa: PLC0415
    from rclpy.executors import SingleThreadedExecutor  # noqa: PLC0415

    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node, executor = create(), SingleThreadedExecutor()
    executor.add_node(node)

    def spin_once() -> None:
        try:
            executor.spin_once()  # the node's tick bounds the wait
        except InputError as error:
            node.get_logger().error(f"ignored a message: {error}", throttle_duration_sec=5)

    def drain(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while node.serving and time.monotonic() < deadline:
            spin_once()

    parent = os.environ.get(PARENT)
    try:
        if not node.autostart():
            return 2
        while not interrupted.is_set() and parent in (None, str(os.getppid())):
            spin_once()
        node.wind_down()
        drain(_DRAIN)
        if node.serving and not node.stopped():
            node.get_logger().error("exiting before the stop was confirmed")
            node.abandon()
            drain(_FLUSH)
        return 0
    finally:
        for number in SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
