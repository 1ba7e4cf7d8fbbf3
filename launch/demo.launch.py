"""The demo cell: two arms and some blocks, waiting for a goal on `achieve_goal`."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument

from strips_planner.ros import graph, launching

_NUMBERS = {
    "blocks": ("5", "How many blocks there are, in MuJoCo."),
    "seed": ("0", "Seeds the start, the noise and the disturbances, in MuJoCo."),
    "disturb": ("0", "How often someone interferes with the tower, in MuJoCo."),
}


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "sim",
                default_value="mujoco",
                choices=["mujoco", "symbolic"],
                description="The simulator.",
            ),
            *[
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, (default, description) in _NUMBERS.items()
            ],
            launching.NAMESPACE,
            launching.nodes(_describe, own_clock=True, additional_env=graph.LOCALHOST),
        ]
    )


def _describe(arguments):
    if arguments["sim"] == "symbolic":
        return graph.symbolic_demo()
    return graph.mujoco_demo(**{name: int(arguments[name]) for name in _NUMBERS})
