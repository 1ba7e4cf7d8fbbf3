"""Criticalities, ABSTRIPS, DCOMP and validation."""
