import pytest

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.formulas import Comparison
from strips_planner.pddl.plan_file import WrittenPlan, WrittenStep, parse_plan
from strips_planner.planner import Planner
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.validation import validate

TANK = """(:types tap) (:predicates (sealed)) (:functions (level) (room) (flow ?t - tap))
  (:action dose :parameters (?t - tap) :precondition (<= (+ (level) (flow ?t)) (room))
    :effect (increase (level) (flow ?t)))"""

POOL = """(:types job) (:predicates (done ?j - job)) (:functions (free))
  (:durative-action work :parameters (?j - job) :duration (= ?duration 5)
    :condition (at start (>= (free) 1))
    :effect (and (at start (decrease (free) 1)) (at end (increase (free) 1)) (at end (done ?j))))"""

FOUR_JOBS = "(:objects a b c d - job) (:init (= (free) {})) (:goal (forall (?j - job) (done ?j)))"

STIRRER = """(:predicates (ready)) (:functions (mixed))
  (:durative-action stir :parameters () :duration {} :condition (at start (ready))
    :effect (and (at start (not (ready))) (at end (increase (mixed) (* 2 ?duration)))))"""


def calls(result):
    return [str(step) for step in result.plan.steps]


def test_three_doses_of_a_tenth_fit_into_three_tenths(task_of):
    start = "(:objects t - tap) (:init (= (level) 0) (= (room) 0.3) (= (flow t) 0.1))"
    assert len(calls(Planner().plan(task_of(TANK, f"{start} (:goal (= (level) 0.3))")))) == 3
    assert Planner().plan(task_of(TANK, f"{start} (:goal (> (level) 0.3))")).status == "unsolvable"


@pytest.mark.parametrize(
    ("effect", "value"),
    [
        ("(increase (x) (y))", 9),
        ("(decrease (x) (y))", 3),
        ("(assign (x) (y))", 3),
        ("(scale-up (x) (y))", 18),
        ("(scale-down (x) (y))", 2),
        ("(assign (x) (y)) (assign (y) (x))", 3),
        ("(forall (?o) (increase (x) 1))", 8),
        ("(when (or (> (x) 0) (> (y) 0)) (increase (x) 1))", 7),
        ("(when (exists (?o) (> (y) 0)) (increase (x) 1))", 7),
    ],
)
def test_an_update_reads_the_state_before_it_and_happens_once(task_of, effect, value):
    domain = f"""(:predicates (spent)) (:functions (x) (y))
      (:action act :precondition (not (spent)) :effect (and (spent) {effect}))"""
    problem = "(:objects a b) (:init (= (x) 6) (= (y) 3)) (:goal (and (spent) (= (x) {})))"
    assert calls(Planner().plan(task_of(domain, problem.format(value)))) == ["(act)"]
    assert Planner().plan(task_of(domain, problem.format(value + 1))).status == "unsolvable"


@pytest.mark.parametrize(("free", "makespan"), [(1, 20), (2, 10), (4, 5)])
def test_as_many_steps_overlap_as_keep_the_bound_in_every_order(task_of, free, makespan):
    assert Planner().plan(task_of(POOL, FOUR_JOBS.format(free))).plan.makespan == makespan


def test_a_partial_order_in_which_a_bound_can_fail_is_refused(task_of):
    steps = tuple(WrittenStep(("work", job)) for job in "abcd")
    validate(task_of(POOL, FOUR_JOBS.format(4)), WrittenPlan(steps, ()))
    with pytest.raises(InvalidPlan, match=r"\(work a\) may lack \(>= \(free\) 1\), since nothing"):
        validate(task_of(POOL, FOUR_JOBS.format(3)), WrittenPlan(steps, ()))


def test_no_step_may_read_a_number_at_the_moment_that_another_changes_it(task_of):
    task = task_of(POOL, "(:objects a b - job) (:init (= (free) 2)) (:goal (done b))")
    validate(task, parse_plan("0: (work a) [5]\n0.001: (work b) [5]"))
    with pytest.raises(InvalidPlan, match=r"uses \(free\) at the same moment"):
        validate(task, parse_plan("0: (work a) [5]\n0: (work b) [5]"))


def test_a_comparison_is_regressed_through_a_step(example_task):
    task = example_task("rover", "problem")
    drive = Planner().plan(task).plan.steps[0]
    needed = Comparison(">=", ("charge", "scout"), 40.0).regressed(drive.updates)
    assert needed.holds({**task.values, ("charge", "scout"): 80}, {})
    assert not needed.holds({**task.values, ("charge", "scout"): 79.9}, {})


def test_the_hierarchy_plans_the_route_first_and_the_charging_after(example_task):
    task = example_task("rover", "problem")
    route, whole = Planner({"at": 2, "surveyed": 2}).plan(task).levels
    assert [call[0] for call in route.steps] == ["drive", "drive", "survey", "report"]
    assert [call[0] for call in whole.steps] == ["drive", "recharge", "drive", "survey", "report"]


@pytest.mark.parametrize(
    ("bounds", "goal", "duration"),
    [
        ("(and (>= ?duration 2) (<= ?duration 20))", "(= (mixed) 13)", 6.5),
        ("(and (>= ?duration 2) (<= ?duration 20))", "(>= (mixed) 1)", 2),
        ("(>= ?duration 2)", "(>= (* (mixed) (mixed)) 100)", 5),
        ("(<= ?duration 20)", "(and (>= (mixed) 7) (<= (mixed) 8))", 3.5),
    ],
)
def test_the_least_duration_that_serves_is_chosen(task_of, bounds, goal, duration):
    task = task_of(STIRRER.format(bounds), f"(:init (ready) (= (mixed) 0)) (:goal {goal})")
    assert [step.duration for step in Planner().plan(task).plan.steps] == [duration]


def test_a_written_duration_must_be_within_its_bounds(task_of):
    task = task_of(STIRRER.format("(<= ?duration 20)"), "(:init (ready) (= (mixed) 0)) (:goal ())")
    with pytest.raises(InvalidPlan, match="it lasts from 0 to 20, not 21"):
        validate(task, parse_plan("0: (stir) [21]"))


@pytest.mark.parametrize(
    ("metric", "value", "steps"),
    [
        ("maximize (level)", 10, 3),
        ("minimize (level)", 3, 1),
        ("maximize (- (level) (* 2.5 (total-cost)))", 3, 2),
        ("minimize (* (- (level) 6) (- (level) 6))", 0, 2),
    ],
)
def test_a_small_task_gets_its_best_metric(task_of, metric, value, steps):
    start = "(:init (= (level) 0) (= (room) 10) (= (flow s) 3) (= (flow t) 4))"
    task = task_of(TANK, f"(:objects s t - tap) {start} (:goal (> (level) 0)) (:metric {metric})")
    result = Planner().plan(task)
    assert result.to_dict()["metric"] == value
    assert len(result.plan.steps) == steps


def test_a_goal_can_bound_the_cost(task_of):
    domain = """(:predicates (half) (there)) (:functions (total-cost))
      (:action fly :effect (and (there) (increase (total-cost) 9)))
      (:action walk :effect (and (half) (increase (total-cost) 2)))
      (:action arrive :precondition (half) :effect (and (there) (increase (total-cost) 2)))"""
    result = Planner().plan(task_of(domain, "(:goal (and (there) (< (total-cost) 5)))"))
    assert (calls(result), result.plan.cost) == (["(walk)", "(arrive)"], 4)


@pytest.mark.parametrize(
    ("effect", "values", "cause"),
    [
        ("(increase (x) 1)", "", "(x) has no value"),
        ("(increase (x) (y))", "(= (x) 0)", "(y) has no value"),
        ("(increase (x) (/ 1 (y)))", "(= (x) 0) (= (y) 0)", "divides by zero"),
        ("(increase (x) (/ 1 (x)))", "(= (x) 0)", "divides by zero"),
    ],
)
def test_an_undefined_value_is_named(task_of, effect, values, cause):
    domain = (
        f"(:predicates (done)) (:functions (x) (y)) (:action act :effect (and (done) {effect}))"
    )
    task = task_of(domain, f"(:init {values}) (:goal (done))")
    result = Planner().plan(task)
    assert (result.status, cause in result.message) == ("unsolvable", True), result.message
    with pytest.raises(InvalidPlan) as error:
        partial_order(task, [("act",)])
    assert cause in str(error.value)


def test_a_value_is_assigned_before_it_is_increased(task_of):
    domain = """(:predicates (done)) (:functions (x)) (:action tare :effect (assign (x) 0))
      (:action weigh :effect (and (done) (increase (x) 1)))"""
    plan = Planner().plan(task_of(domain, "(:goal (done))")).plan
    assert ([step.call[0] for step in plan.steps], plan.orderings) == (["tare", "weigh"], ((0, 1),))


def test_a_running_planner_plans_with_the_values_as_they_are_now(task_of):
    planner = Planner()
    for level, steps in ((0, 3), (2, 1)):
        start = f"(:objects t - tap) (:init (= (level) {level}) (= (room) 9) (= (flow t) 1))"
        assert len(calls(planner.plan(task_of(TANK, f"{start} (:goal (>= (level) 3))")))) == steps


def test_a_classical_method_refuses_numbers_by_name(task_of):
    result = Planner().plan(task_of(POOL, FOUR_JOBS.format(1)), strategy="forward")
    assert (result.status, "the function 'free'" in result.message) == ("invalid_input", True)
