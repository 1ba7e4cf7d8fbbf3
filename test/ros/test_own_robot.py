"""A user's robot with no code: `adapter` calls an action server, and `sensors` reads topics."""

import time
from functools import partial

import pytest
from action_msgs.srv import CancelGoal
from harness import CONFIG, System, graph, msg
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Header, String
from strips_planner.action import AchieveGoal

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.model.world import Ending
from strips_planner.ros.conversions.convert import from_stamp
from strips_planner.ros.managed import LATCHED
from strips_planner.ros.runtime.actions import Client, Server

DELIVERY = CONFIG / "examples/delivery"
FILES = {
    "nodes": "monitor: {max_repeats: 0, patience: 60, liveness_timeout: 4, max_age: 600}",
    # Any action will do as the user's own, and this one is installed wherever the tests run.
    "adapter": """
actions:
  move:
    server: drive
    type: strips_planner/action/AchieveGoal
    goal: {goal: $to.title}
    expect: {code: 1}
tables:
  title: {a: Attic, b: Barn}
""",
    "sensors": """
readings:
  (handempty): {topic: battery, type: sensor_msgs/msg/BatteryState, field: percentage,
                above: 0.3, hysteresis: 0.05}
  (carrying parcel): {topic: load, type: std_msgs/String, field: data, equals: no, latched: true}
""",
}


class Drive:
    """Holds each goal until the test ends it."""

    def __init__(self, system):
        self.goals, self.cancels = [], []
        on_goal = lambda *goal: self.goals.append(goal)  # noqa: E731
        self.server = Server(system.node, AchieveGoal, "drive", on_goal, self.cancels.append)

    def end(self, ending, **result):
        self.server.end(self.goals.pop()[0], ending, AchieveGoal.Result(**result))


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    folder, domain = tmp_path_factory.mktemp("own"), str(DELIVERY / "domain.pddl")
    for name, text in FILES.items():
        (folder / f"{name}.yaml").write_text(text)
    own = [
        graph.NodeSpec(kind, name, {"domain": domain, "config": str(folder / f"{kind}.yaml")})
        for kind, name in [("adapter", "robot"), ("sensors", "sensors")]
    ]
    core = graph.core(domain, str(folder / "nodes.yaml"), str(DELIVERY / "box.pddl"))
    system = System([*core, *own], folder)
    system.kill("sensors")  # until its own test: no goal runs while its topics are silent
    system.until(lambda: system.health.get("execution_monitor", "").startswith("nothing serves"))
    yield system
    system.close()


@pytest.fixture
def drive(system):
    assert system.update(facts=["(robot-in a)"], deleted=["(robot-in b)"]).success
    drive = Drive(system)
    system.until(lambda: system.health.get("robot") == "")
    system.events.clear()
    yield drive
    drive.server.destroy()
    system.until(lambda: system.health["robot"])


def set_off(system, drive):
    key = system.send("(robot-in b)")
    system.until(lambda: drive.goals)
    return key


def test_what_nothing_serves_is_reported_at_the_start(system):
    words = "nothing serves 'pick': it goes to 'robot', which can only move"
    system.until(lambda: words in system.log("execution_monitor"))
    system.until(
        lambda: (
            f"no AchieveGoal action server at '/{system.namespace}/drive'" in system.log("robot")
        )
    )
    assert "the action server 'drive' is missing" in system.achieve("(robot-in b)").message


@pytest.mark.parametrize(
    ("ending", "code", "words"),
    [
        (Ending.SUCCEEDED, 1, ""),
        (Ending.SUCCEEDED, 7, "did not give the expected result: code is 7, not 1; a flat tyre"),
        (Ending.FAILED, 1, "aborted the goal: a flat tyre"),
    ],
)
def test_a_step_succeeds_only_if_the_status_and_the_result_agree(
    system, drive, ending, code, words
):
    key = set_off(system, drive)
    assert drive.goals[0][1].goal == "Barn"
    drive.end(ending, code=code, message="a flat tyre")
    result = system.result(key)
    assert (
        (result.code is ResultCode.SUCCEEDED) == ("(robot-in b)" in system.facts()) == (not words)
    )
    assert words in result.message


def test_an_operators_cancel_at_the_server_ends_the_goal_and_nothing_is_sent_again(system, drive):
    key = set_off(system, drive)
    assert system.call(CancelGoal, "drive/_action/cancel_goal").goals_canceling
    drive.end(Ending.CANCELED)
    result = system.result(key)
    assert (result.code, drive.goals) == (ResultCode.INTERRUPTED, [])
    assert "canceled by someone else" in result.message


def test_a_goal_that_an_operators_own_displaces_is_not_sent_again(system, drive):
    key = set_off(system, drive)
    operator = Client(system.node, AchieveGoal, "drive", lambda *_: None)
    system.until(operator.server_is_ready)
    operator.send("", AchieveGoal.Goal(goal="Cellar"))
    system.until(lambda: len(drive.goals) == 2)
    system.let_monitor_tick()
    drive.goals.reverse()
    drive.end(Ending.FAILED)
    assert system.result(key).code is ResultCode.INTERRUPTED
    operator.destroy()


def test_a_cancel_is_confirmed_only_once_the_server_has_stopped(system, drive):
    key = set_off(system, drive)
    system.cancel(key)
    system.until(lambda: drive.cancels)
    system.let_monitor_tick(5)
    assert key not in system.results
    drive.end(Ending.CANCELED)
    assert system.result(key).code is ResultCode.CANCELED


def test_a_goal_whose_server_vanishes_is_not_called_stopped_until_a_server_is_back(system, drive):
    key = set_off(system, drive)
    system.let_monitor_tick()
    drive.server.destroy()
    system.until(
        lambda: system.of_kind(EventKind.LOST) and "may be running" in system.health["robot"]
    )
    assert system.running() == {"robot"}
    system.cancel(key)
    drive.server = Drive(system).server
    assert system.result(key).code is ResultCode.CANCELED


def test_topics_become_facts_and_are_waited_for_though_the_config_does_not_list_them(system):
    system.start("sensors")
    system.until(lambda: "nothing on 'battery'" in system.health.get("sensors", ""))
    system.until(lambda: "observation of carrying, handempty" in system.health["execution_monitor"])
    battery = system.node.create_publisher(BatteryState, "battery", 1)
    system.node.create_publisher(String, "load", LATCHED).publish(String(data="no"))

    worlds = []
    system.node.create_subscription(msg.WorldState, "world_state", worlds.append, LATCHED)

    def heard(percentage, since):
        header = Header(stamp=system.node.get_clock().now().to_msg())
        battery.publish(BatteryState(header=header, percentage=percentage))
        stamps = {each.name: from_stamp(each.stamp) for world in worlds for each in world.sensed}
        return "carrying" in stamps and stamps.get("handempty", 0) > since

    for percentage, holds in [
        (0.1, False),
        (0.33, False),
        (0.36, True),
        (0.27, True),
        (0.2, False),
    ]:
        system.until(partial(heard, percentage, time.time()))
        assert ("(handempty)" in worlds[-1].facts) == holds
    assert "(carrying parcel)" in system.facts()
    battery.publish(BatteryState(percentage=float("nan")))
    system.until(lambda: system.health["sensors"] == "(handempty): nan is not a number")
