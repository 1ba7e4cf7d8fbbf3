"""The arms as their URDFs draw them, at given joint positions. It needs no TF."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell
from strips_planner.motion.urdf import attach_arm, follow_mimics, read_urdf
from strips_planner.views.shapes import Shape, Vector

_GREY = 0.85, 0.85, 0.85, 1


class Robots:
    """The shapes of the arms' links."""

    def __init__(self, cell: Cell) -> None:
        spec = mujoco.MjSpec()
        for arm in cell.arms:
            attach_arm(spec, cell, arm)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        self._joints = {self._model.joint(k).name for k in range(self._model.njnt)}
        self._parts: list[tuple[str, Shape]] = []
        for arm in cell.arms:
            robot = cell.robot(arm)
            self.move(dict(zip(cell.joints(arm), robot.home, strict=True)))
            try:
                for link in read_urdf(robot, visuals=True).findall("link"):
                    for part in link.findall("visual") or link.findall("collision"):
                        self._parts.append((f"{arm}_{link.get('name')}", _shape(part)))
            except (ValueError, LookupError) as error:
                raise InputError(f"{robot.urdf}: a link cannot be drawn: {error}") from None

    def move(self, positions: Mapping[str, float]) -> None:
        for name in self._joints.intersection(positions):
            self._data.joint(name).qpos = positions[name]

    def shapes(self) -> Iterator[Shape]:
        follow_mimics(self._model, self._data)
        mujoco.mj_kinematics(self._model, self._data)
        place, turn = np.empty(3), np.empty(4)
        for link, shape in self._parts:
            body = self._data.body(link)
            own = np.array(shape.position), np.array(shape.turn)
            mujoco.mju_mulPose(place, turn, body.xpos, body.xquat, *own)
            yield shape._replace(position=tuple(place), turn=tuple(turn))


def _shape(part: Element) -> Shape:
    """The shape of a visual or a collision, in its link's frame."""

    def numbers(tag: str, name: str, default: str = "") -> Vector:
        element = part.find(tag)
        text = default if element is None else element.get(name, default)
        return tuple(map(float, text.split()))

    geometry, turn, url = part.findall("geometry/*")[0], np.empty(4), ""
    mujoco.mju_euler2Quat(turn, np.array(numbers("origin", "rpy", "0 0 0")).reshape(3), "XYZ")
    diameter = tuple(2 * radius for radius in numbers("geometry/*", "radius"))
    size = {
        "box": numbers("geometry/box", "size"),
        "sphere": diameter * 3,
        "cylinder": diameter * 2 + numbers("geometry/cylinder", "length"),
        "mesh": numbers("geometry/mesh", "scale", "1 1 1"),
    }[geometry.tag]
    if geometry.tag == "mesh":
        url = f"file://{geometry.attrib['filename']}"
    place = numbers("origin", "xyz", "0 0 0")
    if {len(size), len(place)} != {3}:
        raise ValueError(f"its {geometry.tag} lacks a size or a position")
    return Shape("robots", geometry.tag, size, _GREY, place, tuple(turn), url)
