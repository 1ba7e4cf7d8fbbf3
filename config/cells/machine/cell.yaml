# A UR5 loads a machine, and a Panda unloads it. The fixture is under a roof.
additions: [machining.pddl]
machines:
  lathe: [machine]

robots:
  ur5:
    urdf: package://example-robot-data/robots/ur_description/urdf/ur5_robot.urdf
    attachments: [../../ur5/gripper.urdf]
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint,
             wrist_3_joint]
    home: [-0.3, -1.9, 1.9, -1.571, -1.571, 0]
    tool: tcp
    speed: 0.5
    acceleration: 5
    gripper: {joint: finger_joint, open: 0, closed: 0.045, span: 0.09, effort: 30}
  panda:
    urdf: package://example-robot-data/robots/panda_description/urdf/panda.urdf
    joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6,
             panda_joint7]
    home: [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
    tool: panda_hand_tcp
    speed: 0.8
    acceleration: 7
    gripper: {joint: panda_finger_joint1, open: 0.04, closed: 0, span: 0.08, effort: 30}

arms:
  loader: {robot: ur5, base: [-0.05, 0.45, 0]}
  unloader: {robot: panda, base: [0, -0.4, 0]}

obstacles:
  enclosure: {mesh: enclosure.obj, position: [0.7, 0, 0], color: [0.55, 0.65, 0.72]}
  chuck: {cylinder: [0.08, 0.12], position: [0.6, 0, 0.21], color: [0.3, 0.3, 0.33]}

places:
  fixture: {position: [0.6, 0, 0.27]}

zones:
  raw: {center: [0.15, 0.9], size: [0.42, 0.28], spacing: 0.14}
  done: {center: [0.15, -0.85], size: [0.56, 0.28], spacing: 0.14}

parts:
  a: &blank {mesh: blank.obj, scale: 0.001, mass: 0.25, color: [0.85, 0.15, 0.15], start: raw}
  b: {<<: *blank, color: [0.15, 0.65, 0.2]}
  c: {<<: *blank, color: [0.15, 0.3, 0.9]}
  d: {<<: *blank, color: [0.95, 0.85, 0.1]}
  e: {<<: *blank, color: [0.8, 0.2, 0.8]}
  f: {<<: *blank, color: [0.1, 0.8, 0.85]}

goal: >
  (and (machined a) (machined b) (machined c) (machined d) (machined e) (machined f)
       (at a done) (at b done) (at c done) (at d done) (at e done) (at f done))
