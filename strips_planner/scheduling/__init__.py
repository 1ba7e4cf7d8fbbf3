"""Binding a plan's steps to arms, and improving the schedule."""
