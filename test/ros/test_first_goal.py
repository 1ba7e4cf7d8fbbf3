"""The manual's first goal, through the real `ros2` command."""

import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from harness import PATIENCE, Probe, needs_mujoco
from scenarios import simulator_status

PAGE = (Path(__file__).parents[2] / "docs/first-goal.md").read_text()


def output(folder, *command):
    return subprocess.check_output(command, cwd=folder, text=True, timeout=PATIENCE)


@needs_mujoco
@pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2cli, from rosdep")
def test_send_goal_leaves_the_tower_standing_and_both_arms_moved_at_once(tmp_path):
    start, state, send = map(shlex.split, re.findall(r"(?m)^ros2 .*", PAGE))
    client = re.search(r"(?s)```python\n(.*?)```", PAGE)[1]
    with subprocess.Popen(start, cwd=tmp_path) as launch, closing(Probe("")) as probe:
        try:
            probe.until_ready()
            assert "(handempty left)" in output(tmp_path, *state, "--wait", str(PATIENCE))
            assert "status: SUCCEEDED" in output(tmp_path, *send)
            status = simulator_status(probe)
            assert (status.tower_stands, status.arm_contacts) == (True, 0)
            assert status.overlap_seconds > 0
            assert output(tmp_path, sys.executable, "-c", client).startswith("True")
        finally:
            launch.send_signal(signal.SIGINT)
    assert launch.returncode == 0
