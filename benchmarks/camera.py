"""The demo from rendered images alone: is the tower built, and how good are the poses?

    MUJOCO_GL=osmesa python benchmarks/camera.py [--runs 4] [--blocks 5] [--disturb N]

Exits 1 unless each tower stands, with no unintended contact.
"""

import argparse
import heapq
import math
import sys
from contextlib import closing

import numpy as np

from strips_planner.execution.events import ResultCode
from strips_planner.perception.poses import Frame
from strips_planner.perception.vision import BlockFinder
from strips_planner.sim.mujoco.cameras import PERIOD, Cameras
from strips_planner.sim.mujoco.detector import Detector
from strips_planner.sim.mujoco.robot import CellRobot, pursue
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell, demo_cell

HANG = 300  # simulated seconds


class CameraDetector(Detector):
    """A detector that looks at rendered images, and takes only the tools from the true poses.

    It notes each block's error in each picture, in millimetres: NaN if it was not found.
    """

    def __init__(self, cell, physics, seed, errors):
        super().__init__(seed)
        self.cameras, self._errors = Cameras(cell, physics, seed), errors
        colors = {name: block.color for name, block in cell.blocks.items()}
        self._finder = BlockFinder(colors, cell.block_size)

    def capture(self, now, blocks, tools):
        heapq.heappush(self._queue, (now, Frame(now, dict(tools))))
        if self.cameras.due:
            found, empty = self._finder.look(self.cameras.take()[1])
            heapq.heappush(self._queue, (now + PERIOD, Frame(now, found, empty)))
            for name, pose in blocks.items():
                self._errors.append(1000 * math.dist(pose[:3], found.get(name, [math.nan] * 3)[:3]))


def built(seed, blocks, disturb, errors):
    cell = demo_cell(blocks)
    simulator = SimulatedCell(cell, seed, disturb)
    simulator.detector = CameraDetector(cell, simulator.physics, seed, errors)
    with closing(simulator.detector.cameras):
        run = pursue(CellRobot(simulator), simulator, canceled=lambda: simulator.time > HANG)
    good = run.code is ResultCode.SUCCEEDED and simulator.goal_holds() and not simulator.contacts
    if not good:
        print(f"seed {seed}: {run.code.name}, {simulator.contacts} contacts: {run.message}")
    return good


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name, default in {"runs": 4, "blocks": 5, "disturb": None, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args, errors = parser.parse_args(), []
    seeds = range(args.seed, args.seed + args.runs)
    towers = sum(built(seed, args.blocks, args.disturb, errors) for seed in seeds)
    median, p99, worst = np.nanpercentile(errors, [50, 99, 100])
    print(f"{towers} of {args.runs} towers stand")
    print(f"missed {np.isnan(errors).sum()} of {len(errors)} chances to see a block")
    print(f"error in mm: median {median:.1f}, p99 {p99:.1f}, worst {worst:.1f}")
    return int(towers < args.runs)


if __name__ == "__main__":
    sys.exit(main())
