robots:
  mine:
    urdf: arm.urdf.xacro
    arguments: {length: 0.35}
    joints: [waist, shoulder, elbow, twist, wrist, flange]
    home: [0, 0, 1.57, 0, 1.57, 0]
    tool: tcp
    speed: 0.5
    acceleration: 5
    gripper: {joint: finger, open: 0.04, closed: 0, span: 0.08, effort: 30}

arms:
  arm: {robot: mine, base: [0, 0, 0]}

obstacles:
  post: {cylinder: [0.06, 0.25], position: [0.42, 0, 0.125]}
  stand: {box: [0.15, 0.3, 0.1], position: [0.35, -0.3, 0.05]}

zones:
  bin: {center: [0.3, 0.35], size: [0.32, 0.32]}

places:
  jig1: {position: [0.35, -0.22, 0.1]}
  jig2: {position: [0.35, -0.38, 0.1]}

parts:
  a: &spacer {mesh: spacer.obj, scale: 0.001, mass: 0.1, start: bin}
  b: *spacer

goal: (and (at a jig1) (at b jig2))
