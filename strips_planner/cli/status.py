"""`strips-planner status`, and `pause`, `resume` and `cancel`, which print it after their order."""

import argparse
import json
import sys
from contextlib import closing

from strips_planner.cli.main import DONE
from strips_planner.cli.nodes import require_ros
from strips_planner.views.events import short_id
from strips_planner.views.status import status_dict, status_text
from strips_planner.views.text import printable


def main(args: argparse.Namespace) -> int:
    require_ros(args)
    from strips_planner.ros.clients.monitor_client import MonitorClient  # noqa: PLC0415 (needs ROS)

    with closing(MonitorClient(args.namespace, args.wait)) as client:
        canceled = client.cancel_goals(args.ids) if args.command == "cancel" else []
        if args.command in ("pause", "resume") and (warning := client.order(args.command)):
            print(printable(warning), file=sys.stderr)
        status, faults = client.status(), client.faults
    if args.json:
        extra = {"canceled": canceled} if args.command == "cancel" else {}
        print(json.dumps(status_dict(status, faults) | extra))
    else:
        for key in canceled:
            print("canceled", printable(short_id(key)))
        print(status_text(status, faults))
    return DONE
