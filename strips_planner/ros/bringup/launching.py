"""What the launch files share. Only they import it, since it needs `launch`."""

import atexit
import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from uuid import uuid4

from launch import LaunchContext
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell, read_cell
from strips_planner.ros.bringup import isolation, mock_hardware, remapping
from strips_planner.ros.bringup.graph import (
    BRIDGE,
    CORE,
    LOCALHOST,
    NodeSpec,
    Parameters,
    with_bridge,
    with_parameters,
    with_store,
)
from strips_planner.ros.bringup.remapping import Remappings
from strips_planner.ros.process import AWAITED
from strips_planner.ros.runtime import tenancy
from strips_planner.shipped import CONFIG


def argument(name: str, default: str | None, about: str, *others: str) -> DeclareLaunchArgument:
    """A launch argument, required if it has no default. Any `others` are its only other values."""
    choices = [default, *others] if others else None
    return DeclareLaunchArgument(name, default_value=default, description=about, choices=choices)


NAMESPACE = argument("namespace", "", "The namespace of every node, topic and action.")
REPORT = argument("report", "", "A folder, or an HTML file, for the report of each goal.")
PAGE = (
    argument("page", "0", "A port on which to serve the live page. 0 means none."),
    argument("page_host", "127.0.0.1", "The address that the live page listens on."),
)
RVIZ = argument("rviz", "false", "Show the cell in RViz.", "true")
SIM_TIME = argument("use_sim_time", "false", "Follow /clock.", "true")
STATE = argument("state", "", "A file that keeps beliefs and goals from one launch to the next.")

_RESPAWN_DELAY = 1.0  # seconds: less is back sooner, but floods the log if a node cannot start


class Arguments(dict[str, str]):
    """The launch arguments, each read as what it should be."""

    def flag(self, name: str) -> bool:
        return self[name] == "true"

    def path(self, name: str) -> str:
        """A path with its ~ expanded, which a shell leaves in domain:=~/domain.pddl."""
        return self[name] and str(Path(self[name]).expanduser())

    def paths(self, name: str) -> str:
        """The same for paths that are joined by colons."""
        return ":".join(part and str(Path(part).expanduser()) for part in self[name].split(":"))

    def whole(self, name: str) -> int:
        try:
            return int(self[name])
        except ValueError:
            raise InputError(f"'{name}' must be a whole number, not '{self[name]}'") from None


def nodes(
    describe: Callable[[Arguments], list[NodeSpec]],
    demo: bool = False,
    remap: Callable[[Arguments], Remappings] = lambda _: [],
) -> OpaqueFunction:
    """Start the nodes that `describe` makes of the launch arguments, and RViz for any markers.

    A demo keeps to this machine, has its namespace to itself, and shares no topic with a driver.
    A core node that dies is started again, and goes on from the state store.
    """

    def start(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        specs, tenant = describe(Arguments(given)), uuid4().hex[:8] if demo else ""
        lasting = "" if demo else Arguments(given).path("state")
        specs = with_store(with_bridge(specs), lasting or _temporary("state.db"))
        page: Parameters = {"page": Arguments(given).whole("page"), "page_host": given["page_host"]}
        specs = with_parameters(specs, ["execution_monitor"], page)
        monitor = next(spec for spec in specs if spec.executable == "execution_monitor")
        tenancy.require_vacancy(_namespace(given), tenant)
        environment = {**LOCALHOST, tenancy.DEMO: tenant} if demo else {}
        announcing = {**environment, AWAITED: " ".join(spec.name for spec in specs)}
        cell = _cell(monitor) if demo and "cell" in monitor.parameters else None
        shared = {
            "namespace": given["namespace"],
            "remappings": remap(Arguments(given)) + (isolation.remappings(cell) if demo else []),
        }
        ours = [
            Node(
                package="strips_planner",
                executable=spec.executable,
                name=spec.name,
                parameters=[_typed(spec)],
                output="screen",
                on_exit=_fail_on_bad_input,
                respawn=spec.executable in (*CORE, BRIDGE),
                respawn_delay=_RESPAWN_DELAY,
                additional_env=announcing if spec is monitor else environment,
                **shared,
            )
            for spec in specs
        ]
        return ours + [
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(CONFIG / "demo.rviz"), "-f", _cell(spec).frame],
                parameters=[{"use_sim_time": spec.parameters["use_sim_time"]}],
                additional_env=environment,
                **shared,
            )
            for spec in specs
            if spec.executable == "markers"
        ]

    return OpaqueFunction(function=start)


def mock_remappings(arguments: Arguments) -> Remappings:
    """The rules that put ros2_control's mock hardware between the arms and the simulator."""
    files = arguments.path("cell"), arguments.path("controllers")
    actions = dict(remapping.to_drivers(*files, mock_hardware.NAMESPACE))
    del actions["joint_states"]
    return [("simulator:joint_states", mock_hardware.SIMULATED), *actions.items()]


def mock_ros2_control() -> OpaqueFunction:
    """Start a controller manager with mock hardware and controllers for the argument `cell`."""

    def start(context: LaunchContext) -> list[Node]:
        given, file = Arguments(context.launch_configurations), _temporary("ros2_control.yaml")
        cell, home = read_cell(given.path("cell")), _namespace(given).rstrip("/")
        Path(file).write_text(json.dumps(mock_hardware.parameters(cell)))
        clock = f"{home}/{dict(isolation.remappings(None))['/clock']}"
        shared = {
            "package": "controller_manager",
            "namespace": f"{home}/{mock_hardware.NAMESPACE}",
            "additional_env": LOCALHOST,
            "output": "screen",
        }
        patience = [
            f"--{wait}-timeout=120" for wait in ("controller-manager", "service-call", "switch")
        ]
        return [
            Node(
                executable="ros2_control_node",
                parameters=[file],
                remappings=[("/clock", clock)],
                **shared,
            ),
            Node(
                executable="spawner",
                arguments=[*mock_hardware.controllers(cell), "--param-file", file, *patience],
                **shared,
            ),
        ]

    return OpaqueFunction(function=start)


def _namespace(given: Mapping[str, str]) -> str:
    namespace = prefix_namespace(given.get("ros_namespace"), given["namespace"] or None)
    return make_namespace_absolute(namespace) or "/"


def _temporary(name: str) -> str:
    folder = tempfile.mkdtemp(prefix="strips_planner-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return str(Path(folder, name))


def _cell(spec: NodeSpec) -> Cell:
    return read_cell(str(spec.parameters["cell"]))


def _typed(spec: NodeSpec) -> dict[str, ParameterValue]:
    """The parameters with their types, or launch would read a file's name as YAML."""
    return {name: ParameterValue(v, value_type=type(v)) for name, v in spec.parameters.items()}


def _fail_on_bad_input(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode == 2 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} cannot run; its message is above")
