"""Running a classical method on a task, with any macros."""

from dataclasses import dataclass, replace

from strips_planner.classic.abstrips import Base
from strips_planner.classic.advice import Advice
from strips_planner.classic.operators import Unsupported, listed
from strips_planner.classic.problem import Problem
from strips_planner.classic.trace import Trace
from strips_planner.model.errors import GaveUp, InputError
from strips_planner.model.facts import Call, CallFilter, show
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level
from strips_planner.model.task import Task


@dataclass(frozen=True)
class Solution:
    calls: list[Call]
    """The method's own plan, with its macros expanded."""
    levels: tuple[Level, ...]
    trace: Trace


def run_method(
    name: str,
    method: Base,
    task: Task,
    deadline: Deadline,
    *,
    advice: Advice | None = None,
    avoid: CallFilter = None,
    trace: Trace | None = None,
) -> Solution:
    """A method's plan. Raises `GaveUp`, `Unsolvable`, or `InputError` for a feature it lacks.

    Pass `trace` to keep those of an attempt that fails.
    """
    macros, trace = advice.macros if advice else {}, trace or Trace()

    def expand(*calls: Call) -> list[Call]:
        return [s for c in calls for s in (macros[c[0]].expand(c) if c[0] in macros else [c])]

    if macros:
        trace.section("Macro operators", [str(macro) for macro in macros.values()])
        actions = {**{key: macro.action for key, macro in macros.items()}, **task.domain.actions}
        task = replace(task, domain=replace(task.domain, actions=actions))
    barred = None if avoid is None else lambda call: any(map(avoid, expand(call)))
    try:
        calls = method(Problem(task, deadline, barred, trace))
    except Unsupported as feature:
        raise InputError(f"{name} handles only plain STRIPS, not {feature}") from None
    except RecursionError:
        raise GaveUp(f"{name} nested its goals too deeply") from None
    if macros:
        trace.section("The plan before its macros are expanded", [listed(map(show, calls))])
    levels = [Level(level, tuple(expand(*steps))) for level, steps in trace.levels]
    return Solution(expand(*calls), tuple(levels), trace)
