"""The table of strategies: every planning method, by the name that users give it."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from strips_planner.model.errors import InputError, require_known
from strips_planner.model.facts import CallFilter
from strips_planner.model.limits import Deadline
from strips_planner.model.task import Task

if TYPE_CHECKING:
    from strips_planner.classic.advice import Advice
    from strips_planner.classic.methods import Solution
    from strips_planner.classic.trace import Trace


class Strategy(NamedTuple):
    """A planning method, whose function is only named, since `classic` is slow to import."""

    function: str
    """As `module.function` in `classic`."""
    hierarchical: bool = False
    """Whether that is run at each level of ABSTRIPS."""
    in_pipeline: bool = False
    """Whether the default pipeline does the same, far sooner, where no advice applies."""


STRATEGIES = {
    "forward": Strategy("forward.forward"),
    "search": Strategy("forward.search", in_pipeline=True),
    "gps": Strategy("gps.gps"),
    "backward": Strategy("backward.backward"),
    "strips": Strategy("strips.strips"),
    "rstrips": Strategy("rstrips.rstrips"),
    "dcomp": Strategy("dcomp.dcomp"),
    "green": Strategy("situations.green"),
    "kowalski": Strategy("situations.kowalski"),
    "abstrips": Strategy("forward.search", hierarchical=True, in_pipeline=True),
    "abstrips-strips": Strategy("strips.strips", hierarchical=True),
    "abstrips-rstrips": Strategy("rstrips.rstrips", hierarchical=True),
    "abstrips-dcomp": Strategy("dcomp.dcomp", hierarchical=True),
}
CLASSICAL = tuple(name for name, each in STRATEGIES.items() if not each.in_pipeline)


def uses_pipeline(name: str, advice: "Advice | None") -> bool:
    """Whether the default pipeline serves a strategy. It takes no advice."""
    require_known("strategy", name, STRATEGIES)
    strategy = STRATEGIES[name]
    advised = advice and (advice.macros or (strategy.hierarchical and advice.postponed))
    return strategy.in_pipeline and not advised


def solve(
    name: str,
    task: Task,
    deadline: Deadline,
    *,
    criticality: Mapping[str, int] | None = None,
    advice: "Advice | None" = None,
    avoid: CallFilter = None,
    trace: "Trace | None" = None,
) -> "Solution":
    """The plan that a strategy's function in `classic` finds, with the settings that it takes."""
    method = _classic(STRATEGIES[name].function)
    postponed = advice.postponed if advice else {}
    if STRATEGIES[name].hierarchical:
        if criticality and postponed:
            raise InputError(f"{name} takes criticalities or postponed conditions, not both")
        levels = {"criticality": criticality or {}, "postponed": postponed}
        method = partial(_classic("abstrips.abstrips"), base=method, **levels)
    elif name == "gps" and advice:
        method = partial(method, table=advice.differences)
    problem = _classic("problem.Problem")(task, deadline, avoid, trace or _classic("trace.Trace")())
    run: Callable[..., Solution] = _classic("methods.run_method")
    return run(name, method, problem, advice.macros if advice else {})


def _classic(path: str) -> Any:
    module, _, function = path.partition(".")
    return getattr(import_module(f"strips_planner.classic.{module}"), function)
