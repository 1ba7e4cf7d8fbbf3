"""The symbolic simulator, which runs any PDDL domain."""
