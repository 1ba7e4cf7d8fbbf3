"""The core nodes and a user's two performers, as plain processes."""

import subprocess
import sys

import pytest
import strips_planner.msg as msg
from harness import HANDS, SETTINGS, Hands, System, workshop_nodes
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, GetParameters, ListParameters, SetParameters
from rclpy.parameter import Parameter
from scenarios import PAIRS, WORKSHOP, set_both_to_work
from strips_planner.action import AchieveGoal, ExecuteStep, MakePlan

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.model.facts import show
from strips_planner.model.world import Ending


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    system = System(workshop_nodes(), tmp_path_factory.mktemp("workshop"))
    yield system
    system.close()


@pytest.fixture
def hands(processes):
    return Hands(processes.folder)


@pytest.fixture
def system(processes, hands):
    processes.restore()
    processes.reset_workshop()
    return processes


def change_state(system, name, *transitions):
    return [
        system.call(ChangeState, f"{name}/change_state", transition=Transition(label=label)).success
        for label in transitions
    ]


@pytest.mark.parametrize("scenario", WORKSHOP)
def test_scenario(system, hands, scenario):
    scenario(system, hands)


def test_the_action_has_every_code_of_the_monitor():
    assert all(getattr(AchieveGoal.Result, code.name) == code for code in ResultCode)


def test_make_plan_plans_from_the_world_state_and_avoids_what_it_is_told_to(system):
    goal = MakePlan.Goal(goal=PAIRS, avoid_patterns=[msg.StepPattern(argument="left")])
    ending, result = system.ask(MakePlan, "make_plan", goal)
    assert (ending, result.code) == (Ending.SUCCEEDED, result.SOLVED)
    assert [step.args[-1] for step in result.plan.steps] == ["right"] * 4
    assert [list(step.after) for step in result.plan.steps] == [[], [0], [1], [2]]


def test_make_plan_refuses_a_start_that_does_not_fit_the_domain(system):
    goal = MakePlan.Goal(goal="(and)", use_start=True, start=msg.WorldState(facts=["(one a b)"]))
    ending, result = system.ask(MakePlan, "make_plan", goal)
    assert (ending, result.code) == (Ending.FAILED, result.INVALID_INPUT)
    assert "unknown predicate 'one'" in result.message


def test_a_long_search_can_be_canceled(system):
    names = [f"b{number}" for number in range(30)]
    objects = [msg.Object(name=name, type="block") for name in names]
    facts = [f"({predicate} {name})" for name in names for predicate in ("ontable", "clear")]
    start = msg.WorldState(
        objects=[*objects, msg.Object(name="h", type="hand")], facts=[*facts, "(handempty h)"]
    )
    cycles = "(or (and (on b0 b1) (on b1 b2) (on b2 b0)) (and (on b3 b4) (on b4 b5) (on b5 b3)))"
    goal = MakePlan.Goal(goal=cycles, use_start=True, start=start)
    ending, result = system.ask(MakePlan, "make_plan", goal, cancel=True)
    assert (ending, result.code) == (Ending.CANCELED, result.CANCELED)


@pytest.mark.parametrize(
    ("fact", "cause"), [("on a b", "such as (on a b)"), ("(on a zebra)", "unknown object 'zebra'")]
)
def test_a_bad_update_changes_nothing_and_says_why(system, fact, cause):
    before = system.facts()
    reply = system.update(facts=[fact], deleted=["(clear a)"])
    assert not reply.success
    assert cause in reply.message
    assert system.facts() == before


def test_a_step_that_was_held_up_on_its_way_moves_nothing(system, hands):
    goal = ExecuteStep.Goal(action="pickup", args=["a", "left"], attempt="old", epoch="old")
    ending, result = system.ask(ExecuteStep, "left/execute_step", goal)
    assert ending is Ending.FAILED
    assert result.refused
    assert hands.all_did()


@pytest.mark.parametrize("name", ["planner", "execution_monitor", "world_model"])
def test_every_parameter_is_described(system, name):
    listed = system.call(ListParameters, f"{name}/list_parameters").result.names
    names = sorted(set(listed) - {"use_sim_time"})
    described = system.call(DescribeParameters, f"{name}/describe_parameters", names=names)
    assert "domain" in names
    assert [bool(each.description) for each in described.descriptors] == [True] * len(names)


def test_deactivating_the_monitor_stops_the_steps_and_it_can_be_activated_again(system, hands):
    key = set_both_to_work(system, hands)
    hands.hold("brake")
    client = system.node.create_client(ChangeState, "execution_monitor/change_state")
    system.until(client.service_is_ready)
    system.let_monitor_tick()
    reply = client.call_async(ChangeState.Request(transition=Transition(label="deactivate")))
    system.until(lambda: hands.all_did("started", "braking"))
    system.let_monitor_tick()
    assert not reply.done()
    hands.release("brake")
    system.until(reply.done)
    assert reply.result().success
    assert hands.all_did("started", "braking", "stopped")
    assert system.result(key).code is ResultCode.SHUT_DOWN
    hands.release("work")
    assert change_state(system, "execution_monitor", "activate") == [True]
    system.until_ready(*HANDS)
    assert system.achieve(PAIRS).code is ResultCode.SUCCEEDED


def test_a_new_config_file_is_refused_while_configured_and_read_after_a_cleanup(system, tmp_path):
    def configure_with(path):
        parameters = [Parameter("config", value=str(path)).to_parameter_msg()]

        def accepted():
            reply = system.call(SetParameters, "planner/set_parameters", parameters=parameters)
            return reply.results[0].successful

        assert not accepted()
        assert change_state(system, "planner", "deactivate", "cleanup") == [True, True]
        assert accepted()
        assert change_state(system, "planner", "configure", "activate") == [True, True]
        reply = system.call(GetParameters, "planner/get_parameters", names=["improve"])
        return reply.values[0].double_value

    (tmp_path / "other.yaml").write_text("planner: {improve: 0.25}")
    assert configure_with(tmp_path / "other.yaml") == 0.25
    assert configure_with(SETTINGS) == 0


def test_a_killed_performer_is_named_and_gets_its_step_again_only_when_it_is_back(system, hands):
    key = set_both_to_work(system, hands)
    system.kill("left")
    system.until(lambda: any(event.performer == "left" for event in system.of_kind(EventKind.LOST)))
    system.until(lambda: "'left'" in system.health["execution_monitor"])
    assert len(system.of_kind(EventKind.STARTED)) == 2
    hands.release("work")
    system.start("left")
    assert system.result(key).code is ResultCode.SUCCEEDED
    kinds = [event.kind for event in system.events if event.performer == "left"]
    assert (
        EventKind.STARTED
        not in kinds[kinds.index(EventKind.LOST) : kinds.index(EventKind.RECOVERED)]
    )


def test_a_missing_performer_is_planned_around_or_named(system, hands):
    system.interrupt("left", "execution_monitor")
    system.start("execution_monitor", patience=3, start_timeout=3)
    system.until(lambda: system.health["execution_monitor"] == "performer 'left' is missing")
    result = system.achieve("(holding a left)")
    assert result.code is ResultCode.PERFORMER_LOST
    assert "'left'" in result.message
    assert system.achieve(PAIRS).code is ResultCode.SUCCEEDED


def test_a_goal_waits_for_a_performer_that_starts_late_and_says_so(system):
    system.interrupt("left", "execution_monitor")
    system.start("execution_monitor", patience=0, start_timeout=600)
    system.until(lambda: system.health["execution_monitor"] == "performer 'left' is missing")
    feedback = []
    key = system.send("(holding a left)", feedback.append)
    system.until(lambda: feedback and system.of_kind(EventKind.WAITING))
    assert "'left' is missing" in feedback[0].feedback.waiting
    system.start("left")
    assert system.result(key).code is ResultCode.SUCCEEDED


def test_a_step_that_a_crash_cut_short_waits_for_a_persons_word(system, hands, tmp_path):
    config = tmp_path / "once.yaml"
    config.write_text(
        SETTINGS.read_text().replace("monitor:", "monitor:\n  not_repeatable: [pickup]")
    )
    system.interrupt("execution_monitor")
    system.start("execution_monitor", config=str(config))
    system.until_ready(*HANDS)
    set_both_to_work(system, hands)
    system.kill("execution_monitor")
    system.until(lambda: hands.all_did("started", "braking", "stopped"))
    hands.release("work")
    system.start("execution_monitor", config=str(config))
    system.until_ready(*HANDS)
    assert system.achieve(PAIRS).code is ResultCode.STEP_IN_DOUBT
    assert hands.all_did("started", "braking", "stopped")
    done, undone = system.next_message(msg.WorldState, "world_state").in_doubt
    command = [sys.executable, "-P", "-m", "strips_planner", "state", "-n", system.namespace]
    answers = ["--wait", "120", "--happened", done, "--not-happened", undone]
    subprocess.run([*command, *answers], check=True)
    system.events.clear()
    assert system.achieve(PAIRS).code is ResultCode.SUCCEEDED
    pickups = [show(e.step) for e in system.of_kind(EventKind.STARTED) if e.step[0] == "pickup"]
    assert pickups == [undone]


def test_a_goal_waits_for_a_killed_planner_to_come_back(system):
    system.kill("planner")
    key = system.send(PAIRS)
    system.until(
        lambda: any("planner" in event.message for event in system.of_kind(EventKind.LOST))
    )
    system.start("planner")
    assert system.result(key).code is ResultCode.SUCCEEDED


def test_believed_facts_survive_a_restart_of_the_world_model(system):
    assert system.achieve("(on a b)").code is ResultCode.SUCCEEDED
    system.kill("world_model")
    system.start("world_model")  # it reads the problem file again, where a is on the table
    system.until(lambda: any("restarted" in e.message for e in system.of_kind(EventKind.RECOVERED)))
    assert system.achieve("(on c a)").code is ResultCode.SUCCEEDED
    facts = system.facts()
    assert {"(on a b)", "(on c a)"} <= facts
    assert "(ontable a)" not in facts


def test_performers_stop_when_the_monitor_is_killed_and_obey_its_successor(system, hands):
    set_both_to_work(system, hands)
    system.kill("execution_monitor")
    system.until(lambda: hands.all_did("started", "braking", "stopped"))
    hands.release("work")
    system.restore()
    assert system.achieve(PAIRS).code is ResultCode.SUCCEEDED


def test_steps_that_end_just_after_the_monitor_was_killed_are_not_forgotten(system, hands):
    set_both_to_work(system, hands)
    system.kill("execution_monitor")
    hands.release("work")
    system.until(lambda: hands.all_did("started", "finished"))
    system.restore()
    assert system.achieve(PAIRS).code is ResultCode.SUCCEEDED
    assert [event.step[0] for event in system.of_kind(EventKind.STARTED)] == ["stack", "stack"]


def test_a_bad_configuration_is_named_and_exits_2(system):
    system.interrupt("planner")
    system.start("planner", improve="lots")
    process = system.processes["planner"]
    assert process.wait(120) == 2
    system.kill("planner")
    assert "'improve' must be a number" in system.log("planner")
    assert "Traceback" not in system.log("planner")


def test_a_goal_gets_its_result_even_if_the_monitor_exits_before_the_stop(system, hands):
    key = set_both_to_work(system, hands)
    hands.hold("brake")
    assert system.interrupt("execution_monitor") == {"execution_monitor": 0}
    result = system.result(key)
    hands.release("brake")
    system.until(lambda: hands.all_did("started", "braking", "stopped"))
    assert (result.code, "not every step has confirmed" in result.message) == (
        ResultCode.SHUT_DOWN,
        True,
    )


def test_ctrl_c_stops_the_steps_and_every_node_exits_0(system, hands):
    key = set_both_to_work(system, hands)
    assert system.interrupt() == dict.fromkeys(system.specs, 0)
    assert hands.all_did("started", "braking", "stopped")
    assert system.result(key).code is ResultCode.SHUT_DOWN
