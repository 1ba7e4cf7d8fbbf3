"""The monitor's view of the world model: what it says, and whether that can be acted on."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from strips_planner.execution.belief_updates import BeliefUpdates
from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.watchdog import Watchdog
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import TRUE, Formula
from strips_planner.model.state import State
from strips_planner.model.task import Domain, Task
from strips_planner.model.world import NEVER, WorldState


class Fault(NamedTuple):
    """A reason not to act on the world state."""

    code: ResultCode
    message: str


class BeliefState:
    """The latest world state, with the monitor's own updates to it, and the age of its parts."""

    def __init__(self, domain: Domain, settings: MonitorSettings, out: Outbox) -> None:
        self.domain = domain
        self.sensed: set[str] = set(settings.sensed)
        self.watchdog = Watchdog("the world model", settings, out)
        self.updates = BeliefUpdates(out)
        self._settings = settings
        self._out = out
        self._heard = WorldState("", 0.0)
        self._filled = self._was_stale = False
        self._unseen_since: dict[str, float] = {}
        self._former_stamps: Mapping[str, float] = {}  # of the world model before its restart
        self._state: tuple[Task, State] | None = None

    @property
    def world(self) -> WorldState:
        return self.updates.applied(self._heard)

    def holds(self, literal: Literal) -> bool:
        return (literal.fact in self.world.facts) == literal.positive

    def task(self, goal: Formula = TRUE) -> Task:
        world = self.world
        return Task(self.domain, world.objects, world.facts, goal, world.values)

    def state(self) -> State:
        """The state, which stays one object for as long as nothing in it changes."""
        task = self.task()
        if self._state is None or self._state[0] != task:
            self._state = task, State.of(task)
        return self._state[1]

    def observed(self, names: Iterable[str] | None = None) -> float:
        """The time up to which all the sensed predicates, or those among `names`, are known."""
        sensed = self.sensed if names is None else self.sensed.intersection(names)
        return min(map(self._stamp, sensed), default=self._out.now.robot)

    def stale(self) -> frozenset[str]:
        """The sensed predicates that have no recent observation."""
        oldest = self._out.now.robot - self._settings.max_age
        return frozenset(name for name in self.sensed if self._stamp(name) < oldest)

    def awaited_objects(self) -> set[str]:
        """The objects that are out of sight, but not for so long that waiting is pointless."""
        earliest = self._out.now.robot - self._settings.patience
        return {name for name, since in self._unseen_since.items() if since > earliest}

    def receive(self, world: WorldState) -> None:
        receipt, *credited = world.receipt.split(" ")
        if not self.watchdog.heard:
            self.updates.credited += credited
        self.watchdog.hear()
        now = self._out.now.robot
        self._unseen_since = {name: self._unseen_since.get(name, now) for name in world.unseen}
        if world.epoch != self._heard.epoch and self._filled:
            message = "the world model restarted; restoring what it believed"
            self._out.report(EventKind.RECOVERED, message)
            self._former_stamps = {name: self._stamp(name) for name in self.sensed}
            self.updates.restore(self._heard, world)
        else:
            self.updates.acknowledge(receipt)
        self.sensed.update(world.sensed)
        self._heard = world
        if world.facts or world.sensed or len(world.objects) > len(self.domain.constants):
            self._filled = True

    def review(self) -> None:
        """Report changes in health."""
        self.watchdog.review()
        if self.watchdog.alive and max(self._heard.sensed.values(), default=NEVER) > NEVER:
            stale = self.stale()
            if stale and not self._was_stale:
                self._out.report(EventKind.LOST, no_observation(stale))
            elif self._was_stale and not stale:
                self._out.report(EventKind.RECOVERED, "perception is up to date")
            self._was_stale = bool(stale)

    def send_updates(self) -> None:
        if self.watchdog.alive:
            self.updates.send(self._heard)

    def fault(self) -> Fault | None:
        """What is wrong with the world model or with perception."""
        if not self.watchdog.alive:
            return Fault(ResultCode.WORLD_LOST, self.watchdog.complaint)
        if stale := self.stale():
            return Fault(ResultCode.PERCEPTION_LOST, no_observation(stale))
        if not self._filled:
            return Fault(
                ResultCode.WORLD_LOST, "the world model is empty: it has no objects or facts"
            )
        return None

    def doubt(self, since: float = -math.inf) -> Fault | None:
        """A fault, or else why the world state may be older than `since` or the last write."""
        if fault := self.fault():
            return fault
        if self.updates.pending:
            return Fault(
                ResultCode.WORLD_LOST, "the world model does not take the monitor's updates"
            )
        if unreported := [n for n in self.sensed if self._heard.sensed.get(n, NEVER) == NEVER]:
            return Fault(ResultCode.PERCEPTION_LOST, no_observation(unreported))
        if self.observed() < since:
            return Fault(
                ResultCode.PERCEPTION_LOST, "nothing has been observed since the goal arrived"
            )
        return None

    def _stamp(self, name: str) -> float:
        """When a predicate was last observed. A restart of the world model does not undo that."""
        if name in self._heard.sensed:
            return self._heard.sensed[name]
        former = self._former_stamps.get(name, NEVER)
        return former if former <= self._out.now.robot else NEVER  # the clock may have been reset


def no_observation(predicates: Iterable[str]) -> str:
    return f"perception has no recent observation of {', '.join(sorted(predicates))}"
