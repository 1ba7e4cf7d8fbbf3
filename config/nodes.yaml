# The core nodes' settings for the demo. docs/ros.md lists every key. The performers and the sensed
# predicates come from the cell file.
monitor:
  # Lenient, for a simulation on a busy or emulated machine. Real arms want the defaults, or less.
  liveness_timeout: 8
  max_age: 5
  patience: 20
