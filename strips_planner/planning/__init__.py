"""Criticalities, ABSTRIPS, DCOMP, arm scheduling and validation."""
