"""The whole pipeline: ground, search, schedule, improve, and order."""

from collections.abc import Callable, Mapping

from strips_planner.model.errors import GaveUp, InputError, Unsolvable, suggestion
from strips_planner.model.facts import Call
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level, PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.pddl.grounding import Grounding
from strips_planner.planning.abstrips import RefinementFailed, abstrips
from strips_planner.planning.criticality import criticalities
from strips_planner.planning.flat import flat_search, overlap_cannot_help
from strips_planner.planning.improvement import best_schedule
from strips_planner.search.goals import goal_orderings
from strips_planner.search.space import Space

DEFAULT_IMPROVE = 0.4
DEFAULT_TIME_LIMIT = 60.0
STRATEGIES = ("abstrips", "search")
FEW_GOALS = 2


class Planner:
    """Keeps its grounding from one call to the next, while objects and static facts stay the same."""

    def __init__(self, criticality: Mapping[str, int] | None = None) -> None:
        self._criticality = criticality or {}
        self._grounding: Grounding | None = None

    def plan(
        self,
        task: Task,
        *,
        strategy: str = "abstrips",
        improve: float = DEFAULT_IMPROVE,
        time_limit: float = DEFAULT_TIME_LIMIT,
        avoid: Callable[[Call], bool] | None = None,
        canceled: Callable[[], bool] = bool,
    ) -> PlanResult:
        """Plan without the calls in `avoid`. Every failure is a result with a status and a cause.

        `improve` is an amount of work, of about that many seconds, so that it repeats exactly.
        """
        deadline = Deadline(time_limit, canceled)
        try:
            _check_options(strategy, improve, time_limit)
            return self._solve(task, strategy, improve, avoid, deadline)
        except InputError as error:
            return PlanResult(Status.INVALID_INPUT, str(error))
        except GaveUp as error:
            return PlanResult(Status.GAVE_UP, str(error))
        except Unsolvable as error:
            if overlap_cannot_help(task, deadline):
                return PlanResult(Status.UNSOLVABLE, str(error))
            doubt = "actions that overlap might reach it, but such plans are not searched"
            return PlanResult(Status.GAVE_UP, f"{error}; {doubt}")

    def _solve(
        self,
        task: Task,
        strategy: str,
        improve: float,
        avoid: Callable[[Call], bool] | None,
        deadline: Deadline,
    ) -> PlanResult:
        grounding = self._ground(task, deadline)
        space = Space(grounding.ground, grounding.literals(task.goal), avoid)
        start = space.state(grounding.start(task))
        operators: list[int] | None = None
        levels: list[Level] = []
        message = ""
        if strategy == "abstrips":
            try:
                operators, levels = self._hierarchy(task, space, start, deadline)
            except RefinementFailed as failure:
                message = f"flat search took over: {failure}"
        if operators is None:
            strategy, operators = "search", flat_search(task, space, start, deadline)
        plan = best_schedule(task, space, start, operators, improve, deadline)
        return PlanResult(Status.SOLVED, message, plan, strategy, tuple(levels))

    def _hierarchy(
        self, task: Task, space: Space, start: bytes, deadline: Deadline
    ) -> tuple[list[int], list[Level]]:
        orderings = goal_orderings(space, deadline)
        return abstrips(space, start, criticalities(task, self._criticality), orderings, deadline)

    def _ground(self, task: Task, deadline: Deadline) -> Grounding:
        old, self._grounding = self._grounding, None
        if old is not None and old.covers(task):
            old.renew(deadline)
            self._grounding = old
        else:
            seeds = old.seeds if old is not None and old.shares_statics(task) else ()
            del old
            self._grounding = Grounding(task, deadline, seeds)
        return self._grounding


def _check_options(strategy: str, improve: float, time_limit: float) -> None:
    if strategy not in STRATEGIES:
        raise InputError(f"unknown strategy '{strategy}'{suggestion(strategy, STRATEGIES)}")
    if not improve >= 0:
        raise InputError(f"improve must be 0 or more seconds, not {improve}")
    if not time_limit > 0:
        raise InputError(f"the time limit must be more than 0 seconds, not {time_limit}")
