import json
import sys

import pytest

from strips_planner.cli.main import main
from strips_planner.execution.events import ResultCode
from strips_planner.views.demo import DemoResult


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def demo(capsys, *options):
    assert main(["demo", "--no-ros", "--json", *options]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["status"], report["arm_contacts"], report["contacts"]) == ("succeeded", 0, 0)
    return report


def most_at_once(report):
    running = most = 0
    for event in report["events"]:
        running += {"started": 1, "finished": -1}.get(event["kind"], 0)
        most = max(most, running)
    return most


def test_the_default_demo_repeats_and_skips_without_replanning(capsys):
    report = demo(capsys)
    assert {"repeated", "skipped"} <= {event["kind"] for event in report["events"]}
    assert report["replans"] == 0


def test_serial_runs_one_step_at_a_time_and_takes_longer(capsys):
    parallel, serial = (demo(capsys, "--blocks=4", "--disturb=0", *o) for o in ([], ["--serial"]))
    assert (most_at_once(parallel), most_at_once(serial)) == (2, 1)
    assert parallel["sim_seconds"] < serial["sim_seconds"]


@pytest.mark.parametrize("seed", range(2))
def test_the_tower_is_built_through_random_disturbances(capsys, seed):
    assert main(["demo", "--no-ros", "--disturb=3", f"--seed={seed}"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert sum(" disturbance " in line for line in lines) == 3
    assert lines[-1].startswith("The goal holds")


def test_a_seed_gives_the_same_run_again(capsys):
    assert demo(capsys, "--blocks=3", "--seed=7") == demo(capsys, "--blocks=3", "--seed=7")


def test_without_ros_it_says_so_in_one_line(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert main(["demo", "--blocks=2", "--disturb=0"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "in one process" in line


def test_a_missing_extra_is_named(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert main(["demo"]) == 2
    assert "strips_planner[sim]" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--blocks=11", "--disturb=101"])
def test_a_count_out_of_range_is_bad_input(capsys, option):
    assert main(["demo", "--no-ros", option]) == 2
    assert f"not {option.split('=')[1]}" in capsys.readouterr().err


def test_a_success_that_the_simulator_belies_is_an_abort():
    result = DemoResult(ResultCode.SUCCEEDED, "", 0, 1.0, [], 0, 0.0, goal_holds=False)
    assert (result.exit_code, json.loads(result.to_json())["status"]) == (1, "aborted")
