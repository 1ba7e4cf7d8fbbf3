"""From a sequential plan to the best partial-order plan that a budget of work can find."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from strips_planner.model.errors import GaveUp, InvalidPlan
from strips_planner.model.facts import Call
from strips_planner.model.limits import Deadline
from strips_planner.model.linear import slopes, with_constants
from strips_planner.model.numbers import TOTAL_COST, TOTAL_TIME
from strips_planner.model.plan import Plan
from strips_planner.planning.search_task import SearchTask
from strips_planner.scheduling.annealing import Annealer, pruned
from strips_planner.scheduling.durations import trimmed
from strips_planner.search.rigor import Rigor
from strips_planner.search.timeline import Timeline

# Work is counted, not timed, so that a budget gives the same plan on every machine.
WORK_A_SECOND = 250_000_000  # more gives better plans, and overruns the budget on slower machines
EXHAUSTIVE_WORK = 8_000_000  # more finds the best plan of larger tasks, or is wasted
LINK_WORK = 1250  # of ordering a plan, for each of its causal links
PATIENCE = 200
"""Moves without a gain, a second and a pair of steps. Fewer stop sooner, and miss late gains."""
LONGEST_WAIT = 10.0  # seconds of work without a gain, whatever the budget

# With no budget given, a plan that takes long to carry out gets more, since a gain saves more.
LEAST_BY_DEFAULT = 0.3  # seconds: more gives shorter schedules, and a later start
MOST_BY_DEFAULT = 1.6
MOST_WITH_NUMBERS = 1.2  # their work is counted less truly
SHARE_OF_MAKESPAN = 0.04
WAIT_A_STEP = 0.02  # seconds without a gain that end the extra time


class Scheduler:
    """The scheduler of one task: it spreads its plans over the arms, and orders them."""

    def __init__(self, problem: SearchTask, criticality: Mapping[str, int] | None = None) -> None:
        self._problem, self._task, self._deadline = problem, problem.task, problem.deadline
        self._space, self._start = problem.space, problem.start
        self._by_cost = self._task.minimize_cost or self._task.metric is not None
        self._criticality = criticality or {}

    def spread(self, calls: list[Call]) -> Plan:
        """A plan of these calls, each with the arm that ends it soonest."""
        operators = self._space.operators_for(self._start, calls)
        best = Annealer(self._space, self._start, operators, False).best
        return self._problem.order(best if len(best) == len(operators) else operators)

    def improve(self, operators: list[int], seconds: float | None, rigor: Rigor) -> Plan:
        """The best plan found in the budget. A longer one extends a shorter, so is never worse."""
        space, start = self._space, self._start
        if space.timed and not Timeline(space, start).follow(operators):
            return self._order(operators, rigor)  # it fits only as its own search timed it
        annealer = pruned(space, start, operators, self._by_cost, self._haste())
        began = time.monotonic()
        try:
            best = self._order(annealer.best)
        except InvalidPlan:
            best = self._order(operators, rigor)
        if seconds == 0:
            return best
        deadline = self._deadline.sooner(2 * (time.monotonic() - began))
        with suppress(GaveUp):
            for better in self._plans(annealer, best, seconds, deadline):
                best = better
        return best

    def _plans(
        self, annealer: Annealer, best: Plan, seconds: float | None, deadline: Deadline
    ) -> Iterator[Plan]:
        """Ever better plans. Where the timeline is as exact as DCOMP, few are ordered."""
        from strips_planner.scheduling.exhaustive import cheapest  # noqa: PLC0415 (a first plan needs neither)
        from strips_planner.scheduling.improvement import Improvement  # noqa: PLC0415

        space, ordered, by_price = self._space, annealer.best, self._by_cost and not annealer.haste
        search = Improvement(self._problem, self._criticality, annealer, by_price)
        exact = not space.numeric and space.units == space.operators
        work = EXHAUSTIVE_WORK // (1 if space.numeric else 4)
        if (
            other := cheapest(space, self._start, self._by_cost, ordered, work, deadline)
        ) != ordered:
            search.offer(other)
        turns, merit = search.turns(deadline), search.annealer.merit
        spent = gained = self._work_to_order(best) * exact
        due = 10 * spent
        with suppress(GaveUp):
            while not deadline.passed() and self._goes_on(search.annealer, seconds, spent, gained):
                spent += next(turns)
                if search.annealer.merit != merit:
                    merit, gained = search.annealer.merit, spent
                if spent >= due and search.annealer.best != ordered:
                    spent, ordered = spent + self._work_to_order(best), search.annealer.best
                    due = 3 * spent * exact
                    yield (best := self._better(best, ordered))
        if search.annealer.best != ordered:
            yield self._better(best, search.annealer.best)

    def _goes_on(
        self, annealer: Annealer, seconds: float | None, spent: float, gained: float
    ) -> bool:
        """Whether to go on after so much work, of which `gained` was done by the last gain."""
        steps, used, idle = (
            len(annealer.best),
            spent / WORK_A_SECOND,
            (spent - gained) / WORK_A_SECOND,
        )
        if seconds is None:
            makespan = annealer.merit[self._by_cost]
            most = MOST_WITH_NUMBERS if self._space.numeric else MOST_BY_DEFAULT
            seconds = max(LEAST_BY_DEFAULT, min(most, SHARE_OF_MAKESPAN * makespan))
            if idle > max(LEAST_BY_DEFAULT, WAIT_A_STEP * steps, used / 2):
                return False
        pairs = steps * min(steps, 4 * len(self._space.goal))  # few goals leave few orders
        patience = PATIENCE * min(seconds, LONGEST_WAIT) * pairs
        return used < seconds and idle < LONGEST_WAIT and annealer.idle < patience

    def _work_to_order(self, plan: Plan) -> float:
        """Numbers make that far slower, and it is done again for each duration that is chosen."""
        if not self._space.numeric:
            return LINK_WORK * len(plan.links) * (1 + len(plan.steps) // 1500)  # longer bit sets
        actions = self._task.domain.actions
        choices = sum(actions[step.call[0]].longest is not None for step in plan.steps)
        return 12 * (1 + choices) * LINK_WORK * len(plan.links)

    def _better(self, plan: Plan, operators: list[int]) -> Plan:
        """The better plan. The timeline is a little more hopeful than DCOMP, which may refuse."""
        with suppress(InvalidPlan):
            return min(plan, self._order(operators), key=self._merit)
        return plan

    def _order(self, operators: list[int], rigor: Rigor = Rigor.LOOSE) -> Plan:
        if not self._space.numeric:
            return self._problem.order(operators)
        pieces = list(self._problem.pieces(operators, rigor))
        return trimmed(self._task, pieces, self._merit, self._deadline, self._problem.grace)

    def _merit(self, plan: Plan) -> tuple[float, ...]:
        first = plan.cost if self._task.minimize_cost else 0.0
        if metric := self._task.metric:
            value = plan.metric(self._task)
            first = math.inf if value is None else round(-value if metric.maximize else value, 9)
        return (first, plan.makespan, len(plan.steps))

    def _haste(self) -> float:
        """What a unit of time adds to that which is minimized."""
        if (metric := self._task.metric) is None:
            return float(not self._by_cost)
        varying = self._task.domain.changing | {TOTAL_TIME[0], TOTAL_COST[0]}
        slope = slopes(with_constants(metric.expression, self._task.values, varying)).get(
            TOTAL_TIME, 0
        )
        return max(0.0, -slope if metric.maximize else slope)
