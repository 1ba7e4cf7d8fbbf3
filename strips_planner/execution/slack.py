"""The earliest and the latest times of steps that are only ordered, with windows and deadlines."""

import math
from collections import defaultdict

from strips_planner.model.numbers import TOLERANCE
from strips_planner.model.plan import Plan
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import ORIGIN


class Slack:
    """The backward pass of the critical path method, for a plan whose times count from `origin`.

    It stays true as time passes and steps are taken, so only the steps in hand need a look.
    """

    def __init__(self, plan: Plan, origin: float) -> None:
        self._opens: dict[int, float] = defaultdict(lambda: -math.inf)
        self._latest_end: dict[int, float] = defaultdict(lambda: math.inf)
        for earlier, (number, at_end), least, most in plan.constraints:
            if earlier == ORIGIN:
                duration = plan.steps[plan.places[number]].duration
                opens = origin + least - at_end * duration
                closes = origin + most + (not at_end) * duration
                self._opens[number] = max(self._opens[number], opens)
                self._latest_end[number] = min(self._latest_end[number], closes)
        self._durations = {step.id: step.duration for step in plan.steps}
        for before, after in reversed(plan.orderings):
            first, second = plan.steps[before].id, plan.steps[after].id
            self._latest_end[first] = min(self._latest_end[first], self._latest_start(second))

    def start(self, step: Step) -> float:
        """The robot time before which a ready step may not start."""
        return self._opens[step.id]

    def may_start(self, step: Step, time: float) -> bool:
        return time <= self._latest_start(step.id) + TOLERANCE

    def may_end(self, step: Step, time: float) -> bool:
        return time <= self._latest_end[step.id] + TOLERANCE

    def _latest_start(self, number: int) -> float:
        return self._latest_end[number] - self._durations.get(number, 0.0)


def has_slack_only(plan: Plan) -> bool:
    """Whether no step has to overlap another, or may stretch to meet a window."""
    others = sum(each.earlier != ORIGIN for each in plan.constraints)
    return others == len(plan.orderings) and not any(s.split or s.stretch for s in plan.steps)
