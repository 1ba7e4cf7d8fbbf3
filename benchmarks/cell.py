"""The MuJoCo cell's figures: does it survive disturbances, and what does the second arm gain?

    python benchmarks/cell.py robustness [--runs 100] [--blocks 5] [--disturb 3] [--baseline]
    python benchmarks/cell.py speedup [--runs 20] [--blocks 8]

Exits 1 if a run fails or the speedup is under its target. Each run is that of
`strips-planner demo --no-ros` with the same seed and options.
"""

import argparse
import statistics
import sys
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from unittest.mock import patch

from monitoring import Baseline

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.model.plan import Plan
from strips_planner.sim.loop import Run
from strips_planner.sim.mujoco.robot import build_tower
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell, demo_cell

TARGET = 1.6
HANG = 300  # simulated seconds


def built(run: Run, simulator: SimulatedCell) -> bool:
    return run.code is ResultCode.SUCCEEDED and simulator.tower_stands()


def demo(seed: int, blocks: int, disturb: int, serial: bool = False) -> tuple[Run, SimulatedCell]:
    cell = demo_cell(blocks)
    simulator = SimulatedCell(cell, seed, disturb)
    run = build_tower(cell, simulator, serial, canceled=lambda: simulator.time > HANG)
    if not built(run, simulator) or simulator.arm_contacts:
        print(f"seed {seed}: {run.code.name}, {simulator.arm_contacts} arm contacts: {run.message}")
    return run, simulator


def robustness(seeds: range, blocks: int, disturb: int, baseline: bool) -> bool:
    """The baseline plans again at every surprise. Each run has one first plan besides."""
    total: Counter[str] = Counter()
    for seed in seeds:
        run, simulator = demo(seed, blocks, disturb)
        kinds = Counter(event.kind for event in run.events)
        total.update(
            {
                "towers standing": int(built(run, simulator)),
                "false successes": int(
                    run.code is ResultCode.SUCCEEDED and not simulator.tower_stands()
                ),
                "hangs": int(simulator.time > HANG),
                "arm contacts": simulator.arm_contacts,
                "disturbances": len(simulator.disturbances),
                "failed steps": kinds[EventKind.FAILED],
                "repeated steps": kinds[EventKind.REPEATED],
                "skipped steps": kinds[EventKind.SKIPPED],
                "replans": run.replans,
            }
        )
        if baseline:
            with patch("strips_planner.execution.goal_executor.PlanTracker", Baseline):
                total["replans of the baseline"] += demo(seed, blocks, disturb)[0].replans
    print(f"{len(seeds)} runs with {blocks} blocks and {disturb} disturbances each")
    for name, count in total.items():
        print(f"{count:6}  {name}")
    return total["towers standing"] == len(seeds) and not total["arm contacts"]


def speedup(seeds: range, blocks: int) -> bool:
    """`at best` is the speedup if no arm ever had to wait for space."""

    def show(label: object, row: Sequence[float]) -> None:
        steps, parallel, serial, unhindered = row
        times = f"{parallel:10.1f}  {serial:8.1f}"
        ratios = f"{serial / parallel:7.2f}  {serial / unhindered:7.2f}"
        print(f"{label:>4}  {steps:5.1f}  {times}  {ratios}", flush=True)

    print("seed  steps  parallel s  serial s  speedup  at best")
    rows, sound = [], True
    for seed in seeds:
        runs = [demo(seed, blocks, 0, serial) for serial in (False, True)]
        sound &= all(
            built(run, simulator) and not simulator.arm_contacts for run, simulator in runs
        )
        parallel, serial = (run for run, _ in runs)
        plan = serial.plans[0].plan
        assert plan is not None
        unhindered = critical_path(plan, serial)
        rows.append((len(plan.steps), parallel.sim_seconds, serial.sim_seconds, unhindered))
        show(seed, rows[-1])
    means = [statistics.mean(column) for column in zip(*rows, strict=True)]
    show("mean", means)
    print(f"The target is {TARGET}.")
    return sound and means[2] / means[1] >= TARGET


def critical_path(plan: Plan, serial: Run) -> float:
    """The makespan if each step lasts from its start in the serial run until the next one's."""
    starts = [event for event in serial.events if event.kind is EventKind.STARTED]
    seconds = {a.index: b.time - a.time for a, b in pairwise([*starts, serial.events[-1]])}
    ends: list[float] = []
    for step in range(len(plan.steps)):
        ready = max((ends[a] for a, b in plan.orderings if b == step), default=0)
        ends.append(ready + seconds.get(step, 0))
    return max(ends)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("figure", choices=["robustness", "speedup"])
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--blocks", type=int)
    parser.add_argument("--disturb", type=int, default=3)
    parser.add_argument("--baseline", action="store_true")
    args = parser.parse_args()
    first = args.first_seed
    if args.figure == "speedup":
        return not speedup(range(first, first + (args.runs or 20)), args.blocks or 8)
    seeds = range(first, first + (args.runs or 100))
    return not robustness(seeds, args.blocks or 5, args.disturb, args.baseline)


if __name__ == "__main__":
    sys.exit(main())
