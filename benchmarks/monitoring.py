"""The monitor's figures, on the symbolic simulator: `python benchmarks/monitoring.py`."""

import argparse
import gc
import random
import statistics
import sys
import time
import tracemalloc
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

from strips_planner.execution.agenda_search import AgendaSearch, Location
from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Input, Now, Output, PlanRequest
from strips_planner.execution.plan_tracker import PlanTracker
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.execution.triangle_table import TriangleTable
from strips_planner.files.yaml_reader import Name
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import all_of, literals
from strips_planner.model.numbers import Values
from strips_planner.model.plan import PlanResult
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.transition import apply
from strips_planner.model.world import StepCommand
from strips_planner.pddl.reader import parse_domain, read_domain
from strips_planner.planner import Planner
from strips_planner.shipped import CONFIG
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.loop import Loop, run
from strips_planner.sim.robot import Report
from strips_planner.sim.symbolic.robot import SymbolicRobot

DOMAIN = read_domain(CONFIG / "examples/two-hands/domain.pddl")
ARMS = ("left", "right")
SETTINGS = MonitorSettings(
    tuple(Performer(arm, argument=Name(arm)) for arm in ARMS), tuple(map(Name, DOMAIN.predicates))
)
KINDS = ("failed", "in vain", "dropped", "knocked off", "mistaken", "helped", "occluded")


def arrangement(blocks: list[str], rng: random.Random) -> set[Fact]:
    """Random towers, about three blocks high."""
    order = rng.sample(blocks, len(blocks))
    pairs = [(top, base) for base, top in pairwise(order) if rng.random() < 2 / 3]
    return (
        {("on", *pair) for pair in pairs}
        | {("ontable", block) for block in set(blocks) - {top for top, _ in pairs}}
        | {("clear", block) for block in set(blocks) - {base for _, base in pairs}}
    )


def random_task(size: int, rng: random.Random) -> Task:
    blocks = [f"b{number}" for number in range(size)]
    objects = dict.fromkeys(blocks, "block") | dict.fromkeys(ARMS, "hand")
    facts = arrangement(blocks, rng) | {("handempty", arm) for arm in ARMS}
    goal = [Literal(fact) for fact in sorted(arrangement(blocks, rng)) if fact[0] != "clear"]
    return Task(DOMAIN, objects, frozenset(facts), all_of(goal))


class UnluckyRobot(SymbolicRobot):
    """Suffers each of `kinds` once, at a random moment. Every goal stays reachable."""

    def __init__(self, task: Task, kinds: list[str], rng: random.Random) -> None:
        super().__init__(
            task, ARMS, latency=rng.choice([0, 0.3]), jitter=0.3, seed=rng.getrandbits(32)
        )
        self.suffered = 0
        self._rng = rng
        self._misfortunes = [(rng.uniform(0, len(task.objects) - 2), kind) for kind in kinds]

    def advance(self) -> list[Report]:
        for moment, kind in list(self._misfortunes):
            if self._jobs and moment <= self.time and (options := list(self._options(kind))):
                self._misfortunes.remove((moment, kind))
                self.disturb(self._rng.choice(options))
                self.suffered += 1
        return super().advance()

    def _options(self, kind: str) -> Iterator[Disturbance]:
        facts = sorted(self.world.task.facts)
        calls = [job.begun.call for job in self._jobs.values()]
        grasps = [call for call in calls if call[0] in ("pickup", "unstack")]
        tops = [
            fact for fact in facts if fact[0] in ("on", "ontable") and ("clear", fact[1]) in facts
        ]
        match kind:
            case "failed":
                yield from (Disturbance(fail=call) for call in calls)
            case "in vain":
                yield from (Disturbance(in_vain=call) for call in grasps)
            case "dropped":
                yield from (self._doing(("putdown", *f[1:])) for f in facts if f[0] == "holding")
            case "knocked off":
                yield from (move(top, ("ontable", top[1])) for top in tops if top[0] == "on")
            case "mistaken":
                for *_, arm in (call for call in grasps if ("handempty", call[-1]) in facts):
                    for top in (top for top in tops if all(top[1] != call[1] for call in grasps)):
                        yield self._doing(
                            ("unstack" if top[0] == "on" else "pickup", *top[1:], arm)
                        )
            case "helped":
                places = {fact[1]: fact for fact, _ in literals(self.world.task.goal)}
                for top in (top for top in tops if top != places[top[1]]):
                    place = places[top[1]]
                    if all(
                        ("clear", base) in facts and places[base] in facts for base in place[2:]
                    ):
                        yield move(top, place)
            case "occluded":
                yield from (Disturbance(hide=frozenset(top[1:2]), seconds=2) for top in tops)

    def _doing(self, call: Fact) -> Disturbance:
        before = State.of(self.world.task)
        after = apply(before, call)[1]
        return Disturbance(add=after.facts - before.facts, delete=before.facts - after.facts)


def move(old: Fact, new: Fact) -> Disturbance:
    """Move a block from one `on` or `ontable` fact to another."""
    add = frozenset([new, *(("clear", base) for base in old[2:])])
    return Disturbance(add=add, delete=frozenset([old, *(("clear", base) for base in new[2:])]))


class FirstPlanLoop(Loop):
    """Takes the first plan, so that a run does not depend on the machine's speed."""

    calls = 0

    def plan(self, request: PlanRequest) -> PlanResult:
        self.calls += 1
        return self._planner.plan(request.task, improve=0, time_limit=3600, avoid=request.avoid)

    def achieve(self, task: Task) -> GoalResult | None:
        """None stands for a hang."""
        inputs = [Achieve("goal", str(task.goal))]
        for _ in range(100_000):
            for output in self.turn(*inputs):
                if isinstance(output, GoalResult):
                    return output
            inputs = []
        return None


class Baseline(AgendaSearch):
    """Gives up the plan as soon as the kernel that it expected is not the highest true one."""

    def find(self, false: int, values: Values, due: Set[int]) -> Location | None:
        cut = self.kernels.highest(false)
        return Location(cut, True) if cut and set(cut.steps) == due else None


class CutsOnly(AgendaSearch):
    """The monitor without its shortcuts."""

    def find(self, false: int, values: Values, due: Set[int]) -> Location | None:
        cut = self.kernels.highest(false)
        return cut and Location(cut, True)


def disturbed_runs(runs: int, kinds: tuple[str, ...], count: int, search: type) -> Counter[str]:
    totals: Counter[str] = Counter()
    for seed in range(runs):
        rng = random.Random(seed)
        task = random_task(rng.randint(4, 10), rng)
        robot = UnluckyRobot(task, rng.choices(kinds, k=count), rng)
        loop = FirstPlanLoop(task, robot, SETTINGS)
        with (
            patch("strips_planner.execution.plan_tracker.AgendaSearch", search),
            ExitStack() as more,
        ):
            if search is Baseline:  # it does not expect a failed step again, nor wait for a mend
                more.enter_context(patch.object(PlanTracker, "end"))
                more.enter_context(patch.object(PlanTracker, "would_hold", return_value=False))
            result = loop.achieve(task)
        if result is None:
            verdict = "hangs"
        elif result.code is not ResultCode.SUCCEEDED:
            verdict = "aborted"
        else:
            verdict = (
                "reached" if State.of(robot.world.task).holds(task.goal) else "false successes"
            )
        if verdict != "reached":
            print(f"  seed {seed}, {search.__name__}: {verdict}: {result}")
        totals.update({verdict: 1, "disturbances": robot.suffered, "calls": loop.calls})
        totals["replans"] += result.replans if result else 0
    return totals


def robustness(runs: int) -> bool:
    ours, cuts, baseline = (
        disturbed_runs(runs, KINDS, 3, c) for c in (AgendaSearch, CutsOnly, Baseline)
    )
    verdicts = ", ".join(
        f"{ours[v]} {v}" for v in ("reached", "aborted", "false successes", "hangs")
    )
    print(f"{runs} runs with {ours['disturbances']} disturbances: {verdicts}")
    for name, totals in (("monitor", ours), ("cuts only", cuts), ("baseline", baseline)):
        shares = (
            f"{totals[key]} {key} ({totals[key] / baseline[key]:.2f})"
            for key in ("calls", "replans")
        )
        print(f"  {name}: {', '.join(shares)}")
    print(f"replans, monitor / baseline, in {runs // 5} runs with one disturbance of a kind:")
    for kind in KINDS:
        pair = (
            disturbed_runs(runs // 5, (kind,), 1, c)["replans"] for c in (AgendaSearch, Baseline)
        )
        print(f"  {kind}: {' / '.join(map(str, pair))}")
    return ours["reached"] == runs


def speed(blocks: int) -> bool:
    """Times each whole call of `Monitor.handle` that starts a step, in CPU time."""
    task = random_task(blocks, random.Random(0))
    loop = FirstPlanLoop(task, SymbolicRobot(task, ARMS), SETTINGS)
    began = time.thread_time()
    answer = loop.plan(PlanRequest("", task))
    planned = time.thread_time()
    if (plan := answer.plan) is None:
        print(answer.message)
        return False
    PlanTracker(plan)
    TriangleTable(plan)
    built = time.thread_time()
    handle, times = loop.monitor.handle, []

    def timed(now: Now, *inputs: Input) -> list[Output]:
        start = time.thread_time()
        outputs = handle(now, *inputs)
        if any(isinstance(output, StepCommand) for output in outputs):
            times.append(1000 * (time.thread_time() - start))
        return outputs

    with patch.object(loop.monitor, "handle", timed), patch.object(loop, "plan", lambda _: answer):
        result = loop.achieve(task)
    median, p99 = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    print(f"{len(plan.steps)} steps: plan {planned - began:.2f} s, tables {built - planned:.3f} s")
    print(f"  decision: median {median:.2f} ms, p99 {p99:.2f} ms")
    return result is not None and result.code is ResultCode.SUCCEEDED


def corridor(steps: int) -> bool:
    """The CPU time of whole runs along a corridor, and along one four times as long."""
    domain = parse_domain("""(define (domain corridor) (:predicates (at ?x) (next ?a ?b))
      (:action go :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b))
        :effect (and (not (at ?a)) (at ?b))))""")
    seconds = []
    for length in (steps, 4 * steps):
        places = [f"p{number}" for number in range(length + 1)]
        facts = frozenset([("at", "p0"), *(("next", *pair) for pair in pairwise(places))])
        task = Task(domain, dict.fromkeys(places, "object"), facts, Literal(("at", places[-1])))
        began = time.thread_time()
        answer = Planner().plan(task)
        planned = time.thread_time()
        with patch.object(Loop, "plan", return_value=answer):
            result = run(task, SymbolicRobot(task), MonitorSettings())
        seconds.append((planned - began, time.thread_time() - planned))
        print(f"a corridor of {length}: plan {seconds[-1][0]:.2f} s, run {seconds[-1][1]:.2f} s")
        if result.code is not ResultCode.SUCCEEDED:
            return False
    short, long = seconds
    print(f"  ratio: {sum(long) / sum(short):.1f} in all, {long[1] / short[1]:.1f} for the run")
    return True


def memory(goals: int) -> bool:
    rng = random.Random(0)
    task = random_task(5, rng)
    loop = FirstPlanLoop(task, SymbolicRobot(task, ARMS), SETTINGS)
    reached = 0
    tracemalloc.start()
    for number in range(1, goals + 1):
        result = loop.achieve(replace(task, goal=random_task(5, rng).goal))
        reached += result is not None and result.code is ResultCode.SUCCEEDED
        if number in (goals // 10, goals // 2, goals):
            gc.collect()
            print(f"after {number} goals: {tracemalloc.get_traced_memory()[0] / 1024:.0f} KiB")
    tracemalloc.stop()
    return reached == goals


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["robustness", "speed", "corridor", "memory"])
    parser.add_argument("--runs", type=int, default=1000, help="disturbed runs, and goals in a row")
    parser.add_argument("--blocks", type=int, default=500, help="of the long plan")
    args = parser.parse_args()
    parts = ((robustness, args.runs), (speed, args.blocks), (corridor, 500), (memory, args.runs))
    passed = [part(size) for part, size in parts if args.part in (None, part.__name__)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
