"""The tutorial's cell: a xacro of its own, and one mesh."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from strips_planner.cli.main import main
from strips_planner.motion.arm_model import arm_model
from strips_planner.motion.cell import read_cell
from strips_planner.motion.collisions import self_pairs

ROOT = Path(__file__).parents[2]
CELL = ROOT / "examples/own_cell/cell.yaml"


def checked_links(robot):
    model = arm_model(robot)
    return {frozenset(model.bodies[k].link for k in pair) for pair in self_pairs(model)}


def test_the_page_shows_the_file_and_the_cell_does_its_job(capsys):
    assert f"```yaml\n{CELL.read_text()}```" in (ROOT / "docs/your-cell.md").read_text()
    assert main(["check", str(CELL)]) == 0
    capsys.readouterr()
    assert main(["demo", "--no-ros", "--json", "--disturb=1", f"--cell={CELL}"]) == 0
    assert json.loads(capsys.readouterr().out)["contacts"] == 0


def test_links_that_always_touch_are_found_and_an_srdf_can_name_more(tmp_path):
    robot, pair = read_cell(CELL).robot("arm"), {"base_link", "flange_link"}
    assert pair in checked_links(robot)
    assert {"elbow_link", "wrist_link"} not in checked_links(robot)
    srdf = tmp_path / "arm.srdf"
    srdf.write_text('<robot><disable_collisions link1="flange_link" link2="base_link"/></robot>')
    assert pair not in checked_links(replace(robot, srdf=str(srdf)))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('<box size="0.02 0.01 0.07"/>', '<mesh filename="finger.stl"/>', "the mesh is missing"),
        ('<box size="0.02 0.01 0.07"/>', '<mesh filename="spacer.obj"/>', "a scale of 0.001"),
        ("${long / 2}", "${lung / 2}", "lung"),
        (
            '<xacro:arg name="length"',
            '<xacro:include filename="$(find mine)/a"/><xacro:arg name="length"',
            "install the package 'mine'",
        ),
        ('<parent link="${parent}_link"/>', '<parent link="${parent}"/>', "not a valid URDF"),
    ],
)
def test_a_mistake_in_the_xacro_is_named(capsys, tmp_path, old, new, words):
    shutil.copytree(CELL.parent, tmp_path, dirs_exist_ok=True)
    xacro = tmp_path / "arm.urdf.xacro"
    assert old in xacro.read_text()
    xacro.write_text(xacro.read_text().replace(old, new))
    assert main(["check", str(tmp_path / "cell.yaml")]) == 2
    assert words in capsys.readouterr().err
