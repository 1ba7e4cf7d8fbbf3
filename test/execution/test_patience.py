"""The monitor waits for the world, counts only futile replans, and learns from failures."""

import pytest
from farm import FARM, TRACTORS, farm

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import Mode
from strips_planner.execution.settings import ActionSettings
from strips_planner.model.errors import InputError
from strips_planner.model.world import Ending, Observation, Retry, StepCommand, StepOutcome

FLOOD = {"at": 3, "delete": ["(track b c)"]}
HUB = ", ".join(f"a s{n}, s{n} z" for n in range(8))


def test_a_goal_that_stays_impossible_is_aborted_after_a_minute_with_the_change_first(play):
    run = play(FARM, farm("c"), disturbances=[FLOOD])
    assert run.code is ResultCode.UNSOLVABLE
    assert run.message.split(". ")[0] == "(track b c) became false"
    assert run.seconds == pytest.approx(run.events("waiting")[0].time + 60)


def test_a_goal_that_never_was_reachable_does_not_wait(play):
    run = play(FARM, farm("island"))
    assert (run.code, run.seconds) == (ResultCode.UNSOLVABLE, 0)


def test_a_waiting_goal_takes_a_new_way_as_soon_as_one_opens(play):
    run = play(FARM, farm("c"), disturbances=[FLOOD, {"at": 40, "add": ["(track b d)"]}])
    assert (run.succeeded, run.times("started", "(drive t1 b d)")) == (True, [40])


def test_a_fact_that_does_not_matter_does_not_trouble_the_planner(bench, task_of):
    run = bench(task_of(FARM, farm("c"))).achieve()
    run.disturb(delete="track b c")
    run.until_seen("waiting")
    calls = run.planner_calls
    for _ in range(10):
        run.disturb(add="raining")
        run.wait(1)
        run.disturb(delete="raining")
        run.wait(1)
    assert run.planner_calls == calls


def test_a_fact_that_matters_and_never_rests_does_not_keep_a_hopeless_goal_alive(bench, task_of):
    run = bench(task_of(FARM, farm("c")), max_wait=5.0).achieve()
    run.disturb(delete="track b c")

    def chatter():
        run.disturb(**{"delete" if run.holds("firm z") else "add": "firm z"})
        return run.wires.monitor.idle

    run.until(chatter)
    assert (run.finish().code, run.robot.time < 15) == (ResultCode.UNSOLVABLE, True)


def test_a_goal_that_has_no_plan_while_an_object_is_out_of_sight_waits_to_see_it(bench, task_of):
    run = bench(task_of(FARM, farm("c").replace("(track b c)", "")))
    run.turn()
    run.disturb(hide=frozenset("c"), seconds=30, add="track b c")
    assert run.achieve().finish().code is ResultCode.SUCCEEDED


def test_replans_that_each_bring_progress_have_no_limit(play):
    tracks = ", ".join(f"p{n} p{n + 1}" for n in range(6))
    floods = [
        {
            "after_steps": 2 * n,
            "delete": [f"(track p{n} p{n + 1})"],
            "objects": {f"q{n}": "field"},
            "add": [f"(track p{n} q{n})", f"(track q{n} p{n + 1})"],
        }
        for n in range(6)
    ]
    run = play(FARM, farm("p6", tracks, "t1 p0"), disturbances=floods, monitor={"max_replans": 1})
    assert (run.succeeded, run.replans) == (True, 6)


def test_a_failed_step_is_tried_again_after_a_delay_that_doubles(play):
    run = play(FARM, farm("a"), disturbances=[{"fail": "(sow * a)", "times": 3}])
    waits = [
        start - end for end, start in zip(run.times("failed"), run.times("repeated"), strict=True)
    ]
    assert (run.succeeded, waits) == (True, [1, 2, 4])


def test_an_action_has_its_own_repeats_and_delay(play):
    own = {"actions": {"sow": {"max_repeats": 5, "retry_delay": 10}}, "max_repeats": 0}
    run = play(FARM, farm("a"), disturbances=[{"fail": "(sow * a)", "times": 5}], monitor=own)
    assert (run.succeeded, run.times("repeated")[0]) == (True, 15)


@pytest.mark.parametrize("wrong", [{"timeout": 0}, {"max_repeats": -1}, {"retry_delay": -1}])
def test_an_actions_setting_that_makes_no_sense_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        ActionSettings(**wrong)


def refusing(run, times, **advice):
    """The performer turns down its next steps."""
    start = run.robot.start

    def refuse(command):
        if run.motions + len(run.robot._outcomes) >= times:
            return start(command)
        outcome = StepOutcome(
            command.attempt, Ending.FAILED, run.robot.time, "busy", True, **advice
        )
        return run.robot._outcomes.append(outcome)

    run.robot.start = refuse
    return run


@pytest.mark.parametrize("not_repeatable", [(), ("sow",)])
def test_try_later_is_no_fault_of_the_step(bench, task_of, not_repeatable):
    run = bench(task_of(FARM, farm("a")), max_repeats=0, not_repeatable=not_repeatable)
    result = refusing(run, 5, retry=Retry.LATER, retry_after=3.0).achieve().finish()
    assert (result.code, result.replans, run.motions) == (ResultCode.SUCCEEDED, 0, 6)
    assert run.events("started")[1].time >= run.events("started")[0].time + 3
    assert "busy" in run.events("waiting")[0].message


def test_try_later_for_ever_ends_the_goal(bench, task_of):
    run = refusing(bench(task_of(FARM, farm("a"))), 999, retry=Retry.LATER)
    result = run.achieve().finish()
    assert (result.code, "put off" in result.message) == (ResultCode.STEP_FAILED, True)


def test_never_is_planned_around_at_once(bench, task_of):
    run = refusing(bench(task_of(FARM, farm("z", HUB, "t1 a"))), 1, retry=Retry.NEVER)
    assert run.achieve().finish().code is ResultCode.SUCCEEDED
    first, *others = (command.call for command in run.sent(StepCommand))
    assert first not in others


@pytest.mark.parametrize("monitor", [{}, {"performers": TRACTORS}])
def test_drives_to_one_field_that_fail_from_two_origins_are_not_tried_from_the_rest(play, monitor):
    bog = {"fail": "(drive * * z)", "times": 999}
    run = play(FARM, farm("z", HUB, "t1 a, t2 a"), disturbances=[bog], monitor=monitor)
    assert (run.code, len(run.events("failed")) <= 12) == (ResultCode.STEP_FAILED, True)
    assert " z) " in run.message.split(". ")[0]


def test_drives_from_one_field_that_fail_to_two_others_do_not_rule_out_a_third(play):
    bogs = [{"fail": f"(drive * a s{n})", "times": 999} for n in range(8) if n != 3]
    run = play(FARM, farm("z", HUB, "t1 a"), disturbances=bogs, monitor={"max_repeats": 0})
    assert run.succeeded


def test_a_tractor_that_cannot_move_is_replaced_before_it_has_tried_every_track(play):
    bog = {"fail": "(drive t1 * *)", "times": 999}
    run = play(FARM, farm("z", f"{HUB}, far near, near a", "t1 a, t2 far"), disturbances=[bog])
    assert (run.succeeded, len(run.events("failed"))) == (True, 8)


def test_a_retired_sensor_blocks_only_the_goals_that_read_it(bench, task_of):
    run = bench(task_of(FARM, farm("b")), robot={"believed": ("raining",)})
    run.loop.world.observe(Observation("gauge", 0.0, senses=frozenset({"raining"})), 0.0)
    run.wait(5)
    run.achieve().achieve("(and (sown z) (not (raining)))", "wet", mode=Mode.QUEUE)
    assert run.finish().code is ResultCode.SUCCEEDED
    result = run.finish("wet")
    assert (result.code, "raining" in result.message) == (ResultCode.PERCEPTION_LOST, True)
    assert run.motions == 2
