"""`strips-planner demo` on real nodes, each in a process of its own. It needs only rclpy."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from sensor_msgs.msg import JointState

import strips_planner.msg as msg
from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.model.errors import GaveUp
from strips_planner.ros.bringup import graph, spawning
from strips_planner.ros.clients.goal_client import GoalClient
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.managed import LATCHED
from strips_planner.views.demo import DemoResult, disturbance
from strips_planner.views.events import describe

_START = 180.0  # seconds for the nodes to start: enough when emulated, but slow to tell of a hang
_STRAGGLERS = 10.0  # seconds that the last events may trail the result, or be waited for in vain


def pursue(
    args: argparse.Namespace,
    interrupted: Callable[[], bool],
    on_pose: Callable[[float, Iterable[float]], object] | None,
) -> DemoResult:
    """Run the demo. Raises `GaveUp` if the nodes fail, so that there is no run to report on."""
    namespace = f"demo_{uuid4().hex[:8]}"
    os.environ.update(graph.LOCALHOST)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        specs = graph.physics_demo(
            "mujoco",
            args.blocks or 0,
            args.seed,
            -1 if args.disturb is None else args.disturb,
            cell=args.cell,
            serial=args.serial,
            viewer=args.viewer,
            report=str(page) if args.report else "",
        )
        print(f"Starting {len(specs)} ROS nodes in /{namespace}.", file=sys.stderr)
        with (
            _running(specs, namespace) as check,
            closing(_DemoClient(namespace, check, interrupted, narrate=not args.json)) as client,
        ):
            if on_pose:
                client.node.create_subscription(
                    JointState, "simulator_qpos", lambda m: on_pose(_time(m), m.position), 100
                )
            result = client.pursue([spec.name for spec in specs])
        return replace(result, report=page.read_text("utf-8")) if page.exists() else result


def _time(message: JointState) -> float:
    return from_stamp(message.header.stamp)


@contextmanager
def _running(specs: list[graph.NodeSpec], namespace: str) -> Iterator[Callable[[], None]]:
    """Run the nodes. Gives a check that shows their log and raises `GaveUp` if one has exited."""
    with tempfile.TemporaryFile() as log:
        nodes = {
            spec.name: spawning.spawn(spawning.command(spec), spec, namespace, log)
            for spec in specs
        }

        def check() -> None:
            for name, node in nodes.items():
                if node.poll() is not None:
                    log.seek(0)
                    sys.stderr.write(log.read().decode(errors="replace"))
                    raise GaveUp(f"the node '{name}' exited with code {node.returncode}")

        try:
            yield check
        finally:
            spawning.end(nodes.values())


class _DemoClient(GoalClient):
    def __init__(
        self,
        namespace: str,
        check: Callable[[], None],
        interrupted: Callable[[], bool],
        narrate: bool,
    ) -> None:
        super().__init__(namespace)
        self._check, self._interrupted, self._narrate = check, interrupted, narrate
        self._status = msg.SimulatorStatus()
        self.node.create_subscription(
            msg.SimulatorStatus, "simulator_status", self._on_status, LATCHED
        )

    def pursue(self, names: list[str]) -> DemoResult:
        def ready() -> object:
            return self._interrupted() or (self._status.goal and self.ready(*names))

        if not self._wait(ready, _START):
            late = {name: self.health.get(name, "silent") for name in names}
            raise GaveUp("; ".join(f"{name}: {fault}" for name, fault in late.items() if fault))
        result = GoalResult("", ResultCode.CANCELED, "the goal was canceled")
        if not self._interrupted():
            result = self._follow(self._status.goal)
        events, status = self.events, self._status
        seconds = events[-1].time - events[0].time if events else 0.0
        reported = result.code, result.message, result.replans, seconds, events
        truth = status.arm_contacts, status.overlap_seconds, status.tower_stands, status.contacts
        return DemoResult(*reported, *truth, _disturbances(status))

    def _follow(self, goal: str) -> GoalResult:
        self.events.clear()  # of nodes that were late to start
        self.on_event = lambda event: self._tell(describe(event))
        key = self.send(goal)
        self._wait(lambda: key in self.results or self._interrupted())
        self.cancel(key)
        self._wait(lambda: key in self.results)
        result, older = self.results[key], self._status
        last = result.code.status
        self._wait(
            lambda: self._status is not older and any(e.kind is last for e in self.events),
            _STRAGGLERS,
        )
        return result

    def _wait(self, condition: Callable[[], object], seconds: float = float("inf")) -> bool:
        def done() -> object:
            self._check()
            return condition()

        return self.wait(done, seconds)

    def _on_status(self, status: msg.SimulatorStatus) -> None:
        for time, words in _disturbances(status)[len(self._status.disturbances) :]:
            self._tell(disturbance(time, words))
        self._status = status

    def _tell(self, line: str) -> None:
        if self._narrate:
            print(line, flush=True)


def _disturbances(status: msg.SimulatorStatus) -> list[tuple[float, str]]:
    return list(zip(status.disturbance_times, status.disturbances, strict=True))
