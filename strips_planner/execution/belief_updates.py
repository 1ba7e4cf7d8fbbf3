"""The monitor's writes to the world model, which are sent again until they are acknowledged."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from strips_planner.execution.outbox import Outbox
from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.numbers import Values
from strips_planner.model.world import Observation, WorldState

EARLIER = ""
"""Lists what earlier monitors credited, until every performer has said what it still lists."""

_RESEND_PERIOD = 0.5  # seconds: the stall that a lost update causes, against needless traffic
_CREDITS_KEPT = 64  # besides those in heartbeats: for a late one, against longer world states
_LONG_AGO = 1e-9  # the stamp of a value that was never measured; in a message, 0 would mean now
_NOTHING = WorldState("", 0.0)


class BeliefUpdates:
    """All that has been written, but not yet seen to have arrived."""

    def __init__(self, out: Outbox) -> None:
        self.credited: list[str] = []
        """The latest attempts whose effects are believed. They ride on each receipt, so that the
        world model keeps them for the next monitor."""
        self._out = out
        self._facts: dict[Fact, bool] = {}
        self._values: dict[Fact, float] = {}
        self._listed: dict[str, Collection[str]] = {}  # what each performer lists as finished
        self._in_doubt: dict[Call, bool] = {}
        self._lost = _NOTHING  # what a restarted world model is yet to be given back
        self._receipt = ""
        self._sent = -math.inf

    @property
    def pending(self) -> bool:
        return bool(self._receipt)

    def believe(self, effects: Iterable[Literal], values: Values | None = None) -> None:
        """Write facts, and new values rather than changes, so that a resend does no harm."""
        self._facts.update(effects)
        self._values.update(values or {})
        self.synchronise()

    def credit(self, attempt: str) -> None:
        """Note that an attempt's effects go with the next batch. No monitor applies them again."""
        listed = {tag for tags in self._listed.values() for tag in tags}
        older, latest = self.credited[:-_CREDITS_KEPT], self.credited[-_CREDITS_KEPT:]
        self.credited = [*(tag for tag in older if tag in listed), *latest, attempt]

    def listed(self, performer: str, finished: Collection[str]) -> None:
        self._listed[performer] = finished

    def set_in_doubt(self, call: Call, in_doubt: bool) -> None:
        self._in_doubt[call] = in_doubt
        self.synchronise()

    def synchronise(self) -> None:
        """Be `pending` until the world state has all that was sent to the world model until now."""
        self._receipt = self._out.tag()
        self._sent = -math.inf

    def acknowledge(self, receipt: str) -> None:
        if receipt == self._receipt:
            self._facts, self._values, self._in_doubt = {}, {}, {}
            self._lost, self._receipt = _NOTHING, ""

    def restore(self, old: WorldState, new: WorldState) -> None:
        """Refill a restarted world model. It may be empty, or have a start state that is past."""
        lost = self._lost
        self._facts = dict.fromkeys(new.facts, False) | dict.fromkeys(old.facts, True) | self._facts
        self._in_doubt = dict.fromkeys(old.in_doubt, True) | self._in_doubt
        self._lost = replace(
            old,
            objects={**old.objects, **lost.objects},
            values={**old.values, **lost.values},
            value_stamps={**old.value_stamps, **lost.value_stamps},
            gone=old.gone | lost.gone,
        )
        self.synchronise()

    def send(self, world: WorldState) -> None:
        if self.pending and self._out.now.steady - self._sent >= _RESEND_PERIOD:
            self._sent = self._out.now.steady
            self._out.send(self._batch(world))

    def applied(self, world: WorldState) -> WorldState:
        """The world state as it will be once they have arrived."""
        if not (self._facts or self._values or self._in_doubt or self._lost is not _NOTHING):
            return world
        batch = self._batch(world)
        measured = {t: world.values[t] for t in world.value_stamps if t not in self._values}
        return replace(
            world,
            objects={**world.objects, **batch.objects},
            facts=world.facts - batch.deleted | batch.facts,
            values={**world.values, **batch.values, **measured},
            in_doubt=world.in_doubt - batch.cleared | batch.in_doubt,
        )

    def _batch(self, world: WorldState) -> Observation:
        """One observation with all of them, less whatever the world model would refuse by now."""
        lost = self._lost
        objects = {name: kind for name, kind in lost.objects.items() if name not in world.objects}
        known = (objects.keys() | world.objects.keys()) - lost.gone

        def those(marks: dict[Fact, bool], mark: bool) -> frozenset[Fact]:
            return frozenset(t for t in marks if marks[t] == mark and known.issuperset(t[1:]))

        believed = {fact: true for fact, true in self._facts.items() if fact[0] not in world.sensed}
        written = {term: n for term, n in self._values.items() if term[0] not in world.sensed}
        values = {t: n for t, n in {**lost.values, **written}.items() if known.issuperset(t[1:])}
        restored = values.keys() - written.keys()
        return Observation(
            "execution_monitor",
            self._out.now.robot,
            facts=those(believed, True),
            deleted=those(believed, False),
            objects=objects,
            values=values,
            value_stamps={term: lost.value_stamps.get(term, _LONG_AGO) for term in restored},
            gone=lost.gone,
            in_doubt=those(self._in_doubt, True),
            cleared=those(self._in_doubt, False),
            receipt=" ".join([self._receipt, *self.credited]),
        )
