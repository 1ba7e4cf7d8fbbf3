"""Bridges to other software: action servers, ros2_control, TF and detectors."""
