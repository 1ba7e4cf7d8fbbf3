"""After a stop from outside nothing moves, and a step that is not repeatable is not done twice."""

import pytest

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import Cancel, StopStep
from strips_planner.execution.settings import Performer
from strips_planner.model.world import (
    Ending,
    Heartbeat,
    Observation,
    StepCommand,
    StepOutcome,
    WorldState,
)
from strips_planner.perception.world import WorldModel

LAB = """(:types sample doser) (:predicates (dosed ?s - sample) (free ?d - doser) (tidy))
  (:durative-action dose :parameters (?s - sample ?d - doser) :duration (= ?duration 10)
    :condition (at start (free ?d))
    :effect (and (at start (not (free ?d))) (at end (free ?d)) (at end (dosed ?s))))
  (:action tidy-up :effect (tidy))"""


@pytest.fixture
def dosing(bench, task_of):
    """Sample s1 is being dosed, and only the monitor can know whether it was."""

    def build(dosers="d1", **settings):
        free = " ".join(f"(free {doser})" for doser in dosers.split())
        start = f"(:objects s1 s2 - sample {dosers} - doser) (:init {free}) (:goal (dosed s1))"
        options = {"robot": {"believed": ("dosed",)}, "not_repeatable": ("dose",), **settings}
        run = bench(task_of(LAB, start), **options).achieve()
        run.until(lambda: run.motions)
        run.wait(2)
        return run

    return build


def doses(run):
    return sum(command.call[:2] == ("dose", "s1") for command in run.sent(StepCommand))


def say(run, answer):
    calls = run.loop.world.state(run.robot.time).in_doubt
    assert run.loop.world.observe(Observation("user", 0.0, **{answer: calls}), run.robot.time)


def preempt(run):
    assert run.achieve("(tidy)", "other").finish("other").code is ResultCode.SUCCEEDED


def cancel(run):
    run.turn(Cancel("goal"))
    run.finish()


def crash_the_performer(run):
    run.disturb(kill="robot", seconds=1)
    assert run.finish().code is ResultCode.STEP_FAILED


def fail(run):
    run.disturb(fail=run.sent(StepCommand)[0].call)
    assert run.finish().code is ResultCode.STEP_FAILED


def crash_the_monitor(run):
    run.restart_monitor()
    run.robot.stop(run.sent(StepCommand)[0].attempt)
    run.wait(1)


def restart_both(run):
    preempt(run)
    run.loop.world = WorldModel(run.task.domain, "new", run.task)
    run.wait(1)
    run.restart_monitor()


@pytest.mark.parametrize("dosers", ["d1", "d1 d2"])
@pytest.mark.parametrize(
    "cut_short",
    [
        preempt,
        cancel,
        crash_the_performer,
        fail,
        crash_the_monitor,
        restart_both,
    ],
)
def test_a_dose_that_was_cut_short_is_not_given_again_by_any_doser(dosing, cut_short, dosers):
    run = dosing(dosers)
    cut_short(run)
    result = run.achieve("(dosed s1)", "again").finish("again")
    assert (result.code, doses(run)) == (ResultCode.STEP_IN_DOUBT, 1)
    assert "(dose s1 d" in result.message
    assert run.achieve("(dosed s2)", "next").finish("next").code is ResultCode.SUCCEEDED


@pytest.mark.parametrize(
    ("action", "performers"),
    [
        (":effect (wet ?s ?d)", (Performer("d1", argument="d1"), Performer("d2", argument="d2"))),
        (":precondition (dry ?s) :effect (and (not (dry ?s)) (wet ?s ?d))", (Performer("robot"),)),
    ],
    ids=["differs in its performer", "uses up the same fact"],
)
def test_a_dose_whose_effect_names_its_doser_is_not_given_again(bench, task_of, action, performers):
    domain = f"""(:types sample doser) (:predicates (dry ?s - sample) (wet ?s - sample ?d - doser))
      (:action dose :parameters (?s - sample ?d - doser) {action})"""
    start = """(:objects s1 - sample d1 d2 - doser) (:init (dry s1))
      (:goal (exists (?d - doser) (wet s1 ?d)))"""
    options = {"robot": {"believed": ("dry", "wet")}, "not_repeatable": ("dose",)}
    run = bench(task_of(domain, start), performers=performers, **options).achieve()
    run.until(lambda: run.motions)
    cancel(run)
    result = run.achieve(goal_id="again").finish("again")
    assert (result.code, doses(run)) == (ResultCode.STEP_IN_DOUBT, 1)


@pytest.mark.parametrize(("answer", "count"), [("happened", 1), ("cleared", 2)])
def test_once_a_person_has_said_whether_it_happened_the_goal_is_reached(dosing, answer, count):
    run = dosing()
    preempt(run)
    say(run, answer)
    assert run.achieve("(dosed s1)", "again").finish("again").code is ResultCode.SUCCEEDED
    assert doses(run) == count
    assert not run.loop.world.state(run.robot.time).in_doubt


def test_a_dose_that_is_reported_done_but_is_not_seen_stays_in_doubt(dosing):
    run = dosing(robot={})
    run.disturb(in_vain=run.sent(StepCommand)[0].call)
    assert run.finish().code is ResultCode.STEP_FAILED
    result = run.achieve(goal_id="again").finish("again")
    assert (result.code, doses(run)) == (ResultCode.STEP_IN_DOUBT, 1)


def test_no_goal_succeeds_on_the_belief_that_a_dose_in_doubt_was_not_given(dosing):
    run = dosing()
    preempt(run)
    assert run.achieve("(not (dosed s1))", "next").finish("next").code is ResultCode.STEP_IN_DOUBT


def test_a_dose_that_finished_while_no_monitor_ran_is_not_in_doubt(dosing):
    run = dosing()
    run.restart_monitor()
    run.until(lambda: run.holds("dosed s1"))
    (command,) = run.sent(StepCommand)
    run.turn(Heartbeat("robot", frozenset(), {command.attempt: command.call}))
    assert run.achieve("(dosed s1)", "again").finish("again").code is ResultCode.SUCCEEDED
    assert (doses(run), run.loop.world.state(run.robot.time).in_doubt) == (1, frozenset())


def test_a_dose_is_not_sent_before_the_world_model_has_it_on_record(dosing):
    run = dosing()
    run.finish()
    run.wires.cut = lambda message: isinstance(message, WorldState) and message.in_doubt
    run.achieve("(dosed s2)", "next").until_seen("started", 2)
    run.wait(1)
    run.turn(Cancel("next"))
    assert (run.finish("next").code, run.motions) == (ResultCode.CANCELED, 1)
    assert not run.loop.world.state(run.robot.time).in_doubt


@pytest.fixture
def stacking(two_arms):
    run = two_arms().achieve()
    run.until_seen("started", 4)
    return run


def stop_from_outside(run, ending):
    attempt = run.sent(StepCommand)[-1].attempt
    run.robot._drop(attempt)
    if ending:
        return StepOutcome(attempt, ending, run.robot.time, "a protective stop")
    return Heartbeat(
        run.sent(StepCommand)[-1].performer, interrupted={attempt: "a protective stop"}
    )


@pytest.mark.parametrize("ending", [Ending.INTERRUPTED, Ending.CANCELED, None])
def test_a_stop_from_outside_stops_the_other_arm_and_ends_the_goal(stacking, ending):
    stacking.turn(stop_from_outside(stacking, ending))
    result = stacking.finish()
    stacking.wait(20)
    assert (result.code, stacking.motions) == (ResultCode.INTERRUPTED, 4)
    assert (
        f"{stacking.steps('started')[-1]} was stopped from outside: a protective stop"
        in result.message
    )
    assert len(stacking.sent(StopStep)) == len(stacking.events("stopped")) == 1
    assert stacking.achieve(goal_id="next").finish("next").code is ResultCode.SUCCEEDED


def test_a_stop_from_outside_also_ends_a_goal_that_was_about_to_take_over(stacking):
    stacking.robot.braking = 1
    stacking.achieve("(on a d)", "next")
    stacking.turn(stop_from_outside(stacking, Ending.INTERRUPTED))
    assert (stacking.finish("next").code, stacking.motions) == (ResultCode.INTERRUPTED, 4)


def test_a_goal_waits_for_a_system_that_is_still_starting_and_says_so(bench, task_of):
    start = "(:objects s1 - sample d1 - doser) (:init (free d1)) (:goal (dosed s1))"
    run = bench(task_of(LAB, start), performers=(Performer("doser"), Performer("other")))
    run.disturb(kill="other", seconds=50)
    run.disturb(kill="doser", seconds=100)
    run.achieve().wait(90)
    _, waiting = run.events("waiting")
    assert waiting.message == "the system is still starting: performer 'doser' is missing"
    assert run.wires.monitor.progress().waiting == waiting.message
    result = run.finish()
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 0)
