"""The messages that RViz gets from the real cell, and the configuration that shows them."""

import pytest
import yaml
from harness import System, graph, needs_mujoco
from scenarios import SMALL_CELL, simulator_status
from visualization_msgs.msg import Marker, MarkerArray

from strips_planner.shipped import CONFIG

pytestmark = needs_mujoco


@pytest.fixture
def cell(tmp_path):
    system = System(graph.physics_demo("mujoco", **SMALL_CELL, rviz=True), tmp_path)
    yield system
    system.close()


def test_rviz_gets_robots_objects_facts_and_space_that_is_given_back(cell):
    manager = yaml.safe_load((CONFIG / "demo.rviz").read_text())["Visualization Manager"]
    display, picture, deleted = manager["Displays"][-1], {}, set()

    def draw(array):
        for marker in array.markers:
            assert marker.header.frame_id == manager["Global Options"]["Fixed Frame"]
            picture[marker.ns, marker.id] = marker
            if marker.action == Marker.DELETE:
                del picture[marker.ns, marker.id]
                deleted.add(marker.ns)

    def group(name):
        return [marker for (ns, _), marker in picture.items() if ns == name]

    cell.restore()
    cell.node.create_subscription(MarkerArray, display["Topic"]["Value"], draw, 5)
    cell.until(lambda: group("facts") and len(group("objects")) == SMALL_CELL["blocks"])
    home = [marker.pose for marker in group("robots")]
    assert {round(pose.position.x, 2) for pose in home} >= {-0.55, 0.55}
    assert sum(marker.text.count("(in ") for marker in group("facts")) >= 1

    cell.send(simulator_status(cell).goal)
    cell.until(lambda: any("(holding" in marker.text for marker in group("facts")))
    cell.until(lambda: group("reserved"))
    assert {ns for ns, _ in picture} == set(display["Namespaces"])
    assert [marker.pose for marker in group("robots")] != home
    assert all(marker.points and marker.scale.x > 0 for marker in group("reserved"))
    cell.until(lambda: "reserved" in deleted)
