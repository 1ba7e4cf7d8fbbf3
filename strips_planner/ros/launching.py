"""What the launch files share. Only they import it, since it needs `launch`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch import LaunchContext
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.ros.graph import CLOCK, NodeSpec
from strips_planner.shipped import CONFIG


def argument(name: str, default: str | None, about: str, *others: str) -> DeclareLaunchArgument:
    """With no default it is required. `others` are its only other values, if there are any."""
    choices = [default, *others] if others else None
    return DeclareLaunchArgument(name, default_value=default, description=about, choices=choices)


NAMESPACE = argument("namespace", "", "The namespace of every node, topic and action.")
REPORT = argument("report", "", "An HTML file for the monitor's report of each goal.")
RVIZ = argument("rviz", "false", "Show the cell in RViz.", "true")
SIM_TIME = argument("use_sim_time", "false", "Follow /clock.", "true")


class Arguments:
    """The launch arguments, each read as what it should be."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> str:
        return self._values[name]

    def flag(self, name: str) -> bool:
        return self[name] == "true"

    def path(self, name: str) -> str:
        """A shell leaves the ~ in domain:=~/domain.pddl."""
        return self[name] and str(Path(self[name]).expanduser())

    def whole(self, name: str) -> int:
        try:
            return int(self[name])
        except ValueError:
            raise InputError(f"'{name}' must be a whole number, not '{self[name]}'") from None


def nodes(
    describe: Callable[[Arguments], list[NodeSpec]], own_clock: bool = False, **options: Any
) -> OpaqueFunction:
    """Start the nodes that `describe` makes of the launch arguments, and RViz for any markers."""

    def start(context: LaunchContext) -> list[Node]:
        specs = describe(Arguments(context.launch_configurations))
        shared = {
            "namespace": context.launch_configurations["namespace"],
            "remappings": [CLOCK] if own_clock else [],
            **options,
        }
        ours = [
            Node(
                package="strips_planner",
                executable=spec.executable,
                name=spec.name,
                parameters=[_typed(spec)],
                output="screen",
                on_exit=_fail_on_bad_input,
                **shared,
            )
            for spec in specs
        ]
        return ours + [
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(CONFIG / "demo.rviz"), "-f", _frame(spec)],
                parameters=[{"use_sim_time": spec.parameters["use_sim_time"]}],
                **shared,
            )
            for spec in specs
            if spec.executable == "markers"
        ]

    return OpaqueFunction(function=start)


def _frame(spec: NodeSpec) -> str:
    return read_cell(str(spec.parameters["cell"])).frame


def _typed(spec: NodeSpec) -> dict[str, ParameterValue]:
    """launch would otherwise read each text as YAML, and a file's name may not survive that."""
    return {name: ParameterValue(v, value_type=type(v)) for name, v in spec.parameters.items()}


def _fail_on_bad_input(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode == 2 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} cannot run; its message is above")
