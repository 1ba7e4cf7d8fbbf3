"""The facts that follow from geometry, and what `check` says of a cell."""

import random

import pytest

from strips_planner.cli.main import main
from strips_planner.geometry.poses import level, placed, to_pose
from strips_planner.motion.cell import cell_path, read_cell
from strips_planner.perception.placements import locate
from strips_planner.perception.poses import Frame
from strips_planner.sim.mujoco.starts import scramble
from strips_planner.workcell.observer import Observer
from strips_planner.workcell.survey import Survey
from strips_planner.workcell.vocabulary import Vocabulary


def surveyed(cell, poses):
    locations = {part: locate(cell, part, poses).location for part in poses}
    return Survey(cell, Vocabulary(cell)).of(poses, locations)


def of(name, facts):
    return {fact[1:] for fact in facts if fact[0] == name}


def edited(folder, name, old, new):
    text = (
        cell_path(name)
        .read_text()
        .replace("domain: cell", f"domain: {cell_path(name).parent}/cell")
    )
    assert old in text
    (path := folder / "cell.yaml").write_text(text.replace(old, new))
    return path


def test_nobody_types_which_zones_an_arm_reaches():
    cell = read_cell("tower")
    reached = {
        ("left", "left_zone"),
        ("left", "shared"),
        ("right", "shared"),
        ("right", "right_zone"),
    }
    assert of("reaches", Survey(cell, Vocabulary(cell)).fixed.facts) == reached


def test_a_part_in_front_blocks_the_one_behind_and_a_far_slot_takes_longer():
    cell = read_cell("shelf").with_only("gx")
    seats = {"g": "back_left", "x": "low_left"}
    facts, values = surveyed(
        cell, {p: to_pose(cell.places[n].seat(cell.solid(p))) for p, n in seats.items()}
    )
    assert of("blocks", facts) == {("x", "g", "left")}
    assert ("low_left", "back_left", "left") in of("screens", facts)
    assert {("left", "high_middle2"), ("right", "high_middle2")} <= of("reaches", facts)
    assert ("right", "high_left1") not in of("reaches", facts)
    assert values["work-time", "g", "right"] > values["work-time", "g", "left"]


def test_a_bar_can_be_handed_over_and_a_part_beyond_the_wall_has_no_grasp():
    cell = read_cell("wall").with_only("ab")
    poses = scramble(cell, random.Random(0)) | {"b": level(0.15, 0.3, 0.015)}
    facts, _ = surveyed(cell, poses)
    assert ("a", "left", "right") in of("passable", facts)
    assert of("no-grasp", facts) == {("b", "elsewhere", "left")}


def test_a_cells_own_predicate_sees_a_tipped_can_but_no_yaw(tmp_path):
    (tmp_path / "own.py").write_text("def tilt(can): return abs(can.rotation[2, 2])")
    (tmp_path / "own.pddl").write_text(
        "(define (domain handling) (:predicates (upright ?p - part)))"
    )
    upright = "{upright: {function: 'own.py:tilt', above: 0.9}}"
    more = f"additions: [own.pddl]\npredicates: {upright}\nspacing:"
    cell = read_cell(edited(tmp_path, "sorting", "spacing:", more)).with_only(["blue1", "blue2"])
    observer, chance = Observer(cell, Vocabulary(cell)), random.Random(0)
    for tick in range(1, 9):
        observer.tracker.update_joints(tick / 25, {cell.gripper_joint(a): 0.04 for a in cell.arms})
        poses = {
            "blue1": level(0, 0, 0.025, chance.uniform(-3, 3)),
            "blue2": placed((0.3, 0, 0.0225), (1.57, 0, 0)),
        }
        observer.see(Frame(tick / 25, poses))
        facts = set().union(*(each.facts for each in observer.observe()))
    assert of("upright", facts) == {("blue1",)}
    assert of("at", facts) == {("blue1", "mixed"), ("blue2", "mixed")}


@pytest.mark.parametrize("name", ["tower", "shelf", "wall", "machine", "sorting"])
def test_a_shipped_cell_has_no_fault(capsys, name):
    assert main(["check", name]) == 0
    assert f"{name}: ok" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("tower", "base: [0.55,", "base: [0.05,", ["the link 'panda_", "of 'left'", "of 'right'"]),
        (
            "wall",
            "position: [0, 0, 0.2]",
            "position: [-0.24, 0, 0.3]",
            ["of 'left' touches 'wall'"],
        ),
        (
            "wall",
            "center: [0.55, -0.45]",
            "center: [2, -0.45]",
            ["no arm reaches 'outbox'", "out of reach"],
        ),
        (
            "wall",
            "[0.03, 0.2, 0.03]",
            "[0.09, 0.2, 0.09]",
            ["no hand can hold 'a'", "opens 0.08 m"],
        ),
        ("wall", "mass: 0.08", "mass: 80", ["no hand can hold 'a'", "80 kg"]),
        ("wall", "(at a outbox)", "(at a outbx)", ["did you mean 'outbox'"]),
    ],
)
def test_check_names_each_fault(capsys, tmp_path, name, old, new, words):
    assert main(["check", str(edited(tmp_path, name, old, new))]) == 2
    message = capsys.readouterr().err
    assert all(each in message for each in words), message
