"""A seeded working day of four couriers, on the symbolic simulator: `python benchmarks/shift.py`.

Parcels turn up, each with an order to seal it and take it somewhere. Steps fail, aisles shut,
perception has gaps, and every kind of node is killed. The simulator's truth is the judge.
"""

import argparse
import gc
import math
import random
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import count, product
from pathlib import Path
from unittest.mock import patch

from strips_planner.execution.events import Event, EventKind, GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Input, Mode, PlanRequest, Resume
from strips_planner.execution.monitor import Monitor
from strips_planner.execution.plan_runner import PlanRunner
from strips_planner.execution.replan_policy import ReplanPolicy
from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.files.yaml_reader import Name
from strips_planner.model.facts import Call, Fact
from strips_planner.model.formulas import TRUE
from strips_planner.model.plan import PlanResult
from strips_planner.model.task import Task
from strips_planner.model.world import Ending, Heartbeat, Observation
from strips_planner.pddl.reader import parse_domain, parse_goal
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.loop import Loop
from strips_planner.sim.robot import Report
from strips_planner.sim.script import Script
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.store.database import Database
from strips_planner.store.goals import GoalStore
from strips_planner.store.world import StoredWorldModel

DOMAIN = parse_domain("""(define (domain couriers) (:types robot place parcel)
  (:predicates (at ?r - robot ?p - place) (aisle ?a ?b - place) (lies ?x - parcel ?p - place)
               (carries ?r - robot ?x - parcel) (empty ?r - robot) (sealed ?x - parcel))
  (:functions (legs ?r - robot))
  (:durative-action drive :parameters (?r - robot ?a ?b - place) :duration (= ?duration 10)
    :condition (at start (and (at ?r ?a) (aisle ?a ?b)))
    :effect (and (at start (not (at ?r ?a))) (at end (at ?r ?b)) (at end (increase (legs ?r) 1))))
  (:durative-action load :parameters (?r - robot ?x - parcel ?p - place) :duration (= ?duration 3)
    :condition (and (at start (empty ?r)) (at start (lies ?x ?p)) (over all (at ?r ?p)))
    :effect (and (at start (not (empty ?r))) (at start (not (lies ?x ?p)))
                 (at end (carries ?r ?x))))
  (:durative-action seal :parameters (?r - robot ?x - parcel ?p - place) :duration (= ?duration 2)
    :condition (and (at start (not (sealed ?x))) (over all (carries ?r ?x)) (over all (at ?r ?p)))
    :effect (at end (sealed ?x)))
  (:durative-action unload :parameters (?r - robot ?x - parcel ?p - place) :duration (= ?duration 3)
    :condition (and (at start (carries ?r ?x)) (over all (at ?r ?p)))
    :effect (and (at start (not (carries ?r ?x))) (at end (empty ?r)) (at end (lies ?x ?p)))))""")
ROBOTS = ("r1", "r2", "r3", "r4")
GRID = {f"p{x}{y}": (x, y) for x, y in product(range(3), repeat=2)}
AISLES = [("aisle", a, b) for a, b in product(GRID, GRID) if math.dist(GRID[a], GRID[b]) == 1]
TASK = Task(
    DOMAIN,
    dict.fromkeys(ROBOTS, "robot") | dict.fromkeys([*GRID, "island"], "place"),
    frozenset([*AISLES, *(("at", r, "p11") for r in ROBOTS), *(("empty", r) for r in ROBOTS)]),
    TRUE,
    {("legs", robot): 0.0 for robot in ROBOTS},
)
SETTINGS = MonitorSettings(
    tuple(Performer(robot, argument=Name(robot)) for robot in ROBOTS),
    not_repeatable=(Name("seal"),),
)
PERIODS = {
    "failure": 120,
    "aisle": 120,
    "gap": 300,
    "occlusion": 300,
    "robot": 900,
    "world model": 1800,
    "monitor": 1800,
    "everything": 3600,
}
"""The mean seconds between misfortunes of each kind. The last four are kills."""
OPERATOR = 15.0  # seconds that a person takes to answer a doubt, or to give an order again


class Couriers(SymbolicRobot):
    """Heartbeats list the steps that finished lately, as a real performer's do."""

    def __init__(self, planning_time: float, seed: int) -> None:
        script = Script(planning_time=planning_time)
        super().__init__(TASK, ROBOTS, (), ("sealed", "legs"), 0.0, 0.2, seed, script)
        self.seals: Counter[str] = Counter()
        """For each parcel that is here, how often a seal was begun and not said to be undone."""
        self._lately = {robot: deque[tuple[str, Call]](maxlen=8) for robot in ROBOTS}

    def _report(self, attempt: str, ending: Ending, message: str = "") -> None:
        if ending is Ending.SUCCEEDED:
            self._lately[self._ending[1]].append((attempt, self._ending))
        super()._report(attempt, ending, message)

    def _finish(self, attempt: str) -> None:
        self._ending = self._jobs[attempt].begun.call
        super()._finish(attempt)

    def advance(self) -> list[Report]:
        return [
            replace(each, finished=dict(self._lately[each.performer]))
            if isinstance(each, Heartbeat)
            else each
            for each in super().advance()
        ]


class QuickLoop(Loop):
    """Spends a little work on each plan, and the same on every machine."""

    def plan(self, request: PlanRequest) -> PlanResult:
        return self._planner.plan(request.task, improve=0.02, time_limit=3600, avoid=request.avoid)


@dataclass
class Order:
    """A parcel, and where it is wanted."""

    parcel: str
    place: str

    @property
    def facts(self) -> set[Fact]:
        return {("lies", self.parcel, self.place), ("sealed", self.parcel)}

    @property
    def goal(self) -> Achieve:
        text = f"(and (lies {self.parcel} {self.place}) (sealed {self.parcel}))"
        return Achieve(self.parcel, text, Mode.JOIN)


class Shift:
    """The system with its state store, the misfortunes that befall it, and the people around it.

    An order that is aborted for a doubt, or while an aisle or a node is out, is given again.
    """

    def __init__(self, folder: Path, seed: int, planning_time: float, pace: float = 1.0) -> None:
        self.tally: Counter[str] = Counter()
        self.open: dict[str, Order] = {}
        self.robot = Couriers(planning_time, seed)
        self.loop = QuickLoop(TASK, self.robot, SETTINGS)
        self.database = Database(folder / f"{seed}.state", DOMAIN.name)
        self._orders, self._fate, self._pace = random.Random(seed), random.Random(-seed - 1), pace
        self._first, self._numbers = self.loop.world, count()
        self._agenda: list[tuple[float, str, object]] = []
        self._inputs: list[Input] = []
        self._restart("everything")
        for kind in PERIODS:
            self._foresee(kind)

    def order(self) -> None:
        """A parcel turns up. One in a hundred is wanted where no aisle leads."""
        rng, parcel = self._orders, f"x{next(self._numbers)}"
        source, place = rng.sample(sorted(GRID), 2)
        order = self.open[parcel] = Order(parcel, "island" if rng.random() < 0.01 else place)
        lies = frozenset({("lies", parcel, source)})
        self.robot.disturb(Disturbance(add=lies, objects={parcel: "parcel"}))
        self.tally["orders"] += 1
        self._give(order.goal)

    def turn(self, until: float = math.inf) -> None:
        inputs, self._inputs = self._inputs, []
        until = self.robot.time if inputs else min(until, min(self._agenda)[0])
        for output in self.loop.turn(*inputs, until=until):
            if isinstance(output, GoalResult):
                self._judge(output)
            elif isinstance(output, Event):
                self._watch(output)
            self.tally["planner calls"] += isinstance(output, PlanRequest)
        while (next_up := min(self._agenda, key=lambda each: each[0]))[0] <= self.robot.time:
            self._agenda.remove(next_up)
            self._happen(*next_up[1:])

    def belief_errors(self) -> int:
        """The believed counts of legs that differ from the truth, once all is at rest."""
        end = self.robot.time + 30
        while self.robot.time < end:
            self.turn(end)
        believed, true = self.loop.world.state(self.robot.time).values, self.robot.world.task.values
        return sum(believed[term] != true[term] for term in true)

    def _give(self, order: Achieve | Resume) -> None:
        self._goals.note(order)
        self._inputs.append(order)

    def _judge(self, result: GoalResult) -> None:
        order = self.open[result.goal_id]
        self._goals.drop(result.goal_id)
        if result.code is ResultCode.SUCCEEDED:
            self.tally["reached" if order.facts <= self.robot.truth() else "false successes"] += 1
        elif order.place == "island":
            self.tally["unreachable, and aborted"] += 1
        else:
            self.tally[f"given again after {result.code.name}"] += 1
            self._later(OPERATOR, "again", order.parcel)
            return
        del self.open[order.parcel], self.robot.seals[order.parcel]
        self.robot.disturb(Disturbance(gone=frozenset({order.parcel})))

    def _watch(self, event: Event) -> None:
        self.tally["replans"] += event.kind is EventKind.REPLANNED
        if event.kind is EventKind.STARTED and event.step and event.step[0] == "seal":
            self.tally["seals begun twice"] += self.robot.seals[event.step[2]]
            self.robot.seals[event.step[2]] += 1

    def _later(self, seconds: float, kind: str, subject: object = None) -> None:
        self._agenda.append((self.robot.time + seconds, kind, subject))

    def _foresee(self, kind: str) -> None:
        self._later(self._fate.expovariate(self._pace / PERIODS[kind]), kind)

    def _happen(self, kind: str, subject: object) -> None:
        rng, robot = self._fate, self.robot
        if kind in PERIODS:
            self.tally["misfortunes"] += 1
            self._foresee(kind)
        match kind:
            case "failure":
                action = rng.choice(["drive", "drive", "load", "unload", "seal"])
                robot.disturb(Disturbance(fail=(action, rng.choice(ROBOTS), "*", "*")))
            case "aisle":
                _, a, b = rng.choice(AISLES)
                both = frozenset({("aisle", a, b), ("aisle", b, a)})
                robot.disturb(Disturbance(delete=both))
                self._later(rng.uniform(5, 50), "reopen", Disturbance(add=both))
            case "reopen" if isinstance(subject, Disturbance):
                robot.disturb(subject)
            case "gap":
                robot.disturb(Disturbance(blind=True, seconds=rng.uniform(0.5, 8)))
            case "occlusion":
                hidden = frozenset({rng.choice([*GRID, *self.open])})
                robot.disturb(Disturbance(hide=hidden, seconds=rng.uniform(1, 20)))
            case "robot":
                robot.disturb(Disturbance(kill=rng.choice(ROBOTS), seconds=rng.uniform(1, 40)))
            case "again":
                self._settle_doubts()
                self._give(self.open[str(subject)].goal)
            case _:
                self._restart(kind)

    def _settle_doubts(self) -> None:
        """A person looks at each parcel whose seal is in doubt, and is not being worked on."""
        now, busy = self.robot.time, {step.call for step in self.loop.monitor.status().steps}
        doubts = self.loop.world.state(now).in_doubt - busy
        happened = frozenset(call for call in doubts if ("sealed", call[2]) in self.robot.truth())
        for call in doubts - happened:
            del self.robot.seals[call[2]]
        answer = Observation("operator", now, happened=happened, cleared=doubts - happened)
        self.loop.world.observe(answer, now)

    def _restart(self, kind: str) -> None:
        """Kill nodes. The new ones have only the store, and a person resumes the goals."""
        loop = self.loop
        if kind != "monitor":
            loop.world = StoredWorldModel(self.database, DOMAIN, self._first)  # type: ignore[assignment]
        if kind != "world model":
            loop.monitor = Monitor(DOMAIN, SETTINGS, parse_goal, f"m{next(self._numbers)}")
            self._goals = GoalStore(self.database)
            self._inputs = [*self._goals.inherited(), Resume()]
        if kind == "everything" and self.robot.time:
            for robot in ROBOTS:
                self.robot.disturb(Disturbance(kill=robot, seconds=3))


@contextmanager
def new_shift(seed: int, planning_time: float, pace: float = 1.0) -> Iterator[Shift]:
    with tempfile.TemporaryDirectory() as folder:
        shift = Shift(Path(folder), seed, planning_time, pace)
        with closing(shift.database):
            yield shift


def day(
    orders: int, hours: float, seed: int = 0, pace: float = 1.0
) -> tuple[Counter[str], list[int]]:
    """Orders at random times. Also gives the count of Python's objects after each quarter."""
    rng, objects = random.Random(seed), []
    arrivals = deque(sorted(rng.uniform(0, 3600 * hours) for _ in range(orders)))
    with new_shift(seed, 5.0, pace) as shift:
        while (arrivals or shift.open) and shift.robot.time < 3600 * hours + 1800:
            shift.turn(arrivals[0] if arrivals else math.inf)
            while arrivals and arrivals[0] <= shift.robot.time:
                arrivals.popleft()
                shift.order()
                if shift.tally["orders"] % max(orders // 4, 1) == 0:
                    gc.collect()
                    objects.append(len(gc.get_objects()))
        shift.tally.update({"left open": len(shift.open), "belief errors": shift.belief_errors()})
        return shift.tally, objects


@contextmanager
def stopping_for_each_replan() -> Iterator[None]:
    """The same monitor, but no step starts while a plan is wanted, and that is made at rest."""
    dispatch, put_off, base = PlanRunner.dispatch, ReplanPolicy._is_put_off, PlanRunner.base

    def dispatch_if_planned(runner: PlanRunner) -> bool:
        return any(part.open for part in runner._parts) or dispatch(runner)

    def until_at_rest(policy: ReplanPolicy, wanted: list) -> bool:
        return put_off(policy, wanted) or bool(policy._context.dispatcher.awaited())

    with ExitStack() as patches:
        patches.enter_context(patch.object(PlanRunner, "dispatch", dispatch_if_planned))
        patches.enter_context(patch.object(ReplanPolicy, "_is_put_off", until_at_rest))
        patches.enter_context(
            patch.object(PlanRunner, "base", lambda r, parts, *_: base(r, parts, 0))
        )
        patches.enter_context(patch.object(PlanRunner, "can_spare", lambda *_: False))
        yield


def orders_an_hour(hours: float, backlog: int, seed: int = 0) -> float:
    """With each plan taking 5 s, and a new order whenever fewer than `backlog` are open."""
    with new_shift(seed, 5.0) as shift:
        while shift.robot.time < 3600 * hours:
            while len(shift.open) < backlog:
                shift.order()
            shift.turn()
        return shift.tally["reached"] / hours


def is_sound(tally: Counter[str]) -> bool:
    faults = "false successes", "seals begun twice", "left open", "belief errors"
    return not any(tally[fault] for fault in faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["day", "throughput"])
    parser.add_argument("--hours", type=float, default=8, help="simulated, at 125 orders an hour")
    parser.add_argument("--backlog", type=int, default=8, help="open orders, for the throughput")
    parser.add_argument("--seed", type=int, default=0)
    args, began, passed = parser.parse_args(), time.process_time(), True
    if args.part != "throughput":
        tally, objects = day(round(125 * args.hours), args.hours, args.seed)
        print(*(f"{name}: {number}" for name, number in sorted(tally.items())), sep="\n")
        print(f"false successes: {tally['false successes']}; Python objects by quarter: {objects}")
        passed = is_sound(tally)
    if args.part != "day":
        ours = orders_an_hour(args.hours / 4, args.backlog, args.seed)
        with stopping_for_each_replan():
            stopping = orders_an_hour(args.hours / 4, args.backlog, args.seed)
        print(f"orders an hour: {ours:.0f}, against {stopping:.0f}: {ours / stopping:.2f} times")
    print(f"{time.process_time() - began:.0f} s of CPU time")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
