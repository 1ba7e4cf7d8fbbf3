"""`strips-planner explain`: show how a method reaches its plan."""

import argparse
import sys

from strips_planner.api import configured_planner
from strips_planner.classic.trace import Trace
from strips_planner.cli.plan import EXIT_CODES
from strips_planner.model.errors import InputError
from strips_planner.model.plan import Status
from strips_planner.pddl.reader import read_files
from strips_planner.planner import DEFAULT_TIME_LIMIT
from strips_planner.views.dot import dot
from strips_planner.views.explanation import explanation, plan_sections


def main(args: argparse.Namespace) -> int:
    task, trace = read_files(args.domain, args.problem), Trace()
    planner = configured_planner(task.domain, args.criticality, args.advice)
    strategy = "abstrips" if args.strategy is None else args.strategy
    seconds = DEFAULT_TIME_LIMIT if args.time_limit is None else args.time_limit
    result = planner.explain(task, strategy, seconds, trace)
    if result.status is Status.INVALID_INPUT:
        raise InputError(result.message)
    sections = trace.sections + (plan_sections(result.plan) if result.plan else [])
    print((dot if args.dot else explanation)(sections), end="", flush=True)
    if result.plan is None:
        print(result.message, file=sys.stderr)
    return EXIT_CODES[result.status]
