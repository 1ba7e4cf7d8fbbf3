"""Loading a robot's URDF into MuJoCo."""

import math
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from strips_planner.model.errors import InputError
from strips_planner.model.files import read_text
from strips_planner.motion.cell import Cell, Robot, require_known


@dataclass(frozen=True)
class Limit:
    velocity: float
    effort: float


def resolve(url: str, folder: Path = Path()) -> Path:
    """The file of a path or a `package://` URL, from a ROS workspace or from a PyPI wheel."""
    if not url.startswith("package://"):
        return (folder / url.removeprefix("file://")).absolute()
    name = url.removeprefix("package://")
    prefixes = [Path(p) for p in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if p]
    prefixes += [Path(entry, "cmeel.prefix") for entry in sys.path]
    for prefix in prefixes:
        if (path := prefix / "share" / name).is_file():
            return path
    raise InputError(
        f"{url}: not found; install the package '{name.split('/')[0]}' or source its workspace"
    )


def read_limits(robot: Robot) -> dict[str, Limit]:
    """The limits of the arm's joints and of the gripper's."""
    joints = {joint.get("name", ""): joint for joint in _read(robot).findall("joint")}
    limits = {}
    for name in robot.driven:
        require_known("joint", name, joints)
        given = joints[name].find("limit")
        values = [0.0 if given is None else float(given.get(k, 0)) for k in ("velocity", "effort")]
        if min(values) <= 0:
            raise InputError(f"{robot.urdf}: the joint '{name}' needs a velocity and effort limit")
        limits[name] = Limit(*values)
    return limits


def attach_arm(world: mujoco.MjSpec, cell: Cell, arm: str) -> mujoco.MjsBody:
    """Put an arm's collision model on its base pose. Its links' names start with `<arm>_`."""
    mount, robot = cell.mount(arm), cell.robot(arm)
    frame = world.worldbody.add_frame(pos=mount.base, quat=yaw_quaternion(mount.yaw))
    root = frame.attach_body(_load(robot).worldbody.first_body(), f"{arm}_", "")
    names = {f"{arm}_{name}": cell.joint(arm, name) for name in robot.driven}
    for joint in root.find_all("joint"):
        joint.name = names.get(joint.name, joint.name)
    for tie in world.equalities:
        tie.name2 = names.get(tie.name2, tie.name2)
    return root


def follow_mimics(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Put each mimic joint where its leader says."""
    for follower, leader, law in zip(model.eq_obj1id, model.eq_obj2id, model.eq_data, strict=True):
        data.joint(follower).qpos = law[0] + law[1] * data.joint(leader).qpos


def yaw_quaternion(yaw: float) -> list[float]:
    return [math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]


def _load(robot: Robot) -> mujoco.MjSpec:
    root = _read(robot)
    require_known("link", robot.tool, [link.get("name", "") for link in root.findall("link")])
    for link in root.findall("link"):
        for visual in link.findall("visual"):
            link.remove(visual)
    for mesh in root.iter("mesh"):
        mesh.set("filename", str(resolve(mesh.get("filename", ""), resolve(robot.urdf).parent)))
    mimics = {}
    for joint in root.findall("joint"):
        if (mimic := joint.find("mimic")) is not None:
            mimics[joint.get("name")] = mimic
            joint.remove(mimic)
    options = ElementTree.SubElement(root, "mujoco")
    ElementTree.SubElement(options, "compiler", strippath="false", fusestatic="false")
    try:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
        spec.compile()
    except ValueError as error:
        raise InputError(f"{robot.urdf}: {str(error).splitlines()[0]}") from None
    for name, mimic in mimics.items():
        tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=mimic.get("joint"))
        tie.data[:2] = float(mimic.get("offset", 0)), float(mimic.get("multiplier", 1))
    for name, position in zip(robot.joints, robot.home, strict=True):
        low, high = spec.joint(name).range
        if low < high and not low <= position <= high:
            raise InputError(f"'home' is outside the limits of '{name}', {low:g} to {high:g}")
        # MuJoCo lets a link collide with its parent when the parent is fixed to the world.
        link = spec.joint(name).parent
        spec.add_exclude(bodyname1=link.parent.name, bodyname2=link.name)
    return spec


def _read(robot: Robot) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(read_text(resolve(robot.urdf)))
    except ElementTree.ParseError as error:
        raise InputError(f"{robot.urdf}: not valid XML: {error}") from None
