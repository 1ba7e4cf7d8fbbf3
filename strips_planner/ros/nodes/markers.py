"""The `markers` node: the cell for RViz, on one topic. It only listens to the other nodes."""

from collections import Counter
from collections.abc import Iterable

from geometry_msgs.msg import Point, Quaternion, Vector3
from rclpy.clock import Clock, ClockType
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

import strips_planner.msg as msg
from strips_planner.model.world import WorldState
from strips_planner.motion.reservations import Interruption
from strips_planner.motion.traffic import Traffic
from strips_planner.perception.poses import PoseFilter
from strips_planner.ros.conversions import convert_cell
from strips_planner.ros.conversions.convert import from_world
from strips_planner.ros.managed import LATCHED, Managed
from strips_planner.views import shapes
from strips_planner.views.robots import Robots
from strips_planner.views.shapes import Shape

_PERIOD = 0.1  # seconds between pictures: less is smoother, and costs CPU
_RESET = 2.0  # seconds; a stamp that is this far behind means that the clock was reset
_KINDS = {
    "box": Marker.CUBE,
    "cylinder": Marker.CYLINDER,
    "sphere": Marker.SPHERE,
    "spheres": Marker.SPHERE_LIST,
    "mesh": Marker.MESH_RESOURCE,
    "text": Marker.TEXT_VIEW_FACING,
}


class MarkersNode(Managed):
    """Draws the cell while anyone watches, whole in each message, so RViz may start late."""

    def load(self) -> None:
        self._cell = convert_cell.cell(self)
        self._robots = Robots(self._cell)

    def start(self) -> None:
        self._solids = {name: part.solid for name, part in self._cell.movables.items()}
        self._parts, self._traffic = PoseFilter(self._solids), Traffic()
        self._world = WorldState("", 0.0)
        self._drawn: set[tuple[str, int]] = set()
        self._markers = self.create_publisher(MarkerArray, "markers", 1)
        fresh = qos_profile_sensor_data
        self.create_subscription(JointState, "joint_states", self._on_joints, fresh)
        self.create_subscription(msg.Detections, "detections", self._on_detections, fresh)
        self.create_subscription(msg.WorldState, "world_state", self._on_world, LATCHED)
        self.create_subscription(msg.SpaceClaim, "space_claims", self._on_claim, 100)
        self.create_subscription(msg.SpaceGrant, "space_grants", self._on_grant, 100)
        self.create_timer(_PERIOD, self._draw, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _on_joints(self, joints: JointState) -> None:
        self._robots.move(convert_cell.from_joint_state(joints)[1])

    def _on_detections(self, detections: msg.Detections) -> None:
        stamp, poses, _ = convert_cell.from_detections(detections)
        if stamp < max(self._parts.stamps.values(), default=0.0) - _RESET:
            self._parts = PoseFilter(self._solids)
        self._parts.add(stamp, poses)

    def _on_world(self, world: msg.WorldState) -> None:
        self._world = from_world(world)

    def _on_claim(self, claim: msg.SpaceClaim) -> None:
        if not isinstance(heard := convert_cell.from_claim(claim), Interruption):
            self._traffic.hear(heard)

    def _on_grant(self, grant: msg.SpaceGrant) -> None:
        self._traffic.hear(convert_cell.from_grant(grant))

    def _draw(self) -> None:
        if self._markers.get_subscription_count():
            cell, seen = self._cell, (self._cell, self._parts.poses, self._world)
            still = *shapes.scenery(cell), *shapes.parts(*seen), *shapes.facts(*seen)
            self._publish([*still, *self._robots.shapes(), *shapes.reserved(cell, self._traffic)])

    def _publish(self, picture: Iterable[Shape]) -> None:
        """Publish markers with no stamp, which are drawn at once whatever RViz's clock says."""
        markers, counts = [], Counter[str]()
        for shape in picture:
            markers.append(_marker(shape, counts[shape.group]))
            counts[shape.group] += 1
        self._drawn |= (present := {(marker.ns, marker.id) for marker in markers})
        gone = self._drawn - present  # told every time, since a slow viewer misses pictures
        markers += [Marker(ns=ns, id=k, action=Marker.DELETE) for ns, k in gone]
        for marker in markers:
            marker.header.frame_id = self._cell.frame
        self._markers.publish(MarkerArray(markers=markers))


def _marker(shape: Shape, number: int) -> Marker:
    marker = Marker(ns=shape.group, id=number, type=_KINDS[shape.kind])
    marker.pose.position = Point(**_named("xyz", shape.position))
    marker.pose.orientation = Quaternion(**_named("wxyz", shape.turn))
    marker.scale = Vector3(**_named("xyz", shape.size))
    marker.color = ColorRGBA(**_named("rgba", shape.color))
    marker.points = [Point(**_named("xyz", point)) for point in shape.points]
    if shape.kind == "text":
        marker.text = shape.content
    elif shape.kind == "mesh":
        marker.mesh_resource = shape.content
        if shape.content.lower().endswith(".dae"):  # no tint leaves it its own colours
            marker.mesh_use_embedded_materials, marker.color = True, ColorRGBA()
    return marker


def _named(names: str, values: Iterable[float]) -> dict[str, float]:
    return dict(zip(names, map(float, values), strict=True))
