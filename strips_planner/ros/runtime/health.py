"""What the nodes of one namespace say of themselves on `/diagnostics`."""

from collections.abc import Collection

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node


def faults_in(report: DiagnosticArray, namespace: str) -> dict[str, str]:
    """Each node of the namespace that this report is about, and its faults, or else nothing."""
    faults = {}
    for status in report.status:
        home, _, name = status.name.rpartition("/")
        if (home or "/") == namespace:
            faults[name] = "" if status.level == status.OK else status.message
    return faults


def announce_readiness(node: Node, names: Collection[str]) -> None:
    """Log one line, the first time that none of these nodes has a fault."""
    health: dict[str, str] = {}

    def hear(report: DiagnosticArray) -> None:
        health.update(faults_in(report, node.get_namespace()))
        if all(health.get(name) == "" for name in names):
            node.destroy_subscription(subscription)
            node.get_logger().info(f"ready for goals on {node.resolve_topic_name('achieve_goal')}")

    subscription = node.create_subscription(DiagnosticArray, "/diagnostics", hear, 50)
