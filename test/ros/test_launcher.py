"""A node ends with its launcher, but not with a shell."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import closing, contextmanager, suppress

import harness
import pytest
import scenarios
from harness import HANDS, Hands, Probe, System, graph

from strips_planner.execution.events import ResultCode

needs_ros2 = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2cli, from rosdep")

USERS_LAUNCH_FILE = """
<launch>
  <push_ros_namespace namespace="{probe.namespace}"/>
  <include file="$(find-pkg-share strips_planner)/launch/planner.launch.py">
    <arg name="domain" value="{harness.DOMAIN}"/>
    <arg name="problem" value="{harness.PROBLEM}"/>
    <arg name="config" value="{harness.SETTINGS}"/>
  </include>
  <executable cmd="{left}"/>
  <executable cmd="{right}; true" shell="true" emulate_tty="true"/>
</launch>
"""


def hand(name, probe, folder):
    names = ["--ros-args", "-r", f"__ns:=/{probe.namespace}", "-r", f"__node:={name}"]
    return [*harness.worker(folder), *names]


@contextmanager
def started(command, **options):
    """Gives the process. Whatever it leaves behind is killed in the end."""
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def others(probe):
    nodes = probe.node.get_node_names_and_namespaces()
    return {name for name, home in nodes if home == f"/{probe.namespace}"} - {probe.node.get_name()}


@pytest.fixture
def probe():
    namespace = harness.new_namespace()
    with closing(Probe(namespace)) as probe:
        probe.namespace = namespace
        yield probe


@needs_ros2
@pytest.mark.parametrize("death", [signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_the_death_of_launch_stops_every_step_and_node(probe, tmp_path, death):
    commands = {name: shlex.join(hand(name, probe, tmp_path)) for name in HANDS}
    file, log, hands = tmp_path / "robot.launch.xml", tmp_path / "launch.log", Hands(tmp_path)
    file.write_text(USERS_LAUNCH_FILE.format(probe=probe, harness=harness, **commands))
    with log.open("w") as out, started(["nohup", "ros2", "launch", file], stdout=out) as launch:
        probe.until(lambda: launch.poll() is not None or "ready for goals" in log.read_text())
        assert launch.poll() is None, log.read_text()
        probe.until_ready()
        key = scenarios.set_both_to_work(probe, hands)
        launch.send_signal(death)
        assert probe.result(key).code is not ResultCode.SUCCEEDED
        probe.until(lambda: not others(probe))
    assert hands.all_did("started", "braking", "stopped")
    assert log.read_text().count(f"ready for goals on /{probe.namespace}/achieve_goal\n") == 1


@needs_ros2
def test_a_node_ends_with_ros2_run(probe):
    arguments = ["--ros-args", "-r", f"__ns:=/{probe.namespace}", "-p", f"domain:={harness.DOMAIN}"]
    with started(["ros2", "run", "strips_planner", "planner", *arguments]) as run:
        probe.until(lambda: probe.health.get("planner") == "")
        run.terminate()
        probe.until(lambda: not others(probe))


def test_a_performer_stops_when_its_launcher_lets_go_and_one_under_nohup_outlives_its_shell(
    tmp_path,
):
    core = graph.core(str(harness.DOMAIN), str(harness.SETTINGS), str(harness.PROBLEM))
    pipes, hands = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE), Hands(tmp_path)
    script = ["sh", "-c", 'nohup "$@" >/dev/null 2>&1 & read _', "sh"]
    with (
        closing(System(core, tmp_path)) as system,
        started(hand("left", system, tmp_path), **pipes) as launched,
        started([*script, *hand("right", system, tmp_path)], **pipes) as shell,
    ):
        system.until_ready()
        os.killpg(shell.pid, signal.SIGHUP)
        shell.communicate()
        scenarios.set_both_to_work(system, hands)
        launched.stdin.close()
        launched.stdout.close()
        system.until(lambda: launched.poll() is not None)
        assert launched.returncode == 0
        assert hands.journal("left") == ["started", "braking", "stopped"]
        assert "right" in others(system)
