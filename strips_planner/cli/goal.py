"""`strips-planner goal`: send a goal to running nodes, and follow it to its end."""

import argparse
import json
import sys
from contextlib import closing

from strips_planner.cli.interruption import interruption
from strips_planner.cli.nodes import require_ros
from strips_planner.execution.events import ResultCode
from strips_planner.files.text import read_text
from strips_planner.model.errors import InputError
from strips_planner.views.events import exit_code, summary
from strips_planner.views.text import printable


def main(args: argparse.Namespace) -> int:
    require_ros(args)
    from strips_planner.ros.clients.follower import Follower  # noqa: PLC0415 (needs ROS)
    from strips_planner.views.live_view import LiveView  # noqa: PLC0415 (slow to import)

    plan = "" if args.plan is None else read_text(args.plan)
    if args.plan is not None and not plan.strip():  # the monitor would take it for no plan at all
        raise InputError(f"{args.plan}: the plan file is empty")
    options = {"mode": args.mode, "plan": plan, "partial": args.partial, "dry_run": args.dry_run}
    with closing(Follower(args.namespace, args.wait)) as follower:
        follower.find()
        with interruption() as interrupted, LiveView(quiet=args.json or args.dry_run) as view:
            result = follower.pursue(args.goal, view, interrupted, **options)
    events, found = view.events, follower.plans.get(result.goal_id, "")
    if args.json:
        seconds = events[-1].time - events[0].time if events else 0.0
        printed = summary(result.code, result.message, result.replans, seconds, events)
        printed |= {"id": result.goal_id, "unreached": result.unreached}
        print(json.dumps(printed | {"plan": found} if args.dry_run else printed))
    elif result.code is ResultCode.PLANNED:
        lines = [*found.splitlines(), *[f"; unreached: {each}" for each in result.unreached]]
        print(*map(printable, lines), sep="\n")
    elif args.dry_run:
        print(*map(printable, result.message.splitlines()), sep="\n", file=sys.stderr)
    return exit_code(result.code)
