"""`strips-planner watch`: print the status of running nodes, and then each event until Ctrl-C."""

import argparse
import json
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial

from strips_planner.cli.interruption import interruption
from strips_planner.cli.main import DONE
from strips_planner.cli.nodes import require_ros
from strips_planner.execution.events import Event
from strips_planner.views.events import describe
from strips_planner.views.status import status_dict, status_text


def main(args: argparse.Namespace) -> int:
    require_ros(args)
    from strips_planner.ros.clients.monitor_client import MonitorClient  # noqa: PLC0415 (needs ROS)

    start: list[float] = []

    def show(event: Event) -> None:
        start[:] = start or [event.time]
        line = describe(replace(event, time=event.time - start[0]), with_goal=True)
        print(json.dumps(event.to_dict()) if args.json else line, flush=True)

    with closing(MonitorClient(args.namespace, args.wait)) as client:
        now = client.status(), client.faults
        with interruption() as interrupted:
            print(json.dumps(status_dict(*now)) if args.json else status_text(*now), flush=True)
            client.watch(show, partial(print, file=sys.stderr), interrupted)
    return DONE
