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
    domains = [str(case / name) for name in expected.get("domains", ["domain.pddl"])]
    problem = str(case / "problem.pddl")
    result = api.plan(domains, problem).to_dict()
    if expected["outcome"] != "solved":
        assert result["status"] == expected["outcome"].replace("error", "invalid_input")
        assert all(word in result["message"] for word in expected["mentions"])
        return
    found = {"length": len(result["steps"]), **result}
    best = {key[8:]: value for key, value in expected.items() if key.startswith("optimal_")}
    assert best
    assert {key: found[key] for key in best} == best
    assert expected.get("may_overlap", True) or result["orderings"] == [[0, 1]]
    (tmp_path / "plan.json").write_text(json.dumps(result))
    assert main(["validate", *domains, problem, str(tmp_path / "plan.json")]) == 0
    (tmp_path / "run.yaml").write_text(json.dumps({"domain": domains, "problem": problem}))
    assert main(["run", str(tmp_path / "run.yaml")]) == 0
