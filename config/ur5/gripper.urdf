<?xml version="1.0"?>
<!-- A plain parallel gripper for the UR5's flange. It closes as its joint goes up from 0. -->
<robot name="gripper">
  <link name="finger">
    <visual><geometry><box size="0.02 0.01 0.08"/></geometry></visual>
    <collision><geometry><box size="0.02 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="finger_joint" type="prismatic">
    <parent link="tool0"/>
    <child link="finger"/>
    <origin xyz="0 0.05 0.05"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.045" effort="50" velocity="0.15"/>
  </joint>

  <link name="thumb">
    <visual><geometry><box size="0.02 0.01 0.08"/></geometry></visual>
    <collision><geometry><box size="0.02 0.01 0.08"/></geometry></collision>
  </link>
  <joint name="thumb_joint" type="prismatic">
    <parent link="tool0"/>
    <child link="thumb"/>
    <origin xyz="0 -0.05 0.05"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.045" effort="50" velocity="0.15"/>
    <mimic joint="finger_joint"/>
  </joint>

  <link name="tcp"/>
  <joint name="tcp_joint" type="fixed">
    <parent link="tool0"/>
    <child link="tcp"/>
    <origin xyz="0 0 0.08"/>
  </joint>
</robot>
