"""`ros2 launch` brings back the nodes that die, and `state` outlasts the launch itself."""

import os
import shlex
import shutil
import signal
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import harness
import pytest
import shift
from test_launcher import started

from strips_planner.execution.events import EventKind, ResultCode

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2cli, from rosdep")

LAUNCH_FILE = """
<launch>
  <include file="$(find-pkg-share strips_planner)/launch/planner.launch.py">
    <arg name="domain" value="{shift.DOMAIN}"/>
    <arg name="problem" value="{shift.PROBLEM}"/>
    <arg name="config" value="{shift.SETTINGS}"/>
    <arg name="namespace" value="{namespace}"/>
  </include>
  <executable cmd="{instrument} -r __node:=doser" respawn="true"/>
  <executable cmd="{instrument} -r __node:=scale" respawn="true"/>
</launch>
"""


@contextmanager
def launched(folder, *arguments):
    namespace, file = harness.new_namespace(), folder / "lab.launch.xml"
    command = shlex.join([*shift.instrument(folder), "--ros-args", "-r", f"__ns:=/{namespace}"])
    file.write_text(LAUNCH_FILE.format(shift=shift, namespace=namespace, instrument=command))
    environment = {**os.environ, "TMPDIR": str(folder)}
    with (
        started(["ros2", "launch", file, *arguments], env=environment) as launch,
        closing(harness.Probe(namespace)) as probe,
    ):
        probe.until_ready(*shift.INSTRUMENTS)
        yield launch, probe, shift.Lab(probe, namespace, folder)
        launch.send_signal(signal.SIGINT)
        launch.wait(harness.PATIENCE)


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for each in lists for pid in each.read_text().split()]


def test_the_store_lasts_as_long_as_the_launch(tmp_path):
    with launched(tmp_path) as (launch, probe, lab):
        assert probe.achieve("(dosed s1)").code is ResultCode.SUCCEEDED
        key = lab.start_holding("scale", "(and (dosed s1) (weighed s1))")
        nodes = children(launch)
        assert len(nodes) == 5
        for pid in nodes:
            os.kill(pid, signal.SIGKILL)
        lab.file("scale", "hold").unlink()
        probe.until(lambda: lab.goals() == {key: "cut_off"})
        probe.until_ready(*shift.INSTRUMENTS)
        assert lab.did("scale") == ["s1"]
        lab.command("resume")
        probe.until(lambda: probe.of_kind(EventKind.SUCCEEDED))
        assert (lab.did("doser"), lab.did("scale")) == (["s1"], ["s1", "s1"])
        assert len(list(tmp_path.glob("*/state.db"))) == 1
    assert list(tmp_path.glob("*/state.db")) == []


def test_a_named_store_has_beliefs_goals_and_a_pause_for_the_next_launch(tmp_path):
    state = f"state:={tmp_path / 'lab.db'}"
    with launched(tmp_path, state) as (_, probe, lab):
        assert probe.achieve("(dosed s1)").code is ResultCode.SUCCEEDED
        key = lab.start_holding("scale", "(weighed s1)")
        lab.command("pause")
    with launched(tmp_path, state) as (_, probe, lab):
        probe.until(lambda: lab.goals() == {key: "cut_off"} and "(dosed s1)" in lab.world.facts)
        assert (lab.status.state, lab.values()["(stock)"]) == ("paused", 9)


def test_a_damaged_store_fails_the_launch_and_is_not_tried_again(tmp_path):
    (store := tmp_path / "lab.db").write_text("not a store")
    arguments = (
        f"domain:={shift.DOMAIN}",
        f"state:={store}",
        f"namespace:={harness.new_namespace()}",
    )
    command = ["ros2", "launch", "strips_planner", "planner.launch.py", *arguments]
    with started(command, stdout=subprocess.PIPE, text=True) as launch:
        log, _ = launch.communicate(timeout=harness.PATIENCE)
    assert (launch.returncode, log.count("process started"), store.read_text()) == (
        1,
        3,
        "not a store",
    )
    assert f"{store}: is not a state store" in log
