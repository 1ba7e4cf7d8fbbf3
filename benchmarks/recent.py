"""Coverage and cost on recent competitions, beside Kairos and lama-first. Part of `make bench`."""

import math
import re
import resource
import subprocess
import tempfile
import time
from statistics import geometric_mean
from typing import NamedTuple

from peers import Problem, check, fast_downward, kairos_plan, limited, thirds

from strips_planner import api

CAP = 10
"""CPU seconds for each planner and problem. The clock may run for longer on a busy machine."""


class Outcome(NamedTuple):
    cost: float
    seconds: float
    improving: float = 0.0
    allowed: float = math.inf
    """The most that the default may spend on improving a plan of this makespan."""
    refined: bool = False


class Row(NamedTuple):
    ours: Outcome | None
    kairos: Outcome | None
    lama: Outcome | None

    @property
    def ratio(self) -> float | None:
        """Our cost against the better peer's."""
        costs = [each.cost for each in self[1:] if each]
        return self.ours.cost / min(costs) if self.ours and costs and min(costs) else None


def ours(task: Problem) -> Outcome | None:
    times = [time.process_time()]
    result = api.plan(
        *task, time_limit=10 * CAP, progress=lambda _: times.append(time.process_time())
    )
    end = time.process_time()
    if (plan := result.plan) is None:
        return None
    check(task, plan)
    allowed = min(2, max(0.3, plan.makespan / 20))
    return Outcome(
        plan.cost, end - times[0], end - times[-1], allowed, result.strategy == "abstrips"
    )


def kairos(task: Problem) -> Outcome | None:
    start = time.process_time()
    plan = kairos_plan(task, 10 * CAP)
    return plan and Outcome(plan.cost or len(plan.steps), time.process_time() - start)


def lama(task: Problem) -> Outcome | None:
    if (command := fast_downward()) is None:
        return None
    command = [*command, "--overall-time-limit", str(CAP), *task]
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    usage, cost = (
        resource.getrusage(resource.RUSAGE_CHILDREN),
        re.search(r"cost: (\d+)", run.stdout),
    )
    return cost and Outcome(int(cost[1]), usage.ru_utime + usage.ru_stime)


def ratio(rows: list[Row]) -> float:
    return geometric_mean([row.ratio for row in rows if row.ratio] or [math.nan])


def describe(rows: list[Row]) -> str:
    own, theirs, lamas = (sum(map(bool, column)) for column in zip(*rows, strict=True))
    refined = sum(row.ours.refined for row in rows if row.ours)
    peers = f"Kairos {theirs}, lama-first {lamas if fast_downward() else 'not on the path'}"
    return f"cost {ratio(rows):.2f}; {own} of {len(rows)}, {refined} by the hierarchy ({peers})"


def measure(domains: dict[str, list[Problem]]) -> dict[str, str]:
    rows = {}
    for name, tasks in domains.items():
        rows[name] = [
            Row(*[limited(CAP, each, task) for each in (ours, kairos, lama)]) for task in tasks
        ]
        print(f"{name:30} {describe(rows[name])}", flush=True)
    worst = max(
        (name for name in rows if not math.isnan(ratio(rows[name]))), key=lambda n: ratio(rows[n])
    )
    solved = [row.ours for each in rows.values() for row in each if row.ours]
    longest = max(each.improving for each in solved)
    share = max(each.improving / each.allowed for each in solved)
    return {
        f"Recent competitions, {name}": describe(part) for name, part in thirds(rows).items()
    } | {
        "The dearest domain": f"{worst}, {ratio(rows[worst]):.2f}",
        "Time spent improving": f"at most {longest:.2f} s, and {share:.2f} of what is allowed",
    }
