# Two Pandas side by side empty a shelf onto a tray. No grasp from above fits, and two of the boxes
# stand behind others that are not wanted.
robots:
  panda:
    urdf: package://example-robot-data/robots/panda_description/urdf/panda.urdf
    joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6,
             panda_joint7]
    home: [0, -0.785, 0, -2.356, 0, 1.571, 0.785]
    tool: panda_hand_tcp
    speed: 0.8
    acceleration: 7
    gripper: {joint: panda_finger_joint1, open: 0.04, closed: 0, span: 0.065, effort: 30}

arms:
  left: {robot: panda, base: [0, 0.35, 0]}
  right: {robot: panda, base: [0, -0.35, 0]}

obstacles:
  low_board: &board {box: [0.3, 1.2, 0.02], position: [0.7, 0, 0.35], color: [0.78, 0.66, 0.48]}
  high_board: {<<: *board, position: [0.7, 0, 0.63]}
  top_board: {<<: *board, position: [0.7, 0, 0.91]}
  left_side: &upright {<<: *board, box: [0.3, 0.02, 0.92], position: [0.7, 0.61, 0.46]}
  right_side: {<<: *upright, position: [0.7, -0.61, 0.46]}
  left_divider: &divider {<<: *board, box: [0.3, 0.02, 0.54], position: [0.7, 0.2, 0.63]}
  right_divider: {<<: *divider, position: [0.7, -0.2, 0.63]}
  back: {<<: *board, box: [0.02, 1.24, 0.92], position: [0.86, 0, 0.46]}

places:
  low_left: {position: [0.6, 0.4, 0.36]}
  low_middle1: {position: [0.6, 0.065, 0.36]}
  low_middle2: {position: [0.6, -0.065, 0.36]}
  low_right: {position: [0.6, -0.4, 0.36]}
  high_left1: {position: [0.6, 0.465, 0.64]}
  high_left2: {position: [0.6, 0.335, 0.64]}
  high_middle1: {position: [0.6, 0.065, 0.64]}
  high_middle2: {position: [0.6, -0.065, 0.64]}
  high_right1: {position: [0.6, -0.335, 0.64]}
  high_right2: {position: [0.6, -0.465, 0.64]}
  back_left: {position: [0.7, 0.4, 0.36]}
  back_right: {position: [0.7, -0.4, 0.36]}

zones:
  tray: {center: [0.3, 0], size: [0.3, 0.9], spacing: 0.15}

parts:
  a: &front
    box: [0.05, 0.05, 0.12]
    mass: 0.1
    color: [0.85, 0.15, 0.15]
    start: [low_middle1, low_middle2, high_left1, high_left2, high_middle1, high_middle2,
            high_right1, high_right2]
  b: {<<: *front, color: [0.15, 0.65, 0.2]}
  c: {<<: *front, color: [0.15, 0.3, 0.9]}
  d: {<<: *front, color: [0.95, 0.85, 0.1]}
  e: {<<: *front, color: [0.8, 0.2, 0.8]}
  f: {<<: *front, color: [0.1, 0.8, 0.85]}
  g: {<<: *front, color: [0.95, 0.5, 0.1], start: [back_left, back_right]}
  h: {<<: *front, color: [0.4, 0.15, 0.6], start: [back_left, back_right]}
  x: &spare {<<: *front, color: [0.35, 0.35, 0.35], start: [low_left, low_right]}
  y: *spare

goal: >
  (and (at a tray) (at b tray) (at c tray) (at d tray) (at e tray) (at f tray) (at g tray)
       (at h tray) (not (at x tray)) (not (at y tray)) (handempty left) (handempty right))
