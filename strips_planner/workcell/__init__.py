"""A cell as the planner and the monitor see it: its facts, its performers, and its faults."""
