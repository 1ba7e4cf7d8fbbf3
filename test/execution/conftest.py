"""The real monitor, world model, planner and symbolic robot, with wires that a test can cut."""

import json
import math
from dataclasses import replace

import pytest

from strips_planner.execution.events import Event, GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Now, PlanRequest
from strips_planner.execution.monitor import Monitor
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.model.facts import show
from strips_planner.model.world import StepCommand
from strips_planner.pddl.reader import parse_goal, parse_task, read_domain
from strips_planner.shipped import CONFIG
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.loop import Loop, run
from strips_planner.sim.scenario import read_scenario
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.events import describe

ARMS = (Performer("left", argument="left"), Performer("right", argument="right"))


class Arms(SymbolicRobot):
    """Takes `braking` seconds to stop."""

    braking = 0.0
    stops = ()

    def stop(self, attempt):
        self.stops += ((self.time + self.braking, attempt),)

    def advance(self):
        for due, attempt in self.stops:
            if due <= self.time:
                super().stop(attempt)
        return self.advance_to(self.time + 0.25)


class Wires:
    """Stands between the loop and the monitor. Loses the inputs that `cut` picks."""

    def __init__(self, monitor):
        self.monitor = monitor
        self.cut = lambda message: False
        self.paused = 0.0

    @property
    def alarm(self):
        return self.monitor.alarm

    def handle(self, now, *inputs):
        heard = [message for message in inputs if not self.cut(message)]
        return self.monitor.handle(Now(now.robot, now.steady + self.paused), *heard)


class Bench:
    def __init__(self, task, settings, **robot):
        self.task, self.settings = task, settings
        self.robot = Arms(task, [each.name for each in settings.performers], **robot)
        self.loop = Loop(task, self.robot, settings)
        self.wires = self.loop.monitor = Wires(self.loop.monitor)
        self.outputs = []

    def turn(self, *inputs):
        self.outputs += self.loop.turn(*inputs)

    def achieve(self, text=None, goal_id="goal", **options):
        self.turn(Achieve(goal_id, str(self.task.goal) if text is None else text, **options))
        return self

    def until(self, condition):
        for _ in range(5000):
            if condition():
                return
            self.turn()
        pytest.fail("the monitor hangs")

    def until_seen(self, kind, count=1):
        self.until(lambda: len(self.events(kind)) >= count)

    def wait(self, seconds):
        end = self.robot.time + seconds
        self.until(lambda: self.robot.time >= end)

    def pause(self, seconds):
        """Let steady time pass while the robot's stands still."""
        self.robot.advance = lambda: self.robot.advance_to(self.robot.time)
        for _ in range(seconds):
            self.wires.paused += 1
            self.turn()
        del self.robot.advance

    def finish(self, goal_id="goal"):
        self.until(lambda: any(result.goal_id == goal_id for result in self.sent(GoalResult)))
        (result,) = [result for result in self.sent(GoalResult) if result.goal_id == goal_id]
        return result

    def restart_monitor(self):
        self.wires.monitor = Monitor(
            self.task.domain, self.settings, parse_goal, "restarted", self.task.timed
        )

    def disturb(self, add="", delete="", seconds=math.inf, **faults):
        self.robot.disturb(Disturbance(0, 0, facts(add), facts(delete), seconds=seconds, **faults))

    def sent(self, kind):
        return [output for output in self.outputs if isinstance(output, kind)]

    def events(self, kind):
        return [event for event in self.sent(Event) if event.kind == kind]

    def steps(self, kind):
        return [show(event.step) for event in self.events(kind)]

    def time_of(self, kind, step, count=0):
        return [event.time for event in self.events(kind) if show(event.step) == step][count]

    def value(self, text):
        """The true value, which the world model must have too."""
        term = tuple(text.split())
        assert (
            self.loop.world.state(self.robot.time).values[term]
            == self.robot.world.task.values[term]
        )
        return self.robot.world.task.values[term]

    def set(self, text, value):
        self.disturb(values={tuple(text.split()): value})

    def holds(self, text):
        return facts(text) <= self.robot.world.task.facts

    @property
    def motions(self):
        return len(self.sent(StepCommand))

    @property
    def planner_calls(self):
        return len(self.sent(PlanRequest))


def facts(text):
    return frozenset(tuple(fact.split()) for fact in text.split(",") if fact.strip())


@pytest.fixture
def bench():
    def build(task, robot=None, **settings):
        return Bench(task, MonitorSettings(**settings), **(robot or {}))

    return build


@pytest.fixture
def play(tmp_path):
    """Runs a scenario file, made of a domain's body, a problem's body and the other keys."""

    def build(domain, problem, plan=None, seed=0, **keys):
        (tmp_path / "d.pddl").write_text(f"(define (domain d) {domain})")
        (tmp_path / "p.pddl").write_text(f"(define (problem p) (:domain d) {problem})")
        if plan:
            (tmp_path / "given.plan").write_text(plan)
            keys["plan"] = "given.plan"
        path = tmp_path / "scenario.yaml"
        path.write_text(json.dumps({"domain": "d.pddl", "problem": "p.pddl", **keys}))
        return Played(run(*read_scenario(path).stage(seed)))

    return build


class Played:
    def __init__(self, result):
        self.run, self.code, self.message = result, result.code, result.message
        self.replans, self.seconds = result.replans, result.sim_seconds
        self.succeeded = result.code is ResultCode.SUCCEEDED
        self.truth = set(map(show, result.truth))
        print(*map(describe, result.events), sep="\n")

    def events(self, kind):
        return [event for event in self.run.events if event.kind == kind]

    def steps(self, kind):
        return [show(event.step) for event in self.events(kind) if event.step]

    def times(self, kind, prefix=""):
        return [e.time for e in self.events(kind) if show(e.step or ()).startswith(prefix)]


@pytest.fixture
def one_arm(bench):
    """The Sussman anomaly, unless told otherwise."""

    def build(init=None, goal=None, **options):
        folder = CONFIG / "examples/blocks"
        task = parse_task(
            read_domain(folder / "domain.pddl"), (folder / "sussman.pddl").read_text()
        )
        if init:
            objects = {name: "object" for fact in sorted(facts(init)) for name in fact[1:]}
            task = replace(task, objects=objects, facts=facts(init))
        if goal:
            task = replace(task, goal=parse_goal(goal, task.domain, task.objects))
        return bench(task, **options)

    return build


@pytest.fixture
def two_arms(bench):
    """Four blocks on the table, and a tower of two for each arm to build."""

    def build(goal="(and (on a b) (on c d))", **options):
        table = " ".join(f"(ontable {block}) (clear {block})" for block in "abcd")
        problem = f"""(define (problem towers) (:domain two-hands)
            (:objects a b c d - block left right - hand)
            (:init {table} (handempty left) (handempty right)) (:goal {goal}))"""
        task = parse_task(read_domain(CONFIG / "examples/two-hands/domain.pddl"), problem)
        return bench(task, **{"performers": ARMS} | options)

    return build
