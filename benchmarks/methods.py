"""Every classical method on the same problems, as a Markdown table of steps and search effort."""

import argparse

from strips_planner.model.errors import GaveUp, InputError, Unsolvable
from strips_planner.model.limits import Deadline
from strips_planner.model.task import Task
from strips_planner.pddl.reader import read_files
from strips_planner.shipped import CONFIG
from strips_planner.strategies import CLASSICAL, solve

PROBLEMS = {
    "Easy": "blocks/easy",
    "Sussman": "blocks/sussman",
    "Registers": "registers/swap",
    "Monkey": "monkey/bananas",
    "Delivery": "delivery/box",
    "8-puzzle": "eight-puzzle/five-moves",
    "Unsolvable 8-puzzle": "eight-puzzle/unsolvable",
}


def cell(strategy: str, task: Task, seconds: float) -> str:
    deadline = Deadline(seconds)
    try:
        solution = solve(strategy, task, deadline)
    except Unsolvable:
        return "proved"
    except (GaveUp, InputError):
        return "time limit" if deadline.passed() else "gives up"
    effort = solution.trace.effort
    return f"{len(solution.calls)}{f' ({effort:,})' if effort else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=10)
    seconds = parser.parse_args().time_limit
    paths = [CONFIG / "examples" / f"{name}.pddl" for name in PROBLEMS.values()]
    tasks = [read_files(path.with_name("domain.pddl"), path) for path in paths]
    print(f"| Strategy | {' | '.join(PROBLEMS)} |\n{'|---' * (len(tasks) + 1)}|")
    for strategy in ("search", *CLASSICAL):
        cells = [cell(strategy, task, seconds) for task in tasks]
        print(f"| `{strategy}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
