# Two Franka Pandas that face each other across a table. Metres, radians, seconds and newtons;
# the table top is z = 0.
domain: cell.pddl
skills:
  pick: [pickup, unstack]
  place: [putdown, stack]

robots:
  panda:
    urdf: package://example-robot-data/robots/panda_description/urdf/panda.urdf
    joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6,
             panda_joint7]
    home: [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
    tool: panda_hand_tcp    # a link between the fingertips: z points out, the fingers close along y
    speed: 0.8              # the share of the URDF's velocity limits that is used
    acceleration: 7         # of any joint; a URDF gives no limit
    refuge: 0.3             # with its tool this near its base, the arm is in nobody's way
    gripper: {joint: panda_finger_joint1, open: 0.04, closed: 0, span: 0.08, effort: 30}

arms:
  left: {robot: panda, base: [-0.55, 0, 0], yaw: 0, reaches: [left_zone, shared]}
  right: {robot: panda, base: [0.55, 0, 0], yaw: 3.14159, reaches: [right_zone, shared]}

spacing: 0.17               # between stacks: room for an open hand
zones:
  left_zone: {center: [-0.55, 0.44], size: [0.68, 0.2]}
  shared: {center: [0, 0], size: [0.2, 1.02]}
  right_zone: {center: [0.55, -0.44], size: [0.68, 0.2]}

cameras:                    # for perception:=camera
  front: {position: [0.45, -1.25, 1.05], target: [0.25, -0.1, 0.05]}
  back: {position: [-0.45, 1.25, 1.05], target: [-0.25, 0.1, 0.05]}

block_size: 0.04
blocks:
  a: {color: [0.85, 0.15, 0.15]}
  b: {color: [0.15, 0.65, 0.2]}
  c: {color: [0.15, 0.3, 0.9]}
  d: {color: [0.95, 0.85, 0.1]}
  e: {color: [0.8, 0.2, 0.8]}
  f: {color: [0.1, 0.8, 0.85]}
  g: {color: [0.95, 0.5, 0.1]}
  h: {color: [0.4, 0.15, 0.6]}
  i: {color: [0.6, 0.9, 0.2]}
  j: {color: [1, 0.6, 0.7]}
