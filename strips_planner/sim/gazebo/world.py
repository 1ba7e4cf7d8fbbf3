"""A Gazebo world made from a cell. It refers to no file but the robots' own meshes."""

import math
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
from mink import SO3

from strips_planner.model.pose import Pose
from strips_planner.motion.cell import Cell, Robot
from strips_planner.motion.urdf import read_limits, read_urdf, take_mimics

WORLD = "cell"
STEP = 0.004
"""The seconds of one physics step. More runs faster, but shakes the fingers."""

_FINGER_MASS = 0.2  # kilograms: less is truer, but shakes at this step
_SYSTEMS = {
    "physics": "Physics",
    "user-commands": "UserCommands",
    "scene-broadcaster": "SceneBroadcaster",
    "apply-link-wrench": "ApplyLinkWrench",
}


def write_world(cell: Cell, blocks: Mapping[str, Pose], folder: Path, visuals: bool) -> Path:
    """Write the world, with a model for each arm and block that reports on `/model/NAME/state`.

    An arm takes `Actuators` on `/model/NAME/command`: a velocity for each of its joints, and a
    position for the gripper's and for each that mimics it. A URDF cannot say where a joint starts,
    so positions in Gazebo count from the arm's home and from the open gripper.
    """
    sdf = Element("sdf", version="1.10")
    world = SubElement(sdf, "world", name=WORLD)
    _add(SubElement(world, "physics", name="dart", type="dart"), max_step_size=STEP)
    _add(world[-1], real_time_factor=2)  # the bridge sets the pace
    for system in _SYSTEMS.items():
        _plugin(world, *system)
    _add(SubElement(world, "light", name="sun", type="directional"), direction=(0, 0.3, -1))
    _add_table(world, cell)
    for name, pose in blocks.items():
        _add_block(world, cell, name, pose)
    for arm, mount in cell.arms.items():
        urdf, include = folder / f"{arm}.urdf", SubElement(world, "include")
        _add(include, uri=urdf, name=arm, pose=(*mount.base, 0, 0, mount.yaw))
        ElementTree(_arm(include, cell, arm, visuals)).write(urdf)
    ElementTree(sdf).write(path := folder / f"{WORLD}.sdf")
    return path


def fingers(robot: Robot) -> dict[str, float]:
    """The gripper's joint and those that mimic it, with how far each moves as that one does."""
    mimics = take_mimics(read_urdf(robot, visuals=False))
    followers = {name: m.multiplier for name, m in mimics.items() if m.joint == robot.gripper.joint}
    return {robot.gripper.joint: 1.0, **followers}


def _add_table(world: Element, cell: Cell) -> None:
    model = _add(SubElement(world, "model", name="the table"), static="true")
    link = SubElement(model, "link", name="top")
    plane = SubElement(SubElement(SubElement(link, "collision", name="top"), "geometry"), "plane")
    _add(plane, normal=(0, 0, 1), size=(20, 20))
    _add(_box(link, "visual", "top", (2.4, 1.6, 0.02), (0.55, 0.5, 0.45)), pose="0 0 -.01 0 0 0")
    for name, zone in cell.zones.items():
        patch = _box(link, "visual", f"zone {name}", (*zone.size, 0.0004), (0.7, 0.67, 0.63))
        _add(patch, pose=(*zone.center, 0, 0, 0, 0))


def _add_block(world: Element, cell: Cell, name: str, pose: Pose) -> None:
    block = next(block for each, block in cell.blocks.items() if each == name)
    model = _add(SubElement(world, "model", name=name), pose=(*pose[:3], 0, 0, pose[3]))
    link, moment = SubElement(model, "link", name="cube"), block.mass * cell.block_size**2 / 6
    inertial = _add(SubElement(link, "inertial"), mass=block.mass)
    _add(SubElement(inertial, "inertia"), ixx=moment, iyy=moment, izz=moment)
    _box(link, "collision", "cube", (cell.block_size,) * 3)
    _box(link, "visual", "cube", (cell.block_size,) * 3, block.color)
    _report(model, name)


def _arm(include: Element, cell: Cell, arm: str, visuals: bool) -> Element:
    """The arm's URDF as Gazebo needs it. Its controllers go in `include`."""
    robot, gripper = cell.robot(arm), cell.robot(arm).gripper
    urdf = read_urdf(robot, visuals)
    mimics = take_mimics(urdf)  # DART has none, so each finger is driven
    urdf[:] = [part for part in urdf if part.tag in ("link", "joint", "material")]
    links = {link.get("name"): link for link in urdf.findall("link")}
    joints = {joint.get("name"): joint for joint in urdf.findall("joint")}
    if "world" not in links:
        (root,) = links.keys() - {_child(joint, "child").get("link") for joint in joints.values()}
        SubElement(urdf, "link", name="world")
        bolt = SubElement(urdf, "joint", name="world_joint", type="fixed")
        bolt.extend([Element("parent", link="world"), Element("child", link=str(root))])
    _report(include, arm)
    command = {"topic": f"/model/{arm}/command", "use_actuator_msg": "true"}
    for number, (name, home) in enumerate(zip(robot.joints, robot.home, strict=True)):
        _start_at(joints[name], home)
        servo = _plugin(include, "joint-controller", "JointController")
        _add(servo, joint_name=name, actuator_number=number, **command)
    # Each finger is a spring that reaches the effort at a block, and so keeps the block centred.
    squeeze = abs(gripper.open - gripper.closed) * cell.block_size / gripper.span
    drag = gripper.effort / read_limits(robot)[gripper.joint].velocity
    for number, (name, share) in enumerate(fingers(robot).items()):
        _start_at(joints[name], share * gripper.open + (mimics[name].offset if number else 0))
        _child(joints[name], "dynamics").attrib = {"damping": str(drag)}
        _weigh_down(links[_child(joints[name], "child").get("link")])
        spring = _plugin(include, "joint-position-controller", "JointPositionController")
        _add(spring, joint_name=name, actuator_number=number, **command)
        _add(spring, p_gain=gripper.effort / squeeze, i_gain=0, d_gain=0)
        _add(spring, cmd_min=-gripper.effort, cmd_max=gripper.effort)
    return urdf


def _start_at(joint: Element, position: float) -> None:
    """Make `position` the joint's zero."""
    origin, limit = _child(joint, "origin"), _child(joint, "limit")
    axis = _vector(_child(joint, "axis").get("xyz", "1 0 0"))
    shift = axis / np.linalg.norm(axis) * position
    turn = SO3.from_rpy_radians(*_vector(origin.get("rpy", "0 0 0")))
    if joint.get("type") == "prismatic":
        origin.set("xyz", _text(tuple(_vector(origin.get("xyz", "0 0 0")) + turn.apply(shift))))
    else:
        origin.set("rpy", _text(_angles(turn.multiply(SO3.exp(shift)))))
    if joint.get("type") != "continuous":
        for end in ("lower", "upper"):
            limit.set(end, str(float(limit.get(end, 0)) - position))


def _angles(turn: SO3) -> tuple[float, float, float]:
    """Roll, pitch and yaw. The roll makes up for any yaw, so a pitch of a quarter turn is safe."""
    yaw = math.atan2(*turn.as_matrix()[1::-1, 0])
    rest = SO3.from_z_radians(-yaw).multiply(turn).as_matrix()
    return math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0]), yaw


def _weigh_down(link: Element) -> None:
    inertial, moment = _child(link, "inertial"), str(_FINGER_MASS * 0.02**2)
    if float(_child(inertial, "mass").get("value", 0)) < _FINGER_MASS:
        _child(inertial, "mass").set("value", str(_FINGER_MASS))
        moments = dict.fromkeys(("ixx", "iyy", "izz"), moment)
        _child(inertial, "inertia").attrib = moments | dict.fromkeys(("ixy", "ixz", "iyz"), "0")


def _report(model: Element, name: str) -> None:
    publisher = _plugin(model, "joint-state-publisher", "JointStatePublisher")
    _add(publisher, topic=f"/model/{name}/state")


def _box(
    link: Element, kind: str, name: str, size: tuple[float, ...], color: tuple[float, ...] = ()
) -> Element:
    part = SubElement(link, kind, name=name)
    _add(SubElement(SubElement(part, "geometry"), "box"), size=size)
    if color:
        _add(SubElement(part, "material"), ambient=(*color, 1), diffuse=(*color, 1))
    return part


def _plugin(parent: Element, library: str, name: str) -> Element:
    filename = f"gz-sim-{library}-system"
    return SubElement(parent, "plugin", filename=filename, name=f"gz::sim::systems::{name}")


def _add(parent: Element, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(parent, tag).text = _text(value)
    return parent


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def _text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _vector(text: str) -> np.ndarray:
    return np.array(text.split(), dtype=float)
