"""Poses, solids, and the things that stand in a cell."""
