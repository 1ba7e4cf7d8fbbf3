# The core nodes' settings for the demo cell. docs/ros.md lists every key.
monitor:
  performers:
    - {name: left, argument: left}
    - {name: right, argument: right}
  sensed: [on, ontable, clear, in, holding, handempty]
  # Simulations share busy machines, and their time waits for slow nodes. Real arms want far less.
  liveness_timeout: 8
  patience: 20
