"""The demo cell: by default two arms and some blocks, waiting for a goal on `achieve_goal`."""

from launch import LaunchDescription

from strips_planner.model.errors import InputError
from strips_planner.ros.bringup import graph, launching
from strips_planner.ros.bringup.launching import argument

_IN_MUJOCO = {"perception": "poses", "viewer": "false"}
_IN_PHYSICS = {"cell": graph.DEMO_CELL, "disturb": "0", "rviz": "false"}
_UNCHANGEABLE = {"mujoco": {}, "gazebo": _IN_MUJOCO, "symbolic": _IN_MUJOCO | _IN_PHYSICS}


def generate_launch_description():
    return LaunchDescription(
        [
            argument("sim", "mujoco", "The simulator.", "gazebo", "symbolic"),
            argument(
                "cell", graph.DEMO_CELL, "A cell file, or tower, shelf, wall, machine or sorting."
            ),
            argument("blocks", "5", "How many of the cell's blocks there are. 0 means all."),
            argument("seed", "0", "Seeds the start, the noise and the disturbances."),
            argument("disturb", "0", "How often someone interferes."),
            argument("perception", "poses", "What the blocks are seen by, in MuJoCo.", "camera"),
            argument("viewer", "false", "Open MuJoCo's window.", "true"),
            argument("gui", "true", "Open Gazebo's window.", "false"),
            launching.RVIZ,
            launching.REPORT,
            *launching.PAGE,
            launching.NAMESPACE,
            launching.nodes(_describe, demo=True),
        ]
    )


def _describe(arguments):
    sim, report = arguments["sim"], arguments.path("report")
    for name, default in _UNCHANGEABLE[sim].items():
        if arguments[name] != default:
            raise InputError(f"{name}:={arguments[name]} does not work with sim:={sim}")
    shared = {"cell": arguments.path("cell"), "rviz": arguments.flag("rviz"), "report": report}
    if sim == "symbolic":
        return graph.symbolic_demo(report=report)
    blocks, seed, disturb = map(arguments.whole, ("blocks", "seed", "disturb"))
    window = "gui" if sim == "gazebo" else "viewer"
    switches = {"camera": arguments["perception"] == "camera", window: arguments.flag(window)}
    return graph.physics_demo(sim, blocks, seed, disturb, **switches, **shared)
