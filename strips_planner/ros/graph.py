"""Which nodes make up a system. The launch files, the demo and the tests all start these."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

from strips_planner.motion.cell import read_cell
from strips_planner.ros.process import PARENT
from strips_planner.shipped import CONFIG

Parameters = Mapping[str, bool | int | float | str]

CLOCK = "/clock", "clock"
"""A remapping that gives each namespace a simulated clock of its own."""

LOCALHOST = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}
"""The environment in which a demo cannot reach a robot that happens to be on the network."""


class NodeSpec(NamedTuple):
    executable: str
    name: str
    parameters: Parameters


def core(
    domain: str, config: str = "", problem: str = "", use_sim_time: bool = False, **monitor: bool
) -> list[NodeSpec]:
    shared: Parameters = {"domain": domain, "use_sim_time": use_sim_time}
    return [
        NodeSpec("world_model", "world_model", {**shared, "problem": problem}),
        NodeSpec("planner", "planner", {"domain": domain, "config": config}),
        NodeSpec("execution_monitor", "execution_monitor", {**shared, "config": config, **monitor}),
    ]


def mujoco_demo(blocks: int, seed: int, disturb: int, serial: bool = False) -> list[NodeSpec]:
    path = CONFIG / "cell.yaml"
    cell = read_cell(path).with_blocks(blocks)
    shared: Parameters = {"cell": str(path), "blocks": blocks}
    arm = {**shared, "use_sim_time": True, "lockstep": True}
    return [
        NodeSpec("mujoco_simulator", "simulator", {**shared, "seed": seed, "disturb": disturb}),
        *[NodeSpec("arm", name, arm) for name in cell.arms],
        NodeSpec("perception", "perception", shared),
        NodeSpec("reservations", "reservations", shared),
        *core(str(cell.domain), str(CONFIG / "nodes.yaml"), use_sim_time=True, serial=serial),
    ]


def symbolic_demo(serial: bool = False) -> list[NodeSpec]:
    domain, config = str(CONFIG / "cell.pddl"), str(CONFIG / "nodes.yaml")
    return [
        NodeSpec("symbolic_simulator", "simulator", {"scenario": str(CONFIG / "symbolic.yaml")}),
        *core(domain, config, use_sim_time=True, serial=serial),
    ]


def command(spec: NodeSpec) -> list[str]:
    """-P keeps a checkout, which has no generated interfaces, from hiding the installed package."""
    return [sys.executable, "-P", "-m", "strips_planner.ros.process", spec.executable]


def spawn(
    program: Sequence[str], spec: NodeSpec, namespace: str, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a node without launch. It hears no terminal's Ctrl-C, and ends with this process."""
    arguments = ["--ros-args"]
    for rule in (f"__node:={spec.name}", f"__ns:=/{namespace}", ":=".join(CLOCK)):
        arguments += ["-r", rule]
    for name, value in spec.parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return subprocess.Popen(
        [*program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        env={**os.environ, PARENT: str(os.getpid())},
        start_new_session=True,
    )
