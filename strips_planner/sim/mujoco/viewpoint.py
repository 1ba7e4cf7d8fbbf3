"""How the demo cell is shown, in the viewer and on video."""

import copy

import mujoco

_BLOCK = "block "
_FLOOR, _ARM, _ZONE = (0.3, 0.35, 0.43, 1), (0.95, 0.95, 0.95, 1), (1, 1, 1, 0.15)


def for_show(model: mujoco.MjModel) -> mujoco.MjModel:
    """A copy in even light, on an endless floor."""
    shown = copy.copy(model)
    shown.geom_rgba[:] = _ARM
    for body in blocks(model).values():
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


def aim(camera: mujoco.MjvCamera) -> None:
    camera.lookat[:] = 0.04, 0, 0.22
    camera.distance, camera.azimuth, camera.elevation = 2.8, 80, -27


def blocks(model: mujoco.MjModel) -> dict[str, int]:
    """Each block's name and body."""
    names = [model.body(body).name for body in range(model.nbody)]
    return {n.removeprefix(_BLOCK): body for body, n in enumerate(names) if n.startswith(_BLOCK)}
