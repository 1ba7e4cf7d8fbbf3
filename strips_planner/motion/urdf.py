"""Reading a robot's URDF, and loading it into MuJoCo."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from strips_planner.files.text import read_text
from strips_planner.model.errors import InputError, require_known
from strips_planner.model.pose import yaw_quaternion
from strips_planner.motion.cell import Cell, Robot


@dataclass(frozen=True)
class Limit:
    """The most speed and effort of a joint."""

    velocity: float
    effort: float


@dataclass(frozen=True)
class Mimic:
    """How a joint follows another."""

    joint: str
    offset: float
    multiplier: float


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
    joints = {j.get("name", ""): j for j in read_urdf(robot, visuals=False).findall("joint")}
    limits = {}
    for name in robot.driven:
        require_known("joint", name, joints)
        given = joints[name].find("limit")
        values = [0.0 if given is None else float(given.get(k, 0)) for k in ("velocity", "effort")]
        if min(values) <= 0:
            raise InputError(f"{robot.urdf}: the joint '{name}' needs a velocity and effort limit")
        limits[name] = Limit(*values)
    return limits


def read_urdf(robot: Robot, visuals: bool) -> ElementTree.Element:
    """The robot's URDF with its attachments, and the paths of the meshes made absolute."""
    root = _read(robot.urdf, visuals)
    for url in robot.attachments:
        root.extend(_read(url, visuals))
    require_known("link", robot.tool, [link.get("name", "") for link in root.findall("link")])
    return root


def take_mimics(urdf: ElementTree.Element) -> dict[str, Mimic]:
    """Remove the `mimic` of each joint that has one."""
    mimics = {}
    for joint in urdf.findall("joint"):
        if (mimic := joint.find("mimic")) is not None:
            law = float(mimic.get("offset", 0)), float(mimic.get("multiplier", 1))
            mimics[joint.get("name", "")] = Mimic(mimic.get("joint", ""), *law)
            joint.remove(mimic)
    return mimics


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


def _load(robot: Robot) -> mujoco.MjSpec:
    root = read_urdf(robot, visuals=False)
    mimics = take_mimics(root)
    options = ElementTree.SubElement(root, "mujoco")
    ElementTree.SubElement(options, "compiler", strippath="false", fusestatic="false")
    try:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
        spec.compile()
    except ValueError as error:
        raise InputError(f"{robot.urdf}: {str(error).splitlines()[0]}") from None
    for name, mimic in mimics.items():
        tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=mimic.joint)
        tie.data[:2] = mimic.offset, mimic.multiplier
    for name, position in zip(robot.joints, robot.home, strict=True):
        low, high = spec.joint(name).range
        if low < high and not low <= position <= high:
            raise InputError(f"'home' is outside the limits of '{name}', {low:g} to {high:g}")
        # MuJoCo lets a link collide with its parent when the parent is fixed to the world.
        link = spec.joint(name).parent
        spec.add_exclude(bodyname1=link.parent.name, bodyname2=link.name)
    return spec


def _read(url: str, visuals: bool) -> ElementTree.Element:
    path = resolve(url)
    try:
        root = ElementTree.fromstring(read_text(path))
    except ElementTree.ParseError as error:
        raise InputError(f"{url}: not valid XML: {error}") from None
    if any("xacro}" in part.tag for part in root.iter()):
        raise InputError(f"{url}: this is a xacro file; make a URDF of it with 'xacro'")
    for link in root.findall("link"):
        link[:] = [part for part in link if visuals or part.tag != "visual"]
    for mesh in root.findall("link//mesh"):
        mesh.set("filename", str(resolve(mesh.get("filename", ""), path.parent)))
    return root
