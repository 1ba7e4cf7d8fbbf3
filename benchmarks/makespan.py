"""Makespans beside Kairos's, with every plan validated: `make bench-makespan`."""

import argparse
import csv
import math
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean, mean
from typing import NamedTuple

import cell_problems
import site_problems
import two_arm_problems
from matplotlib.figure import Figure
from peers import CAP, Problem, check, kairos_plan, thirds, write_problem

from strips_planner import api
from strips_planner.shipped import CONFIG

BUDGET = 2.0
BUDGETS = 0, 0.02, 0.1, None, BUDGET
BEST_KNOWN = Path(__file__).with_name("two_arm_best_known.csv")
BEST_ROUTES = Path(__file__).with_name("routes_best_known.csv")


class Outcome(NamedTuple):
    makespan: float | None
    seconds: float


def ours(task: Problem, improve: float | None, time_limit: float = CAP) -> Outcome:
    start = time.process_time()
    plan = api.plan(*task, improve=improve, time_limit=time_limit).plan
    seconds = time.process_time() - start
    if plan:
        check(task, plan)
    return Outcome(plan and plan.makespan, seconds)


def kairos(task: Problem, seconds: float, anytime: bool) -> Outcome:
    start = time.process_time()
    plan = kairos_plan(task, seconds, anytime)
    return Outcome(plan and plan.makespan(), time.process_time() - start)


def two_arm(folder: Path, blocks: int, seed: int) -> Problem:
    instance = two_arm_problems.make_instance(blocks, seed)
    domain = two_arm_problems.domain_pddl(durative=True)
    problem = two_arm_problems.problem_pddl(instance, durative=True)
    return write_problem(folder, instance.name, domain, problem)


def cell(folder: Path, name: str, arms: int, seed: int) -> Problem:
    domain = (CONFIG / "examples" / name / "domain.pddl").read_text()
    problem = getattr(cell_problems, name)(4 * arms, arms, seed)
    return write_problem(folder, f"{name}-{arms}-{seed}", domain, problem)


def against_best_known(folder: Path) -> dict[str, list[tuple[float, float]]]:
    """Prints the table, and returns each planner's mean times and makespans."""
    rows = list(csv.DictReader(BEST_KNOWN.read_text().splitlines()))
    tasks = {two_arm(folder, int(r["blocks"]), int(r["seed"])): int(r["best_known"]) for r in rows}
    curves = defaultdict(list)
    print(f"{'Two-arm blocks':36} makespan / best known   solved   mean s   most s")

    def line(planner: str, setting: str, outcomes: list[Outcome]) -> None:
        pairs = zip(outcomes, tasks.values(), strict=True)
        solved = [(each.makespan / best, each.seconds) for each, best in pairs if each.makespan]
        ratios, times = zip(*solved, strict=True)
        curves[planner].append((mean(times), mean(ratios)))
        figures = f"{mean(ratios):21.3f} {len(solved):8} {mean(times):8.3f} {max(times):8.3f}"
        print(f"{f'{planner}, {setting}':36} {figures}", flush=True)

    for budget in BUDGETS:
        setting = "by default" if budget is None else f"--improve {budget:g}"
        line("strips_planner", setting, [ours(task, budget) for task in tasks])
    line("Kairos", f"first plan in {CAP:g} s", [kairos(task, CAP, False) for task in tasks])
    line("Kairos", f"best in {BUDGET:g} s", [kairos(task, BUDGET, True) for task in tasks])
    return curves


def routes(folder: Path) -> None:
    print(f"\n{'Rounds':36} makespan / best known  seconds   Kairos in {BUDGET:g} s")
    ratios = {}
    for row in csv.DictReader(BEST_ROUTES.read_text().splitlines()):
        stops, robots, seed, best = map(int, row.values())
        name, problem = f"{stops} stops, {robots} robots", site_problems.rounds(stops, robots, seed)
        task = write_problem(folder, name, site_problems.ROUNDS, problem)
        own, theirs = ours(task, None), kairos(task, BUDGET, True).makespan or math.nan
        ratios[name] = [own.makespan / best]
        print(
            f"{name:36} {own.makespan / best:21.3f} {own.seconds:8.2f} {theirs / best:15.2f}",
            flush=True,
        )
    for name, part in thirds(ratios).items():
        print(f"{f'Geometric mean, {name}':36} {geometric_mean(part):21.3f}")
    task = write_problem(folder, "carrying", site_problems.STORES, site_problems.carrying(340))
    check(task, plan := api.plan(*task).plan)
    print(f"Carrying 340 items with two hands: {len(plan.steps)} steps, where 1019 do")


def side_by_side(name: str, tasks: list[Problem]) -> None:
    pairs = [(ours(task, BUDGET, BUDGET), kairos(task, BUDGET, True)) for task in tasks]
    solved = [sum(bool(each.makespan) for each in column) for column in zip(*pairs, strict=True)]
    ratios = [k.makespan / own.makespan for own, k in pairs if own.makespan and k.makespan]
    figures = f"{geometric_mean(ratios):5.2f}, least {min(ratios):.2f}" if ratios else "none"
    print(f"{name:36} {figures:>21}   {solved[0]} and {solved[1]} of {len(tasks)}", flush=True)


def plot(curves: dict[str, list[tuple[float, float]]], path: Path) -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for planner, points in curves.items():
        axes.semilogx(*zip(*points, strict=True), "o-", label=planner)
    axes.set(xlabel="mean planning time (CPU seconds)", ylabel="makespan / best known")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(100, 10**6))
    parser.add_argument("--count", type=int, default=4, help="fresh problems of each kind")
    parser.add_argument("--plot", type=Path, help="an image file for makespan against time")
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        curves = against_best_known(folder)
        routes(folder)
        heading = f"From seed {args.seed}, {BUDGET:g} s each"
        print(f"\n{heading:36} {'Kairos / ours':>21}   solved by us and by Kairos")
        for blocks in (8, 20):
            side_by_side(f"{blocks} blocks, 2 arms", [two_arm(folder, blocks, s) for s in seeds])
        for kind in ("kitting", "tending"):
            for arms in (2, 3, 4):
                side_by_side(f"{kind}, {arms} arms", [cell(folder, kind, arms, s) for s in seeds])
    if args.plot:
        plot(curves, args.plot)


if __name__ == "__main__":
    main()
