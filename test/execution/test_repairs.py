"""The world changes under the plan: repeats, skips and replans."""

import pytest

from strips_planner.execution.events import ResultCode

SLIP = {"add": "holding b, clear c", "delete": "on b c, clear b, handempty"}
PAIRS = ", ".join(f"ontable {block}, clear {block}" for block in "abcdef") + ", handempty"
THREE_TOWERS = "(and (on a b) (on c d) (on e f))"


def stack_for_the_robot(run, top, base):
    run.disturb(add=f"on {top} {base}", delete=f"ontable {top}, clear {base}")


def knock_off(run, top, base):
    run.disturb(add=f"ontable {top}, clear {base}", delete=f"on {top} {base}")


def planned(run):
    run.until_seen("planned")
    (adopted,) = [output for output in run.outputs if hasattr(output, "result")]
    return [step.call for step in adopted.result.plan.steps]


def test_two_arms_work_at_once_and_report_nothing_unusual(two_arms):
    run = two_arms().achieve()
    assert run.finish().code is ResultCode.SUCCEEDED
    times = [event.time for event in run.events("started")]
    assert times == [times[0]] * 2 + [times[0] + 1] * 2
    assert not run.events("skipped") + run.events("repeated") + run.events("replanned")


def test_serial_mode_runs_one_step_at_a_time(two_arms):
    run = two_arms(serial=True).achieve()
    assert run.finish().code is ResultCode.SUCCEEDED
    assert len({event.time for event in run.events("started")}) == 4


def test_a_block_that_is_knocked_off_is_stacked_again(one_arm):
    run = one_arm().achieve()
    run.until_seen("finished", 4)
    run.disturb(add="handempty, ontable b, clear c", delete="on b c")
    run.disturb(fail=("pickup", "a"))
    assert run.finish().replans == 0
    assert run.steps("repeated")[:2] == ["(pickup b)", "(stack b c)"]
    assert run.events("repeated")[0].kernel == 3
    assert run.holds("on a b, on b c")


def test_a_dropped_block_is_picked_up_again_while_the_other_arm_carries_on(two_arms):
    run = two_arms().achieve()
    run.until_seen("started", 2)
    _, block, arm = run.events("started")[0].step
    run.disturb(in_vain=("pickup", block, arm))
    assert run.finish().replans == 0
    (repeat,) = run.events("repeated")
    assert (repeat.step, repeat.performer) == (("pickup", block, arm), arm)
    assert str(repeat.fact) == f"(holding {block} {arm})"
    (other,) = [e for e in run.events("started") if e.step[0] == "stack" and e.performer != arm]
    assert other.time < repeat.time


def test_a_block_that_falls_from_the_hand_is_fetched_again(one_arm):
    run = one_arm().achieve()
    run.until_seen("started", 4)
    run.disturb(add="handempty, ontable b, clear b", delete="holding b")
    assert run.finish().replans == 0
    assert run.steps("failed") == ["(stack b c)"]
    assert run.steps("repeated") == ["(pickup b)", "(stack b c)"]


def test_lifting_the_wrong_block_is_repaired_from_kernel_4(one_arm):
    run = one_arm().achieve()
    run.until_seen("started", 5)
    run.disturb(**SLIP)
    assert run.finish().replans == 0
    repeat = run.events("repeated")[0]
    assert (repeat.step, repeat.kernel, str(repeat.fact)) == (("stack", "b", "c"), 4, "(on b c)")


def test_steps_that_someone_else_has_done_are_skipped(one_arm):
    run = one_arm().achieve()
    run.disturb(add="ontable c, clear a", delete="on c a")
    assert run.finish().replans == 0
    assert run.steps("skipped") == ["(unstack c a)", "(putdown c)"]
    assert [event.kernel for event in run.events("skipped")] == [3, 3]
    assert run.motions == 4


@pytest.mark.parametrize("tower", [1, 2])
def test_the_steps_of_a_late_goal_that_is_done_early_are_dropped(one_arm, tower):
    run = one_arm(PAIRS, THREE_TOWERS).achieve()
    _, top, base = planned(run)[2 * tower + 1]
    stack_for_the_robot(run, top, base)
    assert run.finish().replans == 0
    assert run.steps("skipped") == [f"(pickup {top})", f"(stack {top} {base})"]
    assert run.motions == 4


def test_an_early_goal_that_is_undone_late_is_redone_without_the_steps_between(one_arm):
    run = one_arm(PAIRS, THREE_TOWERS).achieve()
    _, top, base = planned(run)[1]
    run.until_seen("started", 6)
    knock_off(run, top, base)
    assert run.finish().replans == 0
    assert run.steps("repeated") == [f"(pickup {top})", f"(stack {top} {base})"]


def test_a_goal_that_someone_else_reaches_needs_no_motion(two_arms):
    run = two_arms().achieve()
    stack_for_the_robot(run, "a", "b")
    stack_for_the_robot(run, "c", "d")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert (len(run.events("skipped")), run.motions) == (4, 0)


def test_a_goal_that_is_met_in_another_way_than_planned_succeeds(two_arms):
    run = two_arms("(or (on a b) (and (on c d) (on b c)))").achieve()
    stack_for_the_robot(run, "c", "d")
    stack_for_the_robot(run, "b", "c")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert (run.motions, run.planner_calls) == (0, 1)


def test_a_goal_that_is_already_true_needs_no_planner(one_arm):
    run = one_arm().achieve("(on c a)")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert (run.motions, run.planner_calls) == (0, 0)


def test_a_change_before_the_first_dispatch_leads_to_a_replan_that_says_why(one_arm):
    run = one_arm().achieve()
    stack_for_the_robot(run, "b", "c")
    assert run.finish().replans == 1
    (replan,) = run.events("replanned")
    assert (replan.message, str(replan.fact)) == ("no kernel holds", "(clear c)")
    assert run.steps("started")[0] == "(unstack b c)"


def test_a_repair_is_planned_while_the_steps_that_are_running_go_on(two_arms):
    run = two_arms().achieve()
    run.until_seen("started", 2)
    stack_for_the_robot(run, "b", "d")
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.events("replanned")[0].time < run.events("finished")[0].time
    assert not run.events("stopping")


def test_replans_have_a_budget(one_arm):
    run = one_arm(max_replans=0).achieve()
    stack_for_the_robot(run, "b", "c")
    result = run.finish()
    assert result.code is ResultCode.REPLANS_SPENT
    assert "(clear c) is false" in result.message


def test_undoing_the_work_for_ever_ends_the_goal(one_arm):
    run = one_arm(PAIRS, "(and (on a b) (on c d))").achieve()

    def undo():
        if run.holds("on a b, holding c"):
            knock_off(run, "a", "b")
        if run.holds("on c d, holding a"):
            knock_off(run, "c", "d")
        return run.wires.monitor.idle

    run.until(undo)
    assert run.finish().code is ResultCode.REPLANS_SPENT


def test_no_plan_for_a_world_that_has_since_changed_is_not_the_last_word(one_arm):
    run = one_arm()
    run.disturb(delete="handempty")
    run.achieve()
    run.disturb(add="handempty")
    assert run.finish().code is ResultCode.SUCCEEDED


def test_a_step_that_fails_once_is_repeated(one_arm):
    run = one_arm().achieve()
    run.disturb(fail=("pickup", "a"))
    assert run.finish().replans == 0
    assert run.steps("failed") == run.steps("repeated") == ["(pickup a)"]


def test_a_step_that_keeps_failing_is_planned_around(two_arms):
    run = two_arms().achieve()
    step = planned(run)[0]
    run.disturb(fail=step, times=99)
    result = run.finish()
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 1)
    assert [event.step for event in run.events("failed")] == [step] * 4


def test_an_arm_whose_steps_keep_failing_is_planned_around(two_arms):
    run = two_arms("(and (on a b) (on b c) (on c d))", max_repeats=0)
    for block in "abcd":
        run.disturb(fail=("pickup", block, "left"), times=99)
    assert run.achieve().finish().code is ResultCode.SUCCEEDED
    assert len(run.events("failed")) <= 2


def test_a_suspect_arm_is_used_again_when_there_is_no_other_way(two_arms):
    run = two_arms("(exists (?x - block) (holding ?x left))", max_repeats=0).achieve()
    for count in (1, 2):
        run.until_seen("started", count)
        run.disturb(fail=run.events("started")[-1].step)
    assert run.finish().code is ResultCode.SUCCEEDED
    assert run.events("replanned")[-1].message == "there is no plan without left"


def test_a_failing_step_with_no_way_around_aborts_the_goal_by_name(one_arm):
    run = one_arm().achieve()
    run.disturb(fail=("stack", "a", "b"), times=99)
    result = run.finish()
    assert result.code is ResultCode.STEP_FAILED
    assert "(stack a b) failed 4 times: a scripted failure" in result.message


@pytest.mark.parametrize("fault", [{"fail": ("stack", "b", "c")}, {"in_vain": ("stack", "b", "c")}])
def test_a_step_that_is_not_repeatable_is_never_started_again(one_arm, fault):
    run = one_arm(not_repeatable=("stack",)).achieve()
    run.disturb(**fault)
    result = run.finish()
    assert result.code is ResultCode.STEP_FAILED
    assert "(stack b c) is not repeatable" in result.message
    assert run.steps("started").count("(stack b c)") == 1


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        ("(on a", ResultCode.INVALID_GOAL, "("),
        ("", ResultCode.INVALID_GOAL, "empty"),
        ("(on a zebra)", ResultCode.INVALID_GOAL, "zebra"),
        ("(and (on a b) (on b a))", ResultCode.UNSOLVABLE, ""),
    ],
)
def test_a_bad_goal_is_aborted_and_the_next_is_served(one_arm, text, code, cause):
    run = one_arm().achieve(text, "bad")
    result = run.finish("bad")
    assert (result.code, run.motions) == (code, 0)
    assert result.message
    assert cause in result.message
    assert run.achieve().finish().code is ResultCode.SUCCEEDED
