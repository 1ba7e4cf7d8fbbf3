"""What ROS adds to the monitor and to the planner: `make latency`.

The real monitor and planner run as processes. This one is their world model and their performer,
so that one clock times each message and its answer.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import rclpy
import strips_planner.msg as msg
from rclpy.executors import SingleThreadedExecutor
from strips_planner.action import AchieveGoal, MakePlan

from strips_planner import api
from strips_planner.model.formulas import TRUE
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import apply
from strips_planner.model.world import Ending, Observation, StepCommand
from strips_planner.pddl.reader import read_domain, read_files
from strips_planner.perception.world import WorldModel
from strips_planner.planner import Planner
from strips_planner.ros.bringup import graph, spawning
from strips_planner.ros.conversions.convert import from_observation, to_world
from strips_planner.ros.managed import LATCHED, Managed
from strips_planner.ros.process import spin
from strips_planner.ros.runtime.actions import Client
from strips_planner.ros.steps import StepServer
from strips_planner.shipped import CONFIG

DOMAIN = CONFIG / "examples/blocks/domain.pddl"
PROBLEM = CONFIG / "examples/blocks/sussman.pddl"
BLOCKS = [f"b{number}" for number in range(20)]
TOWER = f"(and {' '.join(f'(on {x} {y})' for x, y in pairwise(BLOCKS))})"
FLAT = f"(and {' '.join(f'(ontable {x})' for x in BLOCKS)})"


class Echo(Managed):
    def start(self) -> None:
        pong = self.create_publisher(msg.WorldState, "pong", LATCHED)
        self.create_subscription(msg.WorldState, "ping", pong.publish, LATCHED)


class Bench(Managed):
    """Ends each step at once, and shows its effects only when the monitor has heard of that."""

    def start(self) -> None:
        domain = read_domain(DOMAIN)
        facts = {(predicate, x) for x in BLOCKS for predicate in ("ontable", "clear")}
        objects = dict.fromkeys(BLOCKS, "object")
        task = Task(domain, objects, frozenset({*facts, ("handempty",)}), TRUE)
        self.state, self.model = State.of(task), WorldModel(domain, "bench", task)
        self.dispatches: list[float] = []
        self.shown: float | None = None
        self.replies: list[Any] = []
        self.steps = StepServer(self, "robot", self.on_step, lambda _: None)
        self.goals = Client(self, AchieveGoal, "achieve_goal", self.on_result)
        self.planner = Client(self, MakePlan, "make_plan", self.on_result)
        self.states = self.create_publisher(msg.WorldState, "world_state", LATCHED)
        self.pings = self.create_publisher(msg.WorldState, "ping", LATCHED)
        self.create_subscription(msg.WorldState, "pong", self.replies.append, LATCHED)
        self.create_subscription(msg.Observation, "observations", self.on_observation, 10)
        self.create_subscription(msg.ExecutionEvent, "execution_events", self.on_event, 100)

    def tick(self) -> None:
        self.steps.tick()
        self.show()

    def show(self) -> float:
        """Publish the world state, and return when that was."""
        now, senses = self.now(), frozenset(self.state.universe.domain.predicates)
        self.model.observe(Observation("bench", now, self.state.facts, senses), now)
        self.world = to_world(self.model.state(now))
        sent = time.perf_counter()
        self.states.publish(self.world)
        return sent

    def on_step(self, command: StepCommand) -> None:
        if self.shown is not None:
            self.dispatches.append(time.perf_counter() - self.shown)
        self.call = command.call
        self.steps.end(command.attempt, Ending.SUCCEEDED, stamp=self.now())

    def on_event(self, event: msg.ExecutionEvent) -> None:
        if event.kind == "finished":
            _, self.state = apply(self.state, self.call)
            self.shown = self.show()

    def on_observation(self, observation: msg.Observation) -> None:
        self.model.observe(from_observation(observation, self.now()), self.now())
        self.show()

    def on_result(self, tag: str, ending: Ending, result: Any) -> None:
        if ending is not Ending.SUCCEEDED:
            raise SystemExit(f"{tag} failed: {result}")
        self.replies.append(result)

    def wait(self, condition: Callable[[], object]) -> None:
        while not condition():
            self.executor.spin_once()

    def ask(self, send: Callable[..., object], *arguments: object) -> None:
        self.replies.clear()
        send(*arguments)
        self.wait(lambda: self.replies)


def timed(count: int, function: Callable[[], object]) -> list[float]:
    """The seconds of each call, after a few to warm up."""
    times = []
    for _ in range(count + 5):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return times[5:]


def measure(bench: Bench, count: int) -> dict[str, list[float]]:
    bench.wait(lambda: bench.goals.server_is_ready() and bench.planner.server_is_ready())
    bench.wait(lambda: bench.steps.monitored and bench.pings.get_subscription_count())
    trips: list[float] = []
    while len(bench.dispatches) < count:
        for goal in (TOWER, FLAT):  # the two kinds of sample take turns, and so share any load
            bench.shown = None
            bench.ask(bench.goals.send, "achieve_goal", AchieveGoal.Goal(goal=goal))
            missing = len(bench.dispatches) - len(trips)
            trips += timed(missing, lambda: bench.ask(bench.pings.publish, bench.world))
    task, planner = read_files(DOMAIN, PROBLEM), Planner()
    start = to_world(WorldModel(task.domain, "", task).state(0.0))
    request = MakePlan.Goal(goal=str(task.goal), use_start=True, start=start)
    return {
        "world_state to execute_step": bench.dispatches,
        "bare topic round trip": trips,
        "make_plan": timed(count // 5, lambda: bench.ask(bench.planner.send, "make_plan", request)),
        "warm api.plan": timed(count // 5, lambda: api.plan(DOMAIN, PROBLEM, improve=0)),
        "warm Planner.plan": timed(count // 5, lambda: planner.plan(task, improve=0)),
    }


def report(samples: dict[str, list[float]]) -> None:
    median = {name: 1000 * statistics.median(times) for name, times in samples.items()}
    p99 = {name: 1000 * statistics.quantiles(times, n=100)[98] for name, times in samples.items()}
    for name, times in samples.items():
        print(f"{name:28} median {median[name]:7.2f} ms  p99 {p99[name]:7.2f} ms  n={len(times)}")
    dispatch, trip, node, *direct = samples
    ratios = median[dispatch] / median[trip], p99[dispatch] / p99[trip]
    print("dispatch in round trips: median {:.2f}, p99 {:.2f}".format(*ratios))
    for name in direct:
        extra = median[node] - median[name]
        print(f"make_plan over {name}: {extra:.2f} ms, or {extra / median[trip]:.2f} round trips")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000, help="how many dispatches to time")
    count = max(parser.parse_args().steps, 10)
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        config = Path(folder, "config.yaml")
        config.write_text("{planner: {improve: 0}, monitor: {liveness_timeout: 20, max_age: 20}}")
        specs = [s for s in graph.core(str(DOMAIN), str(config)) if s.name != "world_model"]
        nodes = [spawning.spawn(spawning.command(spec), spec, "latency", log) for spec in specs]
        echo = graph.NodeSpec("echo", "echo", {})
        nodes.append(spawning.spawn([sys.executable, __file__, "echo"], echo, "latency", log))
        rclpy.init(args=["--ros-args", "-r", "__ns:=/latency"])
        bench, executor = Bench("bench"), SingleThreadedExecutor()
        executor.add_node(bench)
        bench.autostart()
        report(measure(bench, count))
        spawning.end(nodes)


if __name__ == "__main__":
    if sys.argv[1:2] == ["echo"]:
        spin(lambda: Echo("echo"))
    else:
        main()
