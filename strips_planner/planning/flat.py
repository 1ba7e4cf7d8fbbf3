"""Flat search, and the proofs that a task has no plan."""

from dataclasses import replace

from strips_planner.grounding.ground_task import ALWAYS, NEVER
from strips_planner.grounding.grounder import Grounding
from strips_planner.grounding.overlap import with_overlap
from strips_planner.model.errors import GaveUp, Unsolvable
from strips_planner.model.facts import CallFilter, Literal
from strips_planner.model.limits import Deadline
from strips_planner.model.task import Task
from strips_planner.model.universe import Universe
from strips_planner.planning.diagnosis import Diagnosis
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.goal_orderings import conflict
from strips_planner.search.state_space import StateSpace

PATIENCE = 2000
"""Evaluations after which a look for goals that exclude each other is worth its time."""
OVERLAP_BUDGET = 20_000  # evaluations: more proves more tasks unsolvable, and delays giving up


def flat_search(
    task: Task,
    space: StateSpace,
    start: bytes,
    deadline: Deadline,
    avoid: CallFilter,
    budget: int = 1 << 62,
) -> list[int]:
    """The operators of a plan whose steps need not overlap, or else `Unsolvable` or `GaveUp`."""
    opposed = {goal ^ 1 for goal in space.goal if goal not in (ALWAYS, NEVER)}
    _refuse(space, [goal for goal in space.goal if goal in opposed])
    heuristic = FFHeuristic(space)
    search = BestFirstSearch(heuristic, start, deadline)
    plan: list[int] | None = search.run(PATIENCE)
    if plan is not None:
        return plan
    if search.evaluations == 1 and heuristic.relaxed_plan(start) is None:
        blocked = heuristic.unreached_literals() | {NEVER}

        def reachable(literal: Literal) -> bool:
            return space.ground.encode(literal) not in blocked

        raise Unsolvable(Diagnosis(Universe(task, deadline), reachable, avoid).explain(task.goal))
    _refuse(space, conflict(space, start, deadline))
    plan = search.run(budget)
    if plan is None and search.exhausted:
        raise Unsolvable(f"no state that can be reached satisfies the goal {task.goal}")
    if plan is None:
        raise GaveUp(f"no plan within {budget} evaluations")
    return plan


def _refuse(space: StateSpace, conflicting: list[int]) -> None:
    if goals := [str(space.ground.decode(goal)) for goal in conflicting]:
        many = f"the goals {', '.join(goals[:-1])} and {goals[-1]} cannot hold together"
        raise Unsolvable(many if goals[1:] else f"the goal {goals[0]} can never hold")


def overlap_cannot_help(task: Task, avoid: CallFilter, deadline: Deadline) -> bool:
    """Whether a task that no sequence of steps solves is proved unsolvable for overlapping ones."""
    if not any(action.durative for action in task.domain.actions.values()):
        return True
    if (domain := with_overlap(task.domain)) is None:
        return False
    loose = replace(task, domain=domain)
    try:
        grounding = Grounding(loose, deadline)
        barred = avoid and (lambda part: avoid((part[0].split()[0], *part[1:])))
        space = StateSpace(grounding.ground, grounding.literals(task.goal, deadline), barred)
        start = space.state(grounding.start(loose))
        flat_search(loose, space, start, deadline, barred, OVERLAP_BUDGET)
    except (Unsolvable, GaveUp) as ending:
        return isinstance(ending, Unsolvable)
    return False
