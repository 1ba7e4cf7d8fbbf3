"""A cell of real arms, whose ros2_control runs already. Nothing moves until there is a goal."""

from launch import LaunchDescription

from strips_planner.model.errors import InputError
from strips_planner.ros.bringup import graph, launching, remapping
from strips_planner.ros.bringup.launching import argument
from strips_planner.shipped import CONFIG

_DETECTORS = {"poses": "locator", "camera": "camera", "none": ""}


def generate_launch_description():
    return LaunchDescription(
        [
            argument("cell", None, "The cell file, which says where your arms stand."),
            argument("controllers", str(CONFIG / "controllers.yaml"), "The controllers file."),
            argument("config", "", "A YAML file with the settings of the monitor and the planner."),
            argument("blocks", "0", "How many of the cell's blocks there are. 0 means all."),
            argument("perception", "poses", "What the blocks are seen by.", "camera", "none"),
            argument(
                "objects", "", "For perception:=poses, a file that says which block is which."
            ),
            argument("driver_namespace", "", "That of the controllers and of their joint states."),
            argument("joint_states", "", "The drivers' topics of joint states, joined by commas."),
            argument("remap", "", "Rules such as from:=to for every node, joined by commas."),
            launching.SIM_TIME,
            launching.RVIZ,
            launching.STATE,
            launching.REPORT,
            *launching.PAGE,
            launching.NAMESPACE,
            launching.nodes(_describe, remap=_remap),
        ]
    )


def _describe(arguments):
    files = {name: arguments.path(name) for name in ("config", "objects", "report")}
    if files["objects"] and arguments["perception"] != "poses":
        raise InputError("'objects' needs perception:=poses")
    return graph.real_arms(
        arguments.path("cell"),
        arguments.path("controllers"),
        detector=_DETECTORS[arguments["perception"]],
        blocks=arguments.whole("blocks"),
        use_sim_time=arguments.flag("use_sim_time"),
        rviz=arguments.flag("rviz"),
        joint_states=remapping.sources(arguments["driver_namespace"], arguments["joint_states"]),
        **files,
    )


def _remap(arguments):
    files = arguments.path("cell"), arguments.path("controllers")
    drivers = arguments["driver_namespace"], arguments["joint_states"]
    return remapping.parse(arguments["remap"]) + remapping.to_drivers(*files, *drivers)
