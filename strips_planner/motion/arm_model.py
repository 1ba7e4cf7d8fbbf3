"""A kind of arm as Pinocchio reads it: its joints' axes, and its links as convex bodies."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import coal
import numpy as np
import pinocchio

from strips_planner.geometry import meshes
from strips_planner.geometry.covers import cover, enclose
from strips_planner.geometry.meshes import Mesh
from strips_planner.geometry.poses import Array, Matrix, apply, transform
from strips_planner.model.errors import InputError, within
from strips_planner.motion.chain import MAX_JOINTS
from strips_planner.motion.robots import Robot
from strips_planner.motion.urdf import fingers, read_limits, read_urdf

_OFF_LIMITS = 0.01  # a joint stays so far inside its range
_LONGEST = 10.0  # metres; a longer link is a mistake of units


class Role(IntEnum):
    """What a body is to its arm."""

    LINK = 0
    PALM = 1
    FINGER = 2
    """A finger of the open hand."""
    STROKE = 3
    """All that a finger passes through as the hand closes."""
    LOAD = 4


@dataclass(frozen=True, eq=False)
class Body:
    """A convex shape that moves with the first `carrier` joints, as it lies with all at zero."""

    link: str
    role: Role
    carrier: int
    hull: Mesh

    @cached_property
    def convex(self) -> Any:
        return to_convex(self.hull.vertices)

    @cached_property
    def spheres(self) -> Array:
        return cover(self.hull)

    @cached_property
    def bound(self) -> Array:
        return enclose(self.spheres[:, :3], self.spheres[:, 3])


def to_convex(points: Array) -> Any:
    listed = coal.StdVec_Vec3s()
    listed.extend(list(points))
    return coal.Convex.convexHull(listed, False, None)


class ArmModel:
    """A robot in the frame of its root link."""

    def __init__(self, robot: Robot) -> None:
        self.robot, limits, urdf = robot, read_limits(robot), read_urdf(robot)
        self.speeds = robot.speed * np.array([limits[joint].velocity for joint in robot.joints])
        self._fingers = fingers(robot)
        try:
            self._model = pinocchio.buildModelFromXML(ElementTree.tostring(urdf, "unicode"))
        except ValueError:
            raise InputError(f"{robot.urdf}: not a valid URDF of one tree of links") from None
        self._data = self._model.createData()
        self._ids = [self._model.getJointId(name) for name in robot.joints]
        frames = [f for f in self._model.frames if f.type == pinocchio.FrameType.BODY]
        self._links = {frame.name: frame for frame in frames}
        with within(robot.urdf):
            self._check_chain()
            self.joints = self._axes()
            """A row of `Chain` for each."""
            self.tool: Matrix = self.links(np.zeros(len(self._ids)))[robot.tool]
            self.bodies = self._bodies(urdf)

    def links(self, configuration: Array, grip: float | None = None) -> dict[str, Matrix]:
        """The pose of each link. The gripper is open, unless its joint is at `grip`."""
        model, positions = self._model, np.zeros(self._model.nq)
        positions[np.subtract(self._ids, 1)] = configuration
        for name, mimic in self._fingers.items():
            position = self.robot.gripper.open if grip is None else grip
            positions[model.getJointId(name) - 1] = mimic.follow(position)
        pinocchio.computeJointJacobians(model, self._data, positions)
        poses = self._data.oMi
        return {n: (poses[f.parentJoint] * f.placement).homogeneous for n, f in self._links.items()}

    def check_home(self, home: tuple[float, ...]) -> None:
        for name, position, (low, high) in zip(
            self.robot.joints, home, self.joints[:, 7:], strict=True
        ):
            low, high = low - _OFF_LIMITS, high + _OFF_LIMITS  # noqa: PLW2901
            if not low - 1e-9 <= position <= high + 1e-9:
                raise InputError(f"'home' is outside the limits of '{name}', {low:g} to {high:g}")

    def levers(self, carrier: int, bound: Array) -> Array:
        """The most that any point in a sphere moves for a radian, or a metre, of each joint."""
        levers, point, length = np.zeros(len(self.joints)), bound[:3], bound[3]
        for index in reversed(range(carrier)):
            axis, anchor, (slides, low, high) = self.joints[index].reshape(3, 3)
            offset = point - anchor
            across = offset - axis * (offset @ axis)
            levers[index] = 1 if slides else length + np.sqrt(across @ across)
            if slides:
                length += max(abs(low), abs(high))
            else:  # the nearest point of the axis stays where it is as this joint turns
                point, length = point - across, levers[index]
        return levers

    def _check_chain(self) -> None:
        model, robot = self._model, self.robot
        path = list(model.supports[self._links[robot.tool].parentJoint])[1:]
        if path != self._ids or not 0 < len(path) <= MAX_JOINTS:
            need = f"the 1 to {MAX_JOINTS} joints from the base to '{robot.tool}', in that order"
            raise InputError(f"'joints' must list {need}, and the tool must not move with a finger")
        if model.nq != len(robot.joints) + len(self._fingers):
            raise InputError("each of 'joints', and the gripper's, must be revolute or prismatic")
        for name in self._fingers:
            if self._ids[-1] not in model.supports[model.getJointId(name)]:
                raise InputError(f"the gripper's joint '{name}' is not at the end of the arm")

    def _axes(self) -> Array:
        self.links(np.zeros(len(self._ids)))
        rows = []
        for joint in self._ids:
            linear, angular = np.split(self._data.J[:, joint - 1], 2)
            slides = not angular.any()
            low, high = self._model.lowerPositionLimit, self._model.upperPositionLimit
            limits = low[joint - 1] + _OFF_LIMITS, high[joint - 1] - _OFF_LIMITS
            anchor = self._data.oMi[joint].translation
            rows.append([*(linear if slides else angular), *anchor, slides, *limits])
        return np.array(rows, dtype=float)

    def _bodies(self, urdf: ElementTree.Element) -> list[Body]:
        zeros, gripper = np.zeros(len(self._ids)), self.robot.gripper
        stroke = [self.links(zeros, grip) for grip in np.linspace(gripper.open, gripper.closed, 4)]
        bodies, finger_links = [], defaultdict(list)
        for link in urdf.findall("link"):
            name = link.get("name", "")
            joint = self._links[name].parentJoint
            carrier = sum(each in self._ids for each in self._model.supports[joint])
            for collision in link.findall("collision"):
                points = collision_points(collision, name)
                if joint and joint not in self._ids:
                    finger_links[name].append(points)
                else:
                    role = Role.PALM if carrier == len(self._ids) else Role.LINK
                    bodies.append(
                        Body(name, role, carrier, Mesh.around(apply(stroke[0][name], points)))
                    )
        for name, parts in finger_links.items():
            places = [apply(links[name], np.vstack(parts)) for links in stroke]
            bodies.append(Body(name, Role.FINGER, len(self._ids), Mesh.around(places[0])))
            bodies.append(Body(name, Role.STROKE, len(self._ids), Mesh.around(np.vstack(places))))
        if not finger_links or not any(body.role < Role.FINGER for body in bodies):
            raise InputError("the links and the fingers need <collision> shapes")
        return sorted(bodies, key=lambda body: body.carrier)


arm_model = cache(ArmModel)


def collision_points(collision: ElementTree.Element, link: str) -> Array:
    """Points whose hull contains a collision shape, in the frame of its link."""
    try:
        kind, size, path = read_shape(collision)
    except (ValueError, LookupError):
        raise InputError(f"a collision shape of '{link}' lacks its kind or its size") from None
    if kind == "mesh":
        points = meshes.read_mesh(Path(path)).vertices * size
    elif kind == "cylinder":
        points = meshes.cylinder_corners(size[0], size[2])
    else:
        points = meshes.box_corners(size) if kind == "box" else meshes.sphere_corners(size[0])
    if (length := np.ptp(points, axis=0).max()) > _LONGEST:
        raise InputError(
            f"'{link}' is {length:g} m long; a mesh in millimetres needs a scale of 0.001"
        )
    return apply(read_origin(collision), points)


def read_shape(part: ElementTree.Element) -> tuple[str, tuple[float, ...], str]:
    """The kind of a visual or a collision, its size or its scale, and its mesh's file."""
    geometry = part.findall("geometry/*")[0]
    diameter = tuple(2 * radius for radius in _numbers(geometry, "radius"))
    x, y, z = {
        "box": _numbers(geometry, "size"),
        "sphere": diameter * 3,
        "cylinder": diameter * 2 + _numbers(geometry, "length"),
        "mesh": _numbers(geometry, "scale", "1 1 1"),
    }[geometry.tag]
    return geometry.tag, (x, y, z), geometry.get("filename", "")


def read_origin(part: ElementTree.Element) -> Matrix:
    origin = part.find("origin")
    return transform(_numbers(origin, "xyz", "0 0 0"), _numbers(origin, "rpy", "0 0 0"))


def _numbers(
    element: ElementTree.Element | None, name: str, default: str = ""
) -> tuple[float, ...]:
    return tuple(map(float, (default if element is None else element.get(name, default)).split()))
