"""The monitor's view of the world model: what it says, and whether that can be acted on."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from strips_planner.execution.events import Code, Kind
from strips_planner.execution.liveness import Watch
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE, Formula
from strips_planner.model.task import Domain, Task
from strips_planner.model.world import Observation, WorldState

_RESEND_PERIOD = 0.5
_CREDITS_KEPT = 64
_NOTHING = WorldState("", 0.0)


class Doubt(NamedTuple):
    """A reason not to act on the world state."""

    code: Code
    message: str


class Knowledge:
    """Follows the world state, writes beliefs to it, and refills a restarted world model."""

    def __init__(self, domain: Domain, settings: MonitorSettings, out: Outbox) -> None:
        self.world = _NOTHING
        self.sensed: set[str] = set(settings.sensed)
        self.watch = Watch("the world model", settings, out)
        self.credited: deque[str] = deque(maxlen=_CREDITS_KEPT)
        """The latest attempts whose effects are believed. They ride on each receipt, so that the
        world model keeps them for the next monitor."""
        self._domain = domain
        self._settings = settings
        self._out = out
        self._filled = False
        self._stale = False
        self._unseen_since: dict[str, float] = {}
        self._changes: dict[Fact, bool] = {}  # written, but not yet seen to have arrived
        self._lost = _NOTHING  # what a restarted world model is yet to be given back
        self._receipt = ""
        self._sent = -math.inf

    @property
    def observed(self) -> float:
        """The time up to which every sensed predicate has been observed."""
        stamps = [self.world.sensed.get(predicate, -math.inf) for predicate in self.sensed]
        return min(stamps, default=self._out.now.robot)

    def holds(self, literal: Literal) -> bool:
        return (literal.fact in self.world.facts) == literal.positive

    def task(self, goal: Formula = TRUE) -> Task:
        return Task(self._domain, self.world.objects, self.world.facts, goal, self.world.values)

    def receive(self, world: WorldState) -> None:
        receipt, *credited = world.receipt.split(" ")
        if not self.watch.heard:
            self.credited += credited
        self.watch.hear()
        now = self._out.now.robot
        self._unseen_since = {name: self._unseen_since.get(name, now) for name in world.unseen}
        self.sensed.update(world.sensed)
        if world.epoch != self.world.epoch and self._filled:
            self._restore(world)
        elif receipt == self._receipt:
            self._changes, self._lost, self._receipt = {}, _NOTHING, ""
        self.world = world
        if world.facts or world.sensed or len(world.objects) > len(self._domain.constants):
            self._filled = True

    def awaited_objects(self) -> set[str]:
        """The objects that are out of sight, but not for so long that waiting is pointless."""
        earliest = self._out.now.robot - self._settings.patience
        return {name for name, since in self._unseen_since.items() if since > earliest}

    def believe(self, attempt: str, effects: Iterable[Literal]) -> None:
        self.credited.append(attempt)
        self._changes.update(effects)
        self.synchronise()

    def synchronise(self) -> None:
        """Doubt the world state until it has all that was sent to the world model before now."""
        self._receipt = self._out.tag()
        self._sent = -math.inf

    def review(self) -> None:
        """Report changes in health, and send what the world model has not acknowledged."""
        self.watch.review()
        if self.watch.alive and self.world.sensed:
            stale = self._stale_predicates()
            if stale and not self._stale:
                self._out.report(Kind.LOST, _no_observation(stale))
            elif self._stale and not stale:
                self._out.report(Kind.RECOVERED, "perception is up to date")
            self._stale = bool(stale)
        due = self._out.now.steady - self._sent >= _RESEND_PERIOD
        if self._receipt and self.watch.alive and due:
            self._sent = self._out.now.steady
            self._out.send(self._update())

    def fault(self) -> Doubt | None:
        """What is wrong with the world model or with perception."""
        if not self.watch.alive:
            return Doubt(Code.WORLD_LOST, self.watch.complaint)
        if stale := self._stale_predicates():
            return Doubt(Code.PERCEPTION_LOST, _no_observation(stale))
        if not self._filled:
            return Doubt(Code.WORLD_LOST, "the world model is empty: it has no objects or facts")
        return None

    def doubt(self, since: float = -math.inf) -> Doubt | None:
        """A fault, or else why the world state may be older than `since` or the last write."""
        if fault := self.fault():
            return fault
        if self._receipt:
            return Doubt(Code.WORLD_LOST, "the world model does not take the monitor's updates")
        if self.observed < since:
            return Doubt(Code.PERCEPTION_LOST, "nothing has been observed since the goal arrived")
        return None

    def _stale_predicates(self) -> list[str]:
        oldest = self._out.now.robot - self._settings.max_age
        return [name for name in self.sensed if self.world.sensed.get(name, -math.inf) < oldest]

    def _restore(self, new: WorldState) -> None:
        """The new world model may be empty, or may have loaded a start state that is long past."""
        old, lost = self.world, self._lost
        self._out.report(Kind.RECOVERED, "the world model restarted; restoring what it believed")
        self._changes = (
            dict.fromkeys(new.facts, False) | dict.fromkeys(old.facts, True) | self._changes
        )
        self._lost = replace(
            old,
            objects={**old.objects, **lost.objects},
            values={**old.values, **lost.values},
            gone=old.gone | lost.gone,
        )
        self.synchronise()

    def _update(self) -> Observation:
        """Leaves out whatever the world model would refuse by now."""
        lost, world = self._lost, self.world
        objects = {name: kind for name, kind in lost.objects.items() if name not in world.objects}
        known = (objects.keys() | world.objects.keys()) - lost.gone
        changes = [
            (fact, true)
            for fact, true in self._changes.items()
            if fact[0] not in world.sensed and known.issuperset(fact[1:])
        ]
        return Observation(
            "execution_monitor",
            self._out.now.robot,
            facts=frozenset(fact for fact, true in changes if true),
            deleted=frozenset(fact for fact, true in changes if not true),
            objects=objects,
            values={term: lost.values[term] for term in lost.values if known.issuperset(term[1:])},
            gone=lost.gone,
            receipt=" ".join([self._receipt, *self.credited]),
        )


def _no_observation(predicates: list[str]) -> str:
    return f"perception has no recent observation of {', '.join(sorted(predicates))}"
