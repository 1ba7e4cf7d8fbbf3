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
