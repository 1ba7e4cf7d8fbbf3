"""How the run report grows with the plan: python benchmarks/report.py [FOLDER].

The folder gets the largest plan's page, and a shift's: a report for each of 1,000 orders, their
index, and the report of one goal that stays open while they all join it.
"""

import random
import sys
import time
from dataclasses import replace
from pathlib import Path

from monitoring import ARMS, SETTINGS, FirstPlanLoop, random_task

from strips_planner.execution.messages import Achieve, Mode
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Literal
from strips_planner.model.task import TimedLiteral
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.sim.loop import run
from strips_planner.sim.script import Script
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.archive import Archive
from strips_planner.views.recording import Recorder
from strips_planner.views.report import report

LAMPS = """(define (domain lamps) (:predicates (lit ?x) (dark ?x) (dawn) (rested))
  (:action light :parameters (?x) :effect (and (lit ?x) (not (dark ?x))))
  (:action douse :parameters (?x) :effect (and (dark ?x) (not (lit ?x))))
  (:action rest :precondition (dawn) :effect (rested)))"""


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


def shift(folder: Path, orders: int = 1000) -> None:
    domain = parse_domain(LAMPS)
    lamps = " ".join(f"l{k}" for k in range(20))
    task = parse_task(domain, f"(define (problem p) (:objects {lamps}) (:init) (:goal (rested)))")
    task = replace(task, timed=(TimedLiteral(3.0 * orders + 5, Literal(("dawn",))),))
    robot, settings = SymbolicRobot(task), MonitorSettings()
    texts = [f"({'lit' if k // 20 % 2 == 0 else 'dark'} l{k % 20})" for k in range(orders)]
    robot.script = Script(
        goals=tuple((3.0 * k + 1, Achieve(str(k), text, Mode.JOIN)) for k, text in enumerate(texts))
    )
    done, archive = run(task, robot, settings), Archive(folder, lambda _: None, print)
    for recording in done.recordings:
        archive.keep(recording)
        archive.wait()
    archive.index(now=True)
    archive.wait()
    longest = max(done.recordings, key=lambda each: len(each.moments))
    (folder / "shift.html").write_text(report(longest))
    print(f"{len(done.recordings)} reports; the longest has {len(longest.moments)} moments")


if __name__ == "__main__":
    *_, largest = map(measure, (50, 250, 500))
    for name in sys.argv[1:]:
        Path(name, "largest.html").write_text(largest)
        shift(Path(name))
