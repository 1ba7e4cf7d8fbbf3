frame: map
objects:
  robot: {frame: base_link}
regions:
  a: {type: room, center: [0, 0], size: [2, 2]}
  b: {type: room, center: [2, 0], size: [2, 2]}
  c: {type: room, center: [4, 0], size: [2, 2]}
predicates:
  robot-in: {relation: in_region, subject: robot, hysteresis: 0.1}
