"""Reading, checking and grounding PDDL."""
