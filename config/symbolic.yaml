# The demo cell without physics, for `ros2 launch strips_planner demo.launch.py sim:=symbolic`.
domain: cell.pddl
problem: tower.pddl
monitor:
  performers:
    - {name: left, argument: left}
    - {name: right, argument: right}
