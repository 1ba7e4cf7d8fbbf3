"""When a step is sent and with what, and when a goal may end."""

import pytest

from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.execution.messages import Cancel, Now, StopStep
from strips_planner.execution.settings import Performer
from strips_planner.model.world import Observation, StepCommand

PAINTING = """(:predicates (painted ?x)) (:functions (area ?x))
  (:durative-action paint :parameters (?x) :duration (= ?duration (area ?x)) :condition ()
    :effect (at end (painted ?x)))"""


@pytest.fixture
def painting(bench, task_of):
    def build(goal="(and (painted a) (painted b))", **options):
        start = f"(:objects a b) (:init (= (area a) 5) (= (area b) 5)) (:goal {goal})"
        return bench(task_of(PAINTING, start), **options)

    return build


@pytest.mark.parametrize(("concurrent", "apart"), [(False, 5), (True, 0)])
def test_a_performer_has_one_step_at_a_time_unless_it_is_concurrent(painting, concurrent, apart):
    run = painting(performers=(Performer("robot", concurrent=concurrent),)).achieve()
    run.finish()
    first, second = run.events("started")
    assert second.time - first.time == apart


def test_a_step_is_sent_with_the_duration_that_it_has_now(painting):
    run = painting("(painted a)").achieve()
    run.loop.world.observe(Observation("user", 0.0, values={("area", "a"): 8}), run.robot.time)
    assert run.finish().replans == 0
    assert run.sent(StepCommand)[0].duration == 8


def test_a_goal_that_holds_does_not_succeed_while_its_step_is_under_way(painting):
    run = painting("(painted a)").achieve()
    run.until_seen("started")
    run.disturb(add="painted a")
    run.wait(4)
    assert not run.sent(GoalResult) + run.sent(StopStep)
    assert run.finish().code is ResultCode.SUCCEEDED


def test_a_goal_is_judged_with_an_update_that_was_sent_just_before_it(painting):
    run = painting("(painted a)", robot={"believed": ("painted",)})
    painted = frozenset({("painted", "a")})
    run.loop.world.observe(Observation("user", 0.0, painted), 0.0)
    run.turn()
    observe = run.loop.world.observe

    def held_up(batch, now):
        if batch.receipt:  # it arrives no later than what the monitor sends after it
            del run.loop.world.observe
            observe(Observation("user", 0.0, deleted=painted), now)
        return observe(batch, now)

    run.loop.world.observe = held_up
    assert (run.achieve().finish().code, run.motions) == (ResultCode.SUCCEEDED, 1)


def test_a_stop_that_is_lost_on_its_way_is_sent_again(painting):
    run = painting("(painted a)").achieve()
    run.until_seen("started")
    run.robot.stop = lambda attempt: delattr(run.robot, "stop")
    run.turn(Cancel("goal"))
    assert run.finish().code is ResultCode.CANCELED
    assert run.steps("stopped") == ["(paint a)"]


@pytest.mark.parametrize(
    ("seconds", "code"), [(0.4, ResultCode.SUCCEEDED), (100, ResultCode.INTERRUPTED)]
)
def test_a_goal_does_not_wait_for_a_clock_that_is_set_back_just_after_it_came(
    painting, seconds, code
):
    run = painting("(painted a)", robot={"latency": 0.5})
    run.wait(seconds)
    run.achieve()
    handle = run.wires.monitor.handle
    run.wires.monitor.handle = lambda now, *inputs: handle(
        Now(now.robot, now.steady + seconds), *inputs
    )
    run.robot.time = 0.0
    run.robot._observations.clear()
    assert run.finish().code is code
    assert bool(run.steps("started")) == (code is ResultCode.SUCCEEDED)
    assert run.robot.time < 10


def test_only_failures_in_a_row_ban_a_step(one_arm):
    run = one_arm("ontable a, clear a, ontable b, clear b, handempty", "(on a b)", max_repeats=1)
    run.disturb(fail=("pickup", "a"))
    run.achieve().until_seen("started", 3)
    run.disturb(add="handempty, ontable a, clear a", delete="holding a", fail=("pickup", "a"))
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.steps("failed").count("(pickup a)") == 2


def test_the_work_of_a_silent_performer_is_not_given_to_another(bench, task_of):
    domain = """(:predicates (near ?r) (rung))
      (:action ring :parameters (?r) :precondition (near ?r) :effect (rung))"""
    task = task_of(domain, "(:objects r1 r2) (:init (near r1) (near r2)) (:goal (rung))")
    run = bench(task, performers=tuple(Performer(name, argument=name) for name in ("r1", "r2")))
    run.achieve().until_seen("started")
    run.disturb(kill=run.events("started")[0].performer)
    assert (run.finish().code, run.motions) == (ResultCode.PERFORMER_LOST, 1)


def test_a_step_that_must_redo_what_a_running_one_undoes_is_not_skipped(bench, task_of):
    domain = """(:predicates (clean) (cut))
      (:durative-action saw :duration (= ?duration 5) :condition ()
        :effect (at end (and (cut) (not (clean)))))
      (:action sweep :effect (clean))"""
    run = bench(task_of(domain, "(:init (clean)) (:goal (and (cut) (clean)))")).achieve()
    assert run.finish().code is ResultCode.SUCCEEDED
    assert (run.steps("started"), run.steps("skipped")) == (["(saw)", "(sweep)"], [])
