"""Temporal and numeric problems beside Kairos: coverage, time and metric. Part of `make bench`."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import kairos
from peers import Problem, kairos_plan, verdict, warm

from strips_planner import api
from strips_planner.model.plan import Plan
from strips_planner.pddl.plan_file import plan_text

CAP = 10.0


class Outcome(NamedTuple):
    seconds: float
    metric: float | None = None


class Row(NamedTuple):
    first: Outcome
    default: Outcome
    kairos: Outcome


def judged(task: Problem, plan: object) -> float:
    """The metric as Kairos's validator gives it, or the number of steps if there is none."""
    report = verdict(task, plan)
    if not report.valid:
        raise SystemExit(f"a plan for {task} is invalid: {report.diagnostics}")
    return report.metric if ":metric" in task.problem.read_text().lower() else len(plan.steps)


def passes_val(task: Problem, plan: Plan) -> bool | None:
    """VAL's verdict, or None if `Validate` is not on the path or cannot read the domain."""
    if not shutil.which("Validate"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "plan")).write_text(plan_text(plan))
        command = ["Validate", "-t", "0.0009", *task, path]
        output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return "Plan valid" in output if "Checking plan" in output else None


def ours(task: Problem, improve: float | None, verdicts: list[bool | None]) -> Outcome:
    result, seconds = warm(
        lambda: api.plan(*task, improve=improve, time_limit=CAP), 5 if improve == 0 else 1
    )
    if result.plan is None:
        return Outcome(CAP)
    verdicts.append(passes_val(task, result.plan))
    return Outcome(seconds, judged(task, kairos.parse_plan(plan_text(result.plan))))


def theirs(task: Problem) -> Outcome:
    plan, seconds = warm(lambda: kairos_plan(task, CAP))
    return Outcome(CAP) if plan is None else Outcome(seconds, judged(task, plan))


def describe(rows: list[Row]) -> tuple[str, str, str, str]:
    """How many each solved and, of those that both did, the seconds and the metric's ratios."""
    both = [row for row in rows if None not in (row.first.metric, row.kairos.metric)]
    solved = [
        sum(getattr(row, name).metric is not None for row in rows) for name in ("first", "kairos")
    ]
    times = [sum(getattr(row, name).seconds for row in both) for name in Row._fields]
    positive = [
        row for row in both if row.kairos.metric and row.first.metric and row.default.metric
    ]
    ratios = [
        geometric_mean(
            [getattr(row, name).metric / row.kairos.metric for row in positive] or [float("nan")]
        )
        for name in ("first", "default")
    ]
    return (
        f"{solved[0]} of {len(rows)} (Kairos: {solved[1]})",
        f"{times[0]:.2f} s, {times[1]:.2f} s by default (Kairos: {times[2]:.2f} s)",
        f"{ratios[0]:.2f}, {ratios[1]:.2f} by default",
        f"{len(positive)} of {len(both)}",
    )


def measure(domains: dict[str, list[Problem]]) -> dict[str, str]:
    rows: list[Row] = []
    verdicts: list[bool | None] = []
    for name, tasks in domains.items():
        for task in tasks:
            first = ours(task, 0, verdicts)
            default = first if first.metric is None else ours(task, None, verdicts)
            rows.append(Row(first, default, theirs(task)))
        print(f"{name:26}", *describe(rows[-len(tasks) :])[:3], sep="   ", flush=True)
    names = (
        "Temporal and numeric problems solved",
        "Their total time, where both solved them",
        "Metric against Kairos's first plan",
        "Problems in that mean, with no metric of 0",
    )
    judgement = "{} valid, {} not, {} unjudged".format(*map(verdicts.count, (True, False, None)))
    return dict(zip(names, describe(rows), strict=True)) | {"Our plans by VAL": judgement}
