# Two Pandas pass bars from hand to hand, over a wall that neither can work beyond.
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
  left: {robot: panda, base: [-0.55, 0, 0]}
  right: {robot: panda, base: [0.55, 0, 0], yaw: 3.14159}

obstacles:
  wall: {box: [0.02, 1.6, 0.4], position: [0, 0, 0.2]}

zones:
  inbox: {center: [-0.55, 0.45], size: [0.72, 0.22], spacing: 0.12}
  outbox: {center: [0.55, -0.45], size: [0.84, 0.22], spacing: 0.12}

parts:
  a: &bar {box: [0.03, 0.2, 0.03], mass: 0.08, color: [0.85, 0.15, 0.15], start: inbox}
  b: {<<: *bar, color: [0.15, 0.65, 0.2]}
  c: {<<: *bar, color: [0.15, 0.3, 0.9]}
  d: {<<: *bar, color: [0.95, 0.85, 0.1]}
  e: {<<: *bar, color: [0.8, 0.2, 0.8]}
  f: {<<: *bar, color: [0.1, 0.8, 0.85]}

goal: (and (at a outbox) (at b outbox) (at c outbox) (at d outbox) (at e outbox) (at f outbox))
