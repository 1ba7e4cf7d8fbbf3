"""The first sequence of operators: by the hierarchy, if that finds one."""

from collections.abc import Mapping
from typing import NamedTuple

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.plan import Level
from strips_planner.planning.abstrips import RefinementFailed, abstrips
from strips_planner.planning.criticality import fact_criticalities
from strips_planner.planning.search_task import SearchTask


class Refined(NamedTuple):
    """A plan and its levels, or else why the hierarchy has none."""

    operators: list[int] | None = None
    levels: tuple[Level, ...] = ()
    failure: str = ""


def refined(problem: SearchTask, criticality: Mapping[str, int]) -> Refined:
    space = problem.space
    ranks = fact_criticalities(problem.task, space, criticality)
    try:
        operators, levels = abstrips(space, problem.start, ranks, problem.deadline)
        if space.timed and not space.lenient:
            problem.order(operators)
    except (RefinementFailed, InvalidPlan) as failure:
        return Refined(failure=f"flat search took over: {failure}")
    return Refined(operators, tuple(levels))
