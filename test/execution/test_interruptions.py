"""Goals are canceled or replaced, and processes fall silent or restart."""

import pytest

from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.execution.messages import (
    Cancel,
    CancelPlan,
    PlannerAlive,
    PlanReply,
    PlanRequest,
    Shutdown,
    StopStep,
)
from strips_planner.execution.settings import Performer
from strips_planner.model.plan import PlanResult, Status
from strips_planner.model.world import Ending, Heartbeat, StepCommand, StepOutcome, WorldState
from strips_planner.perception.world import WorldModel

BELIEVED = {"believed": ("handempty", "holding")}


@pytest.fixture
def stacking(two_arms):
    """Both arms are in mid-motion with a block, and take half a second to stop."""
    run = two_arms().achieve()
    run.robot.braking = 0.5
    run.until_seen("started", 4)
    return run


def cut(run, *kinds):
    run.wires.cut = lambda message: isinstance(message, kinds)


def test_a_canceled_goal_ends_only_after_both_arms_have_stopped(stacking):
    stacking.turn(Cancel("goal"))
    assert len(stacking.sent(StopStep)) == 2
    assert not stacking.sent(GoalResult)
    assert stacking.finish().code is ResultCode.CANCELED
    assert (len(stacking.events("stopped")), stacking.motions) == (2, 4)


def test_the_goal_after_a_cancel_plans_from_the_held_blocks(stacking):
    stacking.turn(Cancel("goal"))
    stacking.finish()
    assert stacking.achieve("(on a d)", "next").finish("next").code is ResultCode.SUCCEEDED
    assert stacking.steps("started")[4].startswith("(stack a d")


def test_a_cancel_during_planning_withdraws_the_request_and_ignores_its_reply(two_arms):
    run = two_arms().achieve()
    cut(run, PlanReply)
    run.turn(Cancel("goal"))
    (request,) = run.sent(PlanRequest)
    assert run.sent(CancelPlan) == [CancelPlan(request.request)]
    run.achieve("(on b a)", "next")
    cut(run)
    run.turn(PlanReply(request.request, run.loop.plan(request)))
    assert run.finish("next").replans == 0
    assert (run.finish().code, run.motions) == (ResultCode.CANCELED, 2)


def test_a_cancel_that_an_arm_does_not_confirm_is_not_called_canceled(stacking):
    stacking.disturb(kill="left")
    stacking.turn(Cancel("goal"))
    result = stacking.finish()
    assert result.code is ResultCode.PERFORMER_LOST
    assert "'left'" in result.message


def test_a_new_goal_gets_no_arm_before_the_old_one_has_stopped(stacking):
    stacking.achieve("(on a d)", "next")
    assert stacking.finish("next").code is ResultCode.SUCCEEDED
    assert stacking.finish().code is ResultCode.PREEMPTED
    assert stacking.events("started")[4].time >= stacking.events("stopped")[1].time


def test_only_the_last_of_several_new_goals_is_pursued(stacking):
    stacking.achieve("(on a d)", "second").achieve("(on c b)", "third")
    codes = [stacking.finish(goal).code for goal in ("goal", "second", "third")]
    assert codes == [ResultCode.PREEMPTED, ResultCode.PREEMPTED, ResultCode.SUCCEEDED]


def test_a_malformed_goal_preempts_nothing(stacking):
    assert stacking.achieve("(on a", "typo").finish("typo").code is ResultCode.INVALID_GOAL
    assert stacking.finish().code is ResultCode.SUCCEEDED
    assert not stacking.sent(StopStep)


def test_a_late_outcome_of_an_old_attempt_touches_nothing(stacking):
    stacking.turn(StepOutcome(stacking.sent(StepCommand)[0].attempt, Ending.FAILED, 0.0))
    assert stacking.finish().code is ResultCode.SUCCEEDED
    assert not stacking.events("failed")


def test_shutdown_stops_the_arms_first_and_refuses_new_goals(stacking):
    stacking.turn(Shutdown())
    assert not stacking.wires.monitor.idle
    assert stacking.achieve(goal_id="late").finish("late").code is ResultCode.SHUT_DOWN
    assert stacking.finish().code is ResultCode.SHUT_DOWN
    assert len(stacking.events("stopped")) == 2
    assert stacking.wires.monitor.idle


def test_paused_simulation_time_trips_no_timeout(stacking):
    stacking.pause(1000)
    assert stacking.finish().code is ResultCode.SUCCEEDED
    assert not stacking.events("lost") + stacking.events("stopping")


def test_a_performer_is_found_silent_even_while_time_is_paused(stacking):
    stacking.disturb(kill="left")
    stacking.pause(3)
    assert [event.performer for event in stacking.events("lost")] == ["left"]


def test_a_missing_arm_is_named_and_then_planned_around(two_arms):
    run = two_arms()
    run.disturb(kill="left")
    assert run.achieve().finish().code is ResultCode.SUCCEEDED
    (lost,) = run.events("lost")
    assert (lost.message, lost.time < 3) == ("performer 'left' is missing", True)
    assert {command.performer for command in run.sent(StepCommand)} == {"right"}
    assert run.wires.monitor.faults() == [lost.message]


def test_a_goal_that_needs_a_missing_performer_is_aborted_by_its_name(two_arms):
    run = two_arms("(holding a left)")
    run.disturb(kill="left")
    result = run.achieve().finish()
    assert result.code is ResultCode.PERFORMER_LOST
    assert "'left' is missing" in result.message


def test_a_plan_with_a_step_that_nobody_serves_is_not_begun(one_arm):
    run = one_arm(performers=(Performer("lifter", ("pickup", "unstack", "stack")),)).achieve()
    assert run.finish().message.startswith("no performer serves (putdown c). ")
    assert run.motions == 0


def test_a_motion_that_may_still_be_running_is_given_to_no_other_arm(two_arms):
    run = two_arms().achieve()
    run.until_seen("started", 2)
    _, block, arm = run.events("started")[0].step
    run.disturb(kill=arm)
    for goal_id in ("goal", "again"):
        result = run.finish(goal_id)
        assert result.code is ResultCode.PERFORMER_LOST
        assert f"(pickup {block} {arm}) may be running" in result.message
        run.achieve(goal_id="again" if goal_id == "goal" else "last")
    assert sum(block in command.call for command in run.sent(StepCommand)) == 1
    assert run.holds("on c d" if block == "a" else "on a b")


@pytest.mark.parametrize("seconds", [0.1, 5])
def test_a_step_is_sent_again_once_a_restarted_arm_says_that_it_is_idle(stacking, seconds):
    stacking.disturb(kill="left", seconds=seconds)
    assert stacking.finish().code is ResultCode.SUCCEEDED
    assert [event.performer for event in stacking.events("repeated")] == ["left"]


def test_work_goes_on_after_a_cut_link_has_healed(stacking):
    cut(stacking, Heartbeat, StepOutcome, WorldState, PlannerAlive)
    assert stacking.finish().code in (ResultCode.WORLD_LOST, ResultCode.PERFORMER_LOST)
    assert stacking.motions == 4
    cut(stacking)
    assert stacking.achieve("(on b a)", "next").finish("next").code is ResultCode.SUCCEEDED


def test_a_step_that_overruns_is_stopped_and_repeated(one_arm):
    run = one_arm(step_timeout=5.0)
    run.disturb(slow=("unstack", "c", "a"))
    run.achieve().until_seen("stopped")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.steps("repeated") == ["(unstack c a)"]


def test_a_performer_that_never_ends_its_step_cannot_hang_the_goal(one_arm):
    run = one_arm(step_timeout=5.0)
    run.robot.start = lambda command: None
    cut(run, StepOutcome)
    run.robot._heartbeats = lambda: [Heartbeat("robot")]
    result = run.achieve().finish()
    assert (result.code, run.motions) == (ResultCode.PERFORMER_LOST, 1)
    assert "does not stop (unstack c a)" in result.message


def test_a_missing_planner_aborts_the_goal(one_arm):
    run = one_arm()
    cut(run, PlannerAlive)
    assert run.achieve().finish().code is ResultCode.PLANNER_LOST


def test_a_planner_that_never_answers_aborts_the_goal(one_arm):
    run = one_arm(plan_timeout=5.0)
    cut(run, PlanReply)
    assert run.achieve().finish().code is ResultCode.PLANNER_LOST
    assert len(run.sent(CancelPlan)) == 1


def test_a_planner_that_gives_up_is_not_taken_for_a_proof(one_arm):
    run = one_arm()
    run.loop.plan = lambda request: PlanResult(Status.GAVE_UP, "out of time")
    assert run.achieve().finish() == GoalResult("goal", ResultCode.PLANNER_GAVE_UP, "out of time")


@pytest.mark.parametrize("downtime", [0, 5])
def test_a_restarted_planner_is_asked_again(one_arm, downtime):
    run = one_arm().achieve()
    cut(run, PlannerAlive, PlanReply)
    run.turn()
    run.wait(downtime)
    cut(run)
    run.turn(*([] if downtime else [PlannerAlive("restarted")]))
    result = run.finish()
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 0)


def test_a_planner_that_is_too_busy_to_send_heartbeats_gets_to_finish(one_arm):
    run = one_arm().achieve()
    for _ in range(3):
        cut(run, PlannerAlive, PlanReply)
        run.wait(3)
        cut(run, PlanReply)
        run.turn()
    cut(run)
    _, request = run.sent(PlanRequest)
    run.turn(PlanReply(request.request, run.loop.plan(request)))
    assert run.finish().code is ResultCode.SUCCEEDED


@pytest.mark.parametrize("reloads_start_state", [False, True])
def test_believed_facts_survive_a_restart_of_the_world_model(two_arms, reloads_start_state):
    run = two_arms(robot=BELIEVED).achieve()
    run.until_seen("started", 4)
    run.loop.world = WorldModel(run.task.domain, "new", run.task if reloads_start_state else None)
    run.turn()
    assert run.loop.world.state(run.robot.time).facts == run.robot.world.task.facts
    assert (run.finish().code, run.motions) == (ResultCode.SUCCEEDED, 4)
    assert "restarted" in run.events("recovered")[0].message


def test_no_step_starts_while_the_world_model_is_silent(two_arms):
    run = two_arms(robot=BELIEVED).achieve()
    run.until_seen("started", 2)
    cut(run, WorldState)
    assert (run.finish().code, run.motions) == (ResultCode.WORLD_LOST, 2)


def test_nothing_is_planned_from_an_empty_world(one_arm):
    run = one_arm()
    run.loop.world = WorldModel(run.task.domain, "empty")
    run.disturb(blind=True)
    result = run.achieve("(not (handempty))").finish()
    assert (result.code, run.planner_calls) == (ResultCode.WORLD_LOST, 0)
    assert "empty" in result.message


def test_a_restarted_monitor_waits_for_the_motions_of_its_forerunner(stacking):
    stacking.restart_monitor()
    assert stacking.achieve("(on a d)", "next").finish("next").replans == 0
    assert not stacking.events("failed")
    assert stacking.holds("on a d")


def test_a_heartbeat_makes_up_for_a_lost_outcome(one_arm):
    run = one_arm(robot=BELIEVED).achieve("(holding b)")
    cut(run, StepOutcome)
    run.until(lambda: run.holds("holding b"))
    (command,) = run.sent(StepCommand)
    run.turn(Heartbeat("robot", frozenset(), {command.attempt: command.call}))
    assert (run.finish().code, run.motions) == (ResultCode.SUCCEEDED, 1)


def test_a_restarted_monitor_believes_just_the_steps_that_its_forerunner_missed(one_arm):
    run = one_arm(robot=BELIEVED).achieve()
    run.until_seen("started", 3)
    run.restart_monitor()
    run.until(lambda: run.holds("holding b"))
    finished = {command.attempt: command.call for command in run.sent(StepCommand)}
    for _ in range(3):
        run.turn(Heartbeat("robot", frozenset(), finished))
    assert run.steps("recovered") == ["(pickup b)"]
    assert run.loop.world.state(run.robot.time).facts == run.robot.world.task.facts


def test_feedback_names_the_kernel_and_the_running_steps(stacking):
    progress = stacking.wires.monitor.progress()
    assert (progress.kernel, progress.steps) == (3, 4)
    assert [call[0] for call in progress.running] == ["stack", "stack"]


def test_a_clock_that_is_set_back_ends_the_goal_and_leaves_the_next_unharmed(one_arm):
    bench = one_arm().achieve()
    bench.until_seen("started", 3)
    bench.robot = bench.loop.robot = one_arm().robot
    bench.wires.paused = 100.0  # steady time never goes back
    bench.robot.start(bench.sent(StepCommand)[-1])
    result = bench.finish()
    assert (result.code, "set back" in result.message) == (ResultCode.INTERRUPTED, True)
    assert bench.achieve(goal_id="next").finish("next").code is ResultCode.SUCCEEDED
