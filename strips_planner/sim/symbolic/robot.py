"""A robot for any PDDL domain, with durations, perception and scripted faults."""

import math
import random
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from strips_planner.execution.events import Event, EventKind
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call, Literal
from strips_planner.model.task import Task
from strips_planner.model.world import Ending, Heartbeat, Observation, StepCommand, StepOutcome
from strips_planner.sim.disturbances import Disturbance
from strips_planner.sim.robot import Report
from strips_planner.sim.symbolic.world import RunningStep, SymbolicWorld

_PERIOD = 0.25  # seconds between observations: less is fresher, and makes a run take more turns


class _Job(NamedTuple):
    performer: str
    begun: RunningStep
    end: float


class SymbolicRobot:
    """A `Robot` that senses every predicate but the `believed` ones, `latency` seconds late.

    Each step takes its duration, give or take the fraction `jitter`. Disturbances begin with the
    first goal: when the planner is first asked, or else when a step starts.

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
    ) -> None:
        self.time = 0.0
        self.world = SymbolicWorld(task)
        self.senses = frozenset(task.domain.predicates).difference(task.domain.rules, believed)
        self._objects = frozenset(task.objects)
        self._pending = list(disturbances)
        self._latency = latency
        self._jitter = jitter
        self._random = random.Random(seed)
        self._jobs: dict[str, _Job] = {}
        self._outcomes: list[StepOutcome] = []
        self._observations: deque[Observation] = deque()
        self._failing: Counter[Call] = Counter()
        self._in_vain: Counter[Call] = Counter()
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
            begun = self.world.begin(command.call)
        except InvalidPlan as error:
            self._report(command.attempt, Ending.FAILED, str(error))
            return
        duration = begun.duration * (1 + self._random.uniform(-self._jitter, self._jitter))
        self._jobs[command.attempt] = _Job(command.performer, begun, self.time + duration)

    def stop(self, attempt: str) -> None:
        if attempt in self._jobs:
            self._drop(attempt)
            self._report(attempt, Ending.CANCELED)

    def notice(self, event: Event) -> None:
        ours = event.performer in self._dead_until
        if event.kind is EventKind.PLANNING:
            self._arm_disturbances()
        elif event.kind is EventKind.FINISHED and event.step and not ours:
            self._adopt(event.step)
        self._news |= event.kind in (EventKind.PLANNING, EventKind.REPLANNED)

    def advance(self) -> list[Report]:
        """Tell any news at once. Else go a period on, or in long strides towards a far end."""
        moments = [job.end for job in self._jobs.values()]
        moments += [each.at for each in self._pending if each.at > self.time]
        moment = min(moments, default=math.inf)
        calm = self._jobs and not self._latency
        stride = max(_PERIOD, (moment - self.time) / 8) if calm else _PERIOD
        return self.advance_to(self.time if self._news else min(moment, self.time + stride))

    def advance_to(self, time: float) -> list[Report]:
        self.time = time
        for attempt, job in sorted(self._jobs.items(), key=lambda item: item[1].end):
            if job.end <= time:
                self._finish(attempt)
        self._disturb_if_due()
        self._news = False
        outcomes, self._outcomes = self._outcomes, []
        return [*outcomes, *self._observe(), *self._heartbeats()]

    def disturb(self, disturbance: Disturbance) -> None:
        """Make it happen now."""
        until = self.time + disturbance.seconds
        deleted = [Literal(fact, False) for fact in disturbance.delete]
        self.world.change([*deleted, *map(Literal, disturbance.add)])
        self.world.remove(disturbance.gone)
        if disturbance.fail:
            self._failing[disturbance.fail] += disturbance.times
        if disturbance.in_vain:
            self._in_vain[disturbance.in_vain] += disturbance.times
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

    def _finish(self, attempt: str) -> None:
        begun = self._jobs[attempt].begun
        try:
            if _spend(self._failing, begun.call):
                raise InvalidPlan("a scripted failure")
            if _spend(self._in_vain, begun.call):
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
        if not _spend(self._in_vain, call):
            with suppress(InvalidPlan):  # the world has changed, so the step had no effect
                self.world.finish(self.world.begin(call))
        self._finished += 1
        self._disturb_if_due()

    def _drop(self, attempt: str) -> None:
        self.world.change(self._jobs.pop(attempt).begun.undo)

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
            facts = frozenset(fact for fact in task.facts if fact[0] in self.senses)
            unseen = frozenset(n for n, until in self._hidden_until.items() if until > self.time)
            gone = self._objects.difference(task.objects)
            about = "simulator", self.time, facts, self.senses
            queue.append(Observation(*about, objects=task.objects, unseen=unseen, gone=gone))
        due = sum(each.stamp + self._latency <= self.time for each in queue)
        return [queue.popleft() for _ in range(due)]


def _spend(counts: Counter[Call], call: Call) -> bool:
    if counts[call]:
        counts[call] -= 1
        return True
    return False
