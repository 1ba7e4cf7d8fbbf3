"""The fixtures that users get, run as users run them."""

import subprocess
import sys

import pytest

from strips_planner.model.errors import InputError
from strips_planner.shipped import CONFIG

pytest_plugins = ["strips_planner.testing"]

TASK = CONFIG / "examples/delivery/domain.pddl", CONFIG / "examples/delivery/box.pddl"


def test_a_goal_and_the_keys_of_a_scenario_can_be_given(simulate):
    fault = {"fail": "(move a b)", "times": 2}
    outcome = simulate(*TASK, fault, goal="(robot-in b)", monitor={"max_repeats": 1}, jitter=0.1)
    assert not outcome
    assert outcome.steps("failed") == ["(move a b)"] * 2
    assert "(robot-in a)" in outcome.facts
    assert simulate(*TASK, fault, goal="(robot-in b)").steps() == ["(move a b)"]


def test_a_misspelt_fault_is_an_error_and_not_a_pass(simulate):
    with pytest.raises(InputError, match="did you mean 'fail'"):
        simulate(*TASK, {"fial": "(move a b)"})
    with pytest.raises(InputError, match="did you mean 'parcel'"):
        simulate(*TASK, {"fail": "(pick parsel b)"})


def test_pytest_loads_nothing_of_ours_unless_asked(tmp_path):
    test = "import sys\ndef test(): assert 'strips_planner' not in sys.modules"
    (tmp_path / "test_other.py").write_text(test)
    command = [sys.executable, "-m", "pytest", "-q"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
