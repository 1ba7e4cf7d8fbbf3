"""When the steps that are left can start and end, given the time and the steps that are running."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from strips_planner.execution.breaks import Break, Cause
from strips_planner.execution.envelopes import encloses
from strips_planner.execution.splice import forerunners
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.numbers import TOLERANCE
from strips_planner.model.plan import Plan
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import ORIGIN, Constraint, TimePoint, earliest_times


class Schedule:
    """The earliest robot times of a plan's events, or `Break` if a time bound cannot be met.

    The plan's own times count from `origin`. `running` has the start and the end of each step that
    is under way. Each step inside another gets `margin` seconds to spare, if the bounds allow.
    """

    def __init__(
        self,
        plan: Plan,
        origin: float,
        now: float,
        running: Mapping[int, tuple[float, float]],
        margin: float = 0.0,
    ) -> None:
        self._plan, self._origin, self._now, self._running = plan, origin, now, running
        self._zero = min([now, *(start for start, _ in running.values())])  # no time is negative
        self._bounds = [each for each in plan.constraints if each.later.step not in running]
        self._times = self._solve(margin)

    def start(self, step: Step) -> float:
        return self._zero + self._times[TimePoint(step.id, False)]

    def end(self, step: Step) -> float:
        return self._zero + self._times[TimePoint(step.id, True)]

    @property
    def time_left(self) -> float:
        return max(map(self.end, self._plan.steps), default=self._now) - self._now

    def _solve(self, margin: float) -> dict[TimePoint, float]:
        for room in [margin, margin / 2, margin / 4] if margin else ():
            with suppress(InvalidPlan):
                return self._earliest(self._roomy(each, room) for each in self._bounds)
        try:
            return self._earliest(self._bounds)
        except InvalidPlan:
            raise self._missed() from None

    def _roomy(self, bound: Constraint, margin: float) -> Constraint:
        """The bound, with a margin for each step inside if it keeps an outer step from ending."""
        if bound.earlier == ORIGIN or not bound.later.at_end:
            return bound
        outer = self._plan.steps[self._plan.places[bound.later.step]]
        inside = sum(encloses(outer, step) for step in self._plan.steps)
        return bound._replace(least=bound.least + margin * (inside + 1))

    def _earliest(self, bounds: Iterable[Constraint]) -> dict[TimePoint, float]:
        shift, network = self._origin - self._zero, []
        for step in self._plan.steps:
            start = self._running[step.id][0] if step.id in self._running else self._now
            network.append(Constraint(ORIGIN, TimePoint(step.id, False), start - self._zero))
        network += [
            each._replace(least=each.least + shift, most=each.most + shift)
            if each.earlier == ORIGIN
            else each
            for each in bounds
        ]
        steps = [
            replace(step, duration=span[1] - span[0], stretch=0.0)
            if (span := self._running.get(step.id))
            else step
            for step in self._plan.steps
        ]
        return earliest_times(
            replace(self._plan, steps=tuple(steps)).network(network, stretching=True)
        )

    def _missed(self) -> Break:
        """The deadline that is missed by most. It is lost with all the steps that lead up to it."""
        deadlines = [
            each for each in self._bounds if each.earlier == ORIGIN and each.most < math.inf
        ]
        due = [step.id for step in self._plan.steps if step.id not in self._running]
        try:
            times = self._earliest(each._replace(most=math.inf) for each in self._bounds)
        except InvalidPlan:
            return Break(Cause("its steps no longer fit inside each other"), due)
        late = {c: self._zero + times[c.later] - self._origin - c.most for c in deadlines}
        missed = [each for each in deadlines if late[each] > TOLERANCE]
        if not missed:
            return Break(Cause("its time bounds can no longer be met"), due)
        worst = max(missed, key=late.__getitem__)
        step, verb = self._plan.steps[self._plan.places[worst.later.step]], ("start", "end")
        reason = f"{step} can no longer {verb[worst.later.at_end]} by its deadline"
        lost = forerunners(self._plan, [each.later.step for each in missed])
        return Break(Cause(reason, change=reason), lost)
