"""The cell's RGB-D cameras, rendered by MuJoCo."""

import math
import weakref

import mujoco
import numpy as np

from strips_planner.geometry.poses import look_at
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell
from strips_planner.perception.vision import Picture
from strips_planner.sim.mujoco.physics import Physics

PERIOD = 0.08
"""The seconds between two pictures, which the cameras take in turn. Less slows a run."""

_WIDTH, _HEIGHT = 640, 480
_COLOR_NOISE = 3  # of 255, at most
_DEPTH_NOISE = 0.0005  # the standard deviation at one metre; it grows with the square


class Cameras:
    """The cell's cameras. Whatever stands in the way hides a block, as the arms do."""

    def __init__(self, cell: Cell, physics: Physics, seed: int = 0) -> None:
        self._poses = {
            str(name): look_at(camera.position, camera.target)
            for name, camera in cell.cameras.items()
            if camera.position
        }
        if not self._poses or len(self._poses) < len(cell.cameras):
            raise InputError("to render images, the cell needs 'cameras', each with a 'position'")
        self._physics, self._random = physics, np.random.default_rng(abs(seed))
        self._taken = 0
        model = physics.model
        model.vis.quality.offsamples = 0  # so that a depth is that of its pixel's centre
        try:
            self._renderer = mujoco.Renderer(model, _HEIGHT, _WIDTH, max_geom=model.ngeom + 100)
        except (mujoco.FatalError, ImportError, RuntimeError) as error:
            hint = "with no display, install libosmesa6 and set MUJOCO_GL=osmesa"
            raise InputError(f"MuJoCo cannot render ({error}); {hint}") from None
        self.close = weakref.finalize(self, self._renderer.close)  # before OpenGL is unloaded
        for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._renderer.scene.flags[flag] = False
        focal = _HEIGHT / 2 / math.tan(math.radians(model.vis.global_.fovy) / 2)
        self._intrinsics = focal, focal, (_WIDTH - 1) / 2, (_HEIGHT - 1) / 2

    @property
    def due(self) -> bool:
        return self._physics.time >= (self._taken + 1) * PERIOD - 1e-9

    def take(self) -> tuple[str, Picture]:
        """The name of the camera whose turn it is, and what it sees now."""
        name, pose = list(self._poses.items())[self._taken % len(self._poses)]
        self._taken += 1
        (x, y, z), view = pose[:3, 2], mujoco.MjvCamera()
        view.lookat, view.distance = pose[:3, 3] + pose[:3, 2], 1.0
        view.azimuth = math.degrees(math.atan2(pose[0, 0], -pose[1, 0]))
        view.elevation = math.degrees(math.atan2(z, math.hypot(x, y)))
        renderer, random = self._renderer, self._random
        renderer.update_scene(self._physics.data, view)
        renderer.disable_depth_rendering()
        color = renderer.render().clip(_COLOR_NOISE, 255 - _COLOR_NOISE) - _COLOR_NOISE
        color += random.integers(2 * _COLOR_NOISE + 1, size=color.shape, dtype=np.uint8)
        renderer.enable_depth_rendering()
        depth = renderer.render()
        depth[depth > 4] = 0  # out of range
        depth += _DEPTH_NOISE * depth**2 * random.standard_normal(depth.shape, np.float32)
        return name, Picture(color, depth.round(3), self._intrinsics, pose)
