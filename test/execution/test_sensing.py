"""Perception is late, partial or absent, and some predicates are only believed."""

from dataclasses import replace

import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.model.plan import INITIAL
from strips_planner.model.world import Observation, StepOutcome
from strips_planner.pddl.reader import parse_domain, parse_task

KITCHEN = """(define (domain kitchen)
  (:predicates (lit) (daylight) (busy) (cooked ?x) (spoiled ?x ?y))
  (:durative-action cook :parameters (?x) :duration (= ?duration 10)
    :condition (and (at start (not (busy))) (at start (forall (?y) (not (spoiled ?x ?y))))
                    (over all (or (lit) (daylight))))
    :effect (and (at start (busy)) (at end (not (busy))) (at end (cooked ?x))))
  (:action light :parameters () :effect (and (lit) (not (daylight)))))"""


@pytest.fixture
def kitchen(bench):
    problem = """(define (problem dinner) (:domain kitchen) (:objects rice beans)
        (:init (lit)) (:goal (and (cooked rice) (cooked beans))))"""
    return lambda **options: bench(parse_task(parse_domain(KITCHEN), problem), **options)


def test_a_successor_waits_for_an_observation_made_after_its_predecessor(one_arm):
    run = one_arm(robot={"latency": 1.5}, sensed=("on",)).achieve()
    assert run.finish().code is ResultCode.SUCCEEDED
    ends, starts = run.events("finished"), run.events("started")[1:]
    assert all(start.time >= end.time + 1.5 for end, start in zip(ends, starts, strict=False))
    assert run.motions == 6


def test_effects_that_show_before_the_outcome_release_nothing(one_arm):
    run = one_arm().achieve()
    late = []
    run.wires.cut = lambda message: isinstance(message, StepOutcome) and not late.append(message)
    run.until(lambda: late)
    run.wait(1)
    assert run.holds("holding c")
    assert run.motions == 1
    run.wires.cut = lambda message: False
    run.turn(*late)
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.motions == 6


def test_effects_that_show_a_little_after_the_outcome_cause_no_repeat(one_arm):
    run = one_arm().achieve()
    run.disturb(in_vain=("unstack", "c", "a"))
    run.until_seen("finished")
    run.wait(0.5)
    run.disturb(add="holding c, clear a", delete="on c a, clear c, handempty")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.motions == 6


def test_facts_in_flux_under_a_running_step_do_not_hold_up_the_other_arm(two_arms):
    run = two_arms().achieve()
    run.until_seen("started", 2)
    _, block, arm = run.events("started")[0].step
    run.wires.cut = lambda message: getattr(message, "attempt", "") == first.attempt
    first = next(
        output for output in run.outputs if getattr(output, "call", ())[1:] == (block, arm)
    )
    run.disturb(delete=f"ontable {block}, handempty {arm}")
    run.until_seen("started", 3)
    assert run.events("started")[2].performer != arm
    assert not run.events("replanned") + run.events("failed") + run.events("skipped")


def test_a_reported_success_is_not_an_observed_goal(one_arm):
    run = one_arm().achieve()
    run.disturb(in_vain=("stack", "a", "b"), times=99)
    result = run.finish()
    assert result.code is ResultCode.STEP_FAILED
    assert "(on a b) was not observed" in result.message


def test_a_goal_is_not_judged_on_an_observation_older_than_itself(one_arm):
    run = one_arm(robot={"latency": 1.0})
    run.wait(2)
    run.disturb(add="ontable c, clear a", delete="on c a")
    assert run.achieve("(on c a)").finish().code is ResultCode.SUCCEEDED
    assert run.holds("on c a")


def test_an_occluded_block_changes_nothing(one_arm):
    run = one_arm().achieve()
    run.disturb(hide=frozenset("b"), seconds=7)
    assert run.finish().replans == 0
    assert run.motions == 6
    assert not run.events("unconfirmed")


def test_success_waits_for_the_sight_of_a_block_that_the_goal_names(one_arm):
    run = one_arm()
    run.turn()
    run.disturb(hide=frozenset("c"), seconds=3, add="ontable c, clear a", delete="on c a")
    assert run.achieve("(on c a)").finish().code is ResultCode.SUCCEEDED
    assert run.holds("on c a")


def test_no_plan_is_made_from_a_picture_that_a_hidden_block_has_spoiled(two_arms):
    run = two_arms().achieve()
    run.disturb(hide=frozenset("d"), seconds=5, add="on d b", delete="ontable d, clear b")
    result = run.finish()
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 1)


@pytest.mark.parametrize(
    "goal", ["(on c a)", "(exists (?x) (on ?x a))", "(not (clear a))", "(or (on c a) (on b c))"]
)
def test_a_goal_that_rests_on_where_a_block_was_last_seen_does_not_succeed(one_arm, goal):
    run = one_arm()
    run.turn()
    run.disturb(hide=frozenset("a"), add="ontable c, clear a", delete="on c a")
    result = run.achieve(goal).finish()
    assert (result.code, run.motions) == (ResultCode.PERCEPTION_LOST, 0)
    assert "'a' is out of sight" in result.message
    assert [event.message for event in run.events("waiting")] == [result.message]


@pytest.mark.parametrize("goal", ["(holding b)", "(or (on c a) (ontable b))"])
def test_a_goal_that_is_seen_to_hold_succeeds_though_another_block_stays_hidden(one_arm, goal):
    run = one_arm()
    run.disturb(hide=frozenset("a"))
    assert run.achieve(goal).finish().code is ResultCode.SUCCEEDED


def test_a_block_that_one_source_does_not_see_does_not_shake_what_another_tells(one_arm):
    run = one_arm(robot={"believed": ("clear",)}, max_age=1000.0)
    run.achieve("(on c a)")
    run.finish()
    blind_spot = Observation("tags", 99.0, senses=frozenset({"clear"}), unseen=frozenset("a"))
    run.loop.world.observe(blind_spot, run.robot.time)
    run.achieve("(on c a)", "next")
    run.loop.world.observe(blind_spot, run.robot.time)
    assert run.finish("next").code is ResultCode.SUCCEEDED
    assert run.robot.time < 2


def test_nothing_starts_on_a_predicate_that_a_source_has_announced_and_not_yet_observed(one_arm):
    run = one_arm(robot={"believed": ("handempty",)}, max_age=1000.0)
    senses = frozenset({"handempty"})
    run.loop.world.observe(Observation("gripper", 0.0, announces=senses), 0.0)
    run.achieve().wait(5)
    assert (run.motions, run.planner_calls) == (0, 0)
    assert "handempty" in run.events("waiting")[0].message
    run.loop.world.observe(Observation("gripper", 5.0, frozenset({("handempty",)}), senses), 5.0)
    run.until_seen("started")


def test_a_block_that_the_goal_needs_is_named_when_it_goes(one_arm):
    run = one_arm().achieve()
    run.disturb(gone=frozenset("b"))
    result = run.finish()
    assert (result.code, run.motions) == (ResultCode.OBJECT_GONE, 0)
    assert "'b' has gone" in result.message


def test_a_goal_that_can_do_without_a_gone_block_is_planned_again(two_arms):
    run = two_arms("(or (on a b) (and (on c d) (on b c)))").achieve()
    run.disturb(gone=frozenset("a"))
    assert run.finish().replans == 1
    assert run.holds("on c d, on b c")


def test_no_step_starts_while_perception_is_out_and_the_goal_resumes(one_arm):
    run = one_arm().achieve()
    run.until_seen("started", 2)
    run.disturb(blind=True, seconds=6)
    run.wait(5)
    assert run.motions == 2
    assert "perception" in run.events("lost")[0].message
    assert run.finish().code is ResultCode.SUCCEEDED
    assert (run.motions, len(run.events("recovered"))) == (6, 1)


def test_the_goal_is_aborted_when_perception_stays_out(one_arm):
    run = one_arm().achieve()
    run.until_seen("started", 2)
    run.disturb(blind=True)
    assert (run.finish().code, run.motions) == (ResultCode.PERCEPTION_LOST, 2)


def test_a_start_state_is_no_stand_in_for_perception_that_never_reports(one_arm):
    run = one_arm(sensed=("on",))
    run.disturb(blind=True)
    assert (run.achieve().finish().code, run.motions) == (ResultCode.PERCEPTION_LOST, 0)


@pytest.mark.parametrize(
    "believed", [("handempty",), ("on", "ontable", "clear", "holding", "handempty")]
)
def test_believed_facts_follow_the_steps_that_finish_and_not_those_that_fail(one_arm, believed):
    run = one_arm(robot={"believed": believed}).achieve()
    run.disturb(fail=("pickup", "a"))
    assert run.finish().replans == 0
    assert run.loop.world.state(run.robot.time).facts == run.robot.world.task.facts


def test_a_grasp_in_vain_changes_no_belief(one_arm):
    run = one_arm(robot={"believed": ("handempty",)}).achieve()
    run.disturb(in_vain=("pickup", "a"))
    assert run.finish().replans == 0
    assert run.holds("on a b, on b c")


def test_a_belief_that_is_lost_on_its_way_is_sent_again(one_arm):
    run = one_arm(robot={"believed": ("handempty",)}).achieve()
    run.until_seen("started")
    observe = run.loop.world.observe
    run.loop.world.observe = lambda batch, now: batch.receipt or observe(batch, now)
    run.wait(3)
    assert run.motions == 1
    del run.loop.world.observe
    assert run.finish().replans == 0


def test_steps_that_lock_one_resource_do_not_overlap_even_if_the_plan_lets_them(kitchen):
    run = kitchen(robot={"believed": ("busy",)})
    planned = run.loop.plan

    def unordered(request):
        result = planned(request)
        links = [
            link._replace(supplier=INITIAL) if link.consumer >= 0 else link
            for link in result.plan.links
        ]
        return replace(result, plan=replace(result.plan, constraints=(), links=tuple(links)))

    run.loop.plan = unordered
    run.achieve()
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.events("started")[1].time >= run.events("finished")[0].time
    assert run.motions == 2


def test_a_step_is_stopped_when_its_over_all_condition_breaks(kitchen):
    run = kitchen().achieve()
    run.until_seen("started")
    run.disturb(delete="lit")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert str(run.events("stopping")[0].fact) == "(lit)"
    assert run.events("stopped")[0].time < run.events("started")[0].time + 1


def test_a_step_goes_on_just_as_long_as_its_over_all_condition_holds_in_another_way(kitchen):
    run = kitchen().achieve()
    run.until_seen("started")
    run.disturb(add="daylight", delete="lit")
    run.wait(5)
    assert not run.events("stopping") + run.events("finished")
    run.disturb(delete="daylight")
    run.wait(0.5)
    assert run.steps("stopped") == run.steps("started")


def test_a_step_does_not_start_against_a_static_condition_that_has_changed(kitchen):
    run = kitchen(robot={"believed": ("spoiled",)}).achieve()
    spoiled = frozenset({("spoiled", "rice", "rice"), ("spoiled", "beans", "rice")})
    run.loop.world.observe(Observation("operator", 0.0, spoiled), run.robot.time)
    assert (run.finish().code, run.motions) == (ResultCode.UNSOLVABLE, 0)
    assert "cannot start" in run.events("replanned")[0].message
