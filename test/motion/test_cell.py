from pathlib import Path

import pytest

from strips_planner.geometry.meshes import resolve
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.motion.kinematics import Kinematics
from strips_planner.shipped import CONFIG

TEXT = (CONFIG / "cell.yaml").read_text()


def edited(folder, *edits):
    text = TEXT
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (folder / "cell.yaml").write_text(text)
    return read_cell(folder / "cell.yaml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("robot: panda, base: [-", "robot: pand, base: [-", "did you mean 'panda'"),
        ("yaw: 0}", "reaches: [middle]}", "unknown zone 'middle'"),
        ("home: [0, ", "home: [", "a position for each of 7 joints"),
        ("home: [0, ", "home: [4, ", "outside the limits of 'panda_joint1'"),
        ("yaw: 3.14159", "yaw: 180", "180 looks like degrees"),
        ("base: [0.55,", "base: [550,", "lengths are in metres"),
        ("span: 0.08", "span: 80", "looks like millimetres"),
        ("[panda_joint1, panda_joint2,", "[panda_joint2, panda_joint1,", "in that order"),
        ("blocks:", "parts: {p: {mesh: p.stl}}\nblocks:", "p.stl: the mesh is missing"),
        ("blocks:", "parts: {p: {mesh: cell.yaml}}\nblocks:", "not a mesh that can be read"),
        ("blocks:", "parts: {p: {box: [50, 50, 120]}}\nblocks:", "'p' is 120 m long"),
        ("blocks:", "parts: {p: {mass: 1}}\nblocks:", "just one of 'box', 'cylinder' and 'mesh'"),
        ("speed: 0.8", "speed: 80", "at most 1"),
        ("spacing: 0.17", "spacing: 0", "'spacing' must be above 0"),
        ("spacing: 0.17", "spacing: 0.05", "at least twice 'block_size'"),
        ("block_size: 0.04", "block_size: 0.08", "does not open wider than a block"),
        ("  a: {", "  left: {", "'left' names two things"),
        ("  a: {", "  my block: {", "'my block' is not a PDDL name"),
        ("center: [0, 0]", "center: [-0.3, 0]", "'left_zone' and 'shared' overlap"),
        ("tool: panda_hand_tcp", "tool: panda_tcp", "unknown link 'panda_tcp'"),
        ("[panda_joint1,", "[joint1,", "unknown joint 'joint1'"),
        ("yaw: 0}", "joint_names: [j1]}", "'joint_names' of 'left' needs 8"),
        ("yaw: 0}", "joint_names: [1, 2, 3, 4, 5, 6, 7, 7]}", "'7' names two joints"),
        ("    tool: ", "    attachments: [hand.urdf]\n    tool: ", "hand.urdf"),
        ("//example-robot-data", "//no-such-package", "install the package 'no-such-package'"),
    ],
)
def test_a_mistake_in_the_cell_file_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        Kinematics(edited(tmp_path, (old, new)), "left")


def test_a_cell_file_of_the_last_release_is_read_whole():
    cell = read_cell(Path(__file__).with_name("released_cell.yaml"))
    assert cell.mount("left").reaches == ("left_zone", "shared")
    assert (cell.movables["a"].box, cell.movables["a"].color) == ((0.04,) * 3, (0.85, 0.15, 0.15))
    assert len(cell.spots("shared")) == 6


def test_a_package_is_found_in_a_sourced_workspace(tmp_path, monkeypatch):
    urdf = tmp_path / "share/my_robot/arm.urdf"
    urdf.parent.mkdir(parents=True)
    urdf.touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"/nowhere:{tmp_path}")
    assert resolve("package://my_robot/arm.urdf") == urdf
