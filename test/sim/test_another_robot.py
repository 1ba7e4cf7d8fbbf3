"""Nothing in the code is particular to the Panda: two UR5s build the demo's tower."""

from dataclasses import replace

from strips_planner.execution.events import ResultCode
from strips_planner.execution.settings import MonitorSettings
from strips_planner.files.yaml_reader import read_settings
from strips_planner.motion.cell import read_cell
from strips_planner.shipped import CONFIG
from strips_planner.sim.mujoco.robot import CellRobot, pursue
from strips_planner.sim.mujoco.simulated_cell import SimulatedCell
from strips_planner.workcell.settings import with_cell


def test_the_demos_monitor_waits_for_no_arms_but_those_of_the_cell():
    demo = read_settings(CONFIG / "nodes.yaml", dict[str, MonitorSettings])["monitor"]
    settings = with_cell(demo, read_cell(CONFIG / "ur5/cell.yaml"))
    assert [performer.name for performer in settings.performers] == ["west", "east"]


def test_two_ur5s_build_a_tower_and_one_has_its_drivers_own_joint_names():
    cell = read_cell(CONFIG / "ur5/cell.yaml").with_blocks(4)
    names = cell.robot("west").driven
    cell = replace(cell, arms={**cell.arms, "west": replace(cell.arms["west"], joint_names=names)})
    rig = SimulatedCell(cell, seed=0, disturb=0)
    assert {"elbow_joint", "finger_joint", "east_elbow_joint"} <= rig.joint_positions().keys()
    assert pursue(CellRobot(rig), rig).code is ResultCode.SUCCEEDED
    assert rig.goal_holds()
    assert rig.arm_contacts == 0
