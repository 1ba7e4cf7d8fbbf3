"""A Gazebo world made from a cell. It refers to no file but the robots' meshes and its own."""

import math
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from strips_planner.geometry.poses import Matrix, Pose, roll_pitch_yaw, to_matrix, transform
from strips_planner.geometry.scene import Part
from strips_planner.geometry.solids import Shaped, Solid
from strips_planner.motion.arm_model import read_origin
from strips_planner.motion.cell import TABLE, Cell
from strips_planner.motion.urdf import child, fingers, read_limits, read_urdf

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


def write_world(cell: Cell, parts: Mapping[str, Pose], folder: Path, visuals: bool) -> Path:
    """Write the world, with a model for each arm and part that reports on `/model/NAME/state`.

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
    _add_scenery(world, cell, folder)
    for name, pose in parts.items():
        _add_part(world, name, cell.movables[name], pose, folder)
    for arm, mount in cell.arms.items():
        urdf, include = folder / f"{arm}.urdf", SubElement(world, "include")
        _add(include, uri=urdf, name=arm, pose=_pose(mount.frame))
        ElementTree(_arm(include, cell, arm, visuals)).write(urdf)
    ElementTree(sdf).write(path := folder / f"{WORLD}.sdf")
    return path


def _add_scenery(world: Element, cell: Cell, folder: Path) -> None:
    model = _add(SubElement(world, "model", name="the scenery"), static="true")
    link = SubElement(model, "link", name="all")
    if cell.table:
        plane = SubElement(
            SubElement(SubElement(link, "collision", name="top"), "geometry"), "plane"
        )
        _add(plane, normal=(0, 0, 1), size=(20, 20))
        top = _shape(
            link,
            "visual",
            "top",
            Shaped(box=(2.4, 2.4, 0.02)).solid,
            folder,
            cell.fixtures[TABLE].color,
        )
        _add(top, pose="0 0 -.01 0 0 0")
    for name, zone in cell.zones.items():
        patch = _shape(
            link,
            "visual",
            f"zone {name}",
            Shaped(box=(*zone.size, 0.0004)).solid,
            folder,
            (0.7, 0.67, 0.63),
        )
        _add(patch, pose=_pose(zone.frame))
    for name, obstacle in cell.obstacles.items():
        for kind, color in (("collision", ()), ("visual", obstacle.color)):
            part = _shape(
                link, kind, f"obstacle {name}", obstacle.solid, folder, color, hollow=True
            )
            _add(part, pose=_pose(obstacle.pose))


def _add_part(world: Element, name: str, part: Part, pose: Pose, folder: Path) -> None:
    """It has the inertia of its bounding box."""
    model = _add(SubElement(world, "model", name=name), pose=_pose(to_matrix(pose)))
    link, squares = SubElement(model, "link", name="body"), np.square(part.solid.size)
    inertial = _add(SubElement(link, "inertial"), mass=part.mass)
    moments = (part.mass * (squares.sum() - squares) / 12).tolist()
    _add(SubElement(inertial, "inertia"), **dict(zip(("ixx", "iyy", "izz"), moments, strict=True)))
    _shape(link, "collision", name, part.solid, folder)
    _shape(link, "visual", name, part.solid, folder, part.color)
    _report(model, name)


def _arm(include: Element, cell: Cell, arm: str, visuals: bool) -> Element:
    """The arm's URDF as Gazebo needs it. Its controllers go in `include`."""
    robot, gripper = cell.robot(arm), cell.robot(arm).gripper
    urdf = read_urdf(robot, visuals)
    links = {link.get("name"): link for link in urdf.findall("link")}
    joints = {joint.get("name"): joint for joint in urdf.findall("joint")}
    if "world" not in links:
        (root,) = links.keys() - {child(joint, "child").get("link") for joint in joints.values()}
        SubElement(urdf, "link", name="world")
        bolt = SubElement(urdf, "joint", name="world_joint", type="fixed")
        bolt.extend([Element("parent", link="world"), Element("child", link=str(root))])
    _report(include, arm)
    command = {"topic": f"/model/{arm}/command", "use_actuator_msg": "true"}
    for number, (name, home) in enumerate(zip(robot.joints, cell.home(arm), strict=True)):
        _start_at(joints[name], home)
        servo = _plugin(include, "joint-controller", "JointController")
        _add(servo, joint_name=name, actuator_number=number, **command)
    # Each finger is a spring that reaches the effort at the narrowest part, and so centres it.
    # DART has no mimic joints, so each is driven.
    squeeze = (
        abs(gripper.open - gripper.closed)
        * min(min(part.solid.size) for part in cell.movables.values())
        / gripper.span
    )
    drag = gripper.effort / read_limits(robot)[gripper.joint].velocity
    for number, (name, mimic) in enumerate(fingers(robot).items()):
        _start_at(joints[name], mimic.follow(gripper.open))
        child(joints[name], "dynamics").attrib = {"damping": str(drag)}
        _weigh_down(links[child(joints[name], "child").get("link")])
        spring = _plugin(include, "joint-position-controller", "JointPositionController")
        _add(spring, joint_name=name, actuator_number=number, **command)
        _add(spring, p_gain=gripper.effort / squeeze, i_gain=0, d_gain=0)
        _add(spring, cmd_min=-gripper.effort, cmd_max=gripper.effort)
    return urdf


def _start_at(joint: Element, position: float) -> None:
    """Make `position` the joint's zero."""
    limit, axis = (
        child(joint, "limit"),
        np.array(child(joint, "axis").get("xyz", "1 0 0").split(), float),
    )
    axis /= np.linalg.norm(axis)
    turn = (0, 0, 0, math.cos(position / 2), *(math.sin(position / 2) * axis))
    motion = (
        transform((axis * position).tolist())
        if joint.get("type") == "prismatic"
        else to_matrix(turn)
    )
    pose = _pose(read_origin(joint) @ motion)
    child(joint, "origin").attrib = {"xyz": _text(pose[:3]), "rpy": _text(pose[3:])}
    for end in ("lower", "upper"):
        limit.set(end, str(float(limit.get(end, 0)) - position))


def _weigh_down(link: Element) -> None:
    inertial, moment = child(link, "inertial"), str(_FINGER_MASS * 0.02**2)
    if float(child(inertial, "mass").get("value", 0)) < _FINGER_MASS:
        child(inertial, "mass").set("value", str(_FINGER_MASS))
        moments = dict.fromkeys(("ixx", "iyy", "izz"), moment)
        child(inertial, "inertia").attrib = moments | dict.fromkeys(("ixy", "ixz", "iyz"), "0")


def _report(model: Element, name: str) -> None:
    publisher = _plugin(model, "joint-state-publisher", "JointStatePublisher")
    _add(publisher, topic=f"/model/{name}/state")


def _shape(
    link: Element,
    kind: str,
    name: str,
    solid: Solid,
    folder: Path,
    color: tuple[float, ...] = (),
    hollow: bool = False,
) -> Element:
    part = SubElement(link, kind, name=name)
    geometry = SubElement(part, "geometry")
    if solid.shape.box:
        _add(SubElement(geometry, "box"), size=solid.size)
    elif solid.shape.cylinder:
        _add(SubElement(geometry, "cylinder"), radius=solid.size[0] / 2, length=solid.size[2])
    else:
        (path := folder / f"{name}.obj").write_text(
            (solid.surface if hollow else solid.hull).to_obj()
        )
        _add(SubElement(geometry, "mesh"), uri=path)
    if color:
        _add(SubElement(part, "material"), ambient=(*color, 1), diffuse=(*color, 1))
    return part


def _pose(matrix: Matrix) -> tuple[float, ...]:
    return *matrix[:3, 3].tolist(), *roll_pitch_yaw(matrix)


def _plugin(parent: Element, library: str, name: str) -> Element:
    filename = f"gz-sim-{library}-system"
    return SubElement(parent, "plugin", filename=filename, name=f"gz::sim::systems::{name}")


def _add(parent: Element, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(parent, tag).text = _text(value)
    return parent


def _text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
