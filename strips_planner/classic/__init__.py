"""The classical methods of the STRIPS family, each with a trace of its search."""
