"""MuJoCo chooses its renderer on import, so these run in processes of their own."""

import os
import re
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

pytest.importorskip("pinocchio")

BENCHMARK = Path(__file__).parents[2] / "benchmarks/camera.py"


def benchmark(**environment):
    command = [sys.executable, BENCHMARK, "--runs", "1", "--blocks", "3", "--disturb", "1"]
    environment = {**os.environ, **environment}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.skipif(not find_library("OSMesa"), reason="needs libosmesa6")
def test_the_tower_is_built_from_images_in_which_blocks_are_at_times_hidden():
    done = benchmark(MUJOCO_GL="osmesa")
    assert done.returncode == 0, done
    assert int(re.search(r"missed (\d+)", done.stdout)[1]) > 0
    assert float(re.search(r"worst (\S+)", done.stdout)[1]) < 10


def test_with_no_display_the_error_says_what_to_do():
    done = benchmark(MUJOCO_GL="glfw", DISPLAY="", WAYLAND_DISPLAY="")
    assert "InputError: MuJoCo cannot render" in done.stderr
