import csv
import math
import random
import statistics
from itertools import count, pairwise

import pytest
from random_tasks import random_order

from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep
from strips_planner.pddl.reader import parse_domain, parse_task, read_domain
from strips_planner.planner import Planner
from strips_planner.planning.validation import validate


@pytest.fixture(scope="module")
def two_arm(generators):
    problems = generators("two_arm_problems")
    domain = parse_domain(problems.domain_pddl(durative=True))
    return lambda blocks, seed: parse_task(
        domain, problems.problem_pddl(problems.make_instance(blocks, seed), durative=True)
    )


def assert_every_order_is_valid(task, plan):
    rng = random.Random(0)
    for _ in range(10):
        validate(task, WrittenPlan(tuple(map(WrittenStep, random_order(plan, rng)))))


@pytest.mark.parametrize("strategy", ["abstrips", "search"])
def test_even_the_first_plan_is_spread_over_both_hands(example_task, strategy):
    plan = Planner().plan(example_task("two-hands", "easy"), strategy=strategy, improve=0).plan
    assert (len(plan.steps), plan.makespan) == (4, 3)


def test_two_arm_schedules_are_close_to_the_best_known(two_arm, examples):
    rows = csv.DictReader(
        (examples.parents[1] / "benchmarks/two_arm_best_known.csv").read_text().split()
    )
    ratios = []
    for row in rows:
        task = two_arm(int(row["blocks"]), int(row["seed"]))
        plan = Planner().plan(task, improve=0.3).plan
        assert_every_order_is_valid(task, plan)
        assert plan.makespan >= int(row["lower_bound"])
        ratios.append(plan.makespan / int(row["best_known"]))
    assert statistics.mean(ratios) <= 1.05


def test_a_budget_gives_the_same_plan_every_time_and_a_longer_one_no_worse(two_arm):
    task = two_arm(20, 7)
    plans = [Planner().plan(task, improve=seconds).plan for seconds in (0, 0.02, 0.1, 0.3, 0.3)]
    makespans = [plan.makespan for plan in plans]
    assert makespans == sorted(makespans, reverse=True)
    assert makespans[-1] < makespans[0]
    assert plans[-1] == plans[-2]


def test_the_time_limit_during_improvement_leaves_a_valid_plan(two_arm):
    task = two_arm(12, 1)
    assert_every_order_is_valid(task, Planner().plan(task, improve=1e6, time_limit=1).plan)


def test_what_has_been_gained_is_kept_when_improvement_is_cut_short(two_arm):
    task, looks = two_arm(20, 7), count()
    first = Planner().plan(task, improve=0, canceled=lambda: next(looks) < 0).plan
    limit, looks = next(looks) + 3000, count()
    cut = Planner().plan(task, improve=math.inf, canceled=lambda: next(looks) > limit).plan
    assert next(looks) > limit
    assert cut.makespan < first.makespan


def test_an_endless_budget_ends_when_nothing_more_is_gained(example_task):
    checks = count()
    result = Planner().plan(
        example_task("blocks", "sussman"), improve=math.inf, canceled=lambda: next(checks) > 10**6
    )
    assert len(result.plan.steps) == 6
    assert next(checks) < 10**6


@pytest.mark.parametrize("arms", [2, 3, 4])
@pytest.mark.parametrize("name", ["kitting", "tending"])
def test_unlike_arms_all_work_at_once(generators, examples, name, arms):
    text = getattr(generators("cell_problems"), name)(4 * arms, arms, 1)
    task = parse_task(read_domain(examples / name / "domain.pddl"), text)
    plan = Planner().plan(task, improve=0.1).plan
    assert_every_order_is_valid(task, plan)
    used = {arg for step in plan.steps for arg in step.call if task.objects.get(arg) == "arm"}
    assert len(used) == arms
    assert plan.makespan < 0.8 * sum(step.duration for step in plan.steps)


def test_the_faster_arm_gets_more_of_the_work(task_of):
    task = task_of(
        """(:predicates (idle ?w) (done ?j) (job ?j)) (:functions (pace ?w))
        (:durative-action do :parameters (?w ?j) :duration (= ?duration (pace ?w))
          :condition (at start (and (idle ?w) (job ?j)))
          :effect (and (at start (not (idle ?w))) (at end (and (idle ?w) (done ?j)))))""",
        """(:objects slow fast a b c d) (:init (idle slow) (idle fast) (= (pace slow) 3)
          (= (pace fast) 1) (job a) (job b) (job c) (job d))
        (:goal (forall (?j) (imply (job ?j) (done ?j))))""",
    )
    assert Planner().plan(task).plan.makespan == 3


def test_a_cost_metric_buys_a_longer_but_cheaper_route(task_of):
    stops = [f"s{number}" for number in range(7)]
    roads = [(a, b, 1) for a, b in pairwise(stops)] + [("s0", "s6", 50)]
    task = task_of(
        """(:predicates (at ?s) (road ?a ?b)) (:functions (toll ?a ?b))
        (:action go :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
          :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (toll ?a ?b))))""",
        f"""(:objects {" ".join(stops)})
        (:init (at s0) {" ".join(f"(road {a} {b}) (= (toll {a} {b}) {c})" for a, b, c in roads)})
        (:goal (at s6)) (:metric minimize (total-cost))""",
    )
    assert [Planner().plan(task, improve=seconds).plan.cost for seconds in (0, 0.4)] == [50, 6]


@pytest.mark.parametrize(("jobs", "makespan"), [("a b", 2), ("a b c d e f", 4)])
@pytest.mark.parametrize("rest", ["(empty left) (empty right)", "(not (has left x)) (empty right)"])
def test_a_goal_that_names_the_workers_leaves_the_work_to_both(task_of, jobs, makespan, rest):
    domain = """(:types hand part job)
      (:predicates (empty ?h - hand) (has ?h - hand ?p - part) (done ?j - job))
      (:action put :parameters (?h - hand ?p - part) :precondition (has ?h ?p)
        :effect (and (not (has ?h ?p)) (empty ?h)))
      (:action press :parameters (?h - hand ?j - job) :precondition (empty ?h)
        :effect (and (not (empty ?h)) (empty ?h) (done ?j)))"""
    problem = f"""(:objects left right - hand x y - part {jobs} - job)
      (:init (has left x) (has right y)) (:goal (and (forall (?j - job) (done ?j)) {rest}))"""
    assert Planner().plan(task_of(domain, problem)).plan.makespan == makespan
