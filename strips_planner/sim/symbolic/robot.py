"""A robot for any PDDL domain, with durations, perception and scripted faults."""

import math
import random
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from strips_planner.execution.events import Event, EventKind
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.formulas import literals, substitute
from strips_planner.model.numbers import Values
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.temporal_network import SEPARATION
from strips_planner.model.world import (
    Ending,
    Heartbeat,
    Observation,
    Preview,
    StepCommand,
    StepOutcome,
)
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.robot import Report
from strips_planner.sim.script import Script
from strips_planner.sim.step_faults import StepFaults
from strips_planner.sim.symbolic.world import RunningStep, SymbolicWorld

_PERIOD = 0.25  # seconds between observations: less is fresher, and makes a run take more turns
_GONE_TOLD = 100  # names: more outlast a longer gap in perception, and lengthen each observation
_ROUNDING = 1e-9  # of a sum of times
_ENDINGS = frozenset({EventKind.SUCCEEDED, EventKind.ABORTED, EventKind.CANCELED})


class _Job(NamedTuple):
    performer: str
    begun: RunningStep
    end: float


class SymbolicRobot:
    """A `Robot` that senses all predicates and functions but the `believed`, with `latency`.

    Each step takes its duration, give or take the fraction `jitter`. Disturbances begin with the
    first goal: when the planner is first asked, or else when a step starts. Timed literals count
    from each goal that finds no other.

    A step that some other performer finishes has its effects here too, so that a user's own node
    can work in the simulated world.
    """

    def __init__(
        self,
        task: Task,
        performers: Iterable[str] = ("robot",),
        disturbances: Iterable[Disturbance] = (),
        believed: Iterable[str] = (),
        latency: float = 0.0,
        jitter: float = 0.0,
        seed: int = 0,
        script: Script | None = None,
    ) -> None:
        self.time = 0.0
        self.script = script or Script()
        self.world = SymbolicWorld(task)
        self._pending = list(disturbances)
        self._believed = frozenset(believed)
        self.senses = _live_names(task, self._pending) - self._believed
        self._gone: deque[str] = deque(maxlen=_GONE_TOLD)
        self._timed = task.timed
        self._timetable: list[TimedLiteral] = []
        self._goals: set[str] = set()
        self._seen: tuple[Task, frozenset[str], frozenset[Fact], Values] | None = None
        self._alarm = math.inf
        self._latency = latency
        self._jitter = jitter
        self._random = random.Random(seed)
        self._jobs: dict[str, _Job] = {}
        self._outcomes: list[StepOutcome] = []
        self._observations: deque[Observation] = deque()
        self._failing, self._in_vain, self._slow = StepFaults(), StepFaults(), StepFaults()
        self._dead_until = dict.fromkeys(performers, -math.inf)
        self._hidden_until: dict[str, float] = {}
        self._blind_until = -math.inf
        self._finished = 0
        self._armed = False
        self._news = True

    def start(self, command: StepCommand) -> None:
        self._arm_disturbances()
        if self._dead_until[command.performer] > self.time:
            return
        try:
            begun = self.world.begin(command.call, command.duration)
        except InvalidPlan as error:
            self._report(command.attempt, Ending.FAILED, str(error))
            return
        duration = begun.duration * (1 + self._random.uniform(-self._jitter, self._jitter))
        end = self.time + duration + self._slow.strike(command.call)
        self._jobs[command.attempt] = _Job(command.performer, begun, end)
        self._news |= bool(begun.undo or begun.refunds)

    def stop(self, attempt: str) -> None:
        if attempt in self._jobs:
            self._drop(attempt)
            self._report(attempt, Ending.CANCELED)

    def wake(self, time: float) -> None:
        self._alarm = time

    def truth(self) -> frozenset[Fact]:
        return self.world.task.facts

    def notice(self, event: Event) -> None:
        ours = event.performer in self._dead_until
        if event.kind is EventKind.PLANNING:
            self._arm_disturbances()
        elif event.kind is EventKind.FINISHED and event.step and not ours:
            self._adopt(event.step)
        elif event.kind is EventKind.ACCEPTED:
            if not self._goals:
                self._timetable = [TimedLiteral(event.time + t, each) for t, each in self._timed]
            self._goals.add(event.goal_id)
        elif event.kind in _ENDINGS:
            self._goals.discard(event.goal_id)
            self._armed |= bool(self.script.goals)

    def foresee(self, preview: Preview) -> None:
        """Ignore it: a step takes the same time whatever comes before."""

    def advance(self) -> list[Report]:
        """Tell any news at once. Else go a period on, or in long strides towards a far end."""
        moments = [job.end for job in self._jobs.values()]
        moments += [each.at for each in self._pending if each.at > self.time]
        moments += [each.time for each in self._timetable[:1]]
        returns = [*self._dead_until.values(), *self._hidden_until.values(), self._blind_until]
        moment = max(
            self.time, min([self._alarm, *moments, *(t for t in returns if t > self.time)])
        )
        well = max(self._blind_until, *self._dead_until.values(), -math.inf) <= self.time
        calm = self._jobs and well and not self._latency and moment < math.inf
        stride = max(_PERIOD, (moment - self.time) / 8) if calm else _PERIOD
        return self.advance_to(self.time if self._news else min(moment, self.time + stride))

    def advance_to(self, time: float) -> list[Report]:
        """Of steps that end together, the later one to start ends first: it may lie inside."""
        self.time, self._alarm = time, math.inf
        latest_first = list(self._jobs.items())[::-1]
        for attempt, job in sorted(latest_first, key=lambda item: round(item[1].end, 9)):
            if job.end <= time + _ROUNDING:
                self._keep_time(job.end - _ROUNDING)
                self._open_for(job.begun.call, job.end)
                self._finish(attempt)
        self._keep_time(time + _ROUNDING)
        self._disturb_if_due()
        self._news = False
        outcomes, self._outcomes = self._outcomes, []
        return [*outcomes, *self._observe(), *self._heartbeats()]

    def disturb(self, disturbance: Disturbance) -> None:
        """Make it happen now."""
        until = self.time + disturbance.seconds
        deleted = [Literal(fact, False) for fact in disturbance.delete]
        if disturbance.objects:
            self.world.admit(disturbance.objects)
        if deleted or disturbance.add or disturbance.values:
            self.world.change([*deleted, *map(Literal, disturbance.add)], disturbance.values)
            self.senses |= {term[0] for term in disturbance.values} - self._believed
        if disturbance.gone:
            self.world.remove(disturbance.gone)
            self._gone += sorted(disturbance.gone)
        self._failing.add(disturbance.fail, disturbance.times)
        self._in_vain.add(disturbance.in_vain, disturbance.times)
        self._slow.add(disturbance.slow, disturbance.times, disturbance.seconds)
        self._hidden_until = {n: t for n, t in self._hidden_until.items() if t > self.time}
        self._hidden_until |= dict.fromkeys(disturbance.hide, until)
        if disturbance.blind:
            self._blind_until = until
        if disturbance.kill:
            self._dead_until[disturbance.kill] = until
            for attempt in self._running(disturbance.kill):
                self._drop(attempt)

    def _arm_disturbances(self) -> None:
        self._armed = True
        self._disturb_if_due()

    def _disturb_if_due(self) -> None:
        for each in list(self._pending) if self._armed else ():
            if each.after_steps <= self._finished and each.at <= self.time:
                self._pending.remove(each)
                self.disturb(each)

    def _keep_time(self, time: float) -> None:
        while self._timetable and self._timetable[0].time <= time:
            self.world.change([self._timetable.pop(0).literal])

    def _open_for(self, call: Call, end: float) -> None:
        """Of the timed literals that come as a step ends, those that its end needs come first."""
        if due := [each for time, each in self._timetable if time <= end + SEPARATION]:
            action = self.world.state.universe.domain.actions[call[0]]
            needed = set(literals(substitute(action.end_condition, action.binding(call))))
            self.world.change([each for each in due if each in needed])

    def _finish(self, attempt: str) -> None:
        begun = self._jobs[attempt].begun
        try:
            if self._failing.strike(begun.call):
                raise InvalidPlan("a scripted failure")
            if self._in_vain.strike(begun.call):
                self._drop(attempt)
            else:
                self.world.finish(begun)
                del self._jobs[attempt]
        except InvalidPlan as error:
            self._drop(attempt)
            self._report(attempt, Ending.FAILED, str(error))
        else:
            self._finished += 1
            self._report(attempt, Ending.SUCCEEDED)

    def _adopt(self, call: Call) -> None:
        if not self._in_vain.strike(call):
            with suppress(InvalidPlan):  # the world has changed, so the step had no effect
                self.world.finish(self.world.begin(call))
        self._finished += 1
        self._disturb_if_due()

    def _drop(self, attempt: str) -> None:
        self.world.drop(self._jobs.pop(attempt).begun)

    def _report(self, attempt: str, ending: Ending, message: str = "") -> None:
        self._outcomes.append(StepOutcome(attempt, ending, self.time, message))
        self._news = True

    def _running(self, performer: str) -> frozenset[str]:
        return frozenset(tag for tag, job in self._jobs.items() if job.performer == performer)

    def _heartbeats(self) -> list[Heartbeat]:
        alive = [name for name, until in self._dead_until.items() if until <= self.time]
        return [Heartbeat(name, self._running(name)) for name in alive]

    def _observe(self) -> list[Observation]:
        task, queue = self.world.task, self._observations
        if self._blind_until <= self.time:
            facts, values = self._readings(task)
            unseen = frozenset(n for n, until in self._hidden_until.items() if until > self.time)
            gone = (
                frozenset(self._gone).difference(task.objects) if self._gone else frozenset[str]()
            )
            about = "simulator", self.time, facts, self.senses
            queue.append(
                Observation(*about, objects=task.objects, values=values, unseen=unseen, gone=gone)
            )
        due = sum(each.stamp + self._latency <= self.time for each in queue)
        return [queue.popleft() for _ in range(due)]

    def _readings(self, task: Task) -> tuple[frozenset[Fact], Values]:
        """What it senses. That is worked out anew only when the world has changed."""
        if self._seen is None or self._seen[0] is not task or self._seen[1] != self.senses:
            facts = task.facts
            if not self._believed.isdisjoint(task.domain.predicates):
                facts = frozenset(fact for fact in facts if fact[0] in self.senses)
            values = {term: n for term, n in task.values.items() if term[0] in self.senses}
            self._seen = task, self.senses, facts, values
        return self._seen[2:]


def _live_names(task: Task, disturbances: list[Disturbance]) -> frozenset[str]:
    """The basic predicates, and the functions that change. The others are known, not measured."""
    domain = task.domain
    functions = {term[0] for each in disturbances for term in each.values}
    return frozenset(domain.predicates).difference(domain.rules) | domain.changing | functions
