import json
import math
import random
from itertools import pairwise

import pytest

from strips_planner.model.errors import InvalidPlan
from strips_planner.pddl.plan_file import parse_plan, plan_text
from strips_planner.planner import Planner
from strips_planner.planning.validation import validate

ROUNDS = """(:types place) (:predicates (at ?p - place) (open ?p - place) (served ?p - place))
  (:functions (far ?a ?b - place))
  (:durative-action drive :parameters (?a ?b - place) :duration (= ?duration (far ?a ?b))
    :condition (at start (at ?a)) :effect (and (at start (not (at ?a))) (at end (at ?b))))
  (:durative-action serve :parameters (?p - place) :duration (= ?duration 5)
    :condition (and (over all (at ?p)) ({} (open ?p))) :effect (at end (served ?p)))"""

CLAMP = """(:types screw) (:predicates (fresh) (held) (idle) (tight ?s - screw))
  (:durative-action hold :parameters () :duration {} :condition (at start (fresh))
    :effect (and (at start (not (fresh))) (at start (held)) (at end (not (held)))))
  (:durative-action fasten :parameters (?s - screw) :duration (= ?duration 4)
    :condition (and (at start (idle)) (over all (held)))
    :effect (and (at start (not (idle))) (at end (idle)) (at end (tight ?s))))"""


def solved(task):
    """The plan, once it has been found valid both as text and as JSON."""
    result = Planner().plan(task)
    assert result.plan, result.message
    validate(task, parse_plan(plan_text(result.plan)))
    validate(task, parse_plan(json.dumps(result.to_dict())))
    return result.plan


def ward(task_of, moment, window):
    start = f"(:init (at base) (= (far base ward) 10) {window})"
    return task_of(
        ROUNDS.format(moment), f"(:objects base ward - place) {start} (:goal (served ward))"
    )


def spans(*times):
    """Timed literals that open the ward and shut it in turn."""
    literals = ["(open ward)", "(not (open ward))"]
    return " ".join(f"(at {time} {literals[k % 2]})" for k, time in enumerate(times))


@pytest.mark.parametrize(
    ("moment", "times", "start"),
    [
        ("over all", (20, 40), 20),
        ("over all", (20, 25), 20),
        ("over all", (0, 15), 10),
        ("over all", (0, 14, 30, 34, 50, 60), 50),
        ("at start", (20, 21), 20),
        ("at end", (20, 21), 15),
    ],
)
def test_a_step_takes_the_first_window_that_it_fits(task_of, moment, times, start):
    assert solved(ward(task_of, moment, spans(*times))).starts == (0, start)


@pytest.mark.parametrize("times", [(20, 24), (0, 14)])
def test_a_window_that_cannot_be_met_is_named_in_a_proof(task_of, times):
    result = Planner().plan(ward(task_of, "over all", spans(*times)))
    assert result.status == "unsolvable"
    assert f"(open ward) holds only from {times[0]} to {times[1]}" in result.message


def test_two_deadlines_that_exclude_each_other_are_a_proof(task_of):
    far = " ".join(f"(= (far {a} {b}) 10)" for a, b in ("ab", "ac", "bc", "cb"))
    shut = "(open b) (open c) (at 20 (not (open b))) (at 20 (not (open c)))"
    problem = (
        f"(:objects a b c - place) (:init (at a) {far} {shut}) (:goal (and (served b) (served c)))"
    )
    assert Planner().plan(task_of(ROUNDS.format("over all"), problem)).status == "unsolvable"


def test_a_plan_that_misses_its_window_is_invalid(task_of):
    task = ward(task_of, "over all", spans(20, 40))
    with pytest.raises(InvalidPlan, match=r"at time 40: the over all condition \(open ward\)"):
        validate(task, parse_plan("0: (drive base ward) [10]\n36: (serve ward) [5]"))
    with pytest.raises(InvalidPlan, match="each step needs a start time"):
        validate(task, parse_plan("(drive base ward)\n(serve ward)"))


def test_a_goal_must_outlast_the_timed_literals(task_of):
    domain = "(:predicates (lit)) (:action light :effect (lit))"
    assert solved(task_of(domain, "(:init (lit) (at 7 (not (lit)))) (:goal (lit))")).starts == (7,)


def test_a_tour_of_tight_windows_is_found(task_of):
    rng, places = random.Random(1), [f"p{number}" for number in range(15)]
    spots = {place: (rng.uniform(0, 30), rng.uniform(0, 30)) for place in places}
    far = {(a, b): 1 + round(math.dist(spots[a], spots[b])) for a in places for b in places}
    facts, time = [f"(= (far {a} {b}) {length})" for (a, b), length in far.items()], 0
    for last, place in pairwise(places):
        time += far[last, place] + 5
        facts += [f"(at {max(time - 40, 1)} (open {place})) (at {time + 3} (not (open {place})))"]
    goals = " ".join(f"(served {place})" for place in places[1:])
    start = f"(:objects {' '.join(places)} - place) (:init (at p0) {' '.join(facts)})"
    problem = f"{start} (:goal (and {goals}))"
    assert solved(task_of(ROUNDS.format("over all"), problem)).makespan <= time + 3


def screws(task_of, duration, names):
    goal = "(:goal (forall (?s - screw) (tight ?s)))"
    problem = f"(:objects {names} - screw) (:init (fresh) (idle)) {goal}"
    return task_of(CLAMP.format(duration), problem)


@pytest.mark.parametrize(
    ("duration", "names", "lasts"),
    [
        ("(= ?duration 4)", "a", 4),
        ("(= ?duration 13)", "a b c", 13),
        ("(and (>= ?duration 1) (<= ?duration 60))", "a b c", 12),
    ],
)
def test_steps_lie_inside_the_one_that_holds_for_them(task_of, duration, names, lasts):
    plan = solved(screws(task_of, duration, names))
    assert (plan.makespan, plan.steps[0].duration) == (lasts, lasts)
    assert [step.split for step in plan.steps] == [True] + [False] * len(names.split())


def test_steps_that_are_too_long_for_their_envelope_have_no_plan(task_of):
    assert Planner().plan(screws(task_of, "(= ?duration 7)", "a b")).status == "unsolvable"


def test_a_step_may_need_at_its_end_what_only_its_own_start_lets_another_supply(task_of):
    domain = """(:predicates (asked) (answered) (done))
      (:durative-action call :parameters () :duration (= ?duration 5) :condition (at end (answered))
        :effect (and (at start (asked)) (at end (done))))
      (:durative-action answer :parameters () :duration (= ?duration 2)
        :condition (at start (asked)) :effect (at end (answered)))"""
    assert solved(task_of(domain, "(:goal (done))")).makespan == 5


def test_steps_that_must_start_at_one_instant_are_not_called_unsolvable(task_of):
    lift = """(:durative-action {0} :parameters () :duration (= ?duration 5)
      :condition (over all (pulls-{1})) :effect (and (at start (pulls-{0})) (at end (up))))"""
    domain = f"(:predicates (pulls-l) (pulls-r) (up)) {lift.format(*'lr')} {lift.format(*'rl')}"
    task = task_of(domain, "(:goal (up))")
    validate(task, parse_plan("0: (l) [5]\n0: (r) [5]"))
    assert Planner().plan(task).status != "unsolvable"


def test_a_step_that_lasts_0_is_printed_as_two_happenings(task_of):
    start = "(:init (at base) (open ward) (= (far base ward) 0))"
    problem = f"(:objects base ward - place) {start} (:goal (served ward))"
    plan = solved(task_of(ROUNDS.format("over all"), problem))
    assert plan_text(plan) == "0.000: (drive base ward) [0.0005]\n0.001: (serve ward) [5.000]\n"
