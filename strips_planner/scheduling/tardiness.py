"""Meeting tight deadlines: a plan that ignores them is annealed until none of its steps is late.

Search sees that a deadline is lost long after the choice that lost it, and annealing cannot prove
anything, so the two take turns. Soft windows are usual in vehicle routing (Taillard et al., 1997).
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from strips_planner.model.errors import InvalidPlan, Unsolvable
from strips_planner.planning.first_plan import hierarchy_of, refined
from strips_planner.planning.flat import FlatSearch
from strips_planner.planning.search_task import SearchTask
from strips_planner.scheduling.annealing import Annealer
from strips_planner.scheduling.neighborhood_search import NeighborhoodSearch
from strips_planner.search.timeline import Timeline

# Each is the work of one turn. More of one suits the tasks that it solves, and delays the others.
SEARCH_WORK = 2_000_000  # evaluations, times operators
ANNEALING_WORK = 16_000_000
REPLANNING_WORK = 4_000_000


def flat_plan(problem: SearchTask, criticality: Mapping[str, int]) -> list[int]:
    """The operators of a plan, by flat search and, with deadlines, by annealing beside it."""
    search, timeline = FlatSearch(problem), problem.timeline()
    if not (timeline and timeline.closing):
        return search.run()
    turn = max(10, SEARCH_WORK // (1000 + problem.space.operators))
    annealing = _punctual_plans(problem, criticality, turn)
    while (plan := search.advance(search.evaluations + turn)) is None:
        problem.deadline.check()
        if (plan := next(annealing, None)) is not None:
            with suppress(InvalidPlan):
                problem.order(plan)
                break
    return plan


def _punctual_plans(
    problem: SearchTask, criticality: Mapping[str, int], turn: int
) -> Iterator[list[int] | None]:
    """After each turn, the plan if no step of it is late."""
    loose = SearchTask(problem.task, problem.grounding, problem.avoid, problem.deadline, True)
    space, start = loose.space, loose.start
    first, search = refined(loose, hierarchy_of(loose, criticality)), FlatSearch(loose)
    operators = None if isinstance(first, str) else first.operators
    try:
        while operators is None:
            operators = search.advance(search.evaluations + turn)
            yield None
    except Unsolvable:
        return
    annealer, timeline = Annealer(space, start, operators, False), Timeline(space, start)
    neighborhood = NeighborhoodSearch(space, start, annealer, False)
    while True:
        annealer.anneal(ANNEALING_WORK, problem.deadline)
        neighborhood.run(REPLANNING_WORK, problem.deadline)
        yield annealer.best if timeline.follow(annealer.best) and not timeline.tardiness else None
