"""The values of functions over a run, as they were planned and as they were observed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from strips_planner.model.facts import Fact
from strips_planner.model.numbers import Values

type Points = list[tuple[float, float]]
"""Times, each with the value from then on."""

_MAX_POINTS = 2000  # of one curve: more show finer detail, and make the page larger


@dataclass
class Curves:
    """A curve for each term that has changed, or that a plan was to change."""

    observed: dict[Fact, Points] = field(default_factory=dict)
    planned: list[tuple[float, dict[Fact, Points]]] = field(default_factory=list)
    """For each plan, the time of its adoption and what it foresaw."""
    _values: Values | None = None
    _start: float = 0.0

    def observe(self, time: float, values: Values) -> None:
        if self._values is None:
            self._start = time
        elif values is not self._values and values != self._values:
            for term, value in values.items() - self._values.items():
                curve = self._curve(term)
                curve.append((time, value))
                if len(curve) > _MAX_POINTS:
                    curve[:] = _thinned(curve)
        self._values = values

    def plan(self, time: float, forecast: Iterable[tuple[float, Fact, float]]) -> None:
        foreseen: dict[Fact, Points] = defaultdict(list)
        for when, term, value in sorted(forecast, key=lambda change: change[0]):
            self._curve(term)
            foreseen[term].append((max(when, time), value))
        self.planned.append((time, dict(foreseen)))

    def snapshot(self) -> "Curves":
        observed = {term: list(curve) for term, curve in self.observed.items()}
        return replace(self, observed=observed, planned=list(self.planned))

    def _curve(self, term: Fact) -> Points:
        if term not in self.observed:
            first = (self._values or {}).get(term)
            self.observed[term] = [] if first is None else [(self._start, first)]
        return self.observed[term]


def _thinned(curve: Points) -> Points:
    """At most half as many points: the ends, and the least and the most in each span of time."""
    start, span = curve[0][0], (curve[-1][0] - curve[0][0]) / (_MAX_POINTS // 4 - 2) or 1.0
    spans = defaultdict(list)
    for place, (time, value) in enumerate(curve):
        spans[(time - start) // span].append((value, place))
    kept = {pick(each)[1] for each in spans.values() for pick in (min, max)}
    return [curve[place] for place in sorted({0, *kept, len(curve) - 1})]
