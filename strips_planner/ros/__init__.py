"""Thin ROS 2 nodes around the state machines; the only importer of rclpy and of messages."""
