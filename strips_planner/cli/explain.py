"""`strips-planner explain`."""

import argparse
import sys

from strips_planner.classic import methods
from strips_planner.classic.advice import read_advice
from strips_planner.classic.workings import Workings
from strips_planner.cli.plan import EXIT_CODES
from strips_planner.model.errors import GaveUp, InputError, Unsolvable
from strips_planner.model.facts import show
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.pddl.reader import read_files
from strips_planner.planning.criticality import criticalities, read_criticality
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.flat import overlap_cannot_help
from strips_planner.planning.planner import DEFAULT_TIME_LIMIT, Planner
from strips_planner.views.dot import dot
from strips_planner.views.explanation import explanation, plan_sections


def main(args: argparse.Namespace) -> int:
    task = read_files(args.domain, args.problem)
    given = {} if args.criticality is None else read_criticality(args.criticality, task.domain)
    advice = None if args.advice is None else read_advice(args.advice, task.domain)
    strategy = "abstrips" if args.strategy is None else args.strategy
    seconds = DEFAULT_TIME_LIMIT if args.time_limit is None else args.time_limit
    if not seconds > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {seconds}")
    workings, deadline = Workings(), Deadline(seconds)
    try:
        if strategy == "abstrips" and not methods.handles(strategy, advice):
            result = _default(task, given, seconds, workings)
        else:
            solution = methods.solve(
                strategy, task, deadline, criticality=given, advice=advice, workings=workings
            )
            result = PlanResult(Status.SOLVED, plan=partial_order(task, solution.calls))
    except GaveUp as error:
        result = PlanResult(Status.GAVE_UP, str(error))
    except Unsolvable as error:
        proved = overlap_cannot_help(task, None, deadline)
        doubt = "" if proved else ", unless actions overlap"
        result = PlanResult(Status.UNSOLVABLE if proved else Status.GAVE_UP, f"{error}{doubt}")
    sections = workings.sections + (plan_sections(result.plan) if result.plan else [])
    print((dot if args.dot else explanation)(sections), end="", flush=True)
    if result.plan is None:
        print(result.message, file=sys.stderr)
    return EXIT_CODES[result.status]


def _default(task: Task, given: dict[str, int], seconds: float, workings: Workings) -> PlanResult:
    """The default pipeline up to its first plan."""
    ranks = sorted(criticalities(task, given).items(), key=lambda pair: (-pair[1], pair[0]))
    workings.section("Criticalities", [f"{name}: {rank}" for name, rank in ranks])
    result = Planner(given).plan(task, improve=0, time_limit=seconds)
    for level in result.levels:
        workings.section(f"Criticality {level.criticality}", map(show, level.steps))
    if result.plan and result.message:
        workings.section("Refinement", [result.message])
    return result
