"""A cell on ros2_control with mock hardware, and MuJoCo as its world. No robot can move."""

from launch import LaunchDescription

from strips_planner.ros.bringup import graph, launching
from strips_planner.ros.bringup.launching import argument
from strips_planner.shipped import CONFIG


def generate_launch_description():
    return LaunchDescription(
        [
            argument("cell", str(CONFIG / "ur5/cell.yaml"), "The cell file."),
            argument("controllers", str(CONFIG / "controllers.yaml"), "The controllers file."),
            argument("config", "", "A YAML file with the settings of the monitor and the planner."),
            argument("blocks", "0", "How many of the cell's blocks there are. 0 means all."),
            argument("seed", "0", "Seeds the start and the noise."),
            argument("viewer", "false", "Open MuJoCo's window.", "true"),
            launching.RVIZ,
            launching.REPORT,
            *launching.PAGE,
            launching.NAMESPACE,
            launching.nodes(_describe, demo=True, remap=launching.mock_remappings),
            launching.mock_ros2_control(),
        ]
    )


def _describe(arguments):
    return graph.mock_arms(
        *map(arguments.path, ("cell", "controllers")),
        **{name: arguments.path(name) for name in ("config", "report")},
        **{name: arguments.whole(name) for name in ("blocks", "seed")},
        **{name: arguments.flag(name) for name in ("viewer", "rviz")},
    )
