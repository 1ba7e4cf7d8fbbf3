"""What the commands that talk to running nodes share."""

import argparse
import json
from importlib import import_module

from strips_planner.model.errors import InputError


def missing_ros() -> str:
    """Why ROS cannot be used here; empty if it can."""
    try:
        import_module("rclpy")
        import_module("strips_planner.msg")
    except ImportError as error:
        return str(error)
    return ""


def require_ros(args: argparse.Namespace) -> None:
    if not args.wait >= 0:
        raise InputError(f"--wait must be 0 or more seconds, not {args.wait}")
    try:
        json.dumps(vars(args), ensure_ascii=False).encode()
    except UnicodeError:
        raise InputError("an argument is not UTF-8 text") from None
    if reason := missing_ros():
        raise InputError(
            f"'{args.command}' talks to ROS nodes, and there is no ROS here ({reason}). Source the "
            "workspace in which strips_planner was built, and leave the checkout's own folder. "
            "'run' and 'demo' need no ROS."
        )
