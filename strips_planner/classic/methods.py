"""The classical methods by name."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from strips_planner.classic.abstrips import Base, abstrips
from strips_planner.classic.advice import Advice
from strips_planner.classic.backward import backward
from strips_planner.classic.dcomp import dcomp
from strips_planner.classic.forward import forward, search
from strips_planner.classic.gps import gps
from strips_planner.classic.operators import Unsupported, listed
from strips_planner.classic.problem import Problem
from strips_planner.classic.rstrips import rstrips
from strips_planner.classic.situations import green, kowalski
from strips_planner.classic.strips import strips
from strips_planner.classic.workings import Workings
from strips_planner.model.errors import GaveUp, InputError, require_known
from strips_planner.model.facts import Call, CallFilter, show
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level
from strips_planner.model.task import Task

_FLAT: dict[str, Base] = {
    "forward": forward,
    "search": search,
    "gps": gps,
    "backward": backward,
    "strips": strips,
    "rstrips": rstrips,
    "dcomp": dcomp,
    "green": green,
    "kowalski": kowalski,
}
_BASES: dict[str, Base] = {
    "abstrips": search,
    "abstrips-strips": strips,
    "abstrips-rstrips": rstrips,
    "abstrips-dcomp": dcomp,
}
NAMES = tuple(name for name in (*_FLAT, *_BASES) if name not in ("abstrips", "search"))
"""The strategies that only this package has. `solve` takes `abstrips` and `search` as well."""


@dataclass(frozen=True)
class Solution:
    calls: list[Call]
    """The method's own plan, with its macros expanded."""
    levels: tuple[Level, ...]
    workings: Workings


def handles(name: str, advice: Advice | None) -> bool:
    """Whether a strategy must go to `solve`: the default pipeline takes no advice."""
    if name in NAMES or advice is None:
        return name in NAMES
    return bool(advice.macros or (name == "abstrips" and advice.postponed))


def solve(
    name: str,
    task: Task,
    deadline: Deadline,
    *,
    criticality: Mapping[str, int] | None = None,
    advice: Advice | None = None,
    avoid: CallFilter = None,
    workings: Workings | None = None,
) -> Solution:
    """Raises `GaveUp`, `Unsolvable`, or `InputError` for a feature that the method lacks.

    Pass `workings` to keep those of an attempt that fails.
    """
    advice, workings = advice or Advice(), workings or Workings()
    method, macros = _method(name, criticality or {}, advice), advice.macros

    def expand(*calls: Call) -> list[Call]:
        return [s for c in calls for s in (macros[c[0]].expand(c) if c[0] in macros else [c])]

    if macros:
        workings.section("Macro operators", [str(macro) for macro in macros.values()])
        actions = {**{key: macro.action for key, macro in macros.items()}, **task.domain.actions}
        task = replace(task, domain=replace(task.domain, actions=actions))
    barred = None if avoid is None else lambda call: any(map(avoid, expand(call)))
    try:
        calls = method(Problem(task, deadline, barred, workings))
    except Unsupported as feature:
        raise InputError(f"{name} handles only plain STRIPS, not {feature}") from None
    except RecursionError:
        raise GaveUp(f"{name} nested its goals too deeply") from None
    if macros:
        workings.section("The plan before its macros are expanded", [listed(map(show, calls))])
    levels = [Level(level, tuple(expand(*steps))) for level, steps in workings.levels]
    return Solution(expand(*calls), tuple(levels), workings)


def _method(name: str, criticality: Mapping[str, int], advice: Advice) -> Base:
    require_known("strategy", name, [*_FLAT, *_BASES])
    if name in _BASES:
        if criticality and advice.postponed:
            raise InputError(f"{name} takes criticalities or postponed conditions, not both")
        return partial(
            abstrips, base=_BASES[name], criticality=criticality, postponed=advice.postponed
        )
    return partial(gps, table=advice.differences) if name == "gps" else _FLAT[name]
