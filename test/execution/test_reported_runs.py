"""Small scenarios of the kinds that users report, each through `strips-planner run`."""

import json
import math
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

    kinds = [event["kind"] for event in result["events"]]
    assert result["status"] == expected["status"], result["message"]
    assert all(words in result["message"] for words in expected.get("mentions", ()))
    assert result["sim_seconds"] <= expected.get("max_sim_seconds", math.inf)
    assert result["replans"] <= expected.get("max_replans", math.inf)
    assert kinds.count("failed") <= expected.get("max_failed", math.inf)
    assert times("finished").keys() >= set(expected.get("finished", ()))
    assert set(result["truth"]) >= set(expected.get("true", ()))
    assert set(kinds) >= set(expected.get("kinds", ()))
    assert set(kinds).isdisjoint(expected.get("no_kinds", ()))
    for step, latest in expected.get("stopped_by", {}).items():
        assert times("stopped")[step] <= latest
