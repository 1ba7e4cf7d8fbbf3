"""`strips-planner demo`: two arms build a tower in MuJoCo."""

import argparse
import json
import sys
from importlib import import_module
from importlib.util import find_spec

from strips_planner.cli.run import interruption
from strips_planner.execution.events import Event
from strips_planner.model.errors import InputError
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
            print(f"{time:7.2f}  {'disturbance':<11}  {words}")
        told = len(rig.disturbances)
        print(describe(event), flush=True)

    with interruption() as interrupted:
        result = build_tower(cell, rig, bool(args.serial), id if args.json else tell, interrupted)
    if args.json:
        print(json.dumps(result.to_dict() | {"arm_contacts": rig.arm_contacts}))
    else:
        print(
            f"The tower {'stands' if rig.tower_stands() else 'does not stand'} after "
            f"{result.sim_seconds:.1f} simulated seconds, {rig.overlap_seconds:.1f} of them with "
            f"both arms moving. Replans: {result.replans}. Arm contacts: {rig.arm_contacts}."
        )
    return result.exit_code
