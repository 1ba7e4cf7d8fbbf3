"""The whole pipeline: ground, search, schedule, improve, and order."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from strips_planner import strategies
from strips_planner.grounding.grounder import Grounding
from strips_planner.model.errors import GaveUp, InputError, Unsolvable
from strips_planner.model.facts import CallFilter, show
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level, PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.planning.abstrips import RefinementFailed, abstrips
from strips_planner.planning.criticality import criticalities, fact_criticalities
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.flat import flat_search, overlap_cannot_help
from strips_planner.scheduling.scheduler import Scheduler
from strips_planner.search.state_space import StateSpace

if TYPE_CHECKING:
    from strips_planner.classic.advice import Advice
    from strips_planner.classic.trace import Trace

DEFAULT_IMPROVE = 0.4  # seconds: more gives shorter schedules, and a later start
DEFAULT_TIME_LIMIT = 60.0


class Planner:
    """A planner for any strategy. It keeps its grounding while the static facts stay the same."""

    def __init__(
        self, criticality: Mapping[str, int] | None = None, advice: "Advice | None" = None
    ) -> None:
        self._criticality = criticality or {}
        self._advice = advice
        self._classical = partial(strategies.solve, criticality=criticality, advice=advice)
        self._grounding: Grounding | None = None

    def plan(
        self,
        task: Task,
        *,
        strategy: str = "abstrips",
        improve: float = DEFAULT_IMPROVE,
        time_limit: float = DEFAULT_TIME_LIMIT,
        avoid: CallFilter = None,
        canceled: Callable[[], bool] | None = None,
        progress: Callable[[str], object] | None = None,
    ) -> PlanResult:
        """Plan without the calls in `avoid`. A failure is a result with a status and a cause.

        `improve` is an amount of work, of about that many seconds, so that it repeats exactly.
        `progress` is told in a few words what is being done.
        """
        deadline, report = Deadline(time_limit, canceled), progress or (lambda _: None)

        def solve() -> PlanResult:
            if not improve >= 0:
                raise InputError(f"improve must be 0 or more seconds, not {improve}")
            if task.domain.changing or task.timed or task.metric:
                raise GaveUp("changing functions and timed literals cannot be planned for yet")
            if strategies.uses_pipeline(strategy, self._advice):
                return self._pipeline(task, strategy, improve, avoid, deadline, report)
            found = self._classical(strategy, task, deadline, avoid=avoid)
            plan = Scheduler(task, *self._space(task, avoid, deadline)).spread(found.calls)
            return PlanResult(Status.SOLVED, "", plan, strategy, found.levels)

        return _outcome(solve, task, avoid, deadline)

    def explain(self, task: Task, strategy: str, time_limit: float, trace: "Trace") -> PlanResult:
        """A strategy's first plan, as it found it. `trace` gets its way there, even if it fails."""
        deadline = Deadline(time_limit)

        def solve() -> PlanResult:
            if not strategies.uses_pipeline(strategy, self._advice) or strategy == "search":
                calls = self._classical(strategy, task, deadline, trace=trace).calls
                return PlanResult(Status.SOLVED, plan=partial_order(task, calls))
            ranks = criticalities(task, self._criticality)
            names = sorted(ranks, key=lambda name: (-ranks[name], name))
            trace.section("Criticalities", [f"{name}: {ranks[name]}" for name in names])
            result = self._pipeline(task, strategy, 0, None, deadline, lambda _: None)
            for level in result.levels:
                trace.section(f"Criticality {level.criticality}", map(show, level.steps))
            if result.message:
                trace.section("Refinement", [result.message])
            return result

        return _outcome(solve, task, None, deadline)

    def _pipeline(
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

    def _space(self, task: Task, avoid: CallFilter, deadline: Deadline) -> tuple[StateSpace, bytes]:
        grounding, self._grounding = self._grounding, None
        if grounding is None or not grounding.covers(task):
            seeds = grounding.seeds if grounding and grounding.shares_statics(task) else ()
            grounding = Grounding(task, deadline, seeds)
        space = StateSpace(grounding.ground, grounding.literals(task.goal, deadline), avoid)
        self._grounding = grounding
        return space, space.state(grounding.start(task))


def _outcome(
    solve: Callable[[], PlanResult], task: Task, avoid: CallFilter, deadline: Deadline
) -> PlanResult:
    """What `solve` returns, or else its failure as a result."""
    try:
        if not deadline.seconds > 0:
            raise InputError(f"the time limit must be more than 0 seconds, not {deadline.seconds}")
        if missing := task.domain.missing(task.objects):
            raise InputError("\n".join(missing))
        return solve()
    except InputError as error:
        return PlanResult(Status.INVALID_INPUT, str(error))
    except GaveUp as error:
        return PlanResult(Status.GAVE_UP, str(error))
    except Unsolvable as error:
        if overlap_cannot_help(task, avoid, deadline):
            return PlanResult(Status.UNSOLVABLE, str(error))
        doubt = "actions that overlap might reach it, but such plans are not searched for"
        return PlanResult(Status.GAVE_UP, f"{error}; {doubt}")
