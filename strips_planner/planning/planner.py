"""The whole pipeline: ground, search, schedule, improve, and order."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from strips_planner.model.errors import GaveUp, InputError, Unsolvable
from strips_planner.model.facts import CallFilter
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level, PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.pddl.grounding import Grounding
from strips_planner.planning.abstrips import RefinementFailed, abstrips
from strips_planner.planning.criticality import fact_criticalities
from strips_planner.planning.flat import flat_search, overlap_cannot_help
from strips_planner.planning.improvement import Scheduler
from strips_planner.search.space import Space

if TYPE_CHECKING:
    from strips_planner.classic.advice import Advice

DEFAULT_IMPROVE = 0.4
DEFAULT_TIME_LIMIT = 60.0


class Planner:
    """Keeps its grounding between calls, while the objects and the static facts stay the same."""

    def __init__(
        self, criticality: Mapping[str, int] | None = None, advice: "Advice | None" = None
    ) -> None:
        self._criticality = criticality or {}
        self._advice = advice
        self._grounding: Grounding | None = None

    def plan(
        self,
        task: Task,
        *,
        strategy: str = "abstrips",
        improve: float = DEFAULT_IMPROVE,
        time_limit: float = DEFAULT_TIME_LIMIT,
        avoid: CallFilter = None,
        canceled: Callable[[], bool] = bool,
        progress: Callable[[str], object] = id,
    ) -> PlanResult:
        """Plan without the calls in `avoid`. Every failure is a result with a status and a cause.

        `improve` is an amount of work, of about that many seconds, so that it repeats exactly.
        `progress` is told in a few words what is being done.
        """
        deadline = Deadline(time_limit, canceled)
        try:
            _check_budgets(improve, time_limit)
            if self._is_classic(strategy):
                return self._classic(task, strategy, avoid, deadline)
            return self._default(task, strategy, improve, avoid, deadline, progress)
        except InputError as error:
            return PlanResult(Status.INVALID_INPUT, str(error))
        except GaveUp as error:
            return PlanResult(Status.GAVE_UP, str(error))
        except Unsolvable as error:
            if overlap_cannot_help(task, avoid, deadline):
                return PlanResult(Status.UNSOLVABLE, str(error))
            doubt = "actions that overlap might reach it, but such plans are not searched for"
            return PlanResult(Status.GAVE_UP, f"{error}; {doubt}")

    def _default(
        self,
        task: Task,
        strategy: str,
        improve: float,
        avoid: CallFilter,
        deadline: Deadline,
        progress: Callable[[str], object],
    ) -> PlanResult:
        progress("grounding")
        space, start = self._space(task, avoid, deadline)
        progress(f"searching among {space.operators:,} actions")
        operators: list[int] | None = None
        levels: list[Level] = []
        message = ""
        if strategy == "abstrips":
            ranks = fact_criticalities(task, space, self._criticality)
            try:
                operators, levels = abstrips(space, start, ranks, deadline)
            except RefinementFailed as failure:
                message = f"flat search took over: {failure}"
        if operators is None:
            strategy, operators = "search", flat_search(task, space, start, deadline, avoid)
        progress(f"scheduling a plan of {len(operators):,} steps")
        plan = Scheduler(task, space, start).improve(operators, improve, deadline)
        return PlanResult(Status.SOLVED, message, plan, strategy, tuple(levels))

    def _is_classic(self, strategy: str) -> bool:
        if strategy in ("abstrips", "search") and self._advice is None:
            return False
        from strips_planner.classic.methods import handles  # noqa: PLC0415 (slow to import)

        return strategy not in ("abstrips", "search") or handles(strategy, self._advice)

    def _classic(
        self, task: Task, strategy: str, avoid: CallFilter, deadline: Deadline
    ) -> PlanResult:
        """A classical method's plan keeps its steps, detours and all."""
        from strips_planner.classic.methods import solve  # noqa: PLC0415 (slow to import)

        found = solve(
            strategy,
            task,
            deadline,
            criticality=self._criticality,
            advice=self._advice,
            avoid=avoid,
        )
        plan = Scheduler(task, *self._space(task, avoid, deadline)).spread(found.calls)
        return PlanResult(Status.SOLVED, "", plan, strategy, found.levels)

    def _space(self, task: Task, avoid: CallFilter, deadline: Deadline) -> tuple[Space, bytes]:
        grounding, self._grounding = self._grounding, None
        if grounding is None or not grounding.covers(task):
            seeds = grounding.seeds if grounding and grounding.shares_statics(task) else ()
            grounding = Grounding(task, deadline, seeds)
        space = Space(grounding.ground, grounding.literals(task.goal, deadline), avoid)
        self._grounding = grounding
        return space, space.state(grounding.start(task))


def _check_budgets(improve: float, time_limit: float) -> None:
    if not improve >= 0:
        raise InputError(f"improve must be 0 or more seconds, not {improve}")
    if not time_limit > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {time_limit}")
