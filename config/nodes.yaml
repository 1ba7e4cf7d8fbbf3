# The core nodes' settings for the demo cell. docs/ros.md lists every key.
monitor:
  performers:
    - {name: left, argument: left}
    - {name: right, argument: right}
  sensed: [on, ontable, clear, in, holding, handempty]
  # Lenient, for a simulation on a busy or emulated machine. Real arms want the defaults, or less.
  liveness_timeout: 8
  max_age: 5
  patience: 20
