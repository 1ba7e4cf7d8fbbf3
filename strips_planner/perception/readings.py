"""A user's own predicates, from the values on topics."""

import math
from collections.abc import Iterator, Mapping

from strips_planner.model.errors import InputError
from strips_planner.model.facts import Fact, show
from strips_planner.model.task import Domain
from strips_planner.model.world import Observation
from strips_planner.perception.declarations import Reading
from strips_planner.perception.predicates import parameters
from strips_planner.perception.relations import SchmittTrigger


class Readings:
    """Facts read from topics. A predicate waits for all of its own, and has the oldest stamp."""

    def __init__(self, readings: Mapping[Fact, Reading], domain: Domain) -> None:
        self._readings = readings
        self._triggers = {fact: SchmittTrigger(each.hysteresis) for fact, each in readings.items()}
        self._latest: dict[Fact, tuple[float, bool]] = {}
        self._predicates: dict[str, list[Fact]] = {}
        self.faults = {
            fact: f"{show(fact)}: nothing on '{each.topic}'" for fact, each in readings.items()
        }
        for fact in readings:
            if len(fact) - 1 != (count := len(parameters(domain, fact[0]))):
                raise InputError(f"{show(fact)}: '{fact[0]}' takes {count} arguments")
            self._predicates.setdefault(fact[0], []).append(fact)

    def read(self, fact: Fact, stamp: float, measure: object) -> None:
        """Take a measure, or raise `InputError` if it tells nothing."""
        holds = self._triggers[fact].holds(fact, self._readings[fact].excess(measure))
        self._latest[fact] = math.inf if self._readings[fact].latched else stamp, holds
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
