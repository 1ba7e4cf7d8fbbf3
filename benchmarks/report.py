"""How the run report grows with the plan: python benchmarks/report.py [FILE for the largest]."""

import random
import sys
import time
from pathlib import Path

from monitoring import ARMS, SETTINGS, FirstPlanLoop, random_task

from strips_planner.execution.messages import Achieve
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.recording import Recorder
from strips_planner.views.report import report


def measure(blocks: int) -> str:
    task = random_task(blocks, random.Random(0))
    loop, recorder = FirstPlanLoop(task, SymbolicRobot(task, ARMS), SETTINGS), Recorder(SETTINGS)
    inputs, ended, times = [Achieve("goal", str(task.goal))], [], []
    while not ended:
        outputs, now = loop.turn(*inputs), loop.robot.time
        world, progress, began = loop.world.state(now), loop.monitor.progress(), time.thread_time()
        ended, inputs = recorder.record(now, [world, *inputs], outputs, progress), []
        times.append(time.thread_time() - began)
    began = time.thread_time()
    page = report(ended[0])
    seconds = time.thread_time() - began
    steps = sum(len(moment.plan.plan.steps) for moment in ended[0].moments if moment.plan)
    print(
        f"{steps} steps: {len(page) / 1000:.0f} kB, written in {1000 * seconds:.0f} ms; "
        f"recording adds {1000 * sum(times) / len(times):.2f} ms to a decision"
    )
    return page


if __name__ == "__main__":
    *_, largest = map(measure, (50, 250, 500))
    for name in sys.argv[1:]:
        Path(name).write_text(largest)
