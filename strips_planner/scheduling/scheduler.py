"""From a sequential plan to the best partial-order plan that a budget of work can find."""

import math
from contextlib import suppress

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call
from strips_planner.model.linear import slopes, with_constants
from strips_planner.model.numbers import TOTAL_COST, TOTAL_TIME
from strips_planner.model.plan import Plan
from strips_planner.planning.search_task import SearchTask
from strips_planner.scheduling.annealing import Annealer
from strips_planner.scheduling.durations import trimmed
from strips_planner.scheduling.exhaustive import cheapest
from strips_planner.scheduling.neighborhood_search import NeighborhoodSearch
from strips_planner.search.rigor import Rigor
from strips_planner.search.timeline import Timeline

# Work is counted, not timed, so that a budget gives the same plan on every machine.
FIRST_WORK = 1_000_000  # for pruning: more shortens the first plan, and delays it
EXHAUSTIVE_WORK = 8_000_000  # more finds the best plan of larger tasks, or is wasted
ANNEALING_WORK = 4_000_000  # of a round: more finds better orders and arms, and leaves fewer rounds
REPLANNING_WORK = 1_000_000  # of a round: more finds other steps, at the same price
LINKS_A_ROUND = 4000
"""Ordering a plan with this many causal links takes as long as a round."""
ROUNDS_A_SECOND = 50  # more gives better plans, and overruns the budget on slower machines
PATIENCE = 200
"""Moves without a gain, a second and a pair of steps. Fewer stop sooner, and miss late gains."""


class Scheduler:
    """The scheduler of one task: it spreads its plans over the arms, and orders them."""

    def __init__(self, problem: SearchTask) -> None:
        self._problem, self._task, self._deadline = problem, problem.task, problem.deadline
        self._space, self._start = problem.space, problem.start
        self._by_cost = self._task.minimize_cost or self._task.metric is not None

    def spread(self, calls: list[Call]) -> Plan:
        """A plan of these calls, each with the arm that ends it soonest."""
        operators = self._space.operators_for(self._start, calls)
        best = Annealer(self._space, self._start, operators, False).best
        return self._problem.order(best if len(best) == len(operators) else operators)

    def improve(self, operators: list[int], seconds: float, rigor: Rigor) -> Plan:
        """The best plan found in the budget. A longer one extends a shorter, so is never worse."""
        space, start, deadline = self._space, self._start, self._deadline
        if space.timed and not Timeline(space, start).follow(operators):
            return self._order(operators, rigor)  # it fits only as its own search timed it
        annealer = Annealer(space, start, operators, self._by_cost, self._haste())
        annealer.prune(FIRST_WORK)
        seen = annealer.best
        try:
            best = self._order(seen)
        except InvalidPlan:
            best = self._order(operators, rigor)
        if not seconds or deadline.passed():
            return best
        work = EXHAUSTIVE_WORK // (1 if space.numeric else 4)
        if (other := cheapest(space, start, self._by_cost, seen, work, deadline)) != seen:
            annealer = Annealer(space, start, other, self._by_cost, self._haste())
            seen, best = annealer.best, self._better(best, annealer.best)
        neighborhood = NeighborhoodSearch(
            space, start, annealer, self._by_cost and not self._haste()
        )
        neighborhood.release_resources()
        rounds = 0.0
        while rounds < seconds * ROUNDS_A_SECOND and not deadline.passed():
            if not best.steps or annealer.idle >= PATIENCE * seconds * len(best.steps) ** 2:
                break
            annealer.anneal(ANNEALING_WORK, deadline)
            if not deadline.passed():
                neighborhood.run(REPLANNING_WORK)
            rounds += 1
            if annealer.best != seen and not deadline.passed():
                rounds += self._rounds_to_order(best)
                seen, best = annealer.best, self._better(best, annealer.best)
        return best

    def _rounds_to_order(self, plan: Plan) -> float:
        """Numbers make that far slower, and it is done again for each duration that is chosen."""
        if not self._space.numeric:
            return len(plan.links) / LINKS_A_ROUND
        actions = self._task.domain.actions
        choices = sum(actions[step.call[0]].longest is not None for step in plan.steps)
        return 12 * (1 + choices) * len(plan.links) / LINKS_A_ROUND

    def _better(self, plan: Plan, operators: list[int]) -> Plan:
        """The better plan. The timeline is a little more hopeful than DCOMP, which may refuse."""
        with suppress(InvalidPlan):
            return min(plan, self._order(operators), key=self._merit)
        return plan

    def _order(self, operators: list[int], rigor: Rigor = Rigor.LOOSE) -> Plan:
        if not self._space.numeric:
            return self._problem.order(operators)
        pieces = list(self._problem.pieces(operators, rigor))
        return trimmed(self._task, pieces, self._merit, self._deadline)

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
