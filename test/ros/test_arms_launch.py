"""What the launch files start for their arguments. No node runs."""

from importlib.util import find_spec

import pytest
from harness import CONFIG

if not find_spec("launch_ros"):
    pytest.skip("needs launch_ros, from rosdep", allow_module_level=True)

from ament_index_python import get_package_share_path
from launch import LaunchContext
from launch.launch_description_sources import get_launch_description_from_python_launch_file

from strips_planner.model.errors import InputError

LAUNCH = get_package_share_path("strips_planner") / "launch"
UR5 = str(CONFIG / "ur5/cell.yaml")


def executables(file, **arguments):
    context = LaunchContext()
    context.launch_configurations.update(arguments)
    description = get_launch_description_from_python_launch_file(str(LAUNCH / file))
    return [n.node_executable for each in description.entities for n in each.execute(context) or []]


@pytest.mark.parametrize(
    ("file", "arguments", "started"),
    [
        ("demo.launch.py", {"sim": "gazebo", "cell": UR5}, {"gazebo_simulator", "arm"}),
        (
            "demo.launch.py",
            {"perception": "camera", "rviz": "true"},
            {"camera", "markers", "rviz2"},
        ),
        ("arms.launch.py", {"cell": UR5, "joint_states": "/a/joints, /b/joints"}, {"joint_relay"}),
        ("mock_arms.launch.py", {}, {"ros2_control_node", "spawner", "mock_follower", "arm"}),
        ("arms.launch.py", {"cell": UR5}, {"locator", "perception", "arm", "execution_monitor"}),
    ],
)
def test_arguments_choose_the_nodes(file, arguments, started):
    assert started <= set(executables(file, **arguments))


@pytest.mark.parametrize(
    ("file", "arguments", "message"),
    [
        ("demo.launch.py", {"blocks": "many"}, "'blocks' must be a whole number"),
        ("demo.launch.py", {"sim": "gazebo", "perception": "camera"}, "not work with sim:=gazebo"),
        ("arms.launch.py", {"cell": UR5, "remap": "a=b"}, "such as from:=to, not 'a=b'"),
        ("arms.launch.py", {"cell": UR5, "controllers": "nowhere.yaml"}, "nowhere.yaml"),
    ],
)
def test_a_bad_argument_starts_nothing(file, arguments, message):
    with pytest.raises(InputError, match=message):
        executables(file, **arguments)
