"""The Python interface."""

import time
from collections.abc import Callable

from strips_planner.files.text import FilePath
from strips_planner.model.errors import InputError
from strips_planner.model.plan import PlanResult, Status
from strips_planner.model.task import Domain
from strips_planner.pddl.reader import DomainPaths, read_files
from strips_planner.planner import DEFAULT_TIME_LIMIT, Planner
from strips_planner.planning.criticality import read_criticality


def plan(
    domain: DomainPaths,
    problem: FilePath,
    *,
    strategy: str = "abstrips",
    improve: float | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    criticality: FilePath | None = None,
    advice: FilePath | None = None,
    progress: Callable[[str], object] | None = None,
) -> PlanResult:
    """Plan from PDDL files. Bad input and failure are results too: see `status` and `message`."""
    began = time.monotonic()
    try:
        task = read_files(domain, problem)
        planner = configured_planner(task.domain, criticality, advice)
    except InputError as error:
        return PlanResult(Status.INVALID_INPUT, str(error))
    return planner.plan(
        task,
        strategy=strategy,
        improve=improve,
        time_limit=time_limit,
        progress=progress,
        spent=time.monotonic() - began,
    )


def configured_planner(
    domain: Domain, criticality: FilePath | None = None, advice: FilePath | None = None
) -> Planner:
    """A planner with the settings in these YAML files. Raises `InputError`."""
    given = None if criticality is None else read_criticality(criticality, domain)
    if advice is None:
        return Planner(given)
    from strips_planner.classic.advice import read_advice  # noqa: PLC0415 (slow to import)

    return Planner(given, read_advice(advice, domain))
