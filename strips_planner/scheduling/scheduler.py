"""From a sequential plan to the best partial-order plan that a budget of work can find."""

from strips_planner.model.facts import Call
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Plan
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.planning.dcomp import partial_order
from strips_planner.scheduling.annealing import Annealer
from strips_planner.scheduling.neighborhood_search import NeighborhoodSearch
from strips_planner.search.state_space import StateSpace

# Work is counted, not timed, so that a budget gives the same plan on every machine.
FIRST_WORK = 1_000_000  # for pruning: more shortens the first plan, and delays it
ANNEALING_WORK = 4_000_000  # of a round: more finds better orders and arms, and leaves fewer rounds
REPLANNING_WORK = 1_000_000  # of a round: more finds other steps, at the same price
LINKS_A_ROUND = 4000
"""Ordering a plan with this many causal links takes as long as a round."""
ROUNDS_A_SECOND = 50  # more gives better plans, and overruns the budget on slower machines
PATIENCE = 200
"""Moves without a gain, a second and a pair of steps. Fewer stop sooner, and miss late gains."""


class Scheduler:
    """The scheduler of one task: it spreads its plans over the arms, and orders them."""

    def __init__(self, task: Task, space: StateSpace, start: bytes) -> None:
        self._task, self._space, self._start = task, space, start
        self._state = State.of(task)

    def spread(self, calls: list[Call]) -> Plan:
        """A plan of these calls, each with the arm that ends it soonest."""
        operators = self._space.operators_for(self._start, calls)
        best = Annealer(self._space, self._start, operators, False).best
        return self._order(best if len(best) == len(operators) else operators)

    def improve(self, operators: list[int], seconds: float, deadline: Deadline) -> Plan:
        """The best plan found in the budget. A longer one extends a shorter, so is never worse."""
        by_cost = self._task.minimize_cost
        annealer = Annealer(self._space, self._start, operators, by_cost)
        annealer.prune(FIRST_WORK)
        seen, best = annealer.best, self._order(annealer.best)
        if not seconds or deadline.passed():
            return best
        neighborhood = NeighborhoodSearch(self._space, self._start, annealer, by_cost)
        neighborhood.release_resources()
        rounds = 0.0
        while rounds < seconds * ROUNDS_A_SECOND and not deadline.passed():
            if not best.steps or annealer.idle >= PATIENCE * seconds * len(best.steps) ** 2:
                break
            annealer.anneal(ANNEALING_WORK)
            if not deadline.passed():
                neighborhood.run(REPLANNING_WORK)
            rounds += 1
            if annealer.best != seen and not deadline.passed():
                rounds += len(best.links) / LINKS_A_ROUND
                seen, best = annealer.best, min(best, self._order(annealer.best), key=self._merit)
        return best

    def _order(self, operators: list[int]) -> Plan:
        calls = [self._space.ground.call(operator) for operator in operators]
        return partial_order(self._task, calls, self._state)

    def _merit(self, plan: Plan) -> tuple[float, ...]:
        return (plan.cost if self._task.minimize_cost else 0, plan.makespan, len(plan.steps))
