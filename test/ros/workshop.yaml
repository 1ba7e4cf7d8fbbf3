monitor:
  performers:
    - {name: left, argument: left}
    - {name: right, argument: right}
  liveness_timeout: 4
  patience: 120    # long enough for a node to restart on a busy, emulated machine
  retry_delay: 0.1
planner:
  improve: 0
