"""The simulator's own count of the contacts that nobody intended."""

import mujoco
import numpy as np

from strips_planner.motion.arm_model import Role, arm_model
from strips_planner.motion.cell import Cell
from strips_planner.sim.mujoco.world import PART

_GENTLY = 0.25  # metres a second at which a part may meet what it is put on, or leave it
_LEVEL = 0.7  # the least upward share of that contact's normal
_AT_TOOL = 0.005


class Contacts:
    """Each time that two things come to touch, unless that is how the work is done.

    Fingers may touch the part that is between them. A part in a hand may meet a support, slowly and
    from above. Parts that no hand holds may touch anything but an arm.
    """

    def __init__(self, cell: Cell, model: mujoco.MjModel) -> None:
        self.log: list[str] = []
        self._cell, self._model, self._touching = cell, model, set[str]()
        bodies = [model.body(model.geom_bodyid[geom]).name for geom in range(model.ngeom)]
        self._names = [
            body.removeprefix(PART) if k else model.geom(g).name
            for g, (body, k) in enumerate(zip(bodies, model.geom_bodyid, strict=True))
        ]
        self._parts = {
            geom: name.removeprefix(PART)
            for geom, name in enumerate(bodies)
            if name.startswith(PART)
        }
        self._tools: dict[int, int] = {}  # the tool's body, for each geom of a finger
        self._of_arm = np.zeros(model.ngeom, dtype=bool)
        for arm in cell.arms:
            robot = cell.robot(arm)
            for body in arm_model(robot).bodies:
                geoms = np.flatnonzero(model.geom_bodyid == model.body(f"{arm}_{body.link}").id)
                self._of_arm[geoms] = True
                if body.role is Role.FINGER:
                    self._tools |= dict.fromkeys(
                        geoms.tolist(), model.body(f"{arm}_{robot.tool}").id
                    )

    def count(self, data: mujoco.MjData) -> None:
        pairs, touching = data.contact.geom, set()
        of_arm = self._of_arm[pairs]
        if of_arm.any():
            held = set()
            for first, second in set(map(tuple, pairs[of_arm.any(axis=1)].tolist())):
                own, other = (first, second) if self._of_arm[first] else (second, first)
                if self._grips(data, own, other):
                    held.add(other)
                else:
                    touching.add(f"{self._names[own]} touches {self._names[other]}")
            for geom in held:
                for row in np.flatnonzero(
                    (pairs == geom).any(axis=1) & ~of_arm.any(axis=1)
                ).tolist():
                    speed = np.linalg.norm(data.joint(PART + self._parts[geom]).qvel[:3])
                    if speed > _GENTLY or abs(data.contact.frame[row, 2]) < _LEVEL:
                        touching.add("{} strikes {}".format(*(self._names[k] for k in pairs[row])))
        self.log += [f"{data.time:.2f}: {each}" for each in sorted(touching - self._touching)]
        self._touching = touching

    def _grips(self, data: mujoco.MjData, finger: int, other: int) -> bool:
        if finger not in self._tools or other not in self._parts:
            return False
        body, solid = self._model.geom_bodyid[other], self._cell.solid(self._parts[other])
        offset = (data.xpos[self._tools[finger]] - data.xpos[body]) @ data.xmat[body].reshape(3, 3)
        return all(
            abs(each) < size / 2 + _AT_TOOL
            for each, size in zip(offset.tolist(), solid.size, strict=True)
        )
