"""`strips-planner validate`: judge a plan file."""

import argparse

from strips_planner.cli.main import DONE, FAILED
from strips_planner.model.errors import InvalidPlan
from strips_planner.pddl.plan_file import read_plan
from strips_planner.pddl.reader import read_files
from strips_planner.planning.validation import validate


def main(args: argparse.Namespace) -> int:
    task, plan = read_files(args.domain, args.problem), read_plan(args.plan)
    try:
        validate(task, plan)
    except InvalidPlan as error:
        print(f"invalid: {error}")
        return FAILED
    print(f"valid: {len(plan.steps)} steps")
    return DONE
