"""Running other planners, and timing them and us alike."""

import multiprocessing
import os
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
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


def warm[T](function: Callable[[], T], calls: int = 5) -> tuple[T, float]:
    """The result and the CPU seconds of a call: the median of some calls, within a second."""
    times: list[float] = []
    while len(times) < calls and sum(times) < 1:
        start = time.process_time()
        result = function()
        times.append(time.process_time() - start)
    return result, statistics.median(times)


def cold(command: Sequence[object]) -> Process:
    """One run of a command with its children, in CPU seconds. A failure counts as the cap."""
    with tempfile.TemporaryDirectory() as folder:
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        quiet["env"] = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as installed programs have it
        child = subprocess.Popen([*map(str, command)], cwd=folder, start_new_session=True, **quiet)
        timer = threading.Timer(CAP, os.killpg, (child.pid, signal.SIGKILL))
        timer.start()
        _, child.returncode, usage = os.wait4(child.pid, 0)
        timer.cancel()
    seconds = CAP if child.returncode else usage.ru_utime + usage.ru_stime
    return Process(not child.returncode, seconds, usage.ru_maxrss / 1024)


def limited(seconds: int, function: Callable[[Problem], Any], task: Problem) -> Any:
    """The outcome of a call in a process of its own, or None past so many CPU seconds."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 1, seconds + 1))
        sender.send(function(task))

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    sender.close()
    child.join()
    if child.exitcode not in (0, -signal.SIGKILL):
        raise SystemExit(f"a planner failed on {task}")
    outcome = None if child.exitcode else receiver.recv()
    return outcome if outcome and outcome.seconds <= seconds else None


def thirds[T](groups: Mapping[Any, list[T]]) -> dict[str, list[T]]:
    """All the rows, and apart from them those of every third group, to which nothing is tuned."""
    parts = {"all": list(groups.values()), "held out": list(groups.values())[::3]}
    return {name: [row for group in part for row in group] for name, part in parts.items()}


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
