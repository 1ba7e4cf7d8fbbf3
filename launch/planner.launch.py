"""The core nodes, for your own domain and robot: world_model, planner and execution_monitor."""

from launch import LaunchDescription

from strips_planner.ros.bringup import graph, launching
from strips_planner.ros.bringup.launching import argument


def generate_launch_description():
    return LaunchDescription(
        [
            argument("domain", None, "The PDDL domain file, or several joined by colons."),
            argument("config", "", "A YAML file with the performers and other settings."),
            argument("problem", "", "A PDDL problem with the objects and facts to start from."),
            launching.SIM_TIME,
            launching.STATE,
            launching.REPORT,
            *launching.PAGE,
            launching.NAMESPACE,
            launching.nodes(_describe),
        ]
    )


def _describe(arguments):
    domain = arguments.paths("domain")
    config, problem, report = map(arguments.path, ("config", "problem", "report"))
    return graph.core(domain, config, problem, arguments.flag("use_sim_time"), report=report)
