"""Which nodes make up a system, and how they are started."""
