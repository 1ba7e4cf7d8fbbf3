"""Reading a robot's URDF or xacro, and its SRDF."""

import copy
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from strips_planner.files.text import read_text
from strips_planner.geometry.meshes import find_package, resolve
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.motion.robots import Robot


@dataclass(frozen=True)
class Limit:
    """The most speed and effort of a joint."""

    velocity: float
    effort: float


@dataclass(frozen=True)
class Mimic:
    """How a joint follows the gripper's."""

    offset: float = 0.0
    multiplier: float = 1.0

    def follow(self, position: float) -> float:
        return self.offset + self.multiplier * position


def read_urdf(robot: Robot, visuals: bool = False) -> Element:
    """The robot's URDF with its attachments, in a form that every reader takes.

    Meshes have absolute paths. Only the arm's joints and the fingers' move, all within limits, and
    none has a `mimic`.
    """
    root, moving = copy.deepcopy(_assemble(robot)), {*robot.joints, *fingers(robot)}
    root[:] = [part for part in root if part.tag in ("link", "joint", "material")]
    for link in root.findall("link"):
        link[:] = [part for part in link if visuals or part.tag != "visual"]
    for mesh in root.findall("link//mesh"):
        mesh.set("filename", str(resolve(mesh.attrib["filename"], Path(mesh.attrib.pop("folder")))))
    for joint in root.findall("joint"):
        joint[:] = [part for part in joint if part.tag != "mimic"]
        if joint.get("name") not in moving:
            joint.set("type", "fixed")
        elif joint.get("type") == "continuous":
            joint.set("type", "revolute")
            limit = child(joint, "limit")
            limit.attrib = {"effort": "0", "velocity": "0", **limit.attrib}
            limit.attrib |= {"lower": str(-math.tau), "upper": str(math.tau)}
    return root


def fingers(robot: Robot) -> dict[str, Mimic]:
    """The gripper's joint, and those that mimic it at any remove."""
    found = {robot.gripper.joint: Mimic()}
    mimics = [
        (j.get("name", ""), m) for j in _assemble(robot).findall("joint") for m in j.iter("mimic")
    ]
    for name, mimic in mimics * len(mimics):
        if name not in found and (leader := found.get(mimic.get("joint", ""))):
            own = Mimic(float(mimic.get("offset", 0)), float(mimic.get("multiplier", 1)))
            found[name] = Mimic(own.follow(leader.offset), own.multiplier * leader.multiplier)
    return found


def read_limits(robot: Robot) -> dict[str, Limit]:
    """The limits of the arm's joints and of the gripper's."""
    joints = {joint.get("name", ""): joint for joint in _assemble(robot).findall("joint")}
    limits = {}
    for name in robot.driven:
        given = joints[name].find("limit")
        values = [0.0 if given is None else float(given.get(k, 0)) for k in ("velocity", "effort")]
        if min(values) <= 0:
            raise InputError(f"{robot.urdf}: the joint '{name}' needs a velocity and effort limit")
        limits[name] = Limit(*values)
    return limits


def disabled_collisions(robot: Robot) -> set[frozenset[str]]:
    """The pairs of links that its SRDF says not to check."""
    pairs = _read(robot.srdf, robot).iter("disable_collisions") if robot.srdf else ()
    return {frozenset((pair.get("link1", ""), pair.get("link2", ""))) for pair in pairs}


def child(parent: Element, tag: str) -> Element:
    """The first with this tag, which is made if there is none."""
    found = parent.find(tag)
    return ElementTree.SubElement(parent, tag) if found is None else found


@cache
def _assemble(robot: Robot) -> Element:
    root = _read(robot.urdf, robot)
    for url in robot.attachments:
        root.extend(_read(url, robot))
    root.set("name", root.get("name", "robot"))
    with within(robot.urdf):
        require_known("link", robot.tool, [link.get("name", "") for link in root.findall("link")])
        for name in robot.driven:
            require_known("joint", name, [joint.get("name", "") for joint in root.findall("joint")])
    return root


def _read(url: str, robot: Robot) -> Element:
    path = resolve(url)
    try:
        root = ElementTree.fromstring(read_text(path).lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{url}: not valid XML: {error}") from None
    if path.suffix == ".xacro" or any("xacro}" in part.tag for part in root.iter()):
        root = ElementTree.fromstring(_expand(path, robot))
    for mesh in root.findall("link//mesh"):
        mesh.attrib = {"filename": "", **mesh.attrib, "folder": str(path.parent)}
    return root


def _expand(path: Path, robot: Robot) -> str:
    import xacro  # noqa: PLC0415
    from xacro import substitution_args  # noqa: PLC0415

    # Its own $(find) needs ROS, and knows of no wheels.
    substitution_args._eval_find = lambda package: str(find_package(package))
    try:
        return str(xacro.process_file(str(path), mappings=dict(robot.arguments)).toxml())
    except Exception as error:  # it lets through whatever an expression raises
        raise InputError(f"{path}: {error}") from None
