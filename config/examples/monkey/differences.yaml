# For --advice. The table of GPS: the most important difference first, and what reduces each.
differences:
  has-bananas: [grasp]
  box-at: [push]
  at: [walk]
  on-box: [climb]
