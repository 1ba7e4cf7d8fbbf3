"""How the demo cell is shown, in the viewer and on video."""

import copy

import mujoco
import numpy as np

from strips_planner.sim.mujoco.world import OBSTACLE, PART

_FLOOR, _ARM, _ZONE = (0.3, 0.35, 0.43, 1), (0.95, 0.95, 0.95, 1), (1, 1, 1, 0.15)


def for_show(model: mujoco.MjModel) -> mujoco.MjModel:
    """A copy in even light, on an endless floor."""
    shown = copy.copy(model)
    shown.geom_rgba[:] = _ARM
    for body in [*parts(model).values(), *_bodies(model, OBSTACLE).values()]:
        own = model.geom_bodyid == body
        shown.geom_rgba[own] = model.geom_rgba[own]
    floor = model.geom_type == mujoco.mjtGeom.mjGEOM_PLANE
    shown.geom_rgba[floor], shown.geom_size[floor] = _FLOOR, (0, 0, 1)
    shown.geom_matid[:], shown.site_rgba[:] = -1, _ZONE
    shown.light_type[:] = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    shown.light_diffuse[:], shown.light_specular[:], shown.light_castshadow[:] = 0.3, 0, False
    lamp = shown.vis.headlight
    lamp.ambient[:], lamp.diffuse[:], lamp.specular[:] = 0.35, 0.4, 0
    shown.vis.global_.fovy = 26
    return shown


def aim(camera: mujoco.MjvCamera, model: mujoco.MjModel) -> None:
    """Frame the bases and the places, from the side on which no obstacle hides them."""
    bases = model.body_pos[(model.body_parentid == 0) & (model.body_dofnum == 0)][1:]
    points = np.vstack([bases, model.site_pos])
    low, high = points.min(axis=0), points.max(axis=0)
    camera.lookat[:] = (low + high) / 2 + (0, 0, 0.2)
    obstacles = model.body_pos[list(_bodies(model, OBSTACLE).values())]
    x, y, _ = (
        obstacles.mean(axis=0) - model.site_pos.mean(axis=0) / 2 if len(obstacles) else (0, 0, 0)
    )
    camera.azimuth = np.degrees(np.arctan2(y, x)) + 25 if np.hypot(x, y) > 0.1 else 80
    camera.distance, camera.elevation = 1.1 + 1.25 * np.linalg.norm(high - low), -25


def parts(model: mujoco.MjModel) -> dict[str, int]:
    """Each part's name and body."""
    return _bodies(model, PART)


def _bodies(model: mujoco.MjModel, prefix: str) -> dict[str, int]:
    names = [model.body(body).name for body in range(model.nbody)]
    return {n.removeprefix(prefix): body for body, n in enumerate(names) if n.startswith(prefix)}
