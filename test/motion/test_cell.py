import numpy as np
import pytest

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.motion.kinematics import Kinematics
from strips_planner.motion.routes import Router
from strips_planner.motion.urdf import resolve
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
        ("[left_zone, shared]", "[left_zone, middle]", "unknown zone 'middle'"),
        ("home: [0, ", "home: [", "a position for each of 7 joints"),
        ("home: [0, ", "home: [4, ", "outside the limits of 'panda_joint1'"),
        ("speed: 0.8", "speed: 80", "at most 1"),
        ("spacing: 0.17", "spacing: 0", "'spacing' must be above 0"),
        ("spacing: 0.17", "spacing: 0.05", "at least twice 'block_size'"),
        ("block_size: 0.04", "block_size: 0.08", "does not open wider than a block"),
        ("  a: {", "  left: {", "'left' names two things"),
        ("  a: {", "  my block: {", "'my block' is not a PDDL name"),
        ("center: [0, 0]", "center: [-0.3, 0]", "'left_zone' and 'shared' overlap"),
        ("tool: panda_hand_tcp", "tool: panda_tcp", "unknown link 'panda_tcp'"),
        ("[panda_joint1,", "[joint1,", "unknown joint 'joint1'"),
        ("yaw: 0, ", "joint_names: [j1], ", "'joint_names' of 'left' needs 8"),
        ("yaw: 0, ", "joint_names: [1, 2, 3, 4, 5, 6, 7, 7], ", "'7' names two joints"),
        ("    tool: ", "    attachments: [hand.urdf]\n    tool: ", "hand.urdf"),
        ("//example-robot-data", "//no-such-package", "install the package 'no-such-package'"),
    ],
)
def test_a_mistake_in_the_cell_file_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        Kinematics(edited(tmp_path, (old, new)), "left")


@pytest.mark.parametrize("side", [-1, 1])
def test_a_block_beside_a_tall_tower_can_be_picked_on_either_side(side):
    cell = read_cell(CONFIG / "cell.yaml")
    kinematics = Kinematics(cell, "left")
    router, home = Router(cell, "left", kinematics), np.array(cell.robot("left").home)
    tower = {name: (0, 0.255 * side, 0.02 + 0.04 * i, 0.5) for i, name in enumerate("bcdefghij")}
    route = router.to_work(home, (0, 0.425 * side, 0.02, 0), tower, loaded=False)
    assert kinematics.obstacle(route.path, tower, loaded=False) is None
    assert kinematics.obstacle(route.path, {"a": (0, 0.425 * side, 0.1, 0)}, loaded=False) == "a"


def test_a_package_is_found_in_a_sourced_workspace(tmp_path, monkeypatch):
    urdf = tmp_path / "share/my_robot/arm.urdf"
    urdf.parent.mkdir(parents=True)
    urdf.touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"/nowhere:{tmp_path}")
    assert resolve("package://my_robot/arm.urdf") == urdf


@pytest.mark.parametrize("arm", ["left", "right"])
def test_an_arm_reaches_every_spot_of_its_zones_on_the_table_and_on_the_tallest_tower(arm):
    cell = read_cell(CONFIG / "cell.yaml")
    kinematics = Kinematics(cell, arm)
    router, home = Router(cell, arm, kinematics), np.array(cell.robot(arm).home)
    for zone in cell.arms[arm].reaches:
        for x, y in cell.zones[zone].spots(cell.spacing):
            for z in (0.02, 0.04 * len(cell.blocks) - 0.02):
                route = router.to_work(home, (x, y, z, 0.7), {}, loaded=True)
                reached = kinematics.pose(route.path[route.work])
                assert reached[:3] == pytest.approx((x, y, z), abs=0.0005)
