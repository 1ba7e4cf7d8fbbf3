"""An inner step starts once its outer one is seen to hold, fits inside it, and stops first."""

import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import Cancel, StopStep
from strips_planner.execution.settings import Performer
from strips_planner.model.world import Ending, StepCommand, StepOutcome

OK = ResultCode.SUCCEEDED
WELDING = """(:types seam) (:predicates (shielded) (torch) (clean ?s - seam) (welded ?s - seam))
  (:durative-action purge :duration {} :condition (at start (not (shielded)))
    :effect (and (at start (shielded)) (at end (not (shielded)))))
  (:durative-action grind :parameters (?s - seam) :duration (= ?duration 25) :condition ()
    :effect (at end (clean ?s)))
  (:durative-action weld :parameters (?s - seam) :duration (= ?duration 4)
    :condition (and (at start (torch)) (at start (clean ?s)) (over all (shielded)))
    :effect (and (at start (not (torch))) (at end (torch)) (at end (welded ?s))))"""
FIXED = WELDING.format("(= ?duration 10)")
FLEXIBLE = WELDING.format("(and (>= ?duration 1) (<= ?duration 60))")
SEAMS = """(:objects a b - seam) (:init (torch) (clean a) (clean b))
  (:goal (and (welded a) (welded b)))"""
SENSING = pytest.mark.parametrize("believed", [[], ["shielded"]])


@pytest.fixture
def welding(bench, task_of):
    """The first seam is being welded, and each step takes half a second to stop."""
    performers = Performer("gas", ("purge",)), Performer("arm")
    run = bench(task_of(FIXED, SEAMS), performers=performers).achieve()
    run.robot.braking = 0.5
    run.until(lambda: run.motions == 2)
    return run


@SENSING
def test_both_seams_are_welded_inside_one_purge(play, believed):
    run = play(FIXED, SEAMS, believed=believed)
    assert (run.succeeded, run.replans, run.seconds, len(run.steps("started"))) == (True, 0, 10, 3)


def test_an_inner_step_waits_until_the_outer_one_is_seen_to_hold(play):
    run = play(FIXED, SEAMS, latency=0.6)
    assert run.times("started", "(weld")[0] >= run.times("started", "(purge")[0] + 0.6
    assert (run.succeeded, run.steps("failed")) == (True, [])


def test_an_inner_step_does_not_start_if_the_outer_one_never_takes_hold(bench, task_of):
    run = bench(task_of(FIXED, SEAMS)).achieve()
    run.until(lambda: run.motions)
    run.disturb(delete="shielded")
    run.wait(9)
    assert run.motions == 1
    assert (run.finish().code, run.events("failed")) == (OK, [])


@SENSING
def test_an_inner_step_that_could_not_finish_inside_waits_for_a_new_outer_one(play, believed):
    run = play(FIXED, SEAMS, believed=believed, disturbances=[{"slow": "(weld *)", "seconds": 3}])
    assert (run.succeeded, run.replans, run.steps("repeated")) == (True, 0, ["(purge)"])
    assert (run.steps("failed"), run.times("started", "(weld")) == ([], [0, 10])


def test_the_inner_step_is_stopped_before_the_outer_one(welding):
    welding.turn(Cancel("goal"))
    assert [stop.performer for stop in welding.sent(StopStep)] == ["arm"]
    assert welding.finish().code is ResultCode.CANCELED
    assert [event.performer for event in welding.events("stopped")] == ["arm", "gas"]


def test_an_outer_step_that_fails_stops_the_inner_one_at_once(welding):
    outer = welding.sent(StepCommand)[0].attempt
    welding.turn(StepOutcome(outer, Ending.FAILED, welding.robot.time, "no gas"))
    assert [stop.performer for stop in welding.sent(StopStep)] == ["arm"]
    welding.robot._drop(outer)
    assert (welding.finish().code, welding.holds("welded a, welded b")) == (OK, True)


def test_an_outer_step_is_not_started_so_early_that_it_ends_before_its_contents(play):
    run = play(FIXED, "(:objects a - seam) (:init (torch)) (:goal (welded a))", latency=0.4)
    assert (run.succeeded, run.steps("started")) == (True, ["(grind a)", "(purge)", "(weld a)"])


@pytest.mark.parametrize("latency", [0, 0.5, 1.5])
def test_an_outer_step_of_open_duration_is_given_room_for_the_delays_inside_it(play, latency):
    run = play(FLEXIBLE, SEAMS, latency=latency)
    assert (run.succeeded, run.steps("repeated"), run.steps("failed")) == (True, [], [])


def test_a_goal_that_joins_is_not_squeezed_into_the_outer_step_that_is_running(play):
    more = {"at": 5, "goal": "(welded c)", "mode": "join"}
    problem = SEAMS.replace("a b -", "a b c -").replace("(clean a)", "(clean a) (clean c)")
    run = play(FIXED, problem, goals=[more])
    assert (run.succeeded, run.steps("failed"), run.steps("stopped")) == (True, [], [])


def test_goals_that_succeed_do_not_cut_their_outer_step_short(play):
    more = {"goal": "(welded b)", "mode": "join"}
    run = play(
        FIXED,
        SEAMS.replace("(and (welded a) (welded b))", "(welded a)"),
        goals=[more],
        planning_time=1,
    )
    assert (run.succeeded, run.steps("stopping")) == (True, [])
    assert run.times("succeeded")[-1] == run.times("finished", "(purge")[-1]


def test_serial_mode_runs_a_step_together_with_those_inside_it(play):
    run = play(FIXED, SEAMS, monitor={"serial": True})
    assert (run.succeeded, run.seconds) == (True, 10)


def test_settings_that_allow_no_overlap_are_named_before_anything_moves(play):
    run = play(FIXED, SEAMS, monitor={"performers": [{"name": "alone"}]})
    assert (run.code, run.steps("started")) == (ResultCode.PERFORMER_LOST, [])
    assert "inside (purge)" in run.message


def test_a_believed_count_that_the_outer_step_resets_has_all_the_inner_ones(play):
    domain = """(:predicates (open) (packed ?x)) (:functions (count))
      (:durative-action hold-box :duration (= ?duration 9) :condition (at start (not (open)))
        :effect (and (at start (open)) (at start (assign (count) 0)) (at end (not (open)))))
      (:durative-action pack :parameters (?x) :duration (= ?duration 2) :condition (over all (open))
        :effect (at end (and (packed ?x) (increase (count) 1))))"""
    problem = """(:objects a b) (:init (= (count) 7))
      (:goal (and (packed a) (packed b) (= (count) 2)))"""
    run = play(domain, problem, believed=["count"])
    assert (run.succeeded, run.replans, run.run.world.values) == (True, 0, {("count",): 2})


def test_an_outer_step_waits_for_the_step_that_supplies_its_own_invariant(play):
    domain = """(:predicates (there) (turned) (open))
      (:durative-action walk :duration (= ?duration 1) :condition () :effect (at end (there)))
      (:durative-action turn :duration (= ?duration 3) :condition (over all (there))
        :effect (and (at start (turned)) (at end (not (turned)))))
      (:durative-action push :duration (= ?duration 2) :condition (over all (turned))
        :effect (at end (open)))"""
    run = play(domain, "(:goal (open))")
    assert (run.succeeded, run.replans, run.seconds) == (True, 0, 4)
