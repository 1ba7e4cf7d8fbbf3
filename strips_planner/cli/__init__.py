"""The `strips-planner` command: one module for each subcommand."""
