# For --advice. ABSTRIPS puts these conditions off for one level after the action enters the plan.
postponed:
  pickup: [handempty]
  unstack: [handempty]
  stack: [holding]
