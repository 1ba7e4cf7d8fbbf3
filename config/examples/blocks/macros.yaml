# For --advice. Any strategy can plan with these; the plan has their primitive steps.
macros:
  put: ["(pickup ?x)", "(stack ?x ?y)"]
  take-off: ["(unstack ?x ?y)", "(putdown ?x)"]
