"""MuJoCo's viewer, following a simulation that it cannot touch."""

import os
import threading
import time
import warnings
from collections.abc import Callable

import mujoco
import numpy as np

from strips_planner.sim.mujoco.physics import Physics
from strips_planner.sim.mujoco.viewpoint import aim, for_show, parts

_FRAME = 0.015  # the least seconds between frames: less is smoother, and slows the run
_EXIT = 30.0  # seconds to wait for the viewer's thread: less exits sooner, and risks a crash
_BESIDE = 0.03, 0, -0.012


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


class Window:
    """A viewer of a copy, so a run is the same without it. Closing it does not end the run."""

    def __init__(self, physics: Physics, complain: Callable[[str], object]) -> None:
        self._physics = physics
        self._model = for_show(physics.model)
        self._data = mujoco.MjData(self._model)
        self._data.qpos = physics.data.qpos
        self._viewer = None
        self._shown = 0.0
        self._threads: set[threading.Thread] = set()
        if fault := _fault():
            complain(f"MuJoCo's viewer stays closed: {fault}")
            return
        from mujoco.viewer import launch_passive  # noqa: PLC0415 (loads the window system)

        others = set(threading.enumerate())
        self._viewer = launch_passive(
            self._model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._threads = set(threading.enumerate()) - others
        with self._viewer.lock():
            aim(self._viewer.cam, self._model)
        self._due = time.monotonic() - physics.time

    def show(self) -> None:
        if self._viewer and self._viewer.is_running() and time.monotonic() > self._shown + _FRAME:
            with self._viewer.lock():
                self._data.qpos = self._physics.data.qpos
                mujoco.mj_forward(self._model, self._data)
                self._label(self._viewer.user_scn)
            self._viewer.sync(state_only=True)
            self._shown = time.monotonic()

    def keep_pace(self) -> None:
        """Hold a simulation down to real time, for as long as someone is watching."""
        if self._viewer and self._viewer.is_running():
            ahead = self._due + self._physics.time - time.monotonic()
            self._due -= min(ahead, 0)
            time.sleep(max(ahead, 0))

    def close(self) -> None:
        """Close it and await its thread, which would crash a process that ended as it drew."""
        if self._viewer:
            self._viewer.close()
        for thread in self._threads:
            thread.join(_EXIT)

    def _label(self, scene: mujoco.MjvScene) -> None:
        scene.ngeom = 0
        for name, body in parts(self._model).items():
            label, place = scene.geoms[scene.ngeom], self._data.xpos[body] + _BESIDE
            kind = mujoco.mjtGeom.mjGEOM_LABEL
            mujoco.mjv_initGeom(label, kind, np.zeros(3), place, np.eye(3).ravel(), np.ones(4))
            label.label = name
            scene.ngeom += 1


def _fault() -> str:
    """Why no window can be opened. The viewer itself would hang, or end the process."""
    if not has_display():
        return "there is no display"
    import glfw  # noqa: PLC0415 (loads the window system)

    with warnings.catch_warnings(record=True) as errors:
        warnings.simplefilter("always")
        if glfw.init():
            glfw.window_hint(glfw.VISIBLE, False)
            trial = glfw.create_window(1, 1, "", None, None)
            glfw.default_window_hints()
            if trial:
                glfw.destroy_window(trial)
                return ""
    return "; ".join(str(error.message) for error in errors) or "OpenGL is not available"
