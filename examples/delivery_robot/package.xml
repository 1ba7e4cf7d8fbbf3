<?xml version="1.0"?>
<package format="3">
  <name>delivery_robot</name>
  <version>0.1.0</version>
  <description>A robot that carries boxes between rooms.</description>
  <maintainer email="strips_planner@example.org">The strips_planner project</maintainer>
  <license>Apache-2.0</license>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>strips_planner</exec_depend>
  <test_depend>python3-pytest</test_depend>
  <export><build_type>ament_python</build_type></export>
</package>
