"""What outlasts a crash of every node: the beliefs and the goals, in one SQLite file."""
