cmake_minimum_required(VERSION 3.20)
project(behavior_trees)

find_package(ament_cmake REQUIRED)
find_package(behaviortree_cpp REQUIRED)
find_package(rclcpp_action REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(strips_planner REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} action/RunTree.action)
rosidl_get_typesupport_target(run_tree ${PROJECT_NAME} rosidl_typesupport_cpp)

add_executable(tree_server src/tree_server.cpp)
target_link_libraries(tree_server
  behaviortree_cpp::behaviortree_cpp rclcpp_action::rclcpp_action ${run_tree})

add_executable(mission src/mission.cpp)
target_link_libraries(mission
  behaviortree_cpp::behaviortree_cpp rclcpp_action::rclcpp_action
  strips_planner::strips_planner__rosidl_typesupport_cpp)

install(TARGETS tree_server mission DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})
ament_package()
