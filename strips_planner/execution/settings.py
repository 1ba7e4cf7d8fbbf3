"""Who performs which step, and the monitor's budgets and timeouts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from strips_planner.files.yaml_reader import Name
from strips_planner.model.errors import (
    InputError,
    require_known,
    require_positive,
    within,
)
from strips_planner.model.facts import Call
from strips_planner.model.task import Domain


@dataclass(frozen=True)
class Performer:
    """A node that does the steps which are one of `actions` and name `argument`. Empty is any."""

    name: str
    actions: tuple[Name, ...] = ()
    argument: Name | None = None
    concurrent: bool = False
    """Whether it can run several steps at once."""
    peers: tuple[Name, ...] = ()
    """It leaves to others the steps that name one of these before its `argument`."""
    prepares: bool = False
    """Whether it goes by previews."""

    def serves(self, call: Call) -> bool:
        named = not self.argument or self.argument in call[1:]
        if named and self.argument and self.peers:
            named = set(self.peers).isdisjoint(call[1 : call.index(self.argument, 1)])
        return named and (not self.actions or call[0] in self.actions)


def first_to_serve(performers: Iterable[Performer], call: Call) -> Performer | None:
    return next((each for each in performers if each.serves(call)), None)


@dataclass(frozen=True)
class ActionSettings:
    """What one action has in place of `step_timeout`, `max_repeats` and `retry_delay`."""

    timeout: float | None = None
    max_repeats: int | None = None
    retry_delay: float | None = None

    def __post_init__(self) -> None:
        _require_not_negative(self, "max_repeats", "retry_delay")
        if self.timeout is not None:
            require_positive(timeout=self.timeout)


@dataclass(frozen=True)
class MonitorSettings:
    """The monitor's settings. Times are seconds of robot time, unless they say steady time."""

    performers: tuple[Performer, ...] = (Performer("robot", concurrent=True),)
    """A step goes to the first one that serves it."""
    sensed: tuple[Name, ...] = ()
    """Predicates and functions to wait for. Any other is sensed once a source claims it."""
    not_repeatable: tuple[Name, ...] = ()
    """Actions whose steps start once for a goal, and not again while their outcome is in doubt."""
    serial: bool = False
    """Run one step at a time."""
    max_repeats: int = 3
    """How often one step is repeated before the monitor plans around it."""
    max_replans: int = 10
    """How often a goal is planned again with no progress in between."""
    settle_time: float = 1.0
    """How long after a step its effects may take to show in perception."""
    max_age: float = 2.0
    """No step starts on an observation older than this."""
    step_timeout: float = 300.0
    """How long a step may overrun its duration before it is stopped."""
    liveness_timeout: float = 2.0
    """Steady time after which a silent performer, planner or world model counts as lost."""
    plan_timeout: float = 120.0
    """Steady time to wait for a plan. Keep it above the planner's own time limit."""
    patience: float = 10.0
    """How long to wait for something lost to come back, or for a step to stop."""
    start_timeout: float = 60.0
    """Steady time for which goals wait for one more node to come up, while the system starts."""
    max_wait: float = 60.0
    """How long a goal that was reachable waits for the world, or a step for its performer."""
    retry_delay: float = 1.0
    """The time from a step's failure to its next try. It doubles with each further failure."""
    actions: Mapping[Name, ActionSettings] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        _require_not_negative(self, "max_repeats", "max_replans", "settle_time", "patience")
        _require_not_negative(self, "start_timeout", "max_wait", "retry_delay")
        for name in ("max_age", "step_timeout", "liveness_timeout", "plan_timeout"):
            require_positive(**{name: getattr(self, name)})
        names = [performer.name for performer in self.performers]
        if not names or len(set(names)) < len(names):
            raise InputError("'performers' needs at least one entry, and each name only once")

    def check(self, domain: Domain) -> None:
        """Raise `InputError` for a name that the domain does not have."""
        served = [action for performer in self.performers for action in performer.actions]
        observable = domain.predicates.keys() - domain.rules.keys() | domain.functions.keys()
        for key, names, kind, known in (
            ("actions", list(self.actions), "action", domain.actions.keys()),
            ("performers", served, "action", domain.actions.keys()),
            ("not_repeatable", self.not_repeatable, "action", domain.actions.keys()),
            ("sensed", self.sensed, "predicate", observable),
        ):
            with within(key):
                for name in names:
                    require_known(kind, name, known)

    def performer(self, call: Call) -> Performer | None:
        return first_to_serve(self.performers, call)

    def timeout(self, call: Call) -> float:
        return self._of(call).timeout or self.step_timeout

    def repeats(self, call: Call) -> int:
        own = self._of(call).max_repeats
        return self.max_repeats if own is None else own

    def delay(self, call: Call) -> float:
        own = self._of(call).retry_delay
        return self.retry_delay if own is None else own

    def _of(self, call: Call) -> ActionSettings:
        return self.actions.get(Name(call[0])) or ActionSettings()


def _require_not_negative(settings: object, *names: str) -> None:
    for name in names:
        if not (getattr(settings, name) or 0) >= 0:
            raise InputError(f"'{name}' must not be negative")
