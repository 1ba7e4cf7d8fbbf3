"""What can be told of the Gazebo world without Gazebo. `make test-gazebo` runs it."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from strips_planner.geometry.poses import level
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.motion.kinematics import Kinematics
from strips_planner.shipped import CONFIG
from strips_planner.sim.gazebo.server import Gazebo
from strips_planner.sim.gazebo.world import write_world

BLOCKS = {"a": level(0, 0, 0.02, 0)}


@pytest.fixture(params=["cell.yaml", "ur5/cell.yaml"])
def cell(request):
    return read_cell(CONFIG / request.param)


def test_the_world_needs_only_files_that_are_here(cell, tmp_path):
    world = ElementTree.parse(write_world(cell, BLOCKS, tmp_path, visuals=True))
    urdfs = [uri.text for uri in world.iter("uri")]
    meshes = [m.get("filename") for urdf in urdfs for m in ElementTree.parse(urdf).iter("mesh")]
    assert len(urdfs) == 2
    assert meshes
    assert all(Path(mesh).is_file() for mesh in meshes)


def test_joints_count_from_home(cell, tmp_path):
    write_world(cell, BLOCKS, tmp_path, visuals=False)
    arm = next(iter(cell.arms))
    robot, urdf = cell.robot(arm), str(tmp_path / f"{arm}.urdf")
    shifted = replace(robot, urdf=urdf, attachments=(), home=(0,) * len(robot.home))
    in_gazebo = Kinematics(replace(cell, robots=dict.fromkeys(cell.robots, shifted)), arm)
    moved = np.linspace(-0.3, 0.4, len(robot.home))
    assert in_gazebo.tool(moved) == pytest.approx(Kinematics(cell, arm).tool(robot.home + moved))


def test_a_missing_gazebo_is_named(cell, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="Gazebo or its Python transport is missing"):
        Gazebo(cell, BLOCKS)
