"""Running a classical method on a task, with any macros."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from strips_planner.classic.macros import Macro
from strips_planner.classic.operators import Unsupported, listed
from strips_planner.classic.problem import Method, Problem
from strips_planner.classic.trace import Trace
from strips_planner.model.errors import GaveUp, InputError
from strips_planner.model.facts import Call, show
from strips_planner.model.plan import Level


@dataclass(frozen=True)
class Solution:
    """What a classical method found, and how."""

    calls: list[Call]
    """The method's own plan, with its macros expanded."""
    levels: tuple[Level, ...]
    trace: Trace


def run_method(
    name: str, method: Method, problem: Problem, macros: Mapping[str, Macro]
) -> Solution:
    """A method's plan. Raises `GaveUp`, `Unsolvable`, or `InputError` for a feature it lacks."""
    task, avoid, trace = problem.task, problem.avoid, problem.trace

    def expand(*calls: Call) -> list[Call]:
        return [s for c in calls for s in (macros[c[0]].expand(c) if c[0] in macros else [c])]

    if macros:
        trace.section("Macro operators", [str(macro) for macro in macros.values()])
        actions = {**{key: macro.action for key, macro in macros.items()}, **task.domain.actions}
        task = replace(task, domain=replace(task.domain, actions=actions))
    barred = None if avoid is None else lambda call: any(map(avoid, expand(call)))
    try:
        calls = method(Problem(task, problem.deadline, barred, trace))
    except Unsupported as feature:
        raise InputError(f"{name} handles only plain STRIPS, not {feature}") from None
    except RecursionError:
        raise GaveUp(f"{name} nested its goals too deeply") from None
    if macros:
        trace.section("The plan before its macros are expanded", [listed(map(show, calls))])
    levels = [Level(level, tuple(expand(*steps))) for level, steps in trace.levels]
    return Solution(expand(*calls), tuple(levels), trace)
