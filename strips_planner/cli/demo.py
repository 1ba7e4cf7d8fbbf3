"""`strips-planner demo`: two arms build a tower in MuJoCo."""

import argparse
import sys
from importlib import import_module
from importlib.util import find_spec

from strips_planner.cli.run import interruption
from strips_planner.execution.events import Event
from strips_planner.model.errors import InputError
from strips_planner.views.demo import Verdict, disturbance
from strips_planner.views.events import describe


def main(args: argparse.Namespace) -> int:
    if missing := [name for name in ("mujoco", "mink") if find_spec(name) is None]:
        raise InputError(f"the demo needs {missing[0]}: pip install 'strips_planner[sim]'")
    if not args.no_ros:
        try:
            import_module("rclpy")
            import_module("strips_planner.msg")
        except ImportError as error:
            print(f"No ROS here ({error}), so the demo runs in one process.", file=sys.stderr)
        else:
            return int(import_module("strips_planner.ros.demo").main(args))
    return _in_process(args)


def _in_process(args: argparse.Namespace) -> int:
    from strips_planner.sim.demo import build_tower  # noqa: PLC0415 (needs the extra)
    from strips_planner.sim.rig import Rig, demo_cell  # noqa: PLC0415

    cell = demo_cell(args.blocks)
    rig = Rig(cell, args.seed or 0, args.disturb)
    told = 0

    def tell(event: Event) -> None:
        nonlocal told
        for time, words in rig.disturbances[told:]:
            print(disturbance(time, words))
        told = len(rig.disturbances)
        print(describe(event), flush=True)

    with interruption() as interrupted:
        run = build_tower(cell, rig, bool(args.serial), id if args.json else tell, interrupted)
    reported = run.code, run.message, run.replans, run.sim_seconds, run.events
    verdict = Verdict(*reported, rig.arm_contacts, rig.overlap_seconds, rig.tower_stands())
    print(verdict.to_json() if args.json else verdict)
    return verdict.exit_code
