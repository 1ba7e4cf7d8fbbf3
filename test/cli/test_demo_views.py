"""The demo's report, video and viewer. OpenGL is chosen on import, so each has its own process."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

from strips_planner.cli.main import main
from strips_planner.shipped import CONFIG

pytest.importorskip("pinocchio", reason="needs the extra [sim]")

SMALL = ["demo", "--no-ros", "--blocks=1", "--disturb=0", "--seed=1"]


def demo(*options, prefix=(), **variables):
    unset = {"DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL", "PYOPENGL_PLATFORM"}
    env = {name: value for name, value in os.environ.items() if name not in unset} | variables
    command = [*prefix, sys.executable, "-P", "-m", "strips_planner", *SMALL, *options]
    return subprocess.run(
        command, capture_output=True, text=True, env=env, timeout=300, check=False
    )


def test_the_report_has_the_disturbances_and_the_arms_of_another_cell(tmp_path):
    page, cell = tmp_path / "run.html", CONFIG / "ur5/cell.yaml"
    assert (
        main([*SMALL, "--json", "--blocks=2", "--disturb=1", f"--cell={cell}", f"--report={page}"])
        == 0
    )
    data = json.loads(page.read_text().split('json">')[1].split("</script>")[0])
    assert (data["performers"], len(data["disturbances"])) == (["west", "east"], 1)


def test_the_manuals_commands_write_their_reports(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/views.md").read_text()
    commands = re.findall(r"(?m)^strips-planner (.* --report (\S+))$", manual)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config").symlink_to(CONFIG)
    for words, file in commands:
        assert main([*shlex.split(words), "--json", *["--no-ros"] * words.startswith("demo")]) == 0
        assert '"status":"succeeded"' in Path(file).read_text()
    assert len(commands) == 2


@pytest.mark.skipif(not find_library("EGL"), reason="needs libegl1 and a driver")
def test_a_video_lasts_as_long_as_the_run_and_shows_it_move(tmp_path):
    pytest.importorskip("imageio_ffmpeg", reason="needs the extra [video]")
    from PIL import Image, ImageChops, ImageSequence  # noqa: PLC0415

    done = demo("--json", f"--video={tmp_path / 'run.gif'}")
    assert (done.returncode, done.stderr) == (0, "")
    with Image.open(tmp_path / "run.gif") as gif:
        frames = [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(gif)]
    seconds = sum(duration for _, duration in frames) / 1000
    assert seconds - 2 == pytest.approx(json.loads(done.stdout)["sim_seconds"], abs=0.5)
    middle = 0, 80, 600, 280  # with no captions
    assert ImageChops.difference(frames[0][0], frames[-1][0]).crop(middle).getbbox()


@pytest.mark.parametrize(
    ("name", "variables", "words"),
    [("run.avi", {}, ".mp4 or .gif"), ("run.mp4", {"MUJOCO_GL": "none"}, "needs OpenGL")],
)
def test_a_video_that_cannot_be_made_is_refused_before_the_run(tmp_path, name, variables, words):
    pytest.importorskip("imageio_ffmpeg", reason="needs the extra [video]")
    done = demo(f"--video={tmp_path / name}", **variables)
    assert (done.returncode, done.stdout, words in done.stderr) == (2, "", True)
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb")
def test_the_viewer_opens_closes_cleanly_and_does_not_change_the_run(capsys):
    done = demo("--json", "--viewer", prefix=["xvfb-run", "-a"])
    assert (done.returncode, done.stderr) == (0, "")
    assert main([*SMALL, "--json"]) == 0
    assert done.stdout == capsys.readouterr().out


def test_a_display_that_does_not_work_is_named_and_the_demo_goes_on():
    done = demo(DISPLAY="no-such-display")
    assert done.returncode == 0
    assert done.stderr.startswith("MuJoCo's viewer stays closed")
