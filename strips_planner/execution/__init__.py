"""Triangle tables, kernels and the execution monitor."""
