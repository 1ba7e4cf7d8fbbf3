"""Each feature on a usual input and on one ten times its size: `make bench-features`."""

import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from peers import OURS, Problem, cold, warm
from speed import two_arm

from strips_planner import api
from strips_planner.geometry.poses import level
from strips_planner.motion.cell import read_cell
from strips_planner.pddl.reader import read_files
from strips_planner.perception.tracker import Tracker
from strips_planner.planner import Planner
from strips_planner.shipped import CONFIG

SIZES = 20, 200


def commands(task: Problem) -> Iterator[tuple[str, str]]:
    plan, scenario, report = map(task.problem.with_name, ["plan.json", "run.yaml", "report.html"])
    scenario.write_text("{domain: domain.pddl, problem: problem.pddl}")
    for name, arguments in {
        "check": ["check", *task],
        "plan --improve 0": ["plan", *task, "--improve", 0],
        "plan": ["plan", *task],
        "explain": ["explain", *task],
        "run": ["run", scenario],
        "run --report": ["run", scenario, "--report", report],
    }.items():
        yield name, _shown(arguments)
    plan.write_bytes(subprocess.check_output([*OURS, "plan", *task, "--json"]))
    yield "validate", _shown(["validate", *task, plan])


def _shown(arguments: list[object]) -> str:
    run = cold([*OURS, *arguments])
    return f"{1000 * run.seconds:.0f} ms, {run.megabytes:.0f} MB" if run.succeeded else "failed"


def replanning(task: Problem) -> Iterator[tuple[str, str]]:
    parsed, planner = read_files(*task), Planner()
    yield "api.plan, first plan", f"{1000 * warm(lambda: api.plan(*task, improve=0))[1]:.1f} ms"
    planner.plan(parsed, improve=0)
    yield (
        "the same again, in a node",
        f"{1000 * warm(lambda: planner.plan(parsed, improve=0))[1]:.1f} ms",
    )


def cancel(task: Problem) -> str:
    """The longest that planning went without looking whether it was canceled."""
    parsed, last, longest = read_files(*task), time.thread_time(), 0.0

    def canceled() -> bool:
        nonlocal last, longest
        before, last = last, time.thread_time()
        longest = max(longest, last - before)
        return False

    Planner().plan(parsed, canceled=canceled)
    canceled()
    return f"{1000 * longest:.0f} ms"


def perception(count: int) -> str:
    """One noisy frame of detections, to facts."""
    cell = read_cell(CONFIG / "cell.yaml")
    cell = replace(cell, blocks={f"b{k}": cell.blocks["a"] for k in range(count)})
    tracker, rng, frames = Tracker(cell), random.Random(0), 200
    spots = [(k % 20 / 10 - 1, k // 100 / 10, 0.02 + k // 20 % 5 * 0.04, 0) for k in range(count)]
    poses = dict(zip(cell.blocks, spots, strict=True))
    poses |= dict.fromkeys(cell.arms, (0, 0, 0.6, 0))
    poses = {name: level(*pose) for name, pose in poses.items()}
    noisy = [
        {name: tuple(value + rng.gauss(0, 0.001) for value in pose) for name, pose in poses.items()}
        for _ in range(frames)
    ]
    start = time.process_time()
    for number, detections in enumerate(noisy):
        tracker.update_joints(number / 25, {cell.gripper_joint(arm): 0.04 for arm in cell.arms})
        tracker.update_poses(number / 25, detections)
        seen = tracker.observe()
    seconds = (time.process_time() - start) / frames
    return f"{1000 * seconds:.2f} ms" if seen and len(seen.facts) > count else "failed"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tasks = [two_arm(Path(folder), blocks, 11) for blocks in SIZES]
        # First, since a child's peak memory starts at this process's.
        columns = [dict(commands(task)) for task in tasks]
        for column, task, blocks in zip(columns, tasks, SIZES, strict=True):
            column.update(replanning(task))
            column["longest wait for a cancel"] = cancel(task)
            column["perception, a frame"] = perception(blocks)
    print(f"{'CPU time, peak memory':28}", *[f"{f'{blocks} blocks':>18}" for blocks in SIZES])
    for name in columns[0]:
        print(f"{name:28}", *[f"{column[name]:>18}" for column in columns])


if __name__ == "__main__":
    main()
