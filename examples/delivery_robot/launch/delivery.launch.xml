<launch>
  <arg name="toy" default="false" description="Start a stand-in for Nav2."/>
  <let name="files" value="$(find-pkg-share delivery_robot)/config"/>
  <include file="$(find-pkg-share strips_planner)/launch/planner.launch.py">
    <arg name="domain" value="$(var files)/domain.pddl"/>
    <arg name="problem" value="$(var files)/problem.pddl"/>
    <arg name="config" value="$(var files)/nodes.yaml"/>
  </include>
  <set_parameter name="use_sim_time" value="$(var use_sim_time)"/>
  <node pkg="delivery_robot" exec="gripper" output="screen"/>
  <node pkg="strips_planner" exec="adapter" name="base" output="screen">
    <param name="domain" value="$(var files)/domain.pddl"/>
    <param name="config" value="$(var files)/base.yaml"/>
  </node>
  <node pkg="strips_planner" exec="sensors" output="screen">
    <param name="domain" value="$(var files)/domain.pddl"/>
    <param name="config" value="$(var files)/sensors.yaml"/>
  </node>
  <node pkg="delivery_robot" exec="toy_base" if="$(var toy)"/>
</launch>
