"""Nothing in the code is particular to the Panda: two UR5s build the demo's tower."""

from dataclasses import replace

from strips_planner.execution.events import Code
from strips_planner.motion.cell import read_cell
from strips_planner.shipped import CONFIG
from strips_planner.sim.demo import build_tower
from strips_planner.sim.rig import Rig


def test_two_ur5s_build_a_tower_and_one_has_its_drivers_own_joint_names():
    cell = read_cell(CONFIG / "ur5/cell.yaml").with_blocks(4)
    names = cell.robot("west").driven
    cell = replace(cell, arms={**cell.arms, "west": replace(cell.arms["west"], joint_names=names)})
    rig = Rig(cell, seed=0, disturb=0)
    assert {"elbow_joint", "finger_joint", "east_elbow_joint"} <= rig.joint_positions().keys()
    assert build_tower(cell, rig).code is Code.SUCCEEDED
    assert rig.tower_stands()
    assert rig.arm_contacts == 0
