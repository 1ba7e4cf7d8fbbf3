# How arms.launch.py drives ros2_control. These are the defaults; docs/hardware.md explains them.
speed: 0.25             # the share of the cell file's speed and acceleration
latency: 0.1            # the most seconds that a trajectory takes to reach its controller
path_tolerance: 0.03    # radians, for any joint; lowered if the cell has no room for so much
goal_tolerance: 0.004
goal_time: 0.5          # seconds

# arms:
#   left:
#     trajectory: left_arm_controller/follow_joint_trajectory
#     gripper: left_gripper_controller/gripper_cmd
#     gripper_type: parallel_gripper_command    # or the older gripper_command
