"""`strips-planner demo`: a cell does its job in MuJoCo."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from strips_planner.cli.interruption import interruption
from strips_planner.cli.nodes import missing_ros
from strips_planner.cli.waiting import waiting
from strips_planner.execution.events import Event
from strips_planner.files.outputs import HTML, Output
from strips_planner.importing import import_undisturbed
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell, cell_path, read_cell
from strips_planner.views.demo import DemoResult, disturbance
from strips_planner.views.events import describe
from strips_planner.views.report import report

if TYPE_CHECKING:
    from strips_planner.sim.mujoco.robot import CellRobot
    from strips_planner.sim.mujoco.simulated_cell import SimulatedCell


def main(args: argparse.Namespace) -> int:
    _require("the demo", "sim", "mujoco", "pinocchio")
    if args.video is not None:
        _require("a video", "video", "imageio_ffmpeg", "PIL")
        _load_opengl()
    page = None if args.report is None else Output(args.report, HTML)
    if page and args.video and os.path.realpath(args.video) == os.path.realpath(args.report):
        raise InputError(f"{args.video}: the report and the video need a file each")
    cell = _complete(args)
    # It refuses bad arguments early, for ROS too.
    simulator = _sim("simulated_cell").SimulatedCell(cell, args.seed, args.disturb)
    robot = _sim("robot").CellRobot(simulator)
    video = None if args.video is None else _sim("video").Video(args.video, simulator.physics.model)
    build = partial(_in_process, simulator, robot)
    if not args.no_ros:
        if reason := missing_ros():
            print(f"No ROS here ({reason}), so the demo runs in one process.", file=sys.stderr)
        else:
            build = import_module("strips_planner.ros.clients.demo").pursue
    with interruption() as interrupted:
        result = build(args, interrupted, video and video.add)
    if page and result.report:
        page.write(result.report)
    elif page:
        print(f"{page.path} was not written: the monitor made no report.", file=sys.stderr)
    if video:
        with waiting("drawing the video") as say:
            video.write(result.events, result.disturbances, say)
    print(result.to_json() if args.json else result)
    return result.exit_code


def _require(purpose: str, extra: str, *modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        hint = f"pip install 'strips_planner[{extra}]', or in a ROS workspace see docs/ros.md"
        raise InputError(f"{purpose} needs {missing[0]}: {hint}")


def _load_opengl() -> None:
    """Import MuJoCo, which then chooses its OpenGL library. EGL needs no display."""
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")
    try:
        mujoco = import_undisturbed("mujoco")
        mujoco.Renderer(mujoco.MjSpec().compile(), 1, 1).close()
    except Exception as error:  # each library fails in its own way
        raise InputError(f"a video needs OpenGL, such as Debian's libegl1: {error}") from None


def _sim(name: str) -> Any:
    """Import a module that needs the extras, once those are known to be there."""
    return import_undisturbed(f"strips_planner.sim.mujoco.{name}")


def _complete(args: argparse.Namespace) -> Cell:
    """Fill in the defaults, and read the cell."""
    args.cell = str(cell_path("tower" if args.cell is None else args.cell).absolute())
    whole = read_cell(args.cell)
    if args.blocks is None and whole.blocks:
        args.blocks = min(_sim("simulated_cell").DEFAULT_BLOCKS, len(whole.blocks))
    if args.viewer is None:
        args.viewer = _sim("window").has_display() and not args.json
    args.seed = args.seed or 0
    return whole if args.blocks is None else whole.with_blocks(args.blocks)


def _in_process(
    simulator: "SimulatedCell",
    robot: "CellRobot",
    args: argparse.Namespace,
    interrupted: Callable[[], bool],
    on_pose: Callable[[float, Iterable[float]], object] | None,
) -> DemoResult:
    complain, told = partial(print, file=sys.stderr), 0
    window = _sim("window").Window(simulator.physics, complain) if args.viewer else None

    def tell(event: Event) -> None:
        nonlocal told
        for time, words in simulator.disturbances[told:]:
            print(disturbance(time, words))
        told = len(simulator.disturbances)
        print(describe(event), flush=True)

    def show() -> None:
        if on_pose:
            on_pose(simulator.time, simulator.physics.data.qpos)
        if window:
            window.show()
            window.keep_pace()

    with closing(window) if window else nullcontext():
        on_event = None if args.json else tell
        run = _sim("robot").pursue(robot, simulator, args.serial, on_event, interrupted, show)
    reported = run.code, run.message, run.replans, run.sim_seconds, run.events
    truth = (
        simulator.arm_contacts,
        simulator.overlap_seconds,
        simulator.goal_holds(),
        simulator.contacts,
    )
    page = report(run.recording, simulator.disturbances) if args.report else ""
    return DemoResult(*reported, *truth, simulator.disturbances, page)
