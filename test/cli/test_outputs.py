"""No output takes the place of an input, and none is left half written."""

import os
import resource
import shutil
import stat
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

from strips_planner.cli.main import main
from strips_planner.files.outputs import write_new
from strips_planner.shipped import CONFIG

DEMO = ["demo", "--no-ros", "--no-viewer", "--blocks=2", "--disturb=0"]
needs_opengl = pytest.mark.skipif(not find_library("EGL"), reason="needs libegl1 and a driver")


@pytest.fixture(autouse=True)
def folder(examples, tmp_path, monkeypatch):
    shutil.copytree(examples / "blocks", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def contents():
    return {file: file.is_dir() or file.read_bytes() for file in Path().rglob("*")}


def command(*words, largest_file=resource.RLIM_INFINITY):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    program = [sys.executable, "-m", "strips_planner", *words]
    return subprocess.run(program, capture_output=True, text=True, check=False, preexec_fn=limit)


@pytest.mark.parametrize("victim", ["slip.yaml", "domain.pddl", "macros.yaml"])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_a_report_never_replaces_an_input_under_any_name(victim, link, capsys):
    if link:
        link(victim, "run.html")
    before = contents()
    assert main(["run", "slip.yaml", "--report", "run.html" if link else victim]) == 2
    out, err = capsys.readouterr()
    assert (out, "is not an HTML page" in err, contents()) == ("", True, before)


@pytest.mark.parametrize(
    "option", ["--report=cell.pddl", pytest.param("--video=run.gif", marks=needs_opengl)]
)
def test_the_demo_never_replaces_a_file_that_its_cell_names(option):
    pytest.importorskip("pinocchio", reason="needs the extra [sim]")
    pytest.importorskip("imageio_ffmpeg", reason="needs the extra [video]")
    for name in ("cell.yaml", "cell.pddl"):
        shutil.copy(CONFIG / name, name)
    Path("run.gif").symlink_to("cell.pddl")
    before = contents()
    done = command(*DEMO, "--cell=cell.yaml", option)
    assert (done.returncode, "not written over" in done.stderr, contents()) == (2, True, before)


def test_a_report_replaces_an_older_one_through_a_link_and_keeps_its_permissions():
    older = Path("older.html")
    older.write_text("<!DOCTYPE html>older")
    older.chmod(0o640)
    Path("latest.html").symlink_to(older)
    assert main(["run", "slip.yaml", "--report=latest.html"]) == 0
    assert ("<script" in older.read_text(), stat.S_IMODE(older.stat().st_mode)) == (True, 0o640)
    assert Path("latest.html").is_symlink()


def test_a_report_can_go_down_a_pipe():
    done = command("run", "slip.yaml", "--report=/dev/stdout")
    assert (done.returncode, "</html>" in done.stdout) == (0, True)


def test_a_failed_write_leaves_the_older_report_whole():
    assert main(["run", "slip.yaml", "--report=run.html"]) == 0
    before = contents()
    done = command("run", "slip.yaml", "--report=run.html", largest_file=1000)
    assert (done.returncode, done.stderr) == (2, "run.html: cannot be written: File too large\n")
    assert contents() == before


@needs_opengl
def test_a_failed_encoder_leaves_the_older_video_whole():
    pytest.importorskip("pinocchio", reason="needs the extra [sim]")
    pytest.importorskip("imageio_ffmpeg", reason="needs the extra [video]")
    Path("run.gif").write_bytes(b"GIF89a older")
    before = contents()
    done = command(*DEMO, "--video=run.gif", largest_file=50_000)
    assert (done.returncode, "run.gif: cannot be written" in done.stderr) == (2, True), done.stderr
    assert contents() == before


def test_a_failed_write_leaves_no_new_file():
    before = contents()
    with pytest.raises(UnicodeEncodeError):
        write_new(iter([Path("run.html")]), "half \ud800")
    assert contents() == before
