"""Real nodes under a test's control."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

import pytest
from ament_index_python import get_package_prefix

import strips_planner.msg as msg
from strips_planner.files.yaml_reader import Name
from strips_planner.model.errors import InputError
from strips_planner.model.facts import show
from strips_planner.ros.bringup import graph, spawning
from strips_planner.ros.clients.goal_client import GoalClient
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.managed import LATCHED
from strips_planner.testing.trials import Outcome, Trial


class System(GoalClient):
    """A test's running nodes, and a client of them. Each node's log is printed at the end.

    `nodes` maps each name to `script.py` or `package/executable`, or to that and parameters. A node
    with the name of a performer takes its place.
    """

    def __init__(self, trial: Trial, nodes: Mapping[str, Any], timeout: float) -> None:
        self._trial, self._timeout = trial, timeout
        scenario = trial.scenario()
        self._goal = str(scenario.task.goal)
        for fault in scenario.disturbances:
            performer = scenario.monitor.performer(fault.fail) if fault.fail else None
            if fault.fail and performer and performer.name in nodes:
                raise InputError(f"{show(fault.fail)} is your node's to fail; try 'in_vain'")
            if fault.kill in nodes:
                raise InputError(f"'{fault.kill}' is your own node; use system.kill()")
        simulated = [asdict(each) for each in scenario.monitor.performers if each.name not in nodes]
        file = trial.scenario_file({"performers": simulated or [{"name": "nobody"}]})
        simulator = graph.NodeSpec("symbolic_simulator", "simulator", {"scenario": file})
        core = graph.core(str(trial.domain), _config(trial), str(trial.problem), True)
        core = graph.with_store(core, str(trial.scratch / "state.db"))
        self._ours = [spec.name for spec in (*core, simulator)]
        self._commands = {spec.name: (spawning.command(spec), spec) for spec in (*core, simulator)}
        self._commands |= {name: _command(trial.home, name, node) for name, node in nodes.items()}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._world = msg.WorldState()
        self._sent: dict[str, int] = {}  # how many events came before each goal
        self.namespace = f"test_{uuid4().hex[:8]}"
        super().__init__(self.namespace)
        self.node.create_subscription(msg.WorldState, "world_state", self._on_world, LATCHED)

    @property
    def facts(self) -> frozenset[str]:
        """The latest world state that has been heard, as PDDL text."""
        return frozenset(self._world.facts)

    def start(self) -> None:
        """Start the nodes that are not running, and wait until the monitor has all it needs."""
        for name in self._commands.keys() - self._processes.keys():
            with (self._trial.scratch / f"{name}.log").open("ab") as log:
                self._processes[name] = spawning.spawn(*self._commands[name], self.namespace, log)
        self.health.clear()
        self.until(lambda: self.ready(*self._ours))

    def kill(self, name: str) -> None:
        """End a node as a crash would. `start` brings it back."""
        process = self._processes.pop(name)
        process.kill()
        process.wait()

    def until(self, condition: Callable[[], object]) -> None:
        """Spin until the condition holds. Fail the test if a node exits, or time runs out."""
        __tracebackhide__ = True

        def exited() -> list[str]:
            return [name for name, each in self._processes.items() if each.poll() is not None]

        in_time = self.wait(lambda: exited() or condition(), self._timeout)
        for name in exited():
            pytest.fail(f"the node '{name}' exited:\n{self.log(name)}", pytrace=False)
        if not in_time:
            faults = [f"{name}: {fault}" for name, fault in self.health.items() if fault]
            pytest.fail("\n".join([f"waited {self._timeout:g} s in vain", *faults]))

    def send(
        self, goal: str = "", on_feedback: Callable[[Any], None] | None = None, **options: Any
    ) -> str:
        """Send a goal, or else the problem's. Returns the key for `cancel` and `outcome`."""
        key = super().send(goal or self._goal, on_feedback, **options)
        if not options.get("dry_run"):
            self._sent[key] = len(self.events)
        return key

    def outcome(self, key: str) -> Outcome:
        self.until(lambda: key in self.results)
        result, world = self.results[key], self._world
        if (first := self._sent.get(key)) is None:  # a dry run has no events
            return Outcome(result.code, result.message, result.replans, (), self.facts)
        verdict = result.code.status, key
        self.until(lambda: any((e.kind, e.goal_id) == verdict for e in self.events[first:]))
        end = self.events[-1].time
        self.until(lambda: self._world is not world and from_stamp(self._world.stamp) >= end)
        events = tuple(self.events[first:])
        return Outcome(result.code, result.message, result.replans, events, self.facts)

    def achieve(self, goal: str = "", **options: Any) -> Outcome:
        return self.outcome(self.send(goal, **options))

    def log(self, name: str) -> str:
        return (self._trial.scratch / f"{name}.log").read_text(errors="replace")

    def close(self) -> None:
        spawning.end(self._processes.values())
        for name in self._processes:
            print(f"--- {name}", self.log(name), sep="\n")
        super().close()

    def _on_world(self, world: msg.WorldState) -> None:
        self._world = world


def _config(trial: Trial) -> str:
    """The user's config file, with the test's own monitor settings."""
    planner = dict(trial.config.get(Name("planner"), {}))
    for key in planner.keys() & {"criticality", "advice"}:
        planner[key] = trial.config_folder / planner[key]
    return trial.write("nodes", {**trial.config, "monitor": trial.monitor, "planner": planner})


def _command(home: Path, name: str, node: Any) -> tuple[list[str], graph.NodeSpec]:
    """The command and the spec of a user's node. A `Path` parameter is relative to the test."""
    program, given = node if isinstance(node, tuple) else (node, {})
    parameters = {k: str(home / v) if isinstance(v, Path) else v for k, v in given.items()}
    spec = graph.NodeSpec(str(program), name, {"use_sim_time": True, **parameters})
    if spec.executable.endswith(".py"):
        return [sys.executable, str(home / program)], spec
    package, _, executable = spec.executable.partition("/")
    if not executable:
        raise InputError(f"expected script.py or package/executable, not '{program}'")
    return [str(Path(get_package_prefix(package), "lib", package, executable))], spec
