"""Clients of running nodes, for commands and tests."""
