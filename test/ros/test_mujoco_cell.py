"""Two Pandas in MuJoCo, each node a plain process."""

import json
import subprocess
import sys

import pytest
from harness import PATIENCE, System, graph, needs_mujoco
from scenarios import SMALL_CELL, both_pandas_build_the_tower_at_the_same_time, simulator_status
from sensor_msgs.msg import JointState

from strips_planner.execution.events import ResultCode

pytestmark = needs_mujoco


@pytest.fixture
def cell(tmp_path):
    system = System(graph.physics_demo("mujoco", **SMALL_CELL), tmp_path)
    yield system
    system.close()


def start_both_arms(cell, goal):
    overlap = simulator_status(cell).overlap_seconds
    key = cell.send(goal)
    cell.until(lambda: key in cell.results or simulator_status(cell).overlap_seconds > overlap)
    assert key not in cell.results
    return key


def test_the_tower_is_built_after_a_cancel_and_ctrl_c_stops_the_arms(cell):
    cell.restore()
    key = start_both_arms(cell, simulator_status(cell).goal)
    cell.cancel(key)
    assert cell.result(key).code is ResultCode.CANCELED
    first, later = (cell.next_message(JointState, "joint_states", 10, count) for count in (1, 10))
    assert list(later.position) == pytest.approx(list(first.position), abs=0.01)

    both_pandas_build_the_tower_at_the_same_time(cell)

    key = cell.send("(ontable a)")
    cell.until(cell.running)
    cell.next_message(JointState, "joint_states", 10, 12)
    assert cell.interrupt() == dict.fromkeys(cell.specs, 0)
    assert cell.result(key).code is ResultCode.SHUT_DOWN


def test_the_demo_command_runs_on_real_nodes(tmp_path):
    command = [sys.executable, "-P", "-m", "strips_planner", "demo", "--json", "--blocks", "2"]
    command += ["--report", tmp_path / "run.html"]
    done = subprocess.run(
        [*command, "--disturb", "1"], capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert done.returncode == 0, done
    assert "ROS nodes" in done.stderr
    report = json.loads(done.stdout)
    assert (report["status"], report["arm_contacts"]) == ("succeeded", 0)
    assert {"planned", "started", "succeeded"} <= {event["kind"] for event in report["events"]}
    assert '"status":"succeeded"' in (tmp_path / "run.html").read_text()
