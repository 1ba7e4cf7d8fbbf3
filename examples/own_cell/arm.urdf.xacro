<?xml version="1.0"?>
<!-- A plain arm with six joints and a parallel gripper. It stands in for yours. -->
<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="length" default="0.3"/>
  <xacro:property name="length" value="$(arg length)"/>

  <xacro:macro name="rod" params="name long radius">
    <link name="${name}">
      <collision>
        <origin xyz="0 0 ${long / 2}"/>
        <geometry><cylinder radius="${radius}" length="${long}"/></geometry>
      </collision>
    </link>
  </xacro:macro>

  <xacro:macro name="segment" params="name parent at axis turn long radius">
    <xacro:rod name="${name}_link" long="${long}" radius="${radius}"/>
    <joint name="${name}" type="revolute">
      <parent link="${parent}_link"/>
      <child link="${name}_link"/>
      <origin xyz="0 0 ${at}"/>
      <axis xyz="${axis}"/>
      <limit lower="${-turn}" upper="${turn}" effort="40" velocity="3"/>
    </joint>
  </xacro:macro>

  <xacro:macro name="finger" params="name side *extra">
    <link name="${name}_link">
      <collision>
        <origin xyz="0 ${side * 0.005} 0.035"/>
        <geometry><box size="0.02 0.01 0.07"/></geometry>
      </collision>
    </link>
    <joint name="${name}" type="prismatic">
      <parent link="flange_link"/>
      <child link="${name}_link"/>
      <origin xyz="0 0 0.04"/>
      <axis xyz="0 ${side} 0"/>
      <limit lower="0" upper="0.04" effort="50" velocity="0.15"/>
      <xacro:insert_block name="extra"/>
    </joint>
  </xacro:macro>

  <xacro:rod name="base_link" long="0.1" radius="0.07"/>
  <xacro:segment name="waist" parent="base" at="0.1" axis="0 0 1" turn="3" long="0.1" radius="0.05"/>
  <xacro:segment name="shoulder" parent="waist" at="0.1" axis="0 1 0" turn="2" long="${length}" radius="0.04"/>
  <xacro:segment name="elbow" parent="shoulder" at="${length}" axis="0 1 0" turn="2.6" long="${length}" radius="0.035"/>
  <xacro:segment name="twist" parent="elbow" at="${length}" axis="0 0 1" turn="3.1" long="0.003" radius="0.035"/>
  <xacro:segment name="wrist" parent="twist" at="0.003" axis="0 1 0" turn="2.1" long="0.07" radius="0.03"/>
  <xacro:segment name="flange" parent="wrist" at="0.07" axis="0 0 1" turn="3.1" long="0.04" radius="0.05"/>
  <xacro:finger name="finger" side="1"><dynamics damping="0"/></xacro:finger>
  <xacro:finger name="thumb" side="-1"><mimic joint="finger"/></xacro:finger>

  <link name="tcp"/>
  <joint name="tcp_joint" type="fixed">
    <parent link="flange_link"/>
    <child link="tcp"/>
    <origin xyz="0 0 0.1"/>
  </joint>
</robot>
