from dataclasses import replace

import pytest

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.plan import GOAL, INITIAL, PlanResult, Status
from strips_planner.model.state import State
from strips_planner.model.temporal_network import ORIGIN, Constraint, TimePoint
from strips_planner.planning.dcomp import deorder, partial_order
from strips_planner.planning.sequence import apply_sequence

KILN = """(:predicates (shaped) (fired) (swept)) (:functions (heat))
  (:durative-action shape :duration (= ?duration 2) :condition () :effect (at end (shaped)))
  (:durative-action fire :duration (= ?duration 10)
    :condition (and (at start (shaped)) (over all (> (heat) 900))) :effect (at end (fired)))
  (:durative-action sweep :duration (= ?duration 3) :condition () :effect (at end (swept)))"""
CALLS = [("shape",), ("fire",), ("sweep",)]
SHAPE, FIRE, SWEEP = range(3)


@pytest.fixture
def task(task_of):
    return task_of(KILN, "(:init (= (heat) 1000)) (:goal (and (fired) (swept)))")


def start(step):
    return TimePoint(step, at_end=False)


def end(step):
    return TimePoint(step, at_end=True)


def test_a_link_carries_a_literal_or_a_comparison(task):
    links = {(a, str(condition), b) for a, condition, b in partial_order(task, CALLS).links}
    assert links == {
        (SHAPE, "(shaped)", FIRE),
        (INITIAL, "(> (heat) 900)", FIRE),
        (FIRE, "(fired)", GOAL),
        (SWEEP, "(swept)", GOAL),
    }


def test_a_step_keeps_its_id_at_another_place_in_another_plan(task):
    state = State.of(task)
    (shape, fire, sweep), goal = apply_sequence(state, CALLS, task.goal)
    plan = deorder(state, [sweep, shape, fire], goal)
    assert (plan.orderings, plan.starts) == (((1, 2),), (0, 0, 2))
    written = PlanResult(Status.SOLVED, plan=plan).to_dict()
    assert [step["id"] for step in written["steps"]] == [SWEEP, SHAPE, FIRE]
    assert written["orderings"] == [[SHAPE, FIRE]]


@pytest.mark.parametrize(
    ("more", "starts"),
    [
        ([], (0, 2, 0)),
        ([Constraint(start(FIRE), start(SWEEP), 1), Constraint(end(SWEEP), end(FIRE))], (0, 2, 3)),
        ([Constraint(ORIGIN, start(FIRE), 20, 30)], (0, 20, 0)),
        (
            [Constraint(ORIGIN, start(FIRE), 20), Constraint(end(SHAPE), start(FIRE), 0, 5)],
            (13, 20, 0),
        ),
    ],
    ids=["orderings", "one inside another", "a window", "a most time pulls a step later"],
)
def test_steps_start_as_early_as_the_constraints_allow(task, more, starts):
    plan = partial_order(task, CALLS)
    assert replace(plan, constraints=(*plan.constraints, *more)).starts == starts


@pytest.mark.parametrize(
    "more",
    [
        [Constraint(ORIGIN, end(FIRE), 0, 11.9)],
        [Constraint(start(SWEEP), start(FIRE)), Constraint(end(FIRE), end(SWEEP))],
    ],
    ids=["a deadline", "a long step inside a short one"],
)
def test_constraints_that_cannot_all_be_met_are_refused(task, more):
    plan = partial_order(task, CALLS)
    with pytest.raises(InvalidPlan, match="contradict"):
        _ = replace(plan, constraints=(*plan.constraints, *more)).starts
