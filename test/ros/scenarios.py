"""Scenarios that run the same whether launch or plain processes have started the nodes."""

import strips_planner.msg as msg
from harness import HANDS

from strips_planner.execution.events import EventKind, ResultCode

PAIRS = "(and (on a b) (on c d))"
TOWER = "(and (on a b) (on b c) (on c d) (on d e))"
SMALL_CELL = {"blocks": 3, "seed": 2, "disturb": 0}


def set_both_to_work(probe, hands):
    hands.hold("work")
    key = probe.send(PAIRS)
    probe.until(lambda: hands.all_did("started") and probe.running() == set(HANDS))
    return key


def bad_goals_abort_naming_the_cause_and_the_nodes_go_on(probe, hands):
    for goal, code, cause in [
        ("(on a b", ResultCode.INVALID_GOAL, "'('"),
        ("", ResultCode.INVALID_GOAL, "goal"),
        ("(on a zebra)", ResultCode.INVALID_GOAL, "zebra"),
        ("(and (on a b) (on b a))", ResultCode.UNSOLVABLE, "(on a b)"),
    ]:
        result = probe.achieve(goal)
        assert (result.code, cause in result.message) == (code, True), result
    assert hands.all_did()
    assert probe.achieve(PAIRS).code is ResultCode.SUCCEEDED
    assert probe.facts() >= {"(on a b)", "(on c d)"}


def a_true_goal_succeeds_with_no_motion(probe, hands):
    assert probe.achieve("(ontable a)").code is ResultCode.SUCCEEDED
    assert hands.all_did()


def cancel_ends_the_goal_only_after_both_have_stopped(probe, hands):
    key = set_both_to_work(probe, hands)
    hands.hold("brake")
    probe.cancel(key)
    probe.until(lambda: hands.all_did("started", "braking"))
    hands.release("brake", ["left"])
    probe.until(lambda: probe.running() == {"right"})
    probe.let_monitor_tick()
    assert key not in probe.results
    hands.release("brake")
    assert probe.result(key).code is ResultCode.CANCELED
    assert hands.all_did("started", "braking", "stopped")


def a_new_goal_starts_no_step_until_the_old_ones_have_stopped(probe, hands):
    old = set_both_to_work(probe, hands)
    hands.hold("brake")
    new = probe.send("(on b a)")
    probe.until(lambda: hands.all_did("started", "braking"))
    probe.let_monitor_tick()
    assert len(probe.of_kind(EventKind.STARTED)) == 2
    hands.release("work")
    hands.release("brake")
    assert probe.result(old).code is ResultCode.PREEMPTED
    assert probe.result(new).code is ResultCode.SUCCEEDED
    assert {"(on b a)", "(ontable c)"} <= probe.facts()


def a_failing_step_is_named_with_its_performers_reason(probe, hands):
    result = probe.achieve("(on anvil a)")
    assert result.code is ResultCode.STEP_FAILED
    assert "(pickup anvil" in result.message
    assert "too heavy" in result.message


WORKSHOP = [
    bad_goals_abort_naming_the_cause_and_the_nodes_go_on,
    a_true_goal_succeeds_with_no_motion,
    cancel_ends_the_goal_only_after_both_have_stopped,
    a_new_goal_starts_no_step_until_the_old_ones_have_stopped,
    a_failing_step_is_named_with_its_performers_reason,
]


def the_symbolic_cell_builds_its_tower(probe):
    assert probe.achieve(TOWER).code is ResultCode.SUCCEEDED
    assert {event.performer for event in probe.of_kind(EventKind.FINISHED)} == set(HANDS)
    assert probe.facts() >= {"(on a b)", "(on b c)", "(on c d)", "(on d e)"}
    plan = probe.next_message(msg.Plan, "plan")
    assert len(plan.steps) == len(probe.of_kind(EventKind.FINISHED))
    assert plan.makespan < sum(step.duration for step in plan.steps)


def simulator_status(probe):
    return probe.next_message(msg.SimulatorStatus, "simulator_status", count=2)


def both_pandas_build_the_tower_at_the_same_time(probe):
    before = simulator_status(probe)
    assert not before.tower_stands
    result = probe.achieve(before.goal)
    assert result.code is ResultCode.SUCCEEDED, result
    after = simulator_status(probe)
    assert after.tower_stands
    assert after.overlap_seconds > before.overlap_seconds
    assert after.arm_contacts == 0


def the_rover_recharges_and_reports_within_its_window(probe):
    plans, worlds = [], []
    probe.follow(msg.Plan, "plan", plans.append)
    probe.follow(msg.WorldState, "world_state", worlds.append)
    result = probe.achieve("(reported crater)")
    assert result.code is ResultCode.SUCCEEDED, result
    arrival = probe.of_kind(EventKind.ACCEPTED)[0].time
    starts, ends = (
        {event.step[0]: event.time - arrival for event in probe.of_kind(kind)}
        for kind in (EventKind.STARTED, EventKind.FINISHED)
    )
    assert ends["recharge"] <= starts["drive"]
    assert 15 <= starts["report"] < ends["report"] < 60
    assert any(each.earlier == -1 and each.least > 0 for each in plans[0].constraints)
    charges = [v.value for world in worlds for v in world.values if v.term == "(charge scout)"]
    assert (charges[0], charges[-1], min(charges) >= 0) == (65, 30, True)
