"""What the launch files share. Only they import it, since it needs `launch`."""

from collections.abc import Callable, Mapping
from typing import Any

from launch import LaunchContext
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from strips_planner.ros.graph import CLOCK, NodeSpec

NAMESPACE = DeclareLaunchArgument(
    "namespace", default_value="", description="The namespace of every node, topic and action."
)


def nodes(
    describe: Callable[[Mapping[str, str]], list[NodeSpec]], own_clock: bool = False, **options: Any
) -> OpaqueFunction:
    """Start the nodes that `describe` makes of the launch arguments."""

    def start(context: LaunchContext) -> list[Node]:
        return [
            Node(
                package="strips_planner",
                executable=spec.executable,
                name=spec.name,
                namespace=context.launch_configurations["namespace"],
                parameters=[dict(spec.parameters)],
                remappings=[CLOCK] if own_clock else [],
                output="screen",
                on_exit=_fail_on_bad_input,
                **options,
            )
            for spec in describe(context.launch_configurations)
        ]

    return OpaqueFunction(function=start)


def _fail_on_bad_input(event: ProcessExited, context: LaunchContext) -> None:
    if event.returncode == 2 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} could not start; its message is above")
