monitor:
  performers:
    - {name: base, actions: [move]}
    - {name: gripper, actions: [pick, place]}
  sensed: [robot-in]
