"""The launch files, through launch_pytest. Each ends with Ctrl-C, and every node must exit 0."""

from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import harness
import pytest
import scenarios

if not (find_spec("launch_pytest") and find_spec("launch_ros")):
    pytest.skip("needs launch_pytest and launch_ros, from rosdep", allow_module_level=True)

import launch_pytest
from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import ExecuteProcess, IncludeLaunchDescription, RegisterEventHandler
from launch.event_handlers import OnProcessExit
from sensor_msgs.msg import JointState

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.motion.cell import read_cell
from strips_planner.ros.managed import SENSORS


class Launched:
    def __init__(self):
        self.namespace = harness.new_namespace()
        self.exit_codes = []

    def describe(self, file, *others, **arguments):
        path = Path(get_package_share_directory("strips_planner")) / "launch" / file
        arguments = {name: str(value) for name, value in arguments.items()}
        note_exit = OnProcessExit(on_exit=lambda event, _: self.exit_codes.append(event.returncode))
        included = IncludeLaunchDescription(
            str(path), launch_arguments={**arguments, "namespace": self.namespace}.items()
        )
        return LaunchDescription([RegisterEventHandler(note_exit), included, *others])

    def probe(self):
        return closing(harness.Probe(self.namespace))


@pytest.fixture
def launched():
    return Launched()


@launch_pytest.fixture
def own_robot(launched, tmp_path):
    remap = ["--ros-args", "-r", f"__ns:=/{launched.namespace}", "-r"]
    hands = [
        ExecuteProcess(cmd=[*harness.worker(tmp_path), *remap, f"__node:={name}"])
        for name in harness.HANDS
    ]
    files = {"domain": harness.DOMAIN, "problem": harness.PROBLEM, "config": harness.SETTINGS}
    return launched.describe("planner.launch.py", *hands, **files)


@launch_pytest.fixture
def symbolic_demo(launched):
    return launched.describe("demo.launch.py", sim="symbolic")


@launch_pytest.fixture
def rover(launched):
    return launched.describe("rover.launch.py")


@launch_pytest.fixture
def mujoco_demo(launched):
    return launched.describe("demo.launch.py", **scenarios.SMALL_CELL)


@launch_pytest.fixture
def mock_arms(launched):
    return launched.describe("mock_arms.launch.py", blocks=2)


@launch_pytest.fixture
def scattered_drivers(launched):
    drivers = {"driver_namespace": "cell", "joint_states": "joint_states,/hands/joint_states"}
    remap = "east_arm_controller/follow_joint_trajectory:=/scaled/follow"
    cell = harness.CONFIG / "ur5/cell.yaml"
    return launched.describe("arms.launch.py", cell=cell, perception="none", remap=remap, **drivers)


@pytest.mark.launch(fixture=own_robot)
def test_planner_launch_serves_a_users_own_robot(launched, tmp_path):
    with launched.probe() as probe:
        for scenario in scenarios.WORKSHOP:
            probe.until_ready()
            probe.reset_workshop()
            scenario(probe, harness.Hands(tmp_path))
    yield
    assert launched.exit_codes == [0] * 5


@pytest.mark.launch(fixture=symbolic_demo)
def test_demo_launch_builds_the_tower_symbolically(launched):
    with launched.probe() as probe:
        probe.until_ready()
        scenarios.the_symbolic_cell_builds_its_tower(probe)
    yield
    assert launched.exit_codes == [0] * 4


@pytest.mark.launch(fixture=rover)
def test_rover_launch_recharges_and_meets_a_window(launched):
    with launched.probe() as probe:
        probe.until_ready()
        scenarios.the_rover_recharges_and_reports_within_its_window(probe)
    yield
    assert launched.exit_codes == [0] * 4


@harness.needs_mujoco
@pytest.mark.launch(fixture=mujoco_demo)
def test_demo_launch_builds_the_tower_in_mujoco(launched):
    with launched.probe() as probe:
        probe.until_ready()
        scenarios.both_pandas_build_the_tower_at_the_same_time(probe)
    yield
    assert launched.exit_codes == [0] * 8


@harness.needs_mujoco
@pytest.mark.skipif(not find_spec("controller_manager"), reason="needs ros2_control, from rosdep")
@pytest.mark.launch(fixture=mock_arms)
def test_mock_arms_launch_builds_a_tower_through_the_real_controllers(launched):
    with launched.probe() as probe:
        probe.until_ready("mock_follower", "west", "east")
        key = probe.send(scenarios.simulator_status(probe).goal)
        assert probe.wait(lambda: key in probe.results, 5 * harness.PATIENCE), probe.events
        assert probe.results[key].code is ResultCode.SUCCEEDED, probe.events
        assert not probe.of_kind(EventKind.FAILED)
        status = scenarios.simulator_status(probe)
        assert (status.tower_stands, status.arm_contacts) == (True, 0)


@harness.needs_mujoco
@pytest.mark.skipif(not find_spec("control_msgs"), reason="needs control_msgs, from rosdep")
@pytest.mark.launch(fixture=scattered_drivers)
def test_arms_launch_finds_drivers_in_other_namespaces_and_on_best_effort_topics(launched):
    cell, home = read_cell(harness.CONFIG / "ur5/cell.yaml"), f"/{launched.namespace}/cell"
    joints = {
        f"{home}/joint_states": [joint for arm in cell.arms for joint in cell.joints(arm)],
        "/hands/joint_states": list(map(cell.gripper_joint, cell.arms)),
    }
    with launched.probe() as probe:
        topics = {name: probe.node.create_publisher(JointState, name, SENSORS) for name in joints}

        def publish():
            for name, topic in topics.items():
                states = JointState(name=joints[name], position=[0.0] * len(joints[name]))
                states.header.stamp = probe.node.get_clock().now().to_msg()
                topic.publish(states)

        def heard(arm):
            return probe.health.get(arm, "").startswith("no action server")

        probe.node.create_timer(0.1, publish)
        probe.until(lambda: heard("west") and heard("east"))
        assert f"'{home}/west_arm_controller/follow_joint_trajectory'" in probe.health["west"]
        assert "'/scaled/follow'" in probe.health["east"]
