"""Nothing in the code is particular to the Panda: two UR5s build the demo's tower."""

from dataclasses import replace

from strips_planner.execution.events import Code
from strips_planner.motion.cell import Gripper, Robot
from strips_planner.motion.urdf import resolve
from strips_planner.sim.demo import build_tower
from strips_planner.sim.rig import Rig, demo_cell

UR5 = "package://example-robot-data/robots/ur_description/urdf/ur5_robot.urdf"
JOINTS = "shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3"


def finger(name, side, mimic=""):
    """Its joint closes as it goes up from 0, unlike the Panda's."""
    return f"""
    <link name="{name}">
      <collision><geometry><box size="0.02 0.01 0.08"/></geometry></collision>
    </link>
    <joint name="{name}_joint" type="prismatic">
      <parent link="tool0"/> <child link="{name}"/> {mimic}
      <origin xyz="0 {0.05 * side} 0.05"/> <axis xyz="0 {-side} 0"/>
      <limit lower="0" upper="0.045" effort="50" velocity="0.15"/>
    </joint>"""


GRIPPER = f"""
    {finger("finger", 1)} {finger("thumb", -1, '<mimic joint="finger_joint"/>')}
    <link name="tcp"/>
    <joint name="tcp_joint" type="fixed">
      <parent link="tool0"/> <child link="tcp"/> <origin xyz="0 0 0.08"/>
    </joint>"""


def test_two_ur5s_build_a_tower(tmp_path):
    urdf = tmp_path / "ur5.urdf"
    urdf.write_text(resolve(UR5).read_text().replace("</robot>", GRIPPER + "</robot>"))
    robot = Robot(
        urdf=str(urdf),
        joints=tuple(f"{joint}_joint" for joint in JOINTS),
        home=(-0.3, -1.9, 1.9, -1.571, -1.571, 0),
        tool="tcp",
        gripper=Gripper("finger_joint", open=0, closed=0.045, span=0.09, effort=30),
        acceleration=5,
        refuge=0.3,
        speed=0.5,
    )
    cell = demo_cell(4)
    cell = replace(cell, robots=dict.fromkeys(cell.robots, robot))
    rig = Rig(cell, seed=0, disturb=0)
    assert build_tower(cell, rig).code is Code.SUCCEEDED
    assert rig.tower_stands()
    assert rig.arm_contacts == 0
