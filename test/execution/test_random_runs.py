"""Seeded days of orders and mishaps, with numbers, windows and overlap, judged by the simulator."""

import os
import random
from collections import Counter

import pytest
from random_tasks import FLUENT, KINDS, Writer

from strips_planner.execution.events import Event, GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Cancel, Mode, Pause, Resume
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.model.formulas import conjuncts
from strips_planner.model.world import StepCommand
from strips_planner.pddl.reader import parse_domain, parse_goal, parse_task
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.loop import Loop
from strips_planner.sim.script import Script
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.events import describe

SEEDS = range(*map(int, os.environ.get("RUN_SEEDS", "0 16").split()))
SURVEY = """(:types drone site)
  (:predicates (at ?d - drone ?s - site) (lane ?a ?b - site) (pad ?s - site) (free ?d - drone)
               (mapped ?s - site) (lit ?s - site) (dark ?s - site) (filmed ?s - site) (calm))
  (:functions (charge ?d - drone) (shots))
  (:durative-action fly :parameters (?d - drone ?a ?b - site) :duration (= ?duration 4)
    :condition (at start (and (at ?d ?a) (lane ?a ?b) (free ?d) (>= (charge ?d) 20)))
    :effect (and (at start (not (at ?d ?a))) (at end (at ?d ?b))
                 (at start (decrease (charge ?d) 20))))
  (:durative-action charge :parameters (?d - drone ?s - site)
    :duration (= ?duration (/ (- 110 (charge ?d)) 20))
    :condition (and (over all (at ?d ?s)) (at start (pad ?s)) (at start (free ?d)))
    :effect (and (at start (not (free ?d))) (at end (free ?d)) (at end (assign (charge ?d) 100))))
  (:durative-action map :parameters (?d - drone ?s - site) :duration (= ?duration 3)
    :condition (and (over all (at ?d ?s)) (over all (calm)) (at start (free ?d)))
    :effect (and (at start (not (free ?d))) (at end (free ?d)) (at end (mapped ?s))
                 (at end (increase (shots) 1))))"""
FILMING = """
  (:durative-action light :parameters (?s - site) :duration (= ?duration 8)
    :condition (at start (dark ?s))
    :effect (and (at start (not (dark ?s))) (at start (lit ?s))
                 (at end (dark ?s)) (at end (not (lit ?s)))))
  (:durative-action film :parameters (?d - drone ?s - site) :duration (= ?duration 3)
    :condition (and (over all (at ?d ?s)) (over all (lit ?s)) (at start (free ?d)))
    :effect (and (at start (not (free ?d))) (at end (free ?d)) (at end (filmed ?s))))"""
SITES, DRONES = "abcd", ("d1", "d2")
LANES = [("lane", a, b) for a, b in ["ab", "bc", "cd", "da", "ba", "cb", "dc", "ad"]]
PERFORMERS = (*(Performer(d, argument=d) for d in DRONES), Performer("lamps", concurrent=True))


class Day:
    """A loop whose every result is held against the truth as it is given."""

    def __init__(self, task, robot, settings):
        self.task, self.robot, self.loop = task, robot, Loop(task, robot, settings)
        planner = self.loop._planner
        self.loop.plan = lambda asked: planner.plan(asked.task, improve=0, avoid=asked.avoid)
        self.goals, self.results = {}, []
        self.paused, self.disturbed = False, -1.0

    def give(self, text, **options):
        key = str(len(self.goals))
        self.goals[key] = parse_goal(text, self.task.domain, self.task.objects)
        self.turn(Achieve(key, text, **options))

    def disturb(self, **mishap):
        print(f"{self.robot.time:7.2f}  {mishap}")
        self.robot.disturb(Disturbance(**mishap))
        self.disturbed = self.robot.time

    def turn(self, *inputs):
        for output in self.loop.turn(*inputs, until=self.robot.time + 0.5):
            assert not (self.paused and isinstance(output, StepCommand))
            if isinstance(output, Event):
                print(describe(output), f"[{output.goal_id}]")
                assert output.kind != "stopping" or "observed to hold" not in output.message
            elif isinstance(output, GoalResult):
                self.results.append(output)
                seen = self.robot.time > self.disturbed + self.robot._latency + 0.5
                if output.code is ResultCode.SUCCEEDED and (seen or not self.robot._latency):
                    assert self.robot.world.state.holds(self.goals[output.goal_id])
        self.loop.monitor.status()

    def finish(self):
        end = self.robot.time + 2000
        while not self.loop.monitor.idle or self.loop.monitor.status().steps:
            assert self.robot.time < end, "the monitor hangs"
            self.turn()
        assert Counter(result.goal_id for result in self.results) == Counter(self.goals.keys())


def survey(task_of, rng):
    filming, windy = rng.random() < 0.5, rng.random() < 0.4
    weather = "".join(f"(at {t} (not (calm))) (at {t + 12} (calm))" for t in (15, 45)) * windy
    facts = [f"({' '.join(lane)})" for lane in LANES] + [f"(dark {s}) (pad {s})" for s in SITES]
    facts += [f"(at {d} a) (free {d}) (= (charge {d}) {rng.choice([30, 60, 100])})" for d in DRONES]
    problem = f"""(:objects d1 d2 - drone {" ".join(SITES)} - site)
      (:init {" ".join(facts)} (calm) {weather} (= (shots) 0)) (:goal (and))"""
    task = task_of(SURVEY + FILMING * filming, problem)
    believed = [name for name in ("shots", "mapped", "lit", "calm") if rng.random() < 0.4]
    noise = rng.choice([0, 0, 0.4]), rng.choice([0, 0.2]), rng.getrandbits(16)
    script = Script(planning_time=rng.choice([0, 0, 1, 3]))
    robot = SymbolicRobot(task, [p.name for p in PERFORMERS], (), believed, *noise, script)
    return Day(task, robot, MonitorSettings(PERFORMERS)), ["mapped", "filmed"][: 1 + filming]


def mishap(day, rng):
    drone, seconds = rng.choice(DRONES), rng.choice([0.5, 3, 7])
    match rng.randrange(8):
        case 0:
            day.disturb(fail=(rng.choice(["map", "film", "charge"]), drone, "*"))
        case 1:
            day.disturb(fail=("fly", drone, "*", "*"))
        case 2:
            day.disturb(values={("charge", drone): rng.choice([5.0, 45.0, 70.0])})
        case 3:
            day.disturb(add=frozenset(LANES))
            day.disturb(delete=frozenset(rng.sample(LANES, 1)))
        case 4:
            day.disturb(kill=rng.choice([*DRONES, "lamps"]), seconds=seconds)
        case 5:
            day.disturb(slow=(rng.choice(["map", "film"]), drone, "*"), seconds=seconds)
        case 6 if not day.loop.monitor.status().steps:
            day.disturb(blind=True, seconds=seconds)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_order_that_is_not_canceled_is_truly_reached_and_each_shot_counted_once(
    task_of, seed
):
    rng = random.Random(seed)
    day, jobs = survey(task_of, rng)
    canceled = set()
    while day.robot.time < 70:
        luck = rng.random()
        if luck < 0.04:
            text = " ".join(
                f"({rng.choice(jobs)} {s})" for s in rng.sample(SITES, rng.randint(1, 2))
            )
            mode = rng.choice([Mode.JOIN, Mode.JOIN, Mode.QUEUE])
            day.give(f"(and {text})", mode=mode, partial=rng.random() < 0.2)
        elif luck < 0.1:
            mishap(day, rng)
        elif luck < 0.11 and day.goals:
            canceled.add(key := rng.choice(sorted(day.goals)))
            day.turn(Cancel(key))
        elif luck < 0.12 or (day.paused and luck < 0.2):
            day.paused = not day.paused
            day.turn(Pause() if day.paused else Resume())
        day.turn()
    day.paused = False
    day.turn(Resume())
    day.finish()
    assert [
        r for r in day.results if r.code is not ResultCode.SUCCEEDED and r.goal_id not in canceled
    ] == []
    for _ in range(4):
        day.turn()
    shots = ("shots",)
    assert day.loop.world.state(day.robot.time).values[shots] == day.robot.world.task.values[shots]


@pytest.mark.parametrize("kind", KINDS)
def test_in_any_domain_joined_goals_end_truthfully_whatever_facts_change(kind):
    codes = Counter()
    for seed in range(SEEDS.start, SEEDS.stop):
        domain, problem, _ = Writer(seed, **KINDS[kind]).task()
        task, rng = parse_task(parse_domain(domain), problem), random.Random(seed)
        print(f"seed {seed}")
        robot = SymbolicRobot(task, script=Script(planning_time=rng.choice([0, 0.7])))
        day, known = Day(task, robot, MonitorSettings(max_wait=2)), set(task.facts)
        for part in conjuncts(task.goal):
            day.give(str(part), mode=Mode.JOIN)
        for _ in range(12):
            day.turn()
            known |= {fact for fact in robot.truth() if fact[0] in FLUENT}
            if known and rng.random() < 0.25:
                fact = frozenset([rng.choice(sorted(known))])
                day.disturb(**{"delete" if fact <= robot.truth() else "add": fact})
        day.finish()
        codes.update(result.code for result in day.results)
    assert codes[ResultCode.SUCCEEDED] >= len(SEEDS) // 2
