"""Installed outside the checkout, with nothing but the extra [sim], the demo runs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.skipif(
    not (shutil.which("uv") and (ROOT / ".git").exists()), reason="needs uv and a git checkout"
)


def run(folder, *command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["CXXFLAGS"] = "-O0"  # builds several times sooner
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    """Built from a source archive, so that this must be whole too."""
    run(folder, "git", "clone", "-q", ROOT, "clone")
    run(folder, "uv", "build", "-q", "--python", sys.executable, "-o", "dist", "clone")
    shutil.rmtree(folder / "clone")
    return next(folder.glob("dist/*.whl")).as_uri()


@pytest.mark.parametrize("source", [wheel, lambda _: f"git+{ROOT.as_uri()}"], ids=["wheel", "git"])
def test_the_last_commit_installs_and_builds_a_tower(source, tmp_path):
    run(tmp_path, "uv", "venv", "-q", "--python", sys.executable, "venv")
    requirement = f"strips_planner[sim] @ {source(tmp_path)}"
    run(tmp_path, "uv", "pip", "install", "-q", "--python", "venv", requirement)
    demo = ["demo", "--blocks", "2", "--json", "--report", "run.html"]
    assert json.loads(run(tmp_path, "venv/bin/strips-planner", *demo))["status"] == "succeeded"
    assert "<script" in (tmp_path / "run.html").read_text()
