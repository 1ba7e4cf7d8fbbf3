import json
import os
import subprocess
import sys

import pytest

from strips_planner.cli.main import main


@pytest.fixture
def files(examples):
    return [str(examples / "two-hands" / name) for name in ("domain.pddl", "easy.pddl")]


def test_plan_prints_the_documented_object(files, capsys):
    assert main(["plan", *files, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["status"], result["strategy"], result["makespan"]) == ("solved", "abstrips", 3)
    assert result["steps"][0].keys() == {"id", "action", "args", "start", "duration"}
    assert result["orderings"] == [[0, 1], [0, 2], [1, 3], [2, 3]]
    assert [len(level["steps"]) for level in result["levels"]] == [2, 4]


def test_what_plan_prints_passes_validate_until_a_step_is_cut(files, capsys, tmp_path):
    main(["plan", *files])
    lines = capsys.readouterr().out.splitlines(keepends=True)
    for kept, code in ((lines, 0), (lines[1:], 1)):
        (tmp_path / "plan").write_text("".join(kept))
        assert main(["validate", *files, str(tmp_path / "plan")]) == code


@pytest.mark.parametrize(
    ("goal", "options", "code", "status"),
    [
        ("(on a a)", [], 1, "unsolvable"),
        ("(on a z)", [], 2, "invalid_input"),
        ("(on a c)", ["--strategy", "fastest"], 2, "invalid_input"),
        ("(on a c)", ["--improve", "-1"], 2, "invalid_input"),
        ("(on a c)", ["--criticality", "missing.yaml"], 2, "invalid_input"),
        ("(on a c)", ["--time-limit", "1e-9"], 3, "gave_up"),
    ],
)
def test_each_failure_has_its_exit_code_and_a_message(
    files, examples, tmp_path, capsys, goal, options, code, status
):
    problem = tmp_path / "problem.pddl"
    problem.write_text((examples / "two-hands/easy.pddl").read_text().replace("(on a c)", goal))
    assert main(["plan", files[0], str(problem), "--json", *options]) == code
    result = json.loads(capsys.readouterr().out)
    assert result["status"] == status
    assert result["message"]


def test_check_passes_good_files_and_names_a_missing_one(files, capsys):
    assert main(["check", *files]) == main(["check", files[0]]) == 0
    assert main(["check", files[0], "nowhere.pddl"]) == 2
    assert "nowhere.pddl: No such file" in capsys.readouterr().err


def test_plan_imports_nothing_heavy_and_repeats_exactly_in_new_processes(examples):
    paths = [str(examples / "kitting" / name) for name in ("domain.pddl", "problem.pddl")]
    command = [sys.executable, "-X", "importtime", "-m", "strips_planner", "plan", *paths]
    runs = [
        subprocess.run(
            command,
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            text=True,
            check=True,
        )
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout
    imported = {line.split("|")[-1].strip() for line in runs[0].stderr.splitlines()}
    assert "strips_planner.api" in imported
    assert not imported & {"numpy", "yaml", "rclpy", "mujoco"}
