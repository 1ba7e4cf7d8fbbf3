# Each hand is a performer of its own, and perception is late. The first try at lifting a fails,
# whichever hand makes it, and then the camera is out for four seconds.
domain: domain.pddl
problem: easy.pddl
monitor:
  performers:
    - {name: left, argument: left}
    - {name: right, argument: right}
latency: 0.25
disturbances:
  - fail: "(pickup a left)"
  - fail: "(pickup a right)"
  - after_steps: 2
    blind: true
    seconds: 4
