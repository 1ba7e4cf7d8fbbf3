"""Plan files: our JSON, and the text of the planning competitions, classical and temporal."""

import json
import math
import re
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

from strips_planner.files.text import FilePath, read_text
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call
from strips_planner.model.plan import Plan
from strips_planner.model.separation import separated
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import (
    ORIGIN,
    SEPARATION,
    Constraint,
    TimePoint,
    event_order,
)

DECIMALS = 6
"""Written times that agree to so many are one moment."""

_NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?"
_STEP = re.compile(
    rf"(?:step )?(?:(?P<start>{_NUMBER}) ?: ?)?"
    r"(?:\((?P<call>[^()]*)\)|(?<=: )(?P<bare>[^()\[\]]+)$)"
    rf" ?(?:\[ ?(?:d: ?)?(?P<duration>{_NUMBER})[^\]]*\])? ?"
)


class WrittenStep(NamedTuple):
    """A step as a file gives it."""

    call: Call
    start: float | None = None
    duration: float | None = None


@dataclass(frozen=True)
class WrittenPlan:
    """A plan as a file gives it, not yet checked against any task."""

    steps: tuple[WrittenStep, ...]
    orderings: tuple[tuple[int, int], ...] | None = None
    constraints: tuple[Constraint, ...] | None = None
    """These and `orderings` know steps by their places."""

    @property
    def has_times(self) -> bool:
        return all(step.start is not None for step in self.steps)

    def times(self) -> dict[TimePoint, float]:
        times = {ORIGIN: 0.0}
        for place, (_, start, duration) in enumerate(self.steps):
            times[TimePoint(place, False)] = round(start or 0.0, DECIMALS)
            times[TimePoint(place, True)] = round((start or 0.0) + (duration or 0.0), DECIMALS)
        return times

    def ranks(self) -> dict[TimePoint, int]:
        """The order that the constraints give the events of one time. A timed literal has 0."""
        if self.constraints is None:
            return {}
        places = range(len(self.steps))
        own = [Constraint(TimePoint(place, False), TimePoint(place, True)) for place in places]
        keys = event_order([*self.constraints, *own], self.times())
        return {point: rank for point, (_, rank) in keys.items()}

    def order(self) -> list[int]:
        """The places in an order that the orderings allow: if it is one, that of the file."""
        if all(before < after for before, after in self.orderings or ()):
            return list(range(len(self.steps)))
        order = TopologicalSorter[int](dict.fromkeys(range(len(self.steps)), ()))
        for before, after in self.orderings or ():
            order.add(after, before)
        return list(order.static_order())


def read_plan(path: FilePath) -> WrittenPlan:
    return parse_plan(read_text(path), str(path))


def parse_plan(text: str, path: str = "plan") -> WrittenPlan:
    if text.lstrip().startswith("{"):
        return _from_json(text, path)
    lines = enumerate(text.lower().split("\n"), 1)
    steps = [step for number, line in lines for step in _from_line(line, f"{path}:{number}")]
    if len({step.start is None for step in steps}) > 1:
        raise InputError(f"{path}: some steps have a start time and others have none")
    return WrittenPlan(tuple(steps))


def plan_text(plan: Plan) -> str:
    """A plan as text: one step a line, in order of start time."""
    if plan.is_timed or any(step.durative for step in plan.steps):
        spans = sorted(zip(separated(plan), plan.steps, strict=True), key=lambda pair: pair[0][0])
        return "".join(
            f"{_number(start)}: {step}{_length(step, duration)}\n"
            for (start, duration), step in spans
        )
    timed = sorted(zip(plan.starts, plan.steps, strict=True), key=lambda pair: pair[0])
    width = max((len(str(step)) for step in plan.steps), default=0)
    return "".join(f"{step!s:{width}}  ; at {start:g}\n" for start, step in timed)


def _length(step: Step, duration: float) -> str:
    """VAL takes a step that lasts 0 as one happening, so it gets a length within the tolerance."""
    instant = not duration and not step.updates
    return f" [{_number(SEPARATION / 2 if instant else duration)}]" if step.durative else ""


def _number(value: float) -> str:
    """Three decimals, or else all that it has: effects may read a duration."""
    decimals = next((count for count in range(3, 18) if round(value, count) == value), 18)
    return f"{value:.{decimals}f}"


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
        orderings = tuple((places[a], places[b]) for a, b in record["orderings"])
        if "constraints" not in record:
            return WrittenPlan(steps, orderings)
        return WrittenPlan(
            steps, orderings, tuple(_constraint(c, places) for c in record["constraints"])
        )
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


def _constraint(record: dict[str, Any], places: dict[int, int]) -> Constraint:
    def event(key: str) -> TimePoint:
        if record[key] is None and key == "from":
            return ORIGIN
        step, moment = record[key]
        if step not in places or moment not in ("start", "end"):
            raise ValueError(f"a constraint names the event {record[key]}, which is not there")
        return TimePoint(places[step], moment == "end")

    least, most = float(record.get("least", -math.inf)), float(record.get("most", math.inf))
    return Constraint(event("from"), event("to"), least, most)
