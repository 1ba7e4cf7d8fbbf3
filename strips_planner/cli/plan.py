"""`strips-planner plan`: find a plan and print it."""

import argparse
import json
import sys

from strips_planner import api
from strips_planner.cli.main import BAD_INPUT, DONE, FAILED, GAVE_UP
from strips_planner.cli.waiting import waiting
from strips_planner.model.plan import Status
from strips_planner.pddl.plan_file import plan_text
from strips_planner.planner import DEFAULT_TIME_LIMIT

EXIT_CODES = {
    Status.SOLVED: DONE,
    Status.UNSOLVABLE: FAILED,
    Status.INVALID_INPUT: BAD_INPUT,
    Status.GAVE_UP: GAVE_UP,
}


def main(args: argparse.Namespace) -> int:
    names = ("strategy", "improve", "time_limit", "criticality", "advice")
    options = {name: getattr(args, name) for name in names if getattr(args, name) is not None}
    with waiting("planning", options.get("time_limit", DEFAULT_TIME_LIMIT)) as say:
        result = api.plan(args.domain, args.problem, progress=say, **options)
    if args.json:
        print(json.dumps(result.to_dict()))
    elif (plan := result.plan) is None:
        print(result.message, file=sys.stderr)
    else:
        print(plan_text(plan), end="")
        size = f"{len(plan.steps)} steps, makespan {plan.makespan:g}, cost {plan.cost:g}"
        size += "" if result.metric is None else f", metric {result.metric:g}"
        print(f"; {size}, by {result.strategy}{result.message and f' ({result.message})'}")
    return EXIT_CODES[result.status]
