"""States, heuristics and best-first search: the compiled part of the planner."""
