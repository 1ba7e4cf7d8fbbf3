"""A user's own predicates and functions, from the values on topics."""

import math
from collections.abc import Iterator, Mapping

from strips_planner.geometry.relations import SchmittTrigger
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Fact, show
from strips_planner.model.task import Domain
from strips_planner.model.world import Observation
from strips_planner.perception.declarations import Reading
from strips_planner.perception.predicates import parameters


class Readings:
    """Facts and values read from topics.

    A predicate waits for all of its own, and has the oldest stamp. Each value has its own stamp.
    """

    def __init__(self, readings: Mapping[Fact, Reading], domain: Domain) -> None:
        self._readings = readings
        self._triggers = {fact: SchmittTrigger(each.hysteresis) for fact, each in readings.items()}
        self._latest: dict[Fact, tuple[float, float]] = {}
        self._terms = [fact for fact in readings if fact[0] in domain.functions]
        self._predicates: dict[str, list[Fact]] = {}
        self.faults = {
            fact: f"{show(fact)}: nothing on '{each.topic}'" for fact, each in readings.items()
        }
        for fact, each in readings.items():
            name, function = fact[0], fact in self._terms
            count = len(domain.functions[name] if function else parameters(domain, name))
            if len(fact) - 1 != count:
                raise InputError(f"{show(fact)}: '{name}' takes {count} arguments")
            if function and (each.numeric or each.hysteresis or each.equals is not None):
                raise InputError(f"{show(fact)}: a function takes no threshold and no 'equals'")
            if not function and each.scale != 1:
                raise InputError(f"{show(fact)}: 'scale' is for a function")
            if not function:
                self._predicates.setdefault(name, []).append(fact)

    def read(self, fact: Fact, stamp: float, measure: object) -> None:
        """Take a measure, or raise `InputError` if it tells nothing."""
        reading = self._readings[fact]
        if fact in self._terms:
            value = reading.value(measure)
        else:
            value = self._triggers[fact].holds(fact, reading.excess(measure))
        self._latest[fact] = math.inf if reading.latched else stamp, value
        self.faults.pop(fact, None)

    def doubt(self, fact: Fact, why: str) -> None:
        """Forget a fact after a bad message, even if the one before was latched."""
        self._latest.pop(fact, None)
        self.faults[fact] = f"{show(fact)}: {why}"

    def observe(self, source: str, now: float) -> Iterator[Observation]:
        latest = self._latest
        for name, facts in self._predicates.items():
            if all(fact in latest for fact in facts):
                stamp = min(now, *[latest[fact][0] for fact in facts])
                true = frozenset(fact for fact in facts if latest[fact][1])
                yield Observation(f"{source}/{name}", stamp, true, frozenset({name}))
        for term in filter(latest.__contains__, self._terms):
            stamp, value = latest[term]
            name, senses = "/".join([source, *term]), frozenset(term[:1])
            yield Observation(name, min(now, stamp), senses=senses, values={term: value})
