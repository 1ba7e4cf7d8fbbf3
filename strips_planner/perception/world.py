"""Merging the observations of many sources into one world state."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Self

from strips_planner.model.errors import InputError, InvalidPlan, require_known
from strips_planner.model.facts import Call, Fact, show
from strips_planner.model.formulas import TRUE, Variable
from strips_planner.model.numbers import DURATION
from strips_planner.model.state import State
from strips_planner.model.step import Happening
from strips_planner.model.task import BOTH, Domain, Task
from strips_planner.model.transition import GroundAction
from strips_planner.model.world import NEVER, Observation, WorldState

MONITOR = "execution_monitor"
"""The source of the believed effects of steps."""

_GONE_REMEMBERED = 1000  # names: more reach a slower listener, and lengthen each world state


class WorldModel:
    """The world state. A predicate is sensed by the first source to claim it, or else believed.

    A function is sensed once any source claims it, and several may: each robot has its own charge.
    Sensed facts and all values follow the newest stamp. Believed facts follow the order of arrival.
    No container is changed in place, so a shallow copy can try a batch out.
    """

    def __init__(self, domain: Domain, epoch: str, initial: Task | None = None) -> None:
        self._domain = domain
        self._epoch = epoch
        self._objects = dict(initial.objects if initial else domain.constants)
        self._facts = initial.facts if initial else frozenset()
        self._values = dict(initial.values) if initial else {}
        self._listed: Mapping[str, str] = {}  # the last batch's objects, if they are all here
        self._sensed: frozenset[str] = frozenset()
        self._owners: dict[str, str] = {}
        self._stamps: dict[str, float] = {}
        self._unseen: dict[str, frozenset[str]] = {}
        self._value_stamps: dict[Fact, float] = {}
        self._in_doubt: frozenset[Call] = frozenset()
        self._gone: list[str] = []
        self._receipt = ""
        self._now = -math.inf

    @classmethod
    def restored(cls, domain: Domain, saved: WorldState) -> Self:
        """A model that goes on from a saved state, or `InputError` if that does not fit the domain.

        What was sensed is awaited, until some source senses it again or sets it as believed.
        """
        model = cls(domain, saved.epoch)
        batch = Observation(
            "", 0.0, saved.facts, objects=saved.objects, values=saved.values, gone=saved.gone
        )
        model.observe(replace(batch, in_doubt=saved.in_doubt, receipt=saved.receipt), 0.0)
        known = domain.predicates.keys() - domain.rules.keys() | domain.functions.keys()
        model._sensed, model._value_stamps = frozenset(known & saved.sensed.keys()), {}
        return model

    def state(self, now: float) -> WorldState:
        self._keep_time(now)
        unseen = {
            name: frozenset(self._objects.keys() & names) for name, names in self._unseen.items()
        }
        return WorldState(
            self._epoch,
            now,
            self._objects,
            self._facts,
            self._values,
            dict.fromkeys(self._sensed, NEVER) | self._stamps,
            frozenset[str]().union(*unseen.values()),
            frozenset(self._gone),
            self._receipt,
            self._value_stamps,
            self._in_doubt,
            {name: names for name, names in unseen.items() if names},
        )

    def observe(self, batch: Observation, now: float) -> bool:
        """Apply a batch, unless it is late or a duplicate. On `InputError` nothing changes.

        A late value is left out, and makes the batch late only if that has nothing else.
        """
        self._keep_time(now)
        if batch.source == MONITOR:  # it may not have heard yet that a function is sensed
            believed = {t: n for t, n in batch.values.items() if t[0] not in self._sensed}
            batch = replace(batch, values=believed)
        predicates = batch.senses.difference(self._domain.functions)
        measured = {term: batch.value_stamps.get(term, batch.stamp) for term in batch.values}
        newest = {} if batch.source == MONITOR and not batch.value_stamps else self._value_stamps
        news = {t: min(s, now) for t, s in measured.items() if s >= newest.get(t, s)}
        late = any(batch.stamp < self._stamps.get(name, NEVER) for name in predicates)
        if measured and not news:
            bare = Observation(batch.source, batch.stamp, senses=batch.senses - predicates)
            late |= replace(batch, values={}, value_stamps={}) == bare
        arrivals = self._arrivals(batch)
        objects = {**self._objects, **arrivals} if arrivals else self._objects
        differences = self._differences(batch)
        fresh = differences & batch.facts
        written = self._written(batch, fresh)
        self._check(replace(batch, objects=arrivals, facts=fresh), objects, written)
        if late or (batch.receipt and batch.receipt == self._receipt):
            return False
        if batch.happened:
            state = reduce(self._believe, sorted(batch.happened), self._state(objects))
            self._facts, self._values = state.facts, dict(state.values)
            differences = self._differences(batch)
        self._objects, self._listed = objects, batch.objects
        self._facts = self._merge(batch, differences)
        if news:
            self._values = self._values | {term: batch.values[term] for term in news}
            self._value_stamps = self._value_stamps | news
        self._in_doubt = (self._in_doubt | batch.in_doubt) - batch.happened - batch.cleared
        self._receipt = batch.receipt or self._receipt
        self._claim(batch, written, now)
        if batch.gone:
            self._remove(batch.gone)
        self._gone = [name for name in self._gone if name not in self._objects]
        return True

    def _arrivals(self, batch: Observation) -> Mapping[str, str]:
        """Its objects that are new, or of another type. A source may list them all each time."""
        if batch.objects is self._listed:
            return {}
        return {
            name: kind for name, kind in batch.objects.items() if self._objects.get(name) != kind
        }

    def _written(self, batch: Observation, fresh: frozenset[Fact]) -> set[str]:
        """The predicates that it sets. If it claims all that is sensed, only new facts count."""
        others = not (batch.senses | batch.announces).issuperset(self._sensed)
        return {fact[0] for fact in (*(batch.facts if others else fresh), *batch.deleted)}

    def _claim(self, batch: Observation, written: set[str], now: float) -> None:
        """Note what a source senses, and how lately."""
        claimed = batch.senses | batch.announces
        stamps = {n: max(min(batch.stamp, now), self._stamps.get(n, NEVER)) for n in batch.senses}
        if batch.source != MONITOR:
            written = written.union(term[0] for term in batch.values)
            self._sensed -= written.difference(self._owners)
        self._sensed |= claimed
        self._owners = self._owners | dict.fromkeys(claimed, batch.source)
        self._stamps = self._stamps | stamps
        self._unseen = self._unseen | dict.fromkeys(batch.senses, batch.unseen)

    def _keep_time(self, now: float) -> None:
        """Drop the stamps from before a reset of the clock, or new batches would look late."""
        if now < self._now:
            self._stamps = {name: stamp for name, stamp in self._stamps.items() if stamp <= now}
            self._value_stamps = {t: s for t, s in self._value_stamps.items() if s <= now}
        self._now = now

    def _state(self, objects: Mapping[str, str]) -> State:
        return State.of(Task(self._domain, objects, self._facts, TRUE, self._values))

    def _believe(self, before: State, call: Call) -> State:
        """The state with a step's believed effects. A duration that is left open is the least."""
        ground = GroundAction(before.universe, call)

        def after(state: State, happening: Happening) -> State:
            changes = [each for each in happening.changes if each.fact[0] not in self._sensed]
            if updates := [each for each in happening.updates if each.term[0] not in self._sensed]:
                seconds = ground.duration(before.values)
                updates = [each.given({DURATION: seconds}) for each in updates]
            return state.after(changes, updates)

        try:
            started = after(before, ground.early(before))
            return after(started, ground.late(before, started))
        except InvalidPlan as error:
            raise InputError(f"{show(call)}: {error}") from None

    def _differences(self, batch: Observation) -> frozenset[Fact]:
        return frozenset() if batch.facts is self._facts else batch.facts ^ self._facts

    def _merge(self, batch: Observation, differences: frozenset[Fact]) -> frozenset[Fact]:
        changed = {fact for fact in differences if fact[0] in batch.senses or fact in batch.facts}
        changed |= (batch.deleted & self._facts) - batch.facts
        # What is out of sight stays as it was, but the first word on it is better than none.
        held = batch.senses.intersection(self._stamps)
        changed = {f for f in changed if f[0] not in held or batch.unseen.isdisjoint(f[1:])}
        if changed == differences and (changed or batch.senses):
            return batch.facts  # so that the same batch again is known at a glance
        return self._facts ^ changed if changed else self._facts

    def _remove(self, gone: frozenset[str]) -> None:
        self._gone = [*self._gone, *sorted(gone.difference(self._gone))][-_GONE_REMEMBERED:]
        if gone.isdisjoint(self._objects):
            return
        self._listed = {}
        self._objects = {name: kind for name, kind in self._objects.items() if name not in gone}
        self._facts = frozenset(fact for fact in self._facts if gone.isdisjoint(fact[1:]))
        self._values = {term: n for term, n in self._values.items() if gone.isdisjoint(term[1:])}
        self._value_stamps = {t: s for t, s in self._value_stamps.items() if t in self._values}
        self._in_doubt = frozenset(call for call in self._in_doubt if gone.isdisjoint(call[1:]))

    def _check(self, batch: Observation, objects: Mapping[str, str], written: set[str]) -> None:
        """Check a batch that has only those of its objects and facts that are new."""
        domain = self._domain
        if not all(map(math.isfinite, [batch.stamp, *batch.values.values()])):
            raise InputError("a stamp or a function's value is not a finite number")
        for name, kind in batch.objects.items():
            check_object(domain, self._objects, name, kind)
        if constants := batch.gone.intersection(domain.constants):
            raise InputError(f"'{min(constants)}' is a constant of the domain, and cannot go")
        claimed = batch.senses | batch.announces
        for name in sorted(claimed.difference(domain.functions) | written):
            if name in domain.rules:
                raise InputError(f"'{name}' is derived, and cannot be set")
            require_known("predicate", name, domain.predicates)
            if (owner := self._owners.get(name, batch.source)) != batch.source:
                raise InputError(f"'{name}' is sensed by '{owner}', so no other source can set it")
        for fact in sorted(batch.facts | batch.deleted - self._facts):
            check_arguments(domain, objects, fact, domain.predicates[fact[0]])
        for term in batch.values:
            require_known("function", term[0], domain.functions)
            check_arguments(domain, objects, term, domain.functions[term[0]])
            if term[0] in self._owners and term[0] not in claimed:
                cause = f"'{term[0]}' is sensed by '{self._owners[term[0]]}'"
                raise InputError(f"{cause}, so only a source that senses it can set it")
        self._check_steps(batch, objects)

    def _check_steps(self, batch: Observation, objects: Mapping[str, str]) -> None:
        for call in sorted(batch.in_doubt | batch.happened | batch.cleared):
            try:
                GroundAction(self._state(objects).universe, call)
            except InvalidPlan as error:
                raise InputError(f"{show(call)}: {error}") from None
        if both := batch.happened & batch.cleared:
            raise InputError(f"{show(min(both))} cannot both have happened and not")
        if unasked := batch.happened - self._in_doubt:
            raise InputError(f"{show(min(unasked))} is not in doubt")


def check_object(domain: Domain, objects: Mapping[str, str], name: str, kind: str) -> None:
    """Raise `InputError` unless an object may be added to these, or is one of them."""
    if name not in objects and not _is_name(name):
        raise InputError(f"'{name}' is not a PDDL name in lower case")
    for each in kind.split(BOTH):
        require_known("type", each, domain.types)
    if objects.get(name, kind) != kind:
        raise InputError(f"'{name}' is of type {objects[name]}, not {kind}")


def check_arguments(
    domain: Domain, objects: Mapping[str, str], fact: Fact, parameters: tuple[Variable, ...]
) -> None:
    """Raise `InputError` unless the arguments of a fact or a term are objects that fit."""
    if len(fact) - 1 != len(parameters):
        raise InputError(f"{show(fact)}: '{fact[0]}' takes {len(parameters)} arguments")
    for name, parameter in zip(fact[1:], parameters, strict=True):
        require_known("object", name, objects)
        if not domain.is_a(objects[name], parameter.types):
            raise InputError(f"{show(fact)}: '{name}' does not fit the parameter {parameter}")


def _is_name(text: str) -> bool:
    plain = text.split() == [text.lower()] and set(text).isdisjoint("();")
    return plain and text[0] not in "?:"
