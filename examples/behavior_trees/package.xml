<?xml version="1.0"?>
<package format="3">
  <name>behavior_trees</name>
  <version>0.1.0</version>
  <description>BehaviorTree.CPP trees that perform steps, and one that sends goals.</description>
  <maintainer email="strips_planner@example.org">The strips_planner project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>action_msgs</depend>
  <depend>behaviortree_cpp</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_action</depend>
  <depend>strips_planner</depend>
  <exec_depend>launch_xml</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
