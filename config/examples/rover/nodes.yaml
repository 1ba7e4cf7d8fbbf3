monitor:
  performers:
    - {name: scout}
  sensed: [at, charge]
  # Lenient, for a simulation on a busy or emulated machine.
  liveness_timeout: 8
  max_age: 5
  patience: 20
planner:
  improve: 0  # one rover leaves no schedule to shorten
