# For `strips-planner run`, and the simulator of `ros2 launch strips_planner rover.launch.py`.
domain: domain.pddl
problem: problem.pddl
monitor:
  performers:
    - {name: scout}
