"""Steps keep to windows and deadlines, counted from the goal's arrival."""

import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.model.world import StepCommand

FERRY = """(:predicates (loaded) (tide) (across) (crane) (gate))
  (:durative-action load :duration (= ?duration 10) :condition (at start (crane))
    :effect (at end (loaded)))
  (:durative-action carry :duration (= ?duration 18) :condition () :effect (at end (loaded)))
  (:durative-action sail :duration (= ?duration 20)
    :condition (and (at start (loaded)) (over all (tide))) :effect (at end (across)))"""
ONE_TIDE = "(at 30 (tide)) (at 55 (not (tide)))"
TWO_TIDES = f"{ONE_TIDE} (at 100 (tide)) (at 125 (not (tide)))"
SENSING = pytest.mark.parametrize("keys", [{}, {"believed": ["tide"]}, {"latency": 0.5}])


def harbour(timed):
    return f"(:init (crane) {timed}) (:goal (across))"


@SENSING
def test_a_step_waits_for_its_window_and_says_so(play, keys):
    run = play(FERRY, harbour(ONE_TIDE), **keys)
    assert (run.succeeded, run.replans) == (True, 0)
    assert run.times("started", "(sail)") == [pytest.approx(30 + keys.get("latency", 0), abs=0.3)]
    assert "30.0 s" in run.events("waiting")[-1].message


def test_a_window_counts_from_the_goals_arrival_and_not_from_the_monitors_start(bench, task_of):
    run = bench(task_of(FERRY, harbour(ONE_TIDE)))
    run.wait(100)
    assert run.achieve().finish().code is ResultCode.SUCCEEDED
    assert run.time_of("started", "(sail)") == run.events("accepted")[0].time + 30


@SENSING
def test_a_window_stays_where_it_is_across_a_replan(play, keys):
    trouble = [{"fail": "(load)"}, {"at": 5, "delete": ["(crane)"]}]
    run = play(FERRY, harbour(ONE_TIDE), disturbances=trouble, **keys)
    assert (run.succeeded, run.replans) == (True, 1)
    assert 30 <= run.times("started", "(sail)")[0] <= 31


@SENSING
def test_a_deadline_that_can_no_longer_be_met_is_noticed_while_the_slow_step_runs(play, keys):
    run = play(FERRY, harbour(TWO_TIDES), disturbances=[{"slow": "(load)", "seconds": 60}], **keys)
    (replan,) = run.events("replanned")
    assert (35 < replan.time < 36, "(sail) can no longer end" in replan.message) == (True, True)
    assert (run.succeeded, run.steps("failed"), run.steps("stopped")) == (True, [], [])
    assert 100 <= run.times("started", "(sail)")[0] <= 101


def test_a_missed_last_window_is_the_first_sentence_of_the_abort(play):
    run = play(FERRY, harbour(ONE_TIDE), disturbances=[{"slow": "(load)", "seconds": 40}])
    assert run.message.startswith("(sail) can no longer end by its deadline. ")
    assert run.times("started", "(sail)") == []


def test_a_plan_that_comes_too_late_for_one_window_is_made_for_the_next(play):
    run = play(FERRY, harbour(TWO_TIDES), planning_time=28)
    assert (run.succeeded, run.steps("failed"), run.steps("stopped")) == (True, [], [])
    assert 100 <= run.times("started", "(sail)")[0] <= 105


def test_a_window_that_is_due_but_does_not_open_starts_nothing(bench, task_of):
    run = bench(task_of(FERRY, harbour(ONE_TIDE)), max_wait=1.0).achieve()
    run.robot._timetable.clear()
    result = run.finish()
    assert (result.message.startswith("(tide)"), run.motions) == (True, 1)


def test_a_step_that_would_end_after_a_believed_deadline_is_stopped_and_not_believed(play):
    domain = """(:predicates (fresh) (served))
      (:durative-action serve :duration (= ?duration 5) :condition (at end (fresh))
        :effect (at end (served)))"""
    problem = "(:init (fresh) (at 8 (not (fresh)))) (:goal (served))"
    slow = [{"slow": "(serve)", "seconds": 20}]
    run = play(domain, problem, believed=["fresh", "served"], disturbances=slow)
    assert (run.succeeded, run.times("stopped")) == (False, [pytest.approx(8)])


@pytest.mark.parametrize("believed", [[], ["gate"]])
def test_a_goal_that_a_timed_literal_completes_is_waited_for(play, believed):
    run = play(
        FERRY, "(:init (crane) (at 25 (gate))) (:goal (and (loaded) (gate)))", believed=believed
    )
    assert (run.succeeded, run.replans, run.seconds) == (True, 0, 25)


@pytest.mark.parametrize("believed", [(), ("warmth",)])
def test_a_performer_is_told_the_duration_that_was_chosen(bench, task_of, believed):
    domain = """(:functions (warmth))
      (:durative-action heat :duration (and (>= ?duration 1) (<= ?duration 20)) :condition ()
        :effect (at end (increase (warmth) (* 5 ?duration))))"""
    task = task_of(domain, "(:init (= (warmth) 20)) (:goal (>= (warmth) 55))")
    run = bench(task, robot={"believed": believed}).achieve(plan="0: (heat) [7]")
    assert (run.finish().code, run.value("warmth")) == (ResultCode.SUCCEEDED, 55)
    assert [command.duration for command in run.sent(StepCommand)] == [7]


def test_a_step_may_end_just_as_the_window_that_its_end_needs_opens(play):
    domain = """(:predicates (open) (there))
      (:durative-action arrive :duration (= ?duration 5) :condition (at end (open))
        :effect (at end (there)))"""
    run = play(domain, "(:init (at 20 (open)) (at 21 (not (open)))) (:goal (there))")
    assert (run.succeeded, run.steps("failed"), round(run.seconds)) == (True, [], 20)
