"""Time from files to a first plan, beside Kairos and Fast Downward: `make bench`."""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numbers_and_time
import two_arm_problems
from peers import CAP, OURS, Problem, check, cold, fast_downward, kairos_plan, warm, write_problem

from strips_planner import api

SLOW = 0.05
"""Problems on which Kairos needs this long count towards the geometric mean."""


class Outcome(NamedTuple):
    seconds: float
    steps: int | None = None
    strategy: str = ""


class Row(NamedTuple):
    ours: Outcome
    flat: Outcome
    kairos: Outcome


def ours(task: Problem, strategy: str = "abstrips") -> Outcome:
    result, seconds = warm(lambda: api.plan(*task, strategy=strategy, improve=0, time_limit=CAP))
    if result.plan is None:
        return Outcome(CAP)
    check(task, result.plan)
    return Outcome(seconds, len(result.plan.steps), result.strategy)


def kairos(task: Problem) -> Outcome:
    plan, seconds = warm(lambda: kairos_plan(task))
    return Outcome(CAP) if plan is None else Outcome(seconds, len(plan.steps))


def competition(folder: Path) -> dict[str, list[Problem]]:
    """Each subfolder has its problems and `domain.pddl`, or a domain for each problem."""
    domains = {}
    for files in (sorted(each.glob("*.pddl")) for each in sorted(folder.iterdir())):
        if problems := [file for file in files if "domain" not in file.name]:
            domains[files[0].parent.name] = [Problem(_domain(each), each) for each in problems]
    return domains


def _domain(problem: Path) -> Path:
    own = problem.with_name(f"{problem.stem.split('-')[0]}-domain.pddl")
    return own if own.exists() else problem.with_name("domain.pddl")


def two_arm(folder: Path, blocks: int, seed: int) -> Problem:
    instance = two_arm_problems.make_instance(blocks, seed)
    domain = two_arm_problems.domain_pddl(durative=False)
    problem = two_arm_problems.problem_pddl(instance, durative=False)
    return write_problem(folder, instance.name, domain, problem)


def describe(name: str, rows: list[Row]) -> None:
    times = [sum(outcome.seconds for outcome in column) for column in zip(*rows, strict=True)]
    refined = sum(row.ours.strategy == "abstrips" for row in rows)
    cells = " ".join(f"{seconds:9.3f}" for seconds in times)
    print(f"{name:26} {cells} {length(rows):7.2f} {refined:5} of {len(rows)}", flush=True)


def length(rows: list[Row]) -> float:
    both = [row for row in rows if row.ours.steps and row.kairos.steps]
    return geometric_mean([row.ours.steps / row.kairos.steps for row in both] or [float("nan")])


def measure(name: str, tasks: list[Problem]) -> list[Row]:
    rows = [Row(ours(task), ours(task, "search"), kairos(task)) for task in tasks]
    describe(name, rows)
    return rows


def speedup(rows: list[Row]) -> float:
    return geometric_mean([row.kairos.seconds / row.ours.seconds for row in rows])


def summary(rows: list[Row], tasks: list[Problem]) -> dict[str, str]:
    solved = [sum(each.steps is not None for each in column) for column in zip(*rows, strict=True)]
    total = sum(row.kairos.seconds for row in rows) / sum(row.ours.seconds for row in rows)
    slow = [row for row in rows if row.kairos.seconds >= SLOW] or rows
    return {
        "Competition problems solved": f"{solved[0]} of {len(rows)} (Kairos: {solved[2]})",
        "Warm, against Kairos, total time": f"{total:.1f} times faster",
        f"The same, geometric mean of its {len(slow)} slow ones": f"{speedup(slow):.1f} times",
        "The same, geometric mean of all": f"{speedup(rows):.1f} times",
        "Plan length against Kairos": f"{length(rows):.2f}",
        "The cold command against lama-first": against_lama(tasks),
    }


def against_lama(tasks: list[Problem]) -> str:
    if (lama := fast_downward()) is None:
        return "not measured: fast-downward.py is not on the path"
    runs = [(cold([*lama, *task]), cold([*OURS, "plan", *task, "--improve", 0])) for task in tasks]
    ratios = [theirs.seconds / own.seconds for theirs, own in runs]
    solved = sum(theirs.succeeded for theirs, _ in runs)
    return f"{geometric_mean(ratios):.1f} times, least {min(ratios):.1f} (it solved {solved})"


def large(task: Problem) -> str:
    run = cold([*OURS, "plan", *task, "--improve", 0])
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" if run.succeeded else "not solved"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    about = "a folder of competition domains, each a subfolder with domain.pddl and problems"
    parser.add_argument("--ipc", type=Path, default="../shared/benchmarks/ipc", help=about)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="for two arms")
    about = "folders of temporal or numeric domains, laid out likewise"
    shared = [Path("../shared/benchmarks", kind) for kind in ("temporal", "numeric")]
    parser.add_argument("--numeric", type=Path, nargs="*", default=shared, help=about)
    args = parser.parse_args()
    domains = competition(args.ipc.resolve()) if args.ipc.is_dir() else {}
    figures = {} if domains else {"Competition problems": f"none in {args.ipc}; give --ipc"}
    with tempfile.TemporaryDirectory() as folder:
        # First, since a child's peak memory starts at this process's.
        for blocks in (50, 100, 200):
            task = two_arm(Path(folder), blocks, args.seeds[0])
            figures[f"Two arms, {blocks} blocks, the cold command"] = large(task)
        print(f"{'CPU seconds':26}   default      flat    Kairos  length  by the hierarchy")
        rows = [row for name, tasks in domains.items() for row in measure(name, tasks)]
        arms = measure("two arms, 30 blocks", [two_arm(Path(folder), 30, s) for s in args.seeds])
    figures["Two arms, 30 blocks, against Kairos"] = f"{speedup(arms):.0f} times faster"
    if domains:
        figures = summary(rows, [task for tasks in domains.values() for task in tasks]) | figures
    folders = [folder.resolve() for folder in args.numeric if folder.is_dir()]
    if rich := {name: tasks for each in folders for name, tasks in competition(each).items()}:
        figures |= numbers_and_time.measure(rich)
    print()
    for name, figure in figures.items():
        print(f"{name:48} {figure}")


if __name__ == "__main__":
    main()
