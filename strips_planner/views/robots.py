"""The arms as their URDFs draw them, at given joint positions. It needs no TF."""

from collections.abc import Iterator, Mapping

import numpy as np

from strips_planner.geometry.poses import Matrix, to_pose
from strips_planner.model.errors import InputError
from strips_planner.motion.arm_model import arm_model, read_origin, read_shape
from strips_planner.motion.cell import Cell
from strips_planner.motion.urdf import read_urdf
from strips_planner.views.shapes import Shape

_GREY = 0.85, 0.85, 0.85, 1


class Robots:
    """The shapes of the arms' links."""

    def __init__(self, cell: Cell) -> None:
        self._cell, self._positions = cell, dict[str, float]()
        self._parts: dict[str, list[tuple[str, Matrix, Shape]]] = {}
        for arm in cell.arms:
            robot, self._parts[arm] = cell.robot(arm), []
            self.move(dict(zip(cell.joints(arm), cell.home(arm), strict=True)))
            try:
                for link in read_urdf(robot, visuals=True).findall("link"):
                    for part in link.findall("visual") or link.findall("collision"):
                        kind, size, path = read_shape(part)
                        shape = Shape(
                            "robots", kind, size, _GREY, content=path and f"file://{path}"
                        )
                        self._parts[arm].append((link.get("name", ""), read_origin(part), shape))
            except (ValueError, LookupError) as error:
                raise InputError(f"{robot.urdf}: a link cannot be drawn: {error}") from None

    def move(self, positions: Mapping[str, float]) -> None:
        self._positions |= positions

    def shapes(self) -> Iterator[Shape]:
        cell = self._cell
        for arm, parts in self._parts.items():
            configuration = np.array([self._positions[joint] for joint in cell.joints(arm)])
            grip, base = self._positions.get(cell.gripper_joint(arm)), cell.mount(arm).frame
            links = arm_model(cell.robot(arm)).links(configuration, grip)
            for link, origin, shape in parts:
                pose = to_pose(base @ links[link] @ origin)
                yield shape._replace(position=pose[:3], turn=pose[3:])
