"""The core nodes, for your own domain and robot: world_model, planner and execution_monitor."""

from os.path import expanduser

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from strips_planner.ros import graph, launching


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("domain", description="The PDDL domain file."),
            DeclareLaunchArgument(
                "config",
                default_value="",
                description="A YAML file with the performers and other settings.",
            ),
            DeclareLaunchArgument(
                "problem",
                default_value="",
                description="A PDDL problem file with the objects and facts to start from.",
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="false",
                choices=["true", "false"],
                description="Follow /clock.",
            ),
            launching.NAMESPACE,
            launching.nodes(_describe),
        ]
    )


def _describe(arguments):
    paths = [arguments[name] for name in ("domain", "config", "problem")]
    files = map(expanduser, paths)  # a shell leaves the ~ in domain:=~/domain.pddl
    return graph.core(*files, use_sim_time=arguments["use_sim_time"] == "true")
