"""Reading and checking PDDL, and reading and writing plan files."""
