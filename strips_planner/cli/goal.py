"""`strips-planner goal`: send a goal to running nodes, and follow it to its end."""

import argparse
import json
from contextlib import closing

from strips_planner.cli.interruption import interruption
from strips_planner.cli.nodes import require_ros
from strips_planner.views.events import exit_code, summary


def main(args: argparse.Namespace) -> int:
    require_ros(args)
    from strips_planner.ros.clients.follower import Follower  # noqa: PLC0415 (needs ROS)
    from strips_planner.views.live_view import LiveView  # noqa: PLC0415 (slow to import)

    with closing(Follower(args.namespace)) as follower:
        follower.find(args.wait)
        with interruption() as interrupted, LiveView(quiet=args.json) as view:
            result = follower.pursue(args.goal, view, interrupted)
    if args.json:
        events = view.events
        seconds = events[-1].time - events[0].time
        print(json.dumps(summary(result.code, result.message, result.replans, seconds, events)))
    return exit_code(result.code)
