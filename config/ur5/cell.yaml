# Two UR5s that face each other across a table: a start for a cell of your own.
domain: ../cell.pddl
skills:
  pick: [pickup, unstack]
  place: [putdown, stack]

robots:
  ur5:
    urdf: package://example-robot-data/robots/ur_description/urdf/ur5_robot.urdf
    attachments: [gripper.urdf]
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint,
             wrist_3_joint]
    home: [-0.3, -1.9, 1.9, -1.571, -1.571, 0]
    tool: tcp
    speed: 0.5
    acceleration: 5
    gripper: {joint: finger_joint, open: 0, closed: 0.045, span: 0.09, effort: 30}

arms:
  west: {robot: ur5, base: [-0.6, 0, 0], yaw: 0}
  east: {robot: ur5, base: [0.6, 0, 0], yaw: 3.14159}

spacing: 0.17
zones:
  west_zone: {center: [-0.55, 0.44], size: [0.68, 0.2]}
  shared: {center: [0, 0], size: [0.2, 1.02]}
  east_zone: {center: [0.55, -0.44], size: [0.68, 0.2]}

cameras:
  front: {position: [0.45, -1.25, 1.05], target: [0.25, -0.1, 0.05]}
  back: {position: [-0.45, 1.25, 1.05], target: [-0.25, 0.1, 0.05]}

block_size: 0.04
blocks:
  a: {color: [0.85, 0.15, 0.15]}
  b: {color: [0.15, 0.65, 0.2]}
  c: {color: [0.15, 0.3, 0.9]}
  d: {color: [0.95, 0.85, 0.1]}
  e: {color: [0.8, 0.2, 0.8]}
