"""A cell's arms as ros2_control takes them: a description with mock hardware, and controllers."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from strips_planner.motion.cell import Cell

NAMESPACE = "mock"
"""That of ros2_control, within the launch's own."""
COMMANDED = f"{NAMESPACE}/joint_states"
SIMULATED = f"{NAMESPACE}/simulated_joint_states"

_UNLIMITED = {"lower": "-100", "upper": "100", "effort": "1000", "velocity": "100"}
_INTERFACES = ["position", "velocity"]


def description(cell: Cell) -> str:
    """A URDF of the driven joints, at home. It has no geometry, since mock hardware needs none."""
    robot = Element("robot", name="cell")
    SubElement(robot, "link", name=cell.frame)
    for arm in cell.arms:
        system = SubElement(robot, "ros2_control", name=arm, type="system")
        SubElement(SubElement(system, "hardware"), "plugin").text = "mock_components/GenericSystem"
        starts = *cell.home(arm), cell.robot(arm).gripper.open
        for name, start in zip([*cell.joints(arm), cell.gripper_joint(arm)], starts, strict=True):
            _add_joint(robot, cell.frame, name)
            joint = SubElement(system, "joint", name=name)
            for interface, value in zip(_INTERFACES, (start, 0.0), strict=True):
                SubElement(joint, "command_interface", name=interface)
                state = SubElement(joint, "state_interface", name=interface)
                SubElement(state, "param", name="initial_value").text = repr(float(value))
    return tostring(robot, encoding="unicode")


def controllers(cell: Cell) -> dict[str, dict[str, Any]]:
    """Each controller's parameters, with its `type`. The names are the controllers file's."""
    found: dict[str, dict[str, Any]] = {
        "joint_state_broadcaster": {"type": "joint_state_broadcaster/JointStateBroadcaster"}
    }
    for arm in cell.arms:
        found[f"{arm}_arm_controller"] = {
            "type": "joint_trajectory_controller/JointTrajectoryController",
            "joints": cell.joints(arm),
            "command_interfaces": _INTERFACES,
            "state_interfaces": _INTERFACES,
        }
        found[f"{arm}_gripper_controller"] = {
            "type": "parallel_gripper_action_controller/GripperActionController",
            "joint": cell.gripper_joint(arm),
        }
    return found


def parameters(cell: Cell) -> dict[str, Any]:
    """The content of a parameter file for the controller manager and its controllers."""
    nodes = controllers(cell)
    types = {name: {"type": each.pop("type")} for name, each in nodes.items()}
    nodes["controller_manager"] = {"update_rate": 50, **types}
    return {
        f"/**/{name}": {"ros__parameters": {**each, "use_sim_time": True}}
        for name, each in nodes.items()
    }


def _add_joint(robot: Element, parent: str, name: str) -> None:
    SubElement(robot, "link", name=f"{name}_link")
    joint = SubElement(robot, "joint", name=name, type="revolute")
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=f"{name}_link")
    SubElement(joint, "limit", _UNLIMITED)
