"""A scenario that a test describes, and how its goal ended."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from strips_planner.execution.events import Event, EventKind, ResultCode
from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.facts import show
from strips_planner.pddl.reader import parse_goal
from strips_planner.sim.loop import run
from strips_planner.sim.scenario import Scenario, read_scenario
from strips_planner.views.events import describe


@dataclass(frozen=True, repr=False)
class Outcome:
    """How a goal ended. It is true if the goal succeeded."""

    code: ResultCode
    message: str
    replans: int
    events: tuple[Event, ...]
    facts: frozenset[str]
    """The world state at the end, as PDDL text."""

    def __post_init__(self) -> None:
        print(*map(describe, self.events), sep="\n")  # pytest shows it if the test fails

    def __repr__(self) -> str:
        return f"<{self.code.name}: {self.message}>"

    def __bool__(self) -> bool:
        return self.succeeded

    @property
    def succeeded(self) -> bool:
        return self.code is ResultCode.SUCCEEDED

    def steps(self, kind: str = "finished") -> list[str]:
        """The steps of the events of one kind, in order."""
        wanted = EventKind(kind)
        return [show(event.step) for event in self.events if event.kind is wanted and event.step]


class Trial:
    """A test's scenario. It goes through a scenario file, so it can say just what one can."""

    def __init__(
        self,
        home: Path,
        scratch: Path,
        domain: FilePath,
        problem: FilePath,
        faults: Iterable[Mapping[str, object]],
        config: FilePath | None = None,
        **keys: Any,
    ) -> None:
        self.home, self.scratch = home, scratch
        self.domain, self.problem = home / domain, home / problem
        self.config: dict[Name, Any] = {}
        self.config_folder = (home / config).parent if config else home
        if config:
            self.config = read_settings(home / config, dict[Name, dict[Name, object]])
        self.monitor = {**self.config.get(Name("monitor"), {}), **keys.pop("monitor", {})}
        self._keys = {"domain": self.domain, "problem": self.problem, **keys}
        self._keys["disturbances"] = [*faults, *keys.get("disturbances", ())]

    def write(self, name: str, content: Mapping[Any, object]) -> str:
        """Write a YAML file, as JSON, and return its path."""
        path = self.scratch / f"{name}.yaml"
        path.write_text(json.dumps(content, default=str, ensure_ascii=False), encoding="utf-8")
        return str(path)

    def scenario_file(self, monitor: Mapping[str, object]) -> str:
        return self.write("scenario", {**self._keys, "monitor": monitor})

    def scenario(self) -> Scenario:
        """A predicate that the test makes believed is not waited for."""
        believed = self._keys.get("believed", ())
        sensed = [name for name in self.monitor.get("sensed", ()) if name not in believed]
        return read_scenario(self.scenario_file({**self.monitor, "sensed": sensed}))

    def simulate(self, goal: str | None, seed: int) -> Outcome:
        task, robot, settings = self.scenario().stage(seed)
        if goal is not None:
            task = replace(task, goal=parse_goal(goal, task.domain, task.objects))
        done = run(task, robot, settings)
        facts = frozenset(map(show, done.world.facts))
        return Outcome(done.code, done.message, done.replans, done.events, facts)
