"""Who performs which step, and the monitor's budgets and timeouts."""

from dataclasses import dataclass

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

    def serves(self, call: Call) -> bool:
        named = not self.argument or self.argument in call[1:]
        return named and (not self.actions or call[0] in self.actions)


@dataclass(frozen=True)
class MonitorSettings:
    """The monitor's settings. Times are seconds of robot time, unless they say steady time."""

    performers: tuple[Performer, ...] = (Performer("robot", concurrent=True),)
    """A step goes to the first one that serves it."""
    sensed: tuple[Name, ...] = ()
    """Predicates to wait for. Any other is sensed once a source has announced or reported it."""
    not_repeatable: tuple[Name, ...] = ()
    """Actions whose steps start once for a goal, and not again while their outcome is in doubt."""
    serial: bool = False
    """Run one step at a time."""
    max_repeats: int = 3
    """How often one step is repeated before the monitor plans around it."""
    max_replans: int = 10
    """How often one goal is planned again."""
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

    def __post_init__(self) -> None:
        for name in ("max_repeats", "max_replans", "settle_time", "patience", "start_timeout"):
            if not getattr(self, name) >= 0:
                raise InputError(f"'{name}' must not be negative")
        for name in ("max_age", "step_timeout", "liveness_timeout", "plan_timeout"):
            require_positive(**{name: getattr(self, name)})
        names = [performer.name for performer in self.performers]
        if not names or len(set(names)) < len(names):
            raise InputError("'performers' needs at least one entry, and each name only once")

    def check(self, domain: Domain) -> None:
        """Raise `InputError` for a name that the domain does not have."""
        served = [action for performer in self.performers for action in performer.actions]
        for key, names, kind, known in (
            ("performers", served, "action", domain.actions.keys()),
            ("not_repeatable", self.not_repeatable, "action", domain.actions.keys()),
            ("sensed", self.sensed, "predicate", domain.predicates.keys() - domain.rules.keys()),
        ):
            with within(key):
                for name in names:
                    require_known(kind, name, known)

    def performer(self, call: Call) -> Performer | None:
        return next((each for each in self.performers if each.serves(call)), None)
