"""Which nodes make up a system. The launch files, the demo and the tests all start these."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.motion.controllers import read_controllers
from strips_planner.ros.runtime.config_file import read_config
from strips_planner.shipped import CONFIG

type Parameters = Mapping[str, bool | int | float | str]


LOCALHOST = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}
"""The environment in which a demo cannot reach a robot that happens to be on the network."""

DEMO_CELL = str(CONFIG / "cell.yaml")

CORE = "world_model", "planner", "execution_monitor"
BRIDGE = "plansys2_bridge"

_SETTINGS = str(CONFIG / "nodes.yaml")


class NodeSpec(NamedTuple):
    """A node to start."""

    executable: str
    name: str
    parameters: Parameters


def core(
    domain: str,
    config: str = "",
    problem: str = "",
    use_sim_time: bool = False,
    **monitor: bool | str,
) -> list[NodeSpec]:
    """The core nodes. `monitor` has more parameters for the monitor; false ones are left out."""
    shared: Parameters = {"domain": domain, "use_sim_time": use_sim_time}
    watching = {**shared, "config": config, "problem": problem, **_given(monitor)}
    return [
        NodeSpec("world_model", "world_model", {**shared, "problem": problem}),
        NodeSpec("planner", "planner", {"domain": domain, "config": config}),
        NodeSpec("execution_monitor", "execution_monitor", watching),
    ]


def with_bridge(specs: list[NodeSpec]) -> list[NodeSpec]:
    """The nodes, with the PlanSys2 bridge if the monitor's config file asks for it."""
    monitor = next(spec.parameters for spec in specs if spec.executable == "execution_monitor")
    bridge = NodeSpec(BRIDGE, BRIDGE, {name: monitor[name] for name in ("config", "use_sim_time")})
    with suppress(InputError):  # which the monitor reports
        if read_config(str(monitor["config"])).plansys2:
            return [*specs, bridge]
    return specs


def with_store(specs: list[NodeSpec], state: str) -> list[NodeSpec]:
    """The nodes, with a state store for those that keep something."""
    return with_parameters(specs, ["world_model", "execution_monitor"], {"state": state})


def with_parameters(
    specs: list[NodeSpec], executables: Collection[str], more: Parameters
) -> list[NodeSpec]:
    return [
        spec._replace(parameters={**spec.parameters, **more})
        if spec.executable in executables
        else spec
        for spec in specs
    ]


def arms(
    cell: str,
    arm: Parameters,
    blocks: int = 0,
    config: str = "",
    use_sim_time: bool = False,
    rviz: bool = False,
    **monitor: bool | str,
) -> list[NodeSpec]:
    """A cell's nodes, whatever is behind its joints. `arm` has the parameters that say what is."""
    layout = read_cell(cell)
    shared: Parameters = {"cell": cell, "blocks": blocks}
    timed = {**shared, "use_sim_time": use_sim_time}
    return [
        *[NodeSpec("arm", name, {**timed, **arm}) for name in layout.arms],
        NodeSpec("perception", "perception", timed),
        NodeSpec("reservations", "reservations", timed),
        *[NodeSpec("markers", "markers", timed)] * rviz,
        *core(":".join(map(str, layout.domains)), config, "", use_sim_time, cell=cell, **monitor),
    ]


def physics_demo(
    sim: str,
    blocks: int,
    seed: int,
    disturb: int,
    *,
    cell: str = DEMO_CELL,
    serial: bool = False,
    rviz: bool = False,
    report: str = "",
    **switches: bool,
) -> list[NodeSpec]:
    """The demo in `mujoco`, with the switches `camera` and `viewer`, or `gazebo`, with `gui`."""
    shared: Parameters = {"cell": cell, "blocks": blocks}
    own = {"seed": seed, "disturb": disturb, **_given(switches)}
    camera = switches.get("camera", False)
    arm = {"lockstep": True, "report_tool": camera}
    return [
        NodeSpec(f"{sim}_simulator", "simulator", {**shared, **own}),
        *[NodeSpec("camera", "camera", shared)] * camera,
        *arms(cell, arm, blocks, _SETTINGS, True, rviz, serial=serial, report=report),
    ]


def real_arms(
    cell: str,
    controllers: str,
    *,
    detector: str = "",
    objects: str = "",
    blocks: int = 0,
    config: str = "",
    use_sim_time: bool = False,
    rviz: bool = False,
    report: str = "",
    joint_states: Sequence[str] = (),
) -> list[NodeSpec]:
    """The nodes for real arms. `detector` publishes `detections`, and `objects` is its file.

    Several topics of `joint_states` get a relay.
    """
    read_controllers(controllers, read_cell(cell))  # so that a mistake starts no node at all
    shared: Parameters = {"cell": cell, "blocks": blocks, "use_sim_time": use_sim_time}
    arm = {"controllers": controllers}
    relay = NodeSpec("joint_relay", "joint_relay", {"topics": ",".join(joint_states)})
    return [
        *[relay] * (len(joint_states) > 1),
        *[NodeSpec(detector, detector, {**shared, **_given({"config": objects})})] * bool(detector),
        *arms(cell, arm, blocks, config, use_sim_time, rviz, report=report),
    ]


def mock_arms(
    cell: str,
    controllers: str,
    *,
    blocks: int = 0,
    seed: int = 0,
    config: str = "",
    viewer: bool = False,
    rviz: bool = False,
    report: str = "",
) -> list[NodeSpec]:
    """The nodes for arms on ros2_control's mock hardware, whose world is MuJoCo."""
    if read_controllers(controllers, read_cell(cell)).arms:
        raise InputError(f"{controllers}: mock hardware has controllers of its own; omit 'arms'")
    shared: Parameters = {"cell": cell, "blocks": blocks}
    arm: Parameters = {"controllers": controllers, "lockstep": True, "report_tool": False}
    return [
        NodeSpec("mujoco_simulator", "simulator", {**shared, "seed": seed, "viewer": viewer}),
        NodeSpec("mock_follower", "mock_follower", shared),
        *arms(cell, arm, blocks, config or _SETTINGS, True, rviz, report=report),
    ]


def symbolic_demo(report: str = "") -> list[NodeSpec]:
    domain = str(CONFIG / "cell.pddl")
    return [
        NodeSpec("symbolic_simulator", "simulator", {"scenario": str(CONFIG / "symbolic.yaml")}),
        *core(domain, _SETTINGS, "", True, cell=DEMO_CELL, report=report),
    ]


def rover_demo(report: str = "") -> list[NodeSpec]:
    domain, config, problem, scenario = (
        str(CONFIG / "examples/rover" / name)
        for name in ("domain.pddl", "nodes.yaml", "problem.pddl", "scenario.yaml")
    )
    return [
        NodeSpec("symbolic_simulator", "simulator", {"scenario": scenario}),
        *core(domain, config, problem, True, report=report),
    ]


def _given(parameters: Parameters) -> Parameters:
    return {name: value for name, value in parameters.items() if value}
