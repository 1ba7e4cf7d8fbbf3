"""Orders, pauses, findings and crashes in a lab, on one set of real nodes."""

import json
import signal
import subprocess
import sys

import harness
import pytest
import shift
import strips_planner.msg as msg
from harness import PATIENCE, System, graph
from std_msgs.msg import Float64
from strips_planner.action import AchieveGoal, ExecuteStep

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.model.world import Ending
from strips_planner.ros.runtime.actions import Server

SUCCEEDED = ResultCode.SUCCEEDED


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    core = graph.core(shift.DOMAIN, shift.SETTINGS, shift.PROBLEM, report=str(folder / "run.html"))
    instruments = [graph.NodeSpec("instrument", name, {}) for name in shift.INSTRUMENTS]
    system = System([*graph.with_store(core, str(folder / "state.db")), *instruments], folder)
    lab = shift.Lab(system, system.namespace, folder)
    system.restore()
    (folder / "morning.txt").write_text(lab.command("state"))
    yield system, lab
    system.close()


@pytest.fixture
def system(running):
    return running[0]


@pytest.fixture
def lab(running):
    """Each test starts from the state that was printed at first."""
    system, lab = running
    lab.tidy()
    system.restore()
    system.until(lambda: lab.status.state)
    if lab.status.state != "idle" or lab.goals():
        lab.command("cancel")
        lab.command("resume")
    assert system.update(cleared=system.next_message(msg.WorldState, "world_state").in_doubt)
    morning = system.folder / "morning.txt"
    assert "(= (stock) 10)" in lab.command("state", "--load", str(morning))
    assert not any("dosed" in fact or "weighed" in fact for fact in system.facts())
    return lab


def test_queued_goals_run_in_turn_and_each_has_its_own_cancel_result_and_events(system, lab):
    first = lab.start_holding("scale", "(weighed s1)")
    second = system.send("(weighed s2)", mode="queue")
    third = system.send("(dosed s3)", mode="queue")
    system.until(lambda: lab.goals() == {first: "active", second: "queued", third: "queued"})
    assert [(s.step, s.goal_id) for s in lab.status.steps if s.running] == [("(weigh s1)", first)]
    assert f"goal   {third[:8]}  queued    (dosed s3)" in lab.command("status")
    system.cancel(second)
    assert system.result(second).code is ResultCode.CANCELED
    assert lab.did("doser") == []
    lab.file("scale", "hold").unlink()
    assert (system.result(first).code, system.result(third).code) == (SUCCEEDED, SUCCEEDED)
    assert (lab.did("scale"), lab.did("doser")) == (["s1"], ["s3"])
    assert [event.goal_id for event in system.of_kind(EventKind.STARTED)] == [first, third]
    system.until(lambda: lab.status.state == "idle" and lab.values()["(stock)"] == 9)


def test_a_joined_goal_ends_while_the_first_ones_step_runs_on(system, lab):
    first = lab.start_holding("scale", "(weighed s1)")
    assert system.achieve("(dosed s2)", mode="join").code is SUCCEEDED
    assert first not in system.results
    lab.file("scale", "hold").unlink()
    assert system.result(first).code is SUCCEEDED
    assert (lab.did("scale"), system.of_kind(EventKind.STOPPING)) == (["s1"], [])


def test_a_pause_lets_the_step_finish_starts_no_other_and_keeps_the_goal(system, lab):
    key = lab.start_holding("scale", "(and (weighed s1) (weighed s2))")
    assert lab.command("pause", "--json")["state"] == "paused"
    lab.file("scale", "hold").unlink()
    system.until(lambda: system.of_kind(EventKind.FINISHED))
    system.until(lambda: any(s.waiting and not s.running for s in lab.status.steps))
    system.let_monitor_tick()
    assert (len(lab.did("scale")), list(lab.goals())) == (1, [key])
    lab.command("resume")
    assert system.result(key).code is SUCCEEDED


def test_the_cancel_command_ends_one_goal_by_its_short_id_or_all(system, lab):
    first = lab.start_holding("scale", "(weighed s1)")
    second = system.send("(weighed s2)", mode="queue")
    system.until(lambda: second in lab.goals())
    lab.command("cancel", second[:8], "nothing", code=2)
    left = lab.command("cancel", second[:8], "--json")
    assert (left["canceled"], [goal["id"] for goal in left["goals"]]) == ([second], [first])
    assert lab.command("cancel") == f"canceled {first[:8]}\nidle\n"
    assert {system.result(key).code for key in (first, second)} == {ResultCode.CANCELED}


def test_a_dry_run_moves_nothing_and_its_plan_runs_once_it_is_approved(system, lab, tmp_path):
    goal = "(and (weighed s1) (weighed s2))"
    plan = lab.command("goal", goal, "--dry-run")
    assert ("(weigh s1)" in plan, "(weigh s2)" in plan, lab.did("scale")) == (True, True, [])
    (approved := tmp_path / "approved.plan").write_text(plan)
    system.kill("planner")
    assert lab.command("goal", goal, "--plan", str(approved), "--json")["status"] == "succeeded"
    assert sorted(lab.did("scale")) == ["s1", "s2"]


def test_a_bad_mode_or_plan_is_named_and_moves_nothing(system, lab):
    goal = AchieveGoal.Goal(goal="(weighed s1)", mode=7)
    ending, result = system.ask(AchieveGoal, "achieve_goal", goal)
    assert (ending, result.code) == (Ending.FAILED, result.INVALID_GOAL)
    assert "unknown mode 7" in result.message
    result = system.achieve("(weighed s1)", plan="(wiegh s1)")
    assert (result.code, "wiegh" in result.message) == (ResultCode.INVALID_GOAL, True)
    assert lab.did("scale") == []


def test_a_partial_goal_does_what_it_can_and_lists_the_rest(lab):
    result = lab.command("goal", "(and (weighed lost) (weighed s1))", "--partial", "--json", code=1)
    assert (result["unreached"], lab.did("scale")) == (["(weighed lost)"], ["s1"])


def test_a_measurement_is_believed(system, lab):
    assert system.achieve("(weighed s1)").code is SUCCEEDED
    system.until(lambda: lab.values().get("(mass s1)") == 4.25 and "(heavy s1)" in lab.world.facts)


ADAPTER = """actions:
  weigh:
    server: balance
    type: strips_planner/action/ExecuteStep  # any action with these kinds of field will do
    goal: {action: $s, duration: $duration}
    values: {(mass $s): retry_after}
"""


def test_the_adapter_passes_on_the_duration_and_returns_a_measurement(system, lab, tmp_path):
    (config := tmp_path / "scale.yaml").write_text(ADAPTER)
    goals, instrument = [], system.specs["scale"]
    balance = Server(system.node, ExecuteStep, "balance", lambda *goal: goals.append(goal), print)
    system.interrupt("scale")
    system.specs["scale"] = graph.NodeSpec("adapter", "scale", {"domain": shift.DOMAIN})
    system.start("scale", config=str(config))
    system.specs["scale"] = instrument
    system.until_ready("scale")
    key = system.send("(weighed s2)")
    system.until(lambda: goals)
    ((tag, goal),) = goals
    assert (goal.action, goal.duration) == ("s2", 1.0)
    balance.end(tag, Ending.SUCCEEDED, ExecuteStep.Result(retry_after=7.5))
    assert system.result(key).code is SUCCEEDED
    system.until(lambda: lab.values().get("(mass s2)") == 7.5)
    balance.destroy()


def test_try_later_is_no_failure_even_of_a_step_that_is_not_repeatable(system, lab):
    lab.file("doser", "busy").touch()
    key = system.send("(dosed s1)")
    system.until(lambda: len(system.of_kind(EventKind.STARTED)) > 5)
    system.until(lambda: any("warming up" in step.waiting for step in lab.status.steps))
    lab.file("doser", "busy").unlink()
    assert (system.result(key).code, lab.did("doser")) == (SUCCEEDED, ["s1"])


def test_an_impossible_step_is_tried_once(system, lab):
    result = system.achieve("(weighed stuck)")
    assert (result.code, lab.did("scale")) == (ResultCode.STEP_FAILED, ["stuck"])
    assert "glued to the rack" in result.message


def test_a_goal_waits_for_the_world_and_says_why(system, lab):
    key = lab.start_holding("doser", "(and (dosed s1) (dosed s2))")
    assert system.update(deleted=["(powered)"]).success
    lab.file("doser", "hold").unlink()
    system.until(lambda: any("(powered)" in goal.waiting for goal in lab.status.goals))
    assert system.update(facts=["(powered)"]).success
    assert (system.result(key).code, sorted(lab.did("doser"))) == (SUCCEEDED, ["s1", "s2"])


def test_a_quantified_goal_sees_an_object_that_arrives(system, lab):
    assert system.update(gone=["s2", "s3", "stuck", "lost"]).success
    key = lab.start_holding("scale", "(forall (?s - sample) (weighed ?s))")
    lab.command("state", "--object", "late:sample", "--add", "(racked late)")
    lab.file("scale", "hold").unlink()
    assert (system.result(key).code, lab.did("scale")) == (SUCCEEDED, ["s1", "late"])


def test_watch_prints_the_status_and_each_event_and_ctrl_c_cancels_nothing(system, lab, tmp_path):
    key, out = lab.start_holding("scale", "(weighed s1)"), tmp_path / "watch.jsonl"
    words = ["watch", "--json", "-n", system.namespace, "--wait", str(PATIENCE)]
    with out.open("w") as file:
        watch = subprocess.Popen(
            [sys.executable, "-P", "-m", "strips_planner", *words], stdout=file
        )
    try:
        system.until(out.read_text)
        joined = system.achieve("(dosed s1)", mode="join")
        system.until(lambda: "succeeded" in out.read_text())
    finally:
        watch.send_signal(signal.SIGINT)
        assert watch.wait(PATIENCE) == 0
    status, *events = map(json.loads, out.read_text().splitlines())
    assert [step["step"] for step in status["steps"]] == ["(weigh s1)"]
    assert [e["goal_id"] for e in events if e["kind"] == "succeeded"] == [joined.goal_id]
    lab.file("scale", "hold").unlink()
    assert system.result(key).code is SUCCEEDED


def test_an_action_has_its_own_timeout_and_repeats_as_parameters(system, lab):
    system.interrupt("execution_monitor")
    own = {"actions.weigh.timeout": 0.5, "actions.weigh.max_repeats": 1}
    system.start("execution_monitor", **own)
    system.until_ready(*shift.INSTRUMENTS)
    key = lab.start_holding("scale", "(weighed s1)")
    assert (system.result(key).code, lab.did("scale")) == (ResultCode.STEP_FAILED, ["s1", "s1"])


def test_a_step_that_ends_with_no_monitor_changes_its_number_once(system, lab):
    key = lab.start_holding("doser", "(dosed s1)")
    system.kill("execution_monitor")
    lab.file("doser", "hold").unlink()
    system.restore()
    system.until(lambda: "(dosed s1)" in lab.world.facts)
    system.kill("execution_monitor")
    system.kill("world_model")
    system.restore()
    lab.command("resume")
    system.until(lambda: [e.goal_id for e in system.of_kind(EventKind.SUCCEEDED)] == [key])
    assert (lab.did("doser"), lab.command("state", "--json")["values"]["(stock)"]) == (["s1"], 9)


def test_after_kill_9_of_every_node_nothing_is_forgotten_and_nothing_moves_unasked(system, lab):
    assert system.achieve("(dosed s1)").code is SUCCEEDED
    assert system.update(objects=[msg.Object(name="s9", type="sample")]).success
    drafts = set(system.folder.glob("run.unfinished*.html"))
    cut = lab.start_holding("doser", "(and (dosed s1) (dosed s2))")
    queued = system.send("(weighed s3)", mode="queue")
    system.until(lambda: queued in lab.goals())

    def recorded():
        pages = set(system.folder.glob("run.unfinished*.html")) - drafts
        return any('"kind":"started","step":"(dose s2)"' in page.read_text() for page in pages)

    system.until(recorded)
    for name in list(system.processes):
        system.kill(name)
    lab.file("doser", "hold").unlink()
    system.restore()
    system.until(lambda: lab.goals() == {cut: "cut_off", queued: "cut_off"})
    assert f"{cut[:8]}  cut off" in lab.command("status")
    world = lab.command("state", "--json")
    assert (world["in_doubt"], world["values"]["(stock)"]) == (["(dose s2)"], 9)
    assert ("(dosed s1)" in world["facts"], "s9" in world["objects"]) == (True, True)
    assert (lab.did("doser"), lab.did("scale"), recorded()) == (["s1", "s2"], [], True)

    lab.command("state", "--happened", "(dose s2)")
    lab.command("resume")
    system.until(lambda: [e.goal_id for e in system.of_kind(EventKind.SUCCEEDED)] == [cut, queued])
    assert (lab.did("doser"), lab.did("scale")) == (["s1", "s2"], ["s3"])
    assert lab.values()["(stock)"] == 8


def test_a_store_that_is_in_use_or_of_another_domain_is_refused(system, lab, tmp_path):
    store = system.folder / "state.db"
    before, other = store.read_bytes(), tmp_path / "copy.db"
    other.write_bytes(before)
    second = {"domain": shift.DOMAIN, "state": str(store)}
    foreign = {"domain": str(harness.DOMAIN), "state": str(other)}
    for name, parameters, cause in [
        ("second", second, f"{store}: the state store is in use"),
        ("foreign", foreign, f"{other}: the state store is of the domain 'lab'"),
    ]:
        system.specs[name] = graph.NodeSpec("world_model", name, parameters)
        system.start(name)
        del system.specs[name]
        assert system.processes.pop(name).wait(PATIENCE) == 2
        assert cause in system.log(name)
    assert other.read_bytes() == before


def test_a_sensed_value_holds_a_step_back_while_it_is_stale_and_no_effect_changes_it(
    system, lab, tmp_path
):
    """It comes last, since the stock stays sensed."""
    reading = "{topic: level, type: std_msgs/Float64, field: data, scale: 10}"
    (config := tmp_path / "sensors.yaml").write_text(f"readings: {{(stock): {reading}}}")
    parameters = {"domain": shift.DOMAIN, "config": str(config)}
    system.specs["sensors"] = graph.NodeSpec("sensors", "sensors", parameters)
    system.start("sensors")
    level = system.node.create_publisher(Float64, "level", 1)
    gauge = system.node.create_timer(0.1, lambda: level.publish(Float64(data=0.5)))
    system.until(lambda: lab.values()["(stock)"] == 5)
    gauge.cancel()
    system.until(lambda: "stock" in system.health["execution_monitor"])
    key = system.send("(dosed s1)")
    system.until(lambda: any("stock" in e.message for e in system.of_kind(EventKind.WAITING)))
    assert lab.did("doser") == []
    gauge.reset()
    assert system.result(key).code is SUCCEEDED
    assert lab.command("state", "--json")["values"]["(stock)"] == 5
