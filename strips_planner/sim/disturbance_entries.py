"""A disturbance as a scenario file writes it."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from strips_planner.execution.patterns import ANY
from strips_planner.execution.settings import MonitorSettings
from strips_planner.files.yaml_reader import Name
from strips_planner.model.errors import InputError, require_known
from strips_planner.model.facts import Call, Fact
from strips_planner.model.task import BOTH, Task
from strips_planner.pddl.reader import parse_call, parse_fact, parse_term
from strips_planner.sim.disturbances import Disturbance


@dataclass(frozen=True)
class Entry:
    """The keys of a `Disturbance`."""

    after_steps: int = 0
    at: float = 0.0
    add: tuple[str, ...] = ()
    delete: tuple[str, ...] = ()
    set: Mapping[str, float] = field(default_factory=dict)
    objects: Mapping[Name, Name] = field(default_factory=dict)
    gone: tuple[Name, ...] = ()
    fail: str | None = None
    in_vain: str | None = None
    slow: str | None = None
    times: int | None = None
    hide: tuple[Name, ...] = ()
    blind: bool = False
    kill: str | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for key in ("after_steps", "at", "times", "seconds"):
            if (getattr(self, key) or 0) < 0:
                raise InputError(f"'{key}' must not be negative")
        counted = self.fail or self.in_vain or self.slow
        timed = self.hide or self.blind or self.kill or self.slow
        if self.times is not None and not counted:
            raise InputError("'times' goes with 'fail', 'in_vain' or 'slow'")
        if self.seconds is not None and not timed:
            raise InputError("'seconds' goes with 'hide', 'blind', 'kill' or 'slow'")
        if not (
            counted or timed or self.add or self.delete or self.gone or self.set or self.objects
        ):
            raise InputError("this disturbance does nothing; give it 'add', 'delete' or 'fail'")


def disturbance_from(entry: Entry, task: Task, settings: MonitorSettings) -> Disturbance:
    """The entry with its names checked against the task, or `InputError`."""

    def facts(texts: Iterable[str]) -> frozenset[Fact]:
        return frozenset(parse_fact(text, task.domain, task.objects) for text in texts)

    if entry.kill:
        _known([entry.kill], "performer", [performer.name for performer in settings.performers])
    if constants := set(entry.gone).intersection(task.domain.constants):
        raise InputError(f"'{min(constants)}' is a constant of the domain, and cannot go")
    return Disturbance(
        after_steps=entry.after_steps,
        at=entry.at,
        add=facts(entry.add),
        delete=facts(entry.delete),
        values={parse_term(text, task.domain, task.objects): n for text, n in entry.set.items()},
        objects={str(name): str(kind) for name, kind in entry.objects.items()},
        gone=_known(entry.gone, "object", task.objects),
        fail=_pattern(entry.fail, task),
        in_vain=_pattern(entry.in_vain, task),
        slow=_pattern(entry.slow, task),
        times=1 if entry.times is None else entry.times,
        hide=_known(entry.hide, "object", task.objects),
        blind=entry.blind,
        kill=entry.kill,
        seconds=math.inf if entry.seconds is None else entry.seconds,
    )


def _pattern(text: str | None, task: Task) -> Call | None:
    """A call in which `*` stands for an object of every type."""
    if not text:
        return None
    return parse_call(text, task.domain, {**task.objects, ANY: BOTH.join(task.domain.types)})


def _known(names: Collection[str], kind: str, known: Collection[str]) -> frozenset[str]:
    for name in names:
        require_known(kind, name, known)
    return frozenset(names)
