"""Running other planners, and timing them and us alike."""

import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import kairos

from strips_planner.model.plan import Plan
from strips_planner.pddl.plan_file import plan_text

CAP = 20.0
OURS = [str(Path(sys.executable).with_name("strips-planner"))]


class Problem(NamedTuple):
    domain: Path
    problem: Path

    def __str__(self) -> str:
        return f"{self.domain.parent.name}/{self.problem.stem}"


class Process(NamedTuple):
    succeeded: bool
    seconds: float
    megabytes: float


def write_problem(folder: Path, name: str, domain: str, problem: str) -> Problem:
    paths = folder / name / "domain.pddl", folder / name / "problem.pddl"
    paths[0].parent.mkdir()
    for path, text in zip(paths, (domain, problem), strict=True):
        path.write_text(text)
    return Problem(*paths)


def warm[T](function: Callable[[], T]) -> tuple[T, float]:
    """The result and the CPU seconds of a call: the median of up to five, within a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        result = function()
        times.append(time.process_time() - start)
    return result, statistics.median(times)


def cold(command: Sequence[object]) -> Process:
    """One run of a command with its children, in CPU seconds. A failure counts as the cap."""
    with tempfile.TemporaryDirectory() as folder:
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen([*map(str, command)], cwd=folder, start_new_session=True, **quiet)
        timer = threading.Timer(CAP, os.killpg, (child.pid, signal.SIGKILL))
        timer.start()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        timer.cancel()
    seconds = CAP if child.returncode else usage.ru_utime + usage.ru_stime
    return Process(not child.returncode, seconds, usage.ru_maxrss / 1024)


def kairos_plan(task: Problem, seconds: float = CAP, anytime: bool = False) -> Any:
    """Kairos's plan on one thread, or None."""
    return kairos.solve(*_texts(task), timeout=seconds, threads=1, anytime=anytime).plan


def check(task: Problem, plan: Plan) -> None:
    """End the benchmark unless Kairos's validator accepts our plan."""
    if not (report := verdict(task, kairos.parse_plan(plan_text(plan)))).valid:
        raise SystemExit(f"our plan for {task} is invalid: {report}")


def verdict(task: Problem, plan: Any) -> Any:
    """What Kairos's validator says of a plan in its own form."""
    return kairos.validate_plan(*_texts(task), plan)


def fast_downward() -> list[str] | None:
    """The command for lama-first: from the path, or else from the wheel `up-fast-downward`."""
    wheel = find_spec("up_fast_downward")
    script = shutil.which("fast-downward.py") or (
        wheel and str(Path(wheel.origin).with_name("downward") / "fast-downward.py")
    )
    return [sys.executable, script, "--alias", "lama-first"] if script else None


def _texts(task: Problem) -> list[str]:
    """Kairos cannot read `(aircraft?a)`, which one competition domain has."""
    return [path.read_text().replace("?", " ?") for path in task]
