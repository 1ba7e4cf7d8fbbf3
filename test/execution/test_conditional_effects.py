"""What no action changes can change all the same, and decides what a step does."""

import random
from collections import Counter
from itertools import product

import pytest
from random_tasks import FLUENT, OBJECTS, PREDICATES, Writer

from strips_planner.execution.events import ResultCode
from strips_planner.model.plan import PlanResult, Status
from strips_planner.model.state import State
from strips_planner.model.world import Observation
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.planning.dcomp import partial_order

GLUING = """(:predicates (glue) (glued))
  (:durative-action dispense :duration (= ?duration 5) :condition () :effect {})"""
AT_END = "(when (at end (glue)) (at end (glued)))"
AT_START = "(when (at start (glue)) (at end (glued)))"
USED_UP = "(when (at end (glue)) (at end (and (glued) (not (glue)))))"


@pytest.fixture
def gluing(bench, task_of):
    def build(effect, **robot):
        task = task_of(GLUING.format(effect), "(:init (glue)) (:goal (glued))")
        run = bench(task, robot={"believed": ("glued",), **robot}).achieve()
        run.until_seen("started")
        return run

    return build


@pytest.mark.parametrize("latency", [0, 1.0])
@pytest.mark.parametrize(
    ("effect", "empty_after", "glued"),
    [(AT_END, 2, False), (AT_END, 5, True), (AT_START, 2, True), (USED_UP, 5, True)],
)
def test_a_conditional_effect_is_believed_as_it_happened(
    gluing, effect, empty_after, glued, latency
):
    run = gluing(effect, latency=latency)
    run.wait(empty_after)
    run.disturb(delete="glue")
    assert (run.finish().code is ResultCode.SUCCEEDED) == run.holds("glued") == glued
    assert run.motions == 1


def test_an_effect_is_not_believed_if_its_condition_was_lost_while_nobody_looked(gluing):
    run = gluing(AT_END)
    run.wait(4)
    run.disturb(delete="glue", blind=True, seconds=1.5)
    assert (run.finish().code, run.holds("glued")) == (ResultCode.UNSOLVABLE, False)


def test_a_harm_is_believed_if_its_condition_came_about_while_nobody_looked(bench, task_of):
    domain = """(:predicates (gale) (sprayed) (drifted))
      (:durative-action spray :duration (= ?duration 5) :condition ()
        :effect (and (at end (sprayed)) (when (at end (gale)) (at end (drifted)))))"""
    task = task_of(domain, "(:goal (and (sprayed) (not (drifted))))")
    run = bench(task, robot={"believed": ("drifted",)}).achieve()
    run.until_seen("started")
    run.wait(4)
    run.disturb(add="gale", blind=True, seconds=1.5)
    assert (run.finish().code, run.holds("drifted")) == (ResultCode.UNSOLVABLE, True)


SHIPPING = """(:predicates (fragile ?x) (padded ?x) (boxed ?x) (shipped ?x) (broken ?x))
  (:action pad :parameters (?x) :precondition (not (boxed ?x)) :effect (padded ?x))
  (:action box :parameters (?x) :effect (boxed ?x))
  (:action ship :parameters (?x) :precondition (boxed ?x)
    :effect (and (shipped ?x) (when (and (fragile ?x) (not (padded ?x))) (broken ?x))))"""
VASE = "(:objects vase cup) (:init) (:goal (and (shipped vase) (not (broken vase))))"


def test_a_fact_that_only_a_later_step_reads_is_acted_on_before_it_is_too_late(bench, task_of):
    run = bench(task_of(SHIPPING, VASE)).achieve()
    run.disturb(add="fragile vase")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.steps("started") == ["(pad vase)", "(box vase)", "(ship vase)"]
    assert str(run.events("replanned")[0].fact) == "(not (fragile vase))"


def test_a_change_that_does_the_plan_no_harm_causes_no_replan(bench, task_of):
    run = bench(task_of(SHIPPING, VASE)).achieve()
    run.disturb(add="fragile cup")
    run.loop.world.observe(Observation("user", 0.0, objects={"jug": "object"}), 0.0)
    result = run.finish()
    assert (result.code, result.replans, run.motions) == (ResultCode.SUCCEEDED, 0, 2)


@pytest.mark.parametrize(
    ("condition", "change"),
    [
        ("(forall (?x) (checked ?x))", {"objects": {"jug": "object"}}),
        ("(or (checked cup) (< (load) 9))", {"values": {("load",): 10}}),
    ],
    ids=["an object", "a value"],
)
def test_a_premise_of_a_later_step_is_noticed_before_the_first_starts(
    bench, task_of, condition, change
):
    domain = f"""(:constants cup) (:predicates (checked ?x) (boxed) (shipped)) (:functions (load))
      (:action box :effect (boxed))
      (:action ship :precondition (and (boxed) {condition}) :effect (shipped))"""
    start = "(= (load) 1)" if "values" in change else "(checked cup)"
    run = bench(task_of(domain, f"(:init {start}) (:goal (shipped))")).achieve()
    run.loop.world.observe(Observation("user", 0.0, **change), run.robot.time)
    assert (run.finish().code, run.motions) == (ResultCode.UNSOLVABLE, 0)


WORKSHOP = """(:predicates (daylight) (lamp) (primed) (read) (dark) (sanded) (painted))
  (:durative-action prime :duration (= ?duration 5) :condition () :effect (at end (primed)))
  (:action read :precondition (and (primed) (or (daylight) (lamp))) :effect (read))
  (:action sand :effect (sanded))
  (:action paint :precondition (sanded) :effect (painted))
  (:action switch-off :precondition (painted) :effect (and (not (lamp)) (dark)))"""


def test_steps_that_a_changed_premise_makes_interfere_keep_to_the_plans_order(bench, task_of):
    run = bench(task_of(WORKSHOP, "(:init (daylight) (lamp)) (:goal (and (read) (dark)))"))
    calls = [(name,) for name in ("prime", "read", "sand", "paint", "switch-off")]
    run.loop.plan = lambda asked: PlanResult(Status.SOLVED, plan=partial_order(asked.task, calls))
    run.achieve().disturb(delete="daylight")
    assert (run.finish().code, run.planner_calls) == (ResultCode.SUCCEEDED, 1)
    assert run.steps("started") == ["(prime)", "(sand)", "(paint)", "(read)", "(switch-off)"]
    assert run.events("started")[2].time < run.events("started")[0].time + 5


@pytest.mark.parametrize("durative", [False, True])
def test_no_goal_succeeds_falsely_and_no_step_fails_whatever_static_fact_changes(bench, durative):
    statics = [(name, *args) for name in ("fixed", "link") for args in arguments(name)]
    codes = Counter()
    for seed in range(120):
        domain, problem, solvable = Writer(seed, durative=durative).task()
        task, rng = parse_task(parse_domain(domain), problem), random.Random(seed)
        if not solvable:
            continue
        run = bench(task, robot={"believed": FLUENT}).achieve()
        run.wait(rng.choice([0, 0, 0.5, 1.5]))
        quiet = not run.motions
        flipped = rng.sample(statics, 5)
        if not run.wires.monitor.idle:
            true, false = ([f for f in flipped if (f in task.facts) == v] for v in (True, False))
            run.disturb(add=",".join(map(" ".join, false)), delete=",".join(map(" ".join, true)))
        result = run.finish()
        codes[result.code is ResultCode.SUCCEEDED, bool(result.replans)] += 1
        if result.code is ResultCode.SUCCEEDED:
            assert State.of(run.robot.world.task).holds(task.goal), seed
        assert not (quiet and run.events("failed") + run.events("stopping")), seed
    assert codes[True, False] >= 10, codes
    assert codes[True, True] + codes[False, True] >= 5, codes


def arguments(predicate):
    return product(OBJECTS, repeat=PREDICATES[predicate])
