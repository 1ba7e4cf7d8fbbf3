"""The whole pipeline: ground, search, schedule, improve, and order."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from strips_planner import strategies
from strips_planner.grounding.grounder import LEAST_EFFORT, Grounding
from strips_planner.grounding.splitting import envelopes
from strips_planner.model.errors import GaveUp, InputError, Unsolvable
from strips_planner.model.facts import CallFilter, show
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.planning.attempts import Working, finish, within
from strips_planner.planning.concurrency import overlap_cannot_help, overlapping
from strips_planner.planning.criticality import criticalities
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.first_plan import FirstPlan, hierarchy_of, raced, refined
from strips_planner.planning.search_task import SearchTask
from strips_planner.scheduling.scheduler import LEAST_BY_DEFAULT, Scheduler
from strips_planner.search.rigor import Rigor

if TYPE_CHECKING:
    from strips_planner.classic.advice import Advice
    from strips_planner.classic.methods import Solution
    from strips_planner.classic.trace import Trace

DEFAULT_IMPROVE = LEAST_BY_DEFAULT  # for callers that need a number
DEFAULT_TIME_LIMIT = 60.0
SEARCH_A_JOIN = 20  # work of search in a partial grounding, for each step of its joins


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
        improve: float | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        avoid: CallFilter = None,
        canceled: Callable[[], bool] | None = None,
        progress: Callable[[str], object] | None = None,
        spent: float = 0.0,
    ) -> PlanResult:
        """Plan without the calls in `avoid`. A failure is a result with a status and a cause.

        `improve` is an amount of work, of about that many seconds, so that it repeats exactly.
        Without it, that amount follows the makespan.
        `progress` is told in a few words what is being done. `spent` seconds are gone already.
        """
        deadline = Deadline(time_limit, canceled).sooner(spent)
        report = progress or (lambda _: None)

        def solve() -> PlanResult:
            if improve is not None and not improve >= 0:
                raise InputError(f"improve must be 0 or more seconds, not {improve}")
            if strategies.uses_pipeline(strategy, self._advice):
                return self._pipeline(task, strategy, improve, avoid, deadline, report)
            found = self._solution(task, strategy, avoid, deadline)
            plan = Scheduler(self._problem(task, avoid, deadline, set())).spread(found.calls)
            return PlanResult(Status.SOLVED, "", plan, strategy, found.levels, plan.metric(task))

        return _outcome(solve, task, deadline)

    def explain(self, task: Task, strategy: str, time_limit: float, trace: "Trace") -> PlanResult:
        """A strategy's first plan, as it found it. `trace` gets its way there, even if it fails."""
        deadline = Deadline(time_limit)

        def solve() -> PlanResult:
            traced = strategy == "search" and not (
                _numbers_and_time(task) or envelopes(task.domain)
            )
            if not strategies.uses_pipeline(strategy, self._advice) or traced:
                calls = self._solution(task, strategy, None, deadline, trace).calls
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

        return _outcome(solve, task, deadline)

    def _pipeline(
        self,
        task: Task,
        strategy: str,
        improve: float | None,
        avoid: CallFilter,
        deadline: Deadline,
        progress: Callable[[str], object],
    ) -> PlanResult:
        rigor = Rigor.LOOSE
        try:
            problem, first = self._search(task, strategy, avoid, deadline, progress)
        except Unsolvable as cause:
            progress("letting steps overlap")
            problem, operators, rigor = overlapping(task, cause, avoid, deadline)
            first = FirstPlan(operators, failure="steps have to overlap")
        progress(f"scheduling a plan of {len(first.operators):,} steps")
        plan = Scheduler(problem, self._criticality).improve(first.operators, improve, rigor)
        strategy = "abstrips" if first.levels else "search"
        return PlanResult(
            Status.SOLVED, first.failure, plan, strategy, first.levels, plan.metric(task)
        )

    def _search(
        self,
        task: Task,
        strategy: str,
        avoid: CallFilter,
        deadline: Deadline,
        progress: Callable[[str], object],
    ) -> tuple[SearchTask, FirstPlan]:
        """Ground more and more, until there is a plan, or the whole task has none."""
        split = envelopes(task.domain)
        effort = None if split or task.timed else LEAST_EFFORT
        while True:
            progress("grounding")
            problem = self._problem(task, avoid, deadline, split, effort)
            progress(f"searching among {problem.space.operators:,} actions")
            if effort is None or not problem.grounding.partial:
                return problem, finish(self._first_plan(problem, strategy))
            with suppress(Unsolvable):
                if first := within(SEARCH_A_JOIN * effort, self._first_plan(problem, strategy)):
                    return problem, first
            effort *= 4

    def _first_plan(self, problem: SearchTask, strategy: str) -> Working[FirstPlan]:
        hierarchy, failure = None, ""
        if strategy == "abstrips":
            hierarchy = hierarchy_of(problem, self._criticality)
            if not isinstance(first := refined(problem, hierarchy), str):
                return first
            failure = f"flat search took over: {first}"
        if problem.space.timed:
            from strips_planner.scheduling.tardiness import flat_plan  # noqa: PLC0415 (slow to import)

            return FirstPlan(flat_plan(problem, self._criticality), failure=failure)
        first = yield from raced(problem, hierarchy)
        return first if first.levels else first._replace(failure=failure)

    def _solution(
        self,
        task: Task,
        strategy: str,
        avoid: CallFilter,
        deadline: Deadline,
        trace: "Trace | None" = None,
    ) -> "Solution":
        """What a classical method finds. It takes whole steps only, and knows no numbers."""
        if lacking := _numbers_and_time(task):
            remedy = "use abstrips or search, with no advice"
            raise InputError(f"{strategy} cannot plan with {lacking[0]}; {remedy}")
        try:
            return self._classical(strategy, task, deadline, avoid=avoid, trace=trace)
        except Unsolvable as error:
            if overlap_cannot_help(task, avoid, deadline):
                raise
            doubt = f"steps that overlap might reach it, but {strategy} does not search for those"
            raise GaveUp(f"{error}; {doubt}") from None

    def _problem(
        self,
        task: Task,
        avoid: CallFilter,
        deadline: Deadline,
        split: set[str],
        effort: int | None = None,
    ) -> SearchTask:
        grounding, self._grounding = self._grounding, None
        if grounding and grounding.split != split:
            grounding = None
        if grounding is None or not grounding.covers(task):
            seeds = grounding.seeds if grounding and grounding.shares_statics(task) else ()
            grounding = Grounding(task, deadline, seeds, split, effort)
        problem = SearchTask(task, grounding, avoid, deadline)
        self._grounding = None if grounding.partial else grounding
        return problem


def _numbers_and_time(task: Task) -> list[str]:
    """The parts of a task that only the pipeline plans with."""
    domain = task.domain
    parts = [f"the function '{name}', which actions change" for name in sorted(domain.changing)]
    parts += [f"the timed literal {each}" for each in task.timed]
    return parts + [
        f"the chosen duration of '{a.name}'" for a in domain.actions.values() if a.longest
    ]


def _outcome(solve: Callable[[], PlanResult], task: Task, deadline: Deadline) -> PlanResult:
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
        return PlanResult(Status.UNSOLVABLE, str(error))
