"""Small scenarios of the kinds that users report, each through `strips-planner run`."""

import json
from pathlib import Path

import pytest

from strips_planner.cli.main import main

CASES = sorted((Path(__file__).parent / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_run_gives_its_expected_result(case, capsys):
    expected = json.loads((case / "expected.json").read_text())
    main(["run", str(case / "scenario.yaml"), "--json"])
    result = json.loads(capsys.readouterr().out)

    def times(kind):
        return {event["step"]: event["time"] for event in result["events"] if event["kind"] == kind}

    assert result["status"] == expected["status"]
    assert times("finished").keys() >= set(expected.get("finished", ()))
    for step, latest in expected.get("stopped_by", {}).items():
        assert times("stopped")[step] <= latest
