"""Plan files: our JSON, and the text of the planning competitions, classical and temporal."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from strips_planner.files.text import FilePath, read_text
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call
from strips_planner.model.plan import Plan
from strips_planner.model.step import Step

SEPARATION = 0.001
"""Validators want steps that depend on each other to be this far apart."""

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?"
_STEP = re.compile(
    rf"(?:step )?(?:(?P<start>{_NUMBER}) ?: ?)?"
    r"(?:\((?P<call>[^()]*)\)|(?<=: )(?P<bare>[^()\[\]]+)$)"
    rf" ?(?:\[ ?(?:d: ?)?(?P<duration>{_NUMBER})[^\]]*\])? ?"
)


@dataclass(frozen=True)
class WrittenStep:
    """A step as a file gives it."""

    call: Call
    start: float | None = None
    duration: float | None = None


@dataclass(frozen=True)
class WrittenPlan:
    """A plan as a file gives it, not yet checked against any task."""

    steps: tuple[WrittenStep, ...]
    orderings: tuple[tuple[int, int], ...] | None = None


def read_plan(path: FilePath) -> WrittenPlan:
    text = read_text(path)
    if text.lstrip().startswith("{"):
        return _from_json(text, str(path))
    lines = enumerate(text.lower().split("\n"), 1)
    steps = [step for number, line in lines for step in _from_line(line, f"{path}:{number}")]
    if len({step.start is None for step in steps}) > 1:
        raise InputError(f"{path}: some steps have a start time and others have none")
    return WrittenPlan(tuple(steps))


def plan_text(plan: Plan) -> str:
    """A plan as text: one step a line, in order of start time."""
    timed = sorted(zip(plan.starts, plan.steps, strict=True), key=lambda pair: pair[0])
    if any(step.durative for step in plan.steps):
        return "".join(
            f"{start + SEPARATION * place:.3f}: {step}{_length(step)}\n"
            for place, (start, step) in enumerate(timed)
        )
    width = max((len(str(step)) for step in plan.steps), default=0)
    return "".join(f"{step!s:{width}}  ; at {start:g}\n" for start, step in timed)


def _length(step: Step) -> str:
    decimals = 3 if round(step.duration, 3) == step.duration else 9
    return f" [{step.duration:.{decimals}f}]" if step.durative else ""


def _from_line(line: str, place: str) -> list[WrittenStep]:
    line = " ".join(re.sub(r";(?! ?c:).*", "", line).split())
    steps, position = [], 0
    while position < len(line):
        found = _STEP.match(line, position)
        call = tuple((found["call"] or found["bare"] or "").split()) if found else ()
        if not found or not call:
            expected = "expected '(action arg ...)' or 'start: (action arg ...) [duration]'"
            raise InputError(f"{place}: {expected}, found {line[:80]!r}")
        times = [float(found[key]) if found[key] else None for key in ("start", "duration")]
        steps.append(WrittenStep(call, *times))
        position = found.end()
    return steps


def _from_json(text: str, path: str) -> WrittenPlan:
    try:
        record = json.loads(text)
        steps = tuple(_json_step(step) for step in record["steps"])
        places = {step.get("id", place): place for place, step in enumerate(record["steps"])}
        if len(places) < len(steps):
            raise InputError(f"{path}: two steps have the same id")
        if "orderings" not in record:
            return WrittenPlan(steps)
        if unknown := [end for pair in record["orderings"] for end in pair if end not in places]:
            raise InputError(f"{path}: an ordering names step {unknown[0]}, which is not there")
        return WrittenPlan(steps, tuple((places[a], places[b]) for a, b in record["orderings"]))
    except json.JSONDecodeError as error:
        place = f"{path}:{error.lineno}:{error.colno}"
        raise InputError(f"{place}: not valid JSON: {error.msg}") from None
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path}: the key {error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path}: not a plan as 'plan --json' writes it: {error}") from None


def _json_step(step: dict[str, Any]) -> WrittenStep:
    if not isinstance(step["args"], list):
        raise TypeError("'args' must be a list")
    times = [None if step.get(key) is None else float(step[key]) for key in ("start", "duration")]
    if not all(time is None or 0 <= time < math.inf for time in times):
        raise ValueError("a start or a duration is negative or not finite")
    call = tuple(str(word).strip().lower() for word in (step["action"], *step["args"]))
    return WrittenStep(call, *times)
