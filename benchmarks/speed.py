"""Time from files to a first plan, beside Kairos and Fast Downward: `make bench`."""

import argparse
import math
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numbers_and_time
import recent
import site_problems
import two_arm_problems
from peers import (
    CAP,
    OURS,
    Problem,
    check,
    cold,
    fast_downward,
    kairos_plan,
    thirds,
    warm,
    write_problem,
)

from strips_planner import api

SLOW = 0.05
"""Problems on which Kairos needs this long are its slow ones."""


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
    names = f"{problem.stem.split('-')[0]}-domain.pddl", f"domain-{problem.name}", "domain.pddl"
    return next(path for path in map(problem.with_name, names) if path.exists())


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
    return geometric_mean([row.ours.steps / row.kairos.steps for row in both] or [math.nan])


def measure(name: str, tasks: list[Problem]) -> list[Row]:
    rows = [Row(ours(task), ours(task, "search"), kairos(task)) for task in tasks]
    describe(name, rows)
    return rows


def speedup(rows: list[Row]) -> float:
    return geometric_mean([row.kairos.seconds / row.ours.seconds for row in rows] or [math.nan])


def summary(rows: list[Row]) -> str:
    solved = [sum(each.steps is not None for each in column) for column in zip(*rows, strict=True)]
    slow = [row for row in rows if row.kairos.seconds >= SLOW]
    quick = [row for row in rows if row.kairos.seconds < SLOW]
    return (
        f"{solved[0]} of {len(rows)} (Kairos {solved[2]}); {total(rows):.1f} times in total, "
        f"{speedup(slow):.1f} on its {len(slow)} slow ones, {speedup(quick):.2f} on its "
        f"{len(quick)} quick ones; length {length(rows):.2f}"
    )


def total(rows: list[Row]) -> float:
    return sum(row.kairos.seconds for row in rows) / sum(row.ours.seconds for row in rows)


def speed(domains: dict[str, list[Problem]]) -> dict[str, str]:
    print(f"{'CPU seconds':26}   default      flat    Kairos  length  by the hierarchy")
    rows = {name: measure(name, tasks) for name, tasks in domains.items()}
    worst = min(rows, key=lambda name: total(rows[name]))
    tasks = [task for each in domains.values() for task in each]
    return {
        f"Warm, against Kairos, {name}": summary(part) for name, part in thirds(rows).items()
    } | {
        "The slowest domain": f"{worst}, {total(rows[worst]):.2f} times",
        "The cold command against lama-first": against_lama(tasks),
    }


def against_lama(tasks: list[Problem]) -> str:
    if (lama := fast_downward()) is None:
        return "not measured: fast-downward.py is not on the path"
    runs = [(cold([*lama, *task]), cold([*OURS, "plan", *task, "--improve", 0])) for task in tasks]
    ratios = [theirs.seconds / own.seconds for theirs, own in runs]
    solved = sum(theirs.succeeded for theirs, _ in runs)
    return f"{geometric_mean(ratios):.1f} times, least {min(ratios):.1f} (it solved {solved})"


def command(task: Problem, *options: object) -> str:
    run = cold([*OURS, "plan", *task, *options])
    return f"{run.seconds:.2f} s, {run.megabytes:.0f} MB" if run.succeeded else "not solved"


def large(folder: Path, astray: dict[str, list[Problem]]) -> dict[str, str]:
    """Cold commands. They come first, since a child's peak memory starts at this process's."""
    tasks = {f"Two arms, {n:,} blocks": two_arm(folder, n, 1) for n in (50, 100, 200, 1000)}
    for items in (5000, 50_000):
        problem = site_problems.fetching(items, 40, 1)
        tasks[f"One of {items:,} items"] = write_problem(
            folder, str(items), site_problems.STORES, problem
        )
    tasks |= {str(task): task for each in astray.values() for task in each}
    command(tasks["One of 5,000 items"])  # so that the bytecode is there
    return {
        f"{name}, first plan": command(task, "--improve", 0) for name, task in tasks.items()
    } | {"One of 5,000 items, by default": command(tasks["One of 5,000 items"])}


def main() -> None:
    about = "Each folder has a subfolder for each domain. One that is missing is left out."
    parser = argparse.ArgumentParser(description=__doc__, epilog=about)
    shared = Path("../shared/benchmarks")
    for option, default, purpose in (
        ("--ipc", [shared / "ipc"], "for speed"),
        ("--recent", [shared / "ipc-recent"], "for coverage and cost"),
        ("--numeric", [shared / "temporal", shared / "numeric"], "with time or numbers"),
        ("--astray", [shared.parent / "faults/search-goes-astray"], "to run as cold commands"),
    ):
        parser.add_argument(
            option, type=Path, nargs="*", default=default, metavar="FOLDER", help=purpose
        )
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="for two arms")
    args = parser.parse_args()

    def domains(folders: list[Path]) -> dict[str, list[Problem]]:
        found = [competition(folder.resolve()) for folder in folders if folder.is_dir()]
        return {name: tasks for each in found for name, tasks in each.items()}

    with tempfile.TemporaryDirectory() as folder:
        figures = large(Path(folder), domains(args.astray))
        arms = measure("two arms, 30 blocks", [two_arm(Path(folder), 30, s) for s in args.seeds])
    figures["Two arms, 30 blocks, against Kairos"] = f"{speedup(arms):.0f} times faster"
    for folders, part in (
        (args.ipc, speed),
        (args.recent, recent.measure),
        (args.numeric, numbers_and_time.measure),
    ):
        figures |= part(found) if (found := domains(folders)) else {}
    print()
    for name, figure in figures.items():
        print(f"{name:48} {figure}")


if __name__ == "__main__":
    main()
