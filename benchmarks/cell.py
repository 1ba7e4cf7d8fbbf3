"""The MuJoCo cells' figures: do they survive disturbances, and what do the further arms gain?

    python benchmarks/cell.py robustness [CELL ...] [--runs 100] [--disturb 2] [--first-seed 0]
    python benchmarks/cell.py speedup [CELL ...] [--runs 20]

Exits 1 if a run fails or a target is missed. Each run is that of `strips-planner demo --no-ros`
with the same seed and options. A cell of blocks has eight.
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from typing import NamedTuple

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.motion.arm import Activity
from strips_planner.motion.cell import read_cell
from strips_planner.sim.loop import Run
from strips_planner.sim.mujoco.robot import CellRobot, pursue
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell

TARGETS = {"tower": 1.0, "shelf": 1.75, "wall": 1.45, "machine": 1.55, "sorting": 3.2}
TOWER_SECONDS = 24
HANG = 300  # simulated seconds


class Demo(NamedTuple):
    run: Run
    simulator: SimulatedCell
    robot: CellRobot
    cpu_seconds: float

    @property
    def sound(self) -> bool:
        reached = self.run.code is ResultCode.SUCCEEDED and self.simulator.goal_holds()
        return reached and not self.simulator.contacts


def demo(name: str, seed: int, disturb: int, serial: bool = False) -> Demo:
    cell = read_cell(name)
    cell = cell.with_blocks(min(8, len(cell.blocks))) if cell.blocks else cell
    simulator = SimulatedCell(cell, seed, disturb)
    robot, began = CellRobot(simulator), time.process_time()
    run = pursue(robot, simulator, serial, canceled=lambda: simulator.time > HANG)
    result = Demo(run, simulator, robot, time.process_time() - began)
    if not result.sound:
        contacts = simulator.physics.contacts.log[:3]
        print(f"{name}, seed {seed}: {run.code.name}: {run.message} {contacts}", flush=True)
    return result


def robustness(name: str, seeds: range, disturb: int) -> bool:
    total: Counter[str] = Counter()
    for seed in seeds:
        run, simulator, *_ = result = demo(name, seed, disturb)
        kinds = Counter(event.kind for event in run.events)
        false_success = run.code is ResultCode.SUCCEEDED and not simulator.goal_holds()
        total.update(
            {
                "sound": int(result.sound),
                "false successes": int(false_success),
                "contacts": simulator.contacts,
                "disturbances": len(simulator.disturbances),
                "failed steps": kinds[EventKind.FAILED],
                "replans": run.replans,
            }
        )
    print(f"{name}, {len(seeds)} runs:", ", ".join(f"{n} {what}" for what, n in total.items()))
    return total["sound"] == len(seeds)


def speedup(name: str, seeds: range) -> bool:
    seconds, spent, sound, cpu = [], Counter[Activity](), True, 0.0
    for seed in seeds:
        parallel, serial = (demo(name, seed, 0, serial) for serial in (False, True))
        seconds.append((parallel.run.sim_seconds, serial.run.sim_seconds))
        sound &= parallel.sound and serial.sound
        cpu += parallel.cpu_seconds
        for arm in parallel.robot.arms.values():
            spent.update(arm.spent)
    together, alone = (statistics.mean(column) for column in zip(*seconds, strict=True))
    ratios = [serial / parallel for parallel, serial in seconds]
    print(
        f"{name}, {len(seeds)} runs: {together:.1f} s, and {alone:.1f} s with --serial: "
        f"{alone / together:.2f} times ({min(ratios):.2f} to {max(ratios):.2f}), "
        f"simulated at {together * len(seeds) / cpu:.1f} times real time"
    )
    print("  " + ", ".join(f"{each} {spent[each] / spent.total():.0%}" for each in Activity))
    in_time = name != "tower" or together <= TOWER_SECONDS
    return sound and in_time and alone / together >= TARGETS.get(name, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figure", choices=["robustness", "speedup"])
    parser.add_argument("cells", nargs="*", default=list(TARGETS))
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--disturb", type=int, default=2)
    args = parser.parse_args()
    runs = args.runs or (20 if args.figure == "speedup" else 100)
    seeds = range(args.first_seed, args.first_seed + runs)
    if args.figure == "speedup":
        return sum(not speedup(name, seeds) for name in args.cells) > 0
    return sum(not robustness(name, seeds, args.disturb) for name in args.cells) > 0


if __name__ == "__main__":
    sys.exit(main())
