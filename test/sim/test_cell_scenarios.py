"""Scenario files that name a cell."""

import pytest

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.model.errors import InputError
from strips_planner.shipped import CONFIG
from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario

APART = "(ontable a) (in a left_zone) (ontable b) (in b right_zone)"


def stage(folder, goal, init=APART, disturbances="[]", objects="a b"):
    (folder / "problem.pddl").write_text(
        f"""(define (problem p) (:domain cell)
              (:objects {objects} - block left_zone shared right_zone - zone left right - arm)
              (:init {init}) (:goal {goal}))"""
    )
    (folder / "scenario.yaml").write_text(
        f"domain: {CONFIG}/cell.pddl\ncell: {CONFIG}/cell.yaml\nproblem: problem.pddl\n"
        f"disturbances: {disturbances}"
    )
    return read_scenario(folder / "scenario.yaml").stage()


def steps(result, kind):
    return [event.step for event in result.events if event.kind is kind]


def test_a_block_is_handed_over_through_the_shared_zone(tmp_path):
    result = run(*stage(tmp_path, "(and (on a b) (in b right_zone))"))
    assert result.code is ResultCode.SUCCEEDED
    assert {("putdown", "a", "shared", "left"), ("pickup", "a", "shared", "right")} <= set(
        steps(result, EventKind.FINISHED)
    )


def test_a_goal_as_a_user_types_it_is_built(tmp_path):
    init = f"{APART} (on c a) (in c left_zone)"
    result = run(*stage(tmp_path, "(and (on a b) (on b c))", init, objects="a b c"))
    assert result.code is ResultCode.SUCCEEDED
    assert {("on", "a", "b"), ("on", "b", "c")} <= result.world.facts
    assert result.truth == result.world.facts


def test_a_step_that_is_made_to_fail_is_repeated(tmp_path):
    fault = '[{fail: "(pickup a left_zone left)"}]'
    result = run(*stage(tmp_path, "(holding a left)", disturbances=fault))
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 0)
    assert steps(result, EventKind.REPEATED) == [("pickup", "a", "left_zone", "left")]


def test_steps_that_a_person_does_are_skipped(tmp_path):
    favour = '[{after_steps: 1, add: ["(on a b)"]}]'
    result = run(*stage(tmp_path, "(and (on a b) (in b right_zone))", disturbances=favour))
    assert result.code is ResultCode.SUCCEEDED
    assert ("stack", "a", "b", "right_zone", "right") in steps(result, EventKind.SKIPPED)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"init": "(ontable a) (ontable b)"}, r"\(ontable a\) needs one fact \(in a"),
        ({"init": "(ontable a) (in a shared) (holding b left)"}, "'b' must start on the table"),
        ({"objects": "a b cup"}, "block 'cup' is not in the cell"),
        ({"disturbances": '[{add: ["(holding a left)"]}]'}, "a cell stages only"),
    ],
)
def test_what_cannot_be_staged_is_refused(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        stage(tmp_path, "(on a b)", **change)
