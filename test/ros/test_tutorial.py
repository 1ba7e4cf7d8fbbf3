"""docs/your-robot.md, followed in an empty workspace."""

import os
import re
import signal
import subprocess
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
from harness import PATIENCE, Probe, System, graph

from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.model.world import Ending
from strips_planner.ros.runtime.actions import Server

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/your-robot.md").read_text()
BLOCKS = re.findall(r"(?ms)^(?:`(\S+)`:\n\n)?```(\w*)\n(.*?)^```$", PAGE)
COMMANDS = [line for _, language, text in BLOCKS if not language for line in text.splitlines()]


def command(start):
    return next(line for line in COMMANDS if line.startswith(start))


def shell(folder, *lines):
    script = ["bash", "-ec", "\n".join(lines)]
    done = subprocess.run(
        script, cwd=folder, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def workspace(tmp_path):
    shell(tmp_path, command("mkdir"), command("touch"))
    (tmp_path / "src/strips_planner").symlink_to(ROOT)
    for name, _, text in BLOCKS:
        if name:
            (tmp_path / "src/delivery_robot" / name).write_text(text)
    return tmp_path


def test_its_tests_pass(workspace):
    assert "3 passed" in shell(workspace, command("pytest"))


def test_it_builds_launches_and_delivers(workspace, monkeypatch):
    if lacking := [
        n for n in ("launch_xml", "ros2launch", "nav2_msgs", "tf2_ros") if not find_spec(n)
    ]:
        pytest.skip(f"needs {', '.join(lacking)}, from rosdep")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
    assert "(place parcel c)" in shell(workspace, command("ros2 run"))
    shell(workspace, command("cp"), command("colcon"))
    # Linux shares a busy machine's time by session, so give each node one, as the harness does.
    start = command("ros2 launch").replace("launch", "launch --launch-prefix setsid", 1)
    script = f"source install/setup.bash; exec {start}"
    log = workspace / "launch.log"
    with log.open("w") as output, closing(Probe()) as probe:
        launch = subprocess.Popen(
            ["bash", "-c", script], cwd=workspace, stdout=output, stderr=output
        )
        try:
            probe.until(lambda: launch.poll() is not None or probe.ready("base", "sensors"))
            assert launch.poll() is None, log.read_text()
            assert "status: SUCCEEDED" in shell(workspace, command("ros2 action"))
            assert {"(in parcel c)", "(robot-in c)"} <= probe.facts()
            assert "success=True" in shell(workspace, command("ros2 service"))
        finally:
            launch.send_signal(signal.SIGINT)
            launch.wait(PATIENCE)
    assert log.read_text().count("finished cleanly") == 7, log.read_text()


def test_its_gripper_takes_a_stall_for_a_grasp_and_an_empty_hand_for_none(workspace):
    kind = pytest.importorskip("control_msgs.action").GripperCommand
    file, folder = workspace / "gripper.yaml", workspace / "src/delivery_robot/config"
    file.write_text(next(text for _, _, text in BLOCKS if "may_abort" in text))
    domain = str(folder / "domain.pddl")
    adapter = graph.NodeSpec("adapter", "robot", {"domain": domain, "config": str(file)})
    core = graph.core(domain, problem=str(folder / "problem.pddl"))
    answers = [(Ending.FAILED, {"stalled": True}), (Ending.SUCCEEDED, {"reached_goal": True})]
    efforts = []

    def answer(key, goal):
        ending, result = answers.pop()
        efforts.append(goal.command.max_effort)
        server.end(key, ending, kind.Result(**result))

    with closing(System([*core, adapter], workspace)) as system:
        server = Server(system.node, kind, "gripper_controller/gripper_cmd", answer, id)
        system.until(lambda: system.health.get("execution_monitor", "").startswith("nothing"))
        system.until(lambda: system.health.get("robot") == "")
        assert system.update(facts=["(robot-in b)"], deleted=["(robot-in a)"]).success
        assert system.achieve("(carrying parcel)").code is ResultCode.SUCCEEDED
        assert efforts == [20, 20]
        assert "stalled is False" in system.of_kind(EventKind.FAILED)[0].message
