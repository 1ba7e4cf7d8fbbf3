monitor:
  performers:
    - {name: doser, actions: [dose]}
    - {name: scale, actions: [weigh]}
  not_repeatable: [dose]
  liveness_timeout: 4
  patience: 120    # long enough for a node to restart on a busy, emulated machine
  max_wait: 600
  retry_delay: 0.1
planner:
  improve: 0
