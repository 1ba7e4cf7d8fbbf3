"""The demo beside a real robot on the same machine."""

import shutil
import signal
import subprocess
from contextlib import closing, contextmanager

import harness
import pytest
from harness import PATIENCE, Probe, System, graph, needs_mujoco

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.ros.bringup import isolation
from strips_planner.ros.conversions import images
from strips_planner.ros.runtime import tenancy

needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2cli, from rosdep")

PUBLIC = {
    *("achieve_goal", "execution_events", "make_plan", "monitor_heartbeat", "plan", "pause"),
    *("simulator_qpos", "simulator_status", "space_claims", "space_grants", "update_world"),
    *("world_state", "left/execute_step", "right/execute_step"),
    *("monitor_status", *[f"execution_monitor/{name}" for name in ("pause", "resume", "cancel")]),
    *("/diagnostics", "/parameter_events", "/rosout"),
}
"""The names that no driver uses."""


def demo(namespace, *arguments):
    """Linux shares a busy machine's time by session, so each node gets one."""
    launch = ["ros2", "launch", "--launch-prefix", "setsid", "strips_planner", "demo.launch.py"]
    return [*launch, f"namespace:={namespace}", *arguments]


@contextmanager
def occupied(namespace, demo_id, monkeypatch):
    monkeypatch.setenv(tenancy.DEMO, demo_id)
    with tenancy.occupy(namespace):
        monkeypatch.delenv(tenancy.DEMO)
        yield


def names_in_use(node):
    """But for those by which a node itself is managed."""
    ours = [each for each in node.get_node_names_and_namespaces() if each[0] != node.get_name()]
    queries = (
        node.get_publisher_names_and_types_by_node,
        node.get_subscriber_names_and_types_by_node,
        node.get_service_names_and_types_by_node,
        node.get_client_names_and_types_by_node,
    )
    managing = "lifecycle_msgs/", "rcl_interfaces/srv/", "type_description_interfaces/"
    return {
        name.removeprefix(f"{node.get_namespace()}/").partition("/_action/")[0]
        for each in ours
        if each[1] == node.get_namespace()
        for query in queries
        for name, (kind, *_) in query(*each)
        if not kind.startswith(managing)
    }


@needs_ros2
@needs_mujoco
def test_the_demo_shares_no_name_with_a_driver(tmp_path):
    namespace, log = harness.new_namespace(), tmp_path / "launch.log"
    command = demo(namespace, "blocks:=2")
    with (
        log.open("w") as out,
        subprocess.Popen(command, stdout=out) as launch,
        closing(Probe(namespace)) as probe,
    ):
        try:
            probe.until(lambda: launch.poll() is not None or "ready for goals" in log.read_text())
            assert launch.poll() is None, log.read_text()
            probe.until_ready("simulator", "perception", "reservations", *harness.HANDS)
            names = names_in_use(probe.node)
        finally:
            launch.send_signal(signal.SIGINT)
    assert {"simulated/joint_states", "simulated/clock", "achieve_goal"} <= names
    assert {name for name in names if not name.startswith("simulated/")} <= PUBLIC


def test_the_topics_of_the_demos_cameras_are_moved_too():
    moved = dict(isolation.remappings(read_cell(graph.DEMO_CELL)))
    for topic in images.TOPICS:
        assert moved[f"front/{topic}"] == f"simulated/front/{topic}"


@needs_ros2
def test_the_demo_starts_nothing_beside_a_real_node(tmp_path):
    planner = graph.NodeSpec("planner", "planner", {"domain": str(harness.DOMAIN)})
    with closing(System([planner], tmp_path)) as real:
        real.until(lambda: real.health.get("planner") == "")
        command = demo(real.namespace, "sim:=symbolic")
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
    assert (done.returncode, "REAL ROBOT" in done.stdout) == (1, True), done.stdout
    assert "process started" not in done.stdout


def test_a_real_node_does_not_start_beside_a_demo(tmp_path, monkeypatch):
    with closing(System([], tmp_path)) as system:
        system.specs["left"] = graph.NodeSpec("worker", "left", {})
        with occupied(f"/{system.namespace}", "one", monkeypatch):
            system.start("left")
            assert system.processes["left"].wait(PATIENCE) == 2
        assert "a demo runs in the namespace" in system.log("left")


def test_a_namespace_is_taken_only_in_its_domain_and_while_it_is_occupied(monkeypatch):
    namespace = f"/{harness.new_namespace()}"
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)
    with occupied(namespace, "one", monkeypatch):
        tenancy.require_vacancy(namespace, "one")
        tenancy.require_vacancy(f"{namespace}/inner", "two")
        monkeypatch.setenv("ROS_DOMAIN_ID", "7")
        tenancy.require_vacancy(namespace, "two")
        monkeypatch.setenv("ROS_DOMAIN_ID", "0")
        with pytest.raises(InputError, match="a demo runs"):
            tenancy.require_vacancy(namespace, "two")
    tenancy.require_vacancy(namespace, "two")
