"""The Python interface."""

from strips_planner.model.errors import InputError
from strips_planner.model.files import FilePath
from strips_planner.model.plan import PlanResult, Status
from strips_planner.pddl.reader import read_files
from strips_planner.planning.criticality import read_criticality
from strips_planner.planning.planner import DEFAULT_IMPROVE, DEFAULT_TIME_LIMIT, Planner


def plan(
    domain: FilePath,
    problem: FilePath,
    *,
    strategy: str = "abstrips",
    improve: float = DEFAULT_IMPROVE,
    time_limit: float = DEFAULT_TIME_LIMIT,
    criticality: FilePath | None = None,
) -> PlanResult:
    """Plan from PDDL files. Bad input and failure are results too: see `status` and `message`."""
    try:
        task = read_files(domain, problem)
        given = None if criticality is None else read_criticality(criticality, task.domain)
    except InputError as error:
        return PlanResult(Status.INVALID_INPUT, str(error))
    return Planner(given).plan(task, strategy=strategy, improve=improve, time_limit=time_limit)
