"""`strips-planner check`: report the errors in PDDL files."""

import argparse

from strips_planner.cli.main import DONE
from strips_planner.pddl.reader import read_domain, read_files


def main(args: argparse.Namespace) -> int:
    task = None if args.problem is None else read_files(args.domain, args.problem)
    domain = task.domain if task else read_domain(args.domain)
    print(f"{args.domain}: ok, {len(domain.actions)} actions, {len(domain.predicates)} predicates")
    if task:
        print(f"{args.problem}: ok, {len(task.objects)} objects, {len(task.facts)} facts")
    return DONE
