"""`strips-planner check`: report the errors in PDDL files."""

import argparse
import sys
from contextlib import suppress

from strips_planner.cli.main import DONE
from strips_planner.model.errors import InputError
from strips_planner.pddl.reader import is_problem, read_domain, read_files


def main(args: argparse.Namespace) -> int:
    files, problem = [*args.domain, *filter(None, [args.problem])], None
    has_problem = len(files) > 1
    with suppress(InputError):  # reading it will say what is wrong, with the domain's errors
        has_problem = has_problem and is_problem(files[-1])
    if has_problem:
        problem = files.pop()
    task = None if problem is None else read_files(files, problem)
    domain = task.domain if task else read_domain(files)
    sizes = f"{len(domain.actions)} actions, {len(domain.predicates)} predicates"
    print(f"{', '.join(files)}: ok, {sizes}")
    if task:
        print(f"{problem}: ok, {len(task.objects)} objects, {len(task.facts)} facts")
    for error in () if task else domain.missing(domain.constants):
        print(f"warning, unless the problem declares it: {error}", file=sys.stderr)
    return DONE
