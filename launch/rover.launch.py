"""A simulated rover with a battery and a relay's window, waiting for `(reported crater)`."""

from launch import LaunchDescription

from strips_planner.ros.bringup import graph, launching


def generate_launch_description():
    nodes = launching.nodes(lambda arguments: graph.rover_demo(arguments.path("report")), demo=True)
    return LaunchDescription([launching.REPORT, *launching.PAGE, launching.NAMESPACE, nodes])
