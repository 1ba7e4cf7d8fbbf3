"""The first sequence of operators: by the hierarchy or, if that fails, by whatever is quickest."""

from collections.abc import Mapping
from typing import NamedTuple

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.plan import Level
from strips_planner.planning.abstrips import Hierarchy
from strips_planner.planning.attempts import Working, after, by_width, finish, race
from strips_planner.planning.criticality import fact_criticalities
from strips_planner.planning.flat import FlatSearch
from strips_planner.planning.refinement import RefinementFailed
from strips_planner.planning.search_task import SearchTask
from strips_planner.search.ff_heuristic import FFHeuristic

# Head starts, in work. More spares easy tasks the other searches, and delays those for hard ones.
HEAD_START = 10_000_000
FLAT_HEAD_START = 10_000_000


class FirstPlan(NamedTuple):
    """A plan, with its levels if the hierarchy found it, or else with why that did not."""

    operators: list[int]
    levels: tuple[Level, ...] = ()
    failure: str = ""


def hierarchy_of(problem: SearchTask, criticality: Mapping[str, int]) -> Hierarchy:
    problem.deadline.check()
    ranks = fact_criticalities(problem.task, problem.space, criticality)
    return Hierarchy(problem.space, problem.start, ranks, problem.deadline)


def refined(problem: SearchTask, hierarchy: Hierarchy) -> FirstPlan | str:
    """The plan that the hierarchy finds at its first try, or else why there is none."""
    if hierarchy.is_flat:
        return f"none of the {len(set(problem.space.goal))} goals has to come before another"
    try:
        found = finish(hierarchy.refine())
        if problem.space.timed and not problem.space.lenient:
            problem.order(found.operators)
    except (RefinementFailed, InvalidPlan) as failure:
        return str(failure)
    return FirstPlan(*found)


def raced(problem: SearchTask, hierarchy: Hierarchy | None) -> Working[FirstPlan]:
    """The plan of a task without time that is found first. Only flat search ends in a proof."""

    def revised(hierarchy: Hierarchy) -> Working[FirstPlan | None]:
        found = yield from hierarchy.revise()
        return found and FirstPlan(*found)

    def flat() -> Working[FirstPlan | None]:
        return FirstPlan((yield from FlatSearch(problem).turns()))

    def wide() -> Working[FirstPlan | None]:
        path = yield from by_width(FFHeuristic(problem.space), problem.start, problem.deadline)
        return None if path is None else FirstPlan(path)

    # Derived goals have no steps of their own to be taken nearest first, so the way is roundabout.
    derived = any(goal >> 1 in problem.space.ground.strata for goal in problem.space.goal)
    leads = hierarchy is not None and not hierarchy.is_flat and not derived
    entrants = [
        after(HEAD_START * leads, flat()),
        after(HEAD_START * leads + FLAT_HEAD_START, wide()),
    ]
    if hierarchy:
        entrants.append(after(0 if leads else 10 * FLAT_HEAD_START, revised(hierarchy)))
    for outcome in race(entrants):
        if isinstance(outcome, FirstPlan):
            return outcome
        yield outcome
    raise AssertionError("flat search ends with a plan or an exception")
