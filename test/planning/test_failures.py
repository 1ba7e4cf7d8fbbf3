from dataclasses import replace

import pytest

from strips_planner.model.plan import Status
from strips_planner.pddl.reader import parse_domain, parse_goal, parse_task
from strips_planner.planner import Planner

MATCH = """(:predicates (unused) (light) (mended))
  (:durative-action burn :duration (= ?duration 5) :condition (at start (unused))
    :effect (and (at start (and (not (unused)) (light))) (at end (not (light)))))
  (:durative-action mend :duration (= ?duration 2) :condition (over all (light))
    :effect (at end (mended)))"""


def test_an_unreachable_goal_names_the_condition_that_nothing_achieves(task_of):
    task = task_of(
        """(:predicates (shiny ?p) (clamped ?p) (fits ?p))
        (:action polish :parameters (?p) :precondition (clamped ?p) :effect (shiny ?p))
        (:action clamp :parameters (?p) :precondition (fits ?p) :effect (clamped ?p))""",
        "(:objects a b) (:init (fits a)) (:goal (and (shiny a) (shiny b)))",
    )
    result = Planner().plan(task)
    assert result.status == Status.UNSOLVABLE
    assert result.message == (
        "the goal (shiny b) cannot be reached: (polish b) needs (clamped b);"
        " (clamp b) needs (fits b), which nothing achieves"
    )


@pytest.mark.parametrize("durative", [False, True])
@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("(on b1 b1)", "the goal (on b1 b1) can never hold"),
        ("(and (on b1 b2) (on b3 b2))", "(on b1 b2) and (on b3 b2) cannot hold together"),
        ("(and (on b1 b2) (not (on b1 b2)))", "(on b1 b2) and (not (on b1 b2)) cannot hold"),
        (
            "(and (on b9 b8) (on b1 b2) (on b2 b3) (on b3 b1))",
            "the goals (on b1 b2), (on b2 b3) and (on b3 b1) cannot hold together",
        ),
    ],
)
def test_goals_that_exclude_each_other_are_named_in_a_vast_space(
    generators, durative, goal, message
):
    problems = generators("two_arm_problems")
    text = problems.problem_pddl(problems.make_instance(20, 1), durative=durative)
    task = parse_task(parse_domain(problems.domain_pddl(durative=durative)), text)
    result = Planner().plan(replace(task, goal=parse_goal(goal, task.domain, task.objects)))
    assert result.status == Status.UNSOLVABLE
    assert message in result.message


def test_a_task_that_needs_overlap_is_never_called_unsolvable(task_of):
    task = task_of(MATCH, "(:init (unused)) (:goal (mended))")
    assert Planner().plan(task).status == "solved"
    assert Planner().plan(task, strategy="forward").status == "gave_up"
    assert Planner().plan(task_of(MATCH, "(:goal (mended))")).status == "unsolvable"


def test_avoided_calls_are_planned_around_or_named(example_task):
    task = example_task("two-hands", "easy")
    plan = Planner().plan(task, avoid=lambda call: "right" in call).plan
    assert {step.call[-1] for step in plan.steps} == {"left"}
    result = Planner().plan(task, avoid=lambda call: call[:3] == ("stack", "a", "c"))
    assert result.status == Status.UNSOLVABLE
    assert result.message == "the goal (on a c) cannot be reached: (stack a c left) is ruled out"


def test_a_cancel_ends_planning(example_task):
    result = Planner().plan(example_task("blocks", "sussman"), canceled=lambda: True)
    assert (result.status, result.message) == (Status.GAVE_UP, "planning was canceled")


def test_one_planner_serves_changing_states_and_goals(example_task):
    task, planner = example_task("blocks", "sussman"), Planner()
    for goal, steps in [
        ("(on a b)", 4),
        ("(or (on b a) (on c b))", 2),
        ("(exists (?x) (on ?x c))", 2),
        ("(and)", 0),
    ]:
        changed = replace(task, goal=parse_goal(goal, task.domain, task.objects))
        assert len(planner.plan(changed).plan.steps) == steps
    held = task.facts ^ {("handempty",), ("ontable", "b"), ("clear", "b"), ("holding", "b")}
    assert planner.plan(replace(task, facts=held)).plan.steps[0].call == ("putdown", "b")


ROADS = """(:types robot place) (:predicates (at ?r - robot ?p - place) (way ?a ?b - place))
  (:functions (charge ?r - robot))
  (:action drive :parameters (?r - robot ?a ?b - place)
    :precondition (and (at ?r ?a) (way ?a ?b) (>= (charge ?r) 40))
    :effect (and (not (at ?r ?a)) (at ?r ?b) (decrease (charge ?r) 40)))"""


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("(= (charge r) 90) (way a b)", "(at r ?p) holds for no place at the start"),
        ("(at r a) (way a b)", "(charge r) has no value"),
        ("(at r a) (way a b) (= (charge r) 30)", "(charge r) is 30, and nothing makes up for that"),
        ("(at r a) (way a b) (= (charge r) 50)", "(charge r) allows too few steps"),
        ("(at r a) (= (charge r) 90)", "(drive r a b) needs (way a b), which nothing achieves"),
    ],
)
def test_the_real_cause_is_named_and_not_a_step_that_static_facts_rule_out(task_of, start, cause):
    problem = (
        f"(:objects r - robot a b c - place) (:init (way b c) (way c b) {start}) (:goal (at r c))"
    )
    result = Planner().plan(task_of(ROADS, problem))
    assert result.status == Status.UNSOLVABLE
    assert cause in result.message
    assert "(way a c)" not in result.message
