# Four Pandas sort the 24 parts that lie between them: red boxes to one side, blue cans to the other.
robots:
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
  north_west: {robot: panda, base: [-0.55, 0.56, 0], yaw: -1.5708}
  north_east: {robot: panda, base: [0.55, 0.56, 0], yaw: -1.5708}
  south_west: {robot: panda, base: [-0.55, -0.56, 0], yaw: 1.5708}
  south_east: {robot: panda, base: [0.55, -0.56, 0], yaw: 1.5708}

spacing: 0.13
zones:
  mixed: {center: [0, 0], size: [1.82, 0.39]}
  reds: {center: [0, 0.72], size: [0.52, 0.65]}
  blues: {center: [0, -0.72], size: [0.52, 0.65]}

parts:
  red1: &red {box: [0.04, 0.05, 0.04], color: [0.85, 0.15, 0.15], start: mixed}
  red2: *red
  red3: *red
  red4: *red
  red5: *red
  red6: *red
  red7: *red
  red8: *red
  red9: *red
  red10: *red
  red11: *red
  red12: *red
  blue1: &blue {cylinder: [0.045, 0.05], color: [0.15, 0.3, 0.9], start: mixed}
  blue2: *blue
  blue3: *blue
  blue4: *blue
  blue5: *blue
  blue6: *blue
  blue7: *blue
  blue8: *blue
  blue9: *blue
  blue10: *blue
  blue11: *blue
  blue12: *blue

goal: >
  (and (at red1 reds) (at red2 reds) (at red3 reds) (at red4 reds) (at red5 reds) (at red6 reds)
       (at red7 reds) (at red8 reds) (at red9 reds) (at red10 reds) (at red11 reds)
       (at red12 reds) (at blue1 blues) (at blue2 blues) (at blue3 blues) (at blue4 blues)
       (at blue5 blues) (at blue6 blues) (at blue7 blues) (at blue8 blues) (at blue9 blues)
       (at blue10 blues) (at blue11 blues) (at blue12 blues))
