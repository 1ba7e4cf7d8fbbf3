"""Merging the observations of many sources into one world state."""

import math
from collections.abc import Mapping

from strips_planner.model.errors import InputError, require_known
from strips_planner.model.facts import Fact, show
from strips_planner.model.formulas import Variable
from strips_planner.model.task import Domain, Task
from strips_planner.model.world import Observation, WorldState

_GONE_REMEMBERED = 1000


class WorldModel:
    """A predicate is sensed by the one source that first claims it, or else it is believed.

    Sensed facts follow the newest stamp. Believed ones follow the order of arrival.
    """

    def __init__(self, domain: Domain, epoch: str, initial: Task | None = None) -> None:
        self._domain = domain
        self._epoch = epoch
        self._objects = dict(initial.objects if initial else domain.constants)
        self._facts = initial.facts if initial else frozenset()
        self._values = dict(initial.values) if initial else {}
        self._owners: dict[str, str] = {}
        self._stamps: dict[str, float] = {}
        self._unseen: dict[str, frozenset[str]] = {}
        self._gone: list[str] = []
        self._receipt = ""
        self._now = -math.inf

    def state(self, now: float) -> WorldState:
        self._keep_time(now)
        unseen = frozenset[str]().union(*self._unseen.values())
        return WorldState(
            self._epoch,
            now,
            self._objects,
            self._facts,
            self._values,
            self._stamps,
            unseen.intersection(self._objects),
            frozenset(self._gone),
            self._receipt,
        )

    def observe(self, batch: Observation, now: float) -> bool:
        """Apply a batch, unless it is late or a duplicate. On `InputError` nothing changes."""
        self._keep_time(now)
        late = any(batch.stamp < self._stamps.get(name, -math.inf) for name in batch.senses)
        objects = {**self._objects, **batch.objects}
        self._check(batch, objects)
        if late or (batch.receipt and batch.receipt == self._receipt):
            return False
        self._objects = objects
        self._facts = self._merge(batch)
        self._values = {**self._values, **batch.values} if batch.values else self._values
        self._receipt = batch.receipt or self._receipt
        if batch.senses:
            self._owners |= dict.fromkeys(batch.senses, batch.source)
            self._stamps = self._stamps | dict.fromkeys(batch.senses, min(batch.stamp, now))
            self._unseen[batch.source] = batch.unseen
        if batch.gone:
            self._remove(batch.gone)
        self._gone = [name for name in self._gone if name not in self._objects]
        return True

    def _keep_time(self, now: float) -> None:
        """After a reset of the clock, old stamps would make every new batch look late."""
        if now < self._now:
            self._stamps = {name: stamp for name, stamp in self._stamps.items() if stamp <= now}
        self._now = now

    def _merge(self, batch: Observation) -> frozenset[Fact]:
        changed = {fact for fact in self._facts - batch.facts if fact[0] in batch.senses}
        changed |= batch.facts - self._facts
        changed |= (batch.deleted & self._facts) - batch.facts
        # What is out of sight stays as it was, but the first word on it is better than none.
        held = batch.senses.intersection(self._stamps)
        changed = {f for f in changed if f[0] not in held or batch.unseen.isdisjoint(f[1:])}
        return self._facts ^ changed if changed else self._facts

    def _remove(self, gone: frozenset[str]) -> None:
        self._gone = [*self._gone, *sorted(gone.difference(self._gone))][-_GONE_REMEMBERED:]
        self._objects = {name: kind for name, kind in self._objects.items() if name not in gone}
        self._facts = frozenset(fact for fact in self._facts if gone.isdisjoint(fact[1:]))
        self._values = {term: n for term, n in self._values.items() if gone.isdisjoint(term[1:])}

    def _check(self, batch: Observation, objects: Mapping[str, str]) -> None:
        domain = self._domain
        if not all(map(math.isfinite, [batch.stamp, *batch.values.values()])):
            raise InputError("a stamp or a function's value is not a finite number")
        for name, kind in batch.objects.items():
            self._check_object(name, kind)
        if constants := batch.gone.intersection(domain.constants):
            raise InputError(f"'{min(constants)}' is a constant of the domain, and cannot go")
        for name in sorted(batch.senses | {fact[0] for fact in batch.facts | batch.deleted}):
            if name in domain.rules:
                raise InputError(f"'{name}' is derived, and cannot be set")
            require_known("predicate", name, domain.predicates)
            if (owner := self._owners.get(name, batch.source)) != batch.source:
                raise InputError(f"'{name}' is sensed by '{owner}', so no other source can set it")
        for fact in sorted((batch.facts | batch.deleted) - self._facts):
            self._check_arguments(fact, domain.predicates[fact[0]], objects)
        for term in batch.values:
            require_known("function", term[0], domain.functions)
            self._check_arguments(term, domain.functions[term[0]], objects)

    def _check_object(self, name: str, kind: str) -> None:
        if name not in self._objects and not _is_name(name):
            raise InputError(f"'{name}' is not a PDDL name in lower case")
        require_known("type", kind, self._domain.types)
        if self._objects.get(name, kind) != kind:
            raise InputError(f"'{name}' is of type {self._objects[name]}, not {kind}")

    def _check_arguments(
        self, fact: Fact, parameters: tuple[Variable, ...], objects: Mapping[str, str]
    ) -> None:
        if len(fact) - 1 != len(parameters):
            raise InputError(f"{show(fact)}: '{fact[0]}' takes {len(parameters)} arguments")
        for name, parameter in zip(fact[1:], parameters, strict=True):
            require_known("object", name, objects)
            if not self._domain.is_a(objects[name], parameter.types):
                raise InputError(f"{show(fact)}: '{name}' does not fit the parameter {parameter}")


def _is_name(text: str) -> bool:
    plain = text.split() == [text.lower()] and set(text).isdisjoint("();")
    return plain and text[0] not in "?:"
