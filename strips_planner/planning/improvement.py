"""From a sequential plan to the best partial-order plan that a budget of work can find."""

from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Plan
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.planning.annealing import Annealer
from strips_planner.planning.dcomp import partial_order
from strips_planner.search.space import Space

FIRST_WORK = 1_000_000
ROUND_WORK = 5_000_000
ROUNDS_A_SECOND = 50
PATIENCE = 200
"""For each second of budget and each pair of steps, the moves that may go by without a gain."""


def best_schedule(
    task: Task, space: Space, start: bytes, operators: list[int], seconds: float, deadline: Deadline
) -> Plan:
    """The rounds of a longer budget extend those of a shorter one, so its plan is never worse."""
    state = State.of(task)
    annealer = Annealer(space, start, operators, task.minimize_cost)
    annealer.prune(FIRST_WORK)

    def ordered() -> Plan:
        return partial_order(task, [space.ground.call(each) for each in annealer.best], state)

    def merit(plan: Plan) -> tuple[float, ...]:
        return (plan.cost if task.minimize_cost else 0, plan.makespan, len(plan.steps))

    seen, best = annealer.best, ordered()
    rounds = 0
    while rounds < seconds * ROUNDS_A_SECOND and not deadline.passed():
        if annealer.idle >= PATIENCE * seconds * len(best.steps) ** 2:
            break
        annealer.anneal(ROUND_WORK)
        rounds += 1
        if annealer.best != seen:
            seen, best = annealer.best, min(best, ordered(), key=merit)
    return best
