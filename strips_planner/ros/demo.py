"""`strips-planner demo` on real nodes, each in a process of its own. It needs only rclpy."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Event as Flag
from uuid import uuid4

import strips_planner.msg as msg
from strips_planner.execution.events import Code, GoalResult
from strips_planner.ros import graph
from strips_planner.ros.client import GoalClient
from strips_planner.ros.managed import LATCHED
from strips_planner.ros.process import SIGNALS
from strips_planner.sim.rig import Rig, demo_cell
from strips_planner.views.demo import Verdict, disturbance
from strips_planner.views.events import describe

_START = 180.0  # seconds, enough for an emulated machine
_EXIT = 10.0


class _Broken(Exception):
    """The nodes themselves have failed, so there is no run to report on."""


def main(args: argparse.Namespace) -> int:
    cell, seed = demo_cell(args.blocks), args.seed or 0
    Rig(cell, seed, args.disturb)  # refuses bad arguments before any process is started
    disturb = -1 if args.disturb is None else args.disturb
    specs = graph.mujoco_demo(len(cell.blocks), seed, disturb, bool(args.serial))
    namespace, interrupted = f"demo_{uuid4().hex[:8]}", Flag()
    for number in SIGNALS:
        signal.signal(number, lambda *_: interrupted.set())
    os.environ.update(graph.LOCALHOST)
    print(f"Starting {len(specs)} ROS nodes in /{namespace}.", file=sys.stderr)
    try:
        with _running(specs, namespace) as check, closing(GoalClient(namespace)) as client:
            run = _Run(client, check, interrupted, narrate=not args.json)
            verdict = run.build_tower([spec.name for spec in specs])
    except _Broken as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(verdict.to_json() if args.json else verdict)
    return verdict.exit_code


@contextmanager
def _running(specs: list[graph.NodeSpec], namespace: str) -> Iterator[Callable[[], None]]:
    """Gives a function that raises `_Broken` if a node has exited. Their log is shown only then."""
    with tempfile.TemporaryFile() as log:
        nodes = {
            spec.name: graph.spawn(graph.command(spec), spec, namespace, log) for spec in specs
        }

        def check() -> None:
            for name, node in nodes.items():
                if node.poll() is not None:
                    log.seek(0)
                    sys.stderr.write(log.read().decode(errors="replace"))
                    raise _Broken(f"the node '{name}' exited with code {node.returncode}")

        try:
            yield check
        finally:
            for node in nodes.values():
                node.send_signal(signal.SIGINT)
            for node in nodes.values():
                try:
                    node.wait(_EXIT)
                except subprocess.TimeoutExpired:
                    node.kill()


class _Run:
    def __init__(
        self, client: GoalClient, check: Callable[[], None], interrupted: Flag, narrate: bool
    ) -> None:
        self._client, self._check, self._interrupted = client, check, interrupted
        self._narrate = narrate
        self._status = msg.SimulatorStatus()
        client.node.create_subscription(
            msg.SimulatorStatus, "simulator_status", self._on_status, LATCHED
        )

    def build_tower(self, names: list[str]) -> Verdict:
        client, interrupted = self._client, self._interrupted.is_set
        if not self._wait(
            lambda: interrupted() or (self._status.goal and client.ready(*names)), _START
        ):
            late = {name: client.health.get(name, "silent") for name in names}
            raise _Broken("; ".join(f"{name}: {fault}" for name, fault in late.items() if fault))
        result = GoalResult("", Code.CANCELED, "the goal was canceled")
        if not interrupted():
            result = self._pursue(self._status.goal)
        events, status = client.events, self._status
        seconds = events[-1].time - events[0].time if events else 0.0
        reported = result.code, result.message, result.replans, seconds, events
        return Verdict(*reported, status.arm_contacts, status.overlap_seconds, status.tower_stands)

    def _pursue(self, goal: str) -> GoalResult:
        client = self._client
        client.events.clear()  # of nodes that were late to start
        client.on_event = lambda event: self._tell(describe(event))
        key = client.send(goal)
        self._wait(lambda: key in client.results or self._interrupted.is_set())
        client.cancel(key)
        self._wait(lambda: key in client.results)
        result, older = client.results[key], self._status
        last = result.code.status
        self._wait(
            lambda: self._status is not older and any(e.kind is last for e in client.events), _EXIT
        )
        return result

    def _wait(self, condition: Callable[[], object], seconds: float = float("inf")) -> bool:
        def done() -> object:
            self._check()
            return condition()

        return self._client.wait(done, seconds)

    def _on_status(self, status: msg.SimulatorStatus) -> None:
        news = list(zip(status.disturbance_times, status.disturbances, strict=True))
        for time, words in news[len(self._status.disturbances) :]:
            self._tell(disturbance(time, words))
        self._status = status

    def _tell(self, line: str) -> None:
        if self._narrate:
            print(line, flush=True)
