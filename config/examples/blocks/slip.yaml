# After (stack b c), the hand lifts b again instead of a. Kernel 4 is then the highest true one,
# so the monitor repeats that step and goes on, with no replanning.
domain: domain.pddl
problem: sussman.pddl
disturbances:
  - after_steps: 4
    add: ["(holding b)", "(clear c)"]
    delete: ["(on b c)", "(clear b)", "(handempty)"]
