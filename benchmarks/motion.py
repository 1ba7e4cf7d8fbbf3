"""Motion queries beside OMPL's RRT-Connect: the same ends, the same checks, the same margin.

    make bench-motion ARGS="[CELL] [--scenes 5] [--first-seed 0]"

A query joins two grasps of one arm, among all the places where a run finds and leaves its parts.
Both planners are timed to a shortened path. Exits 1 if a target is missed.
"""

import argparse
import itertools
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from ompl import base, geometric, util

from strips_planner.geometry.poses import Array, settled, to_matrix
from strips_planner.motion.cell import read_cell
from strips_planner.motion.collisions import Checker
from strips_planner.motion.crossing import Crossing
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.reach import Reach
from strips_planner.sim.mujoco.ground_truth import GroundTruth
from strips_planner.sim.mujoco.robot import CellRobot, pursue
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell

MEDIAN, LONGEST, RATIO = 0.02, 0.5, 2
PATIENCE = 2.0  # the seconds that OMPL gets for a query


class Query(NamedTuple):
    kinematics: Kinematics
    checker: Checker
    out: Array
    into: Array


def queries(name: str, seed: int) -> Iterator[Query]:
    cell = read_cell(name)
    simulator = SimulatedCell(cell, seed, 0)
    scene = list(GroundTruth(cell, simulator.physics).poses.items())
    pursue(CellRobot(simulator), simulator, False)
    scene += GroundTruth(cell, simulator.physics).poses.items()
    for arm in cell.arms:
        reach, ways = Reach(cell, arm), []
        checker = reach.collisions.checker(scene)
        for part, pose in scene:
            stances = reach.grasping(part, settled(to_matrix(pose)), scene, reach.kinematics.home)
            ways += itertools.islice((s.empty for s in stances if checker.is_free(s.empty[-1])), 1)
        for out, into in itertools.combinations(ways, 2):
            if not checker.is_clear([out[-1], into[-1]]):
                yield Query(reach.kinematics, checker, out, into)


def ours(query: Query) -> Array | None:
    way = Crossing(query.kinematics, query.out, query.into).find(query.checker)
    return way.path if way else None


def ompl(query: Query) -> Array | None:
    kinematics, checker, out, into = query
    size = len(kinematics.home)

    class Sweeps(base.MotionValidator):
        def checkMotion(self, start: base.State, end: base.State) -> bool:
            return checker.is_clear([start[0:size], end[0:size]])

    space, bounds = base.RealVectorStateSpace(size), base.RealVectorBounds(size)
    bounds.low, bounds.high = kinematics.low.tolist(), kinematics.high.tolist()
    space.setBounds(bounds)
    setup = geometric.SimpleSetup(space)
    information = setup.getSpaceInformation()
    setup.setStateValidityChecker(lambda state: checker.is_free(np.array(state[0:size])))
    information.setMotionValidator(Sweeps(information))
    start, goal = space.allocState(), space.allocState()
    start[0:size], goal[0:size] = out[-1].tolist(), into[-1].tolist()
    setup.setStartAndGoalStates(start, goal)
    setup.setPlanner(geometric.RRTConnect(information))
    setup.solve(PATIENCE)
    if not setup.haveExactSolutionPath():
        return None
    setup.simplifySolution()
    return np.array([state[0:size] for state in setup.getSolutionPath().getStates()])


class Answer(NamedTuple):
    seconds: float
    radians: float


def answer(planner: Callable[[Query], Array | None], query: Query) -> Answer:
    began = time.process_time()
    path = planner(query)
    seconds = time.process_time() - began
    if path is None:
        return Answer(seconds, math.inf)
    return Answer(seconds, float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum()))


def summarize(name: str, answers: list[Answer]) -> tuple[float, float]:
    seconds, radians = zip(*answers, strict=True)
    median = statistics.median(seconds)
    print(
        f"{name}: {sum(map(math.isfinite, radians))} of {len(answers)} solved, "
        f"median {median * 1000:.1f} ms, at most {max(seconds) * 1000:.0f} ms, "
        f"median length {statistics.median(radians):.2f} rad"
    )
    return median, max(seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cell", nargs="?", default="shelf")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--scenes", type=int, default=5)
    args = parser.parse_args()
    util.setLogLevel(util.LogLevel.LOG_ERROR)
    seeds = range(args.first_seed, args.first_seed + args.scenes)
    blocked = [query for seed in seeds for query in queries(args.cell, seed)]
    mine, theirs = zip(*((answer(ours, q), answer(ompl, q)) for q in blocked), strict=True)
    (median, longest), (peer, _) = summarize("strips_planner", mine), summarize("OMPL", theirs)
    print(f"{peer / median:.1f} times as fast, on queries where the straight line is blocked")
    return median > MEDIAN or longest > LONGEST or peer / median < RATIO


if __name__ == "__main__":
    sys.exit(main())
