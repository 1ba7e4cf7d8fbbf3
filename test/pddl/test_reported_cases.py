"""Small inputs of the kinds that users report, each through the whole loop."""

import json
from pathlib import Path

import pytest

from strips_planner import api
from strips_planner.cli.main import main

CASES = sorted((Path(__file__).parent / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_gives_its_expected_result(case, tmp_path):
    expected = json.loads((case / "expected.json").read_text())
    files = [str(case / "domain.pddl"), str(case / "problem.pddl")]
    result = api.plan(*files).to_dict()
    if expected["outcome"] == "error":
        assert result["status"] == "invalid_input"
        assert all(word in result["message"] for word in expected["mentions"])
        return
    assert len(result["steps"]) == expected["optimal_length"]
    assert result["cost"] == expected.get("optimal_cost", expected["optimal_length"])
    if "optimal_makespan" in expected:
        assert result["makespan"] == expected["optimal_makespan"]
    assert expected.get("may_overlap", True) or result["orderings"] == [[0, 1]]
    (tmp_path / "plan.json").write_text(json.dumps(result))
    assert main(["validate", *files, str(tmp_path / "plan.json")]) == 0
    (tmp_path / "run.yaml").write_text(json.dumps({"domain": files[0], "problem": files[1]}))
    assert main(["run", str(tmp_path / "run.yaml")]) == 0
