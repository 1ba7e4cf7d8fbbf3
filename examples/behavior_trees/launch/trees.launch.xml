<launch>
  <let name="files" value="$(find-pkg-share behavior_trees)/config"/>
  <include file="$(find-pkg-share strips_planner)/launch/planner.launch.py">
    <arg name="domain" value="$(var files)/domain.pddl"/>
    <arg name="problem" value="$(var files)/problem.pddl"/>
    <arg name="config" value="$(var files)/nodes.yaml"/>
  </include>
  <node pkg="strips_planner" exec="adapter" name="trees" output="screen">
    <param name="domain" value="$(var files)/domain.pddl"/>
    <param name="config" value="$(var files)/trees.yaml"/>
  </node>
  <node pkg="behavior_trees" exec="tree_server" output="screen">
    <param name="trees" value="$(var files)/steps.xml"/>
  </node>
  <node pkg="behavior_trees" exec="mission" output="screen">
    <param name="tree" value="$(var files)/mission.xml"/>
  </node>
</launch>
