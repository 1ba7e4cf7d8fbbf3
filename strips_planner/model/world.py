"""The values that pass between perception, the world model, the monitor and the performers.

Every stamp is in seconds of robot time: ROS time, which a simulation can pause.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from strips_planner.model.facts import Call, Fact
from strips_planner.model.numbers import Values


@dataclass(frozen=True)
class Observation:
    """A batch from one source, which is applied whole or not at all.

    For a predicate in `senses`, `facts` has all that is true, and the source becomes its only
    owner. Any other predicate is believed: `facts` adds to it and `deleted` takes from it.
    """

    source: str
    stamp: float
    """When the world was like this: the time of the measurement, not of sending."""
    facts: frozenset[Fact] = frozenset()
    senses: frozenset[str] = frozenset()
    deleted: frozenset[Fact] = frozenset()
    objects: Mapping[str, str] = field(default_factory=dict)
    """Names and types to add. An object stays until it is `gone`."""
    values: Values = field(default_factory=dict)
    unseen: frozenset[str] = frozenset()
    """Objects that are out of sight. The sensed facts that name them stay as they were."""
    gone: frozenset[str] = frozenset()
    """Objects that have left for good, and take their facts with them."""
    receipt: str = ""
    """A tag for the world state to echo, so that the sender can tell when it has been heard."""


@dataclass(frozen=True)
class WorldState:
    """All that is sensed or believed."""

    epoch: str
    """Differs for each start of the world model."""
    stamp: float
    objects: Mapping[str, str] = field(default_factory=dict)
    facts: frozenset[Fact] = frozenset()
    values: Values = field(default_factory=dict)
    sensed: Mapping[str, float] = field(default_factory=dict)
    """Each sensed predicate and the stamp of its latest observation. The others are believed."""
    unseen: frozenset[str] = frozenset()
    gone: frozenset[str] = frozenset()
    receipt: str = ""
    """The latest receipt that an observation asked for."""


@dataclass(frozen=True)
class StepCommand:
    """Start a step. `attempt` is never used twice, not even by a restarted monitor."""

    performer: str
    attempt: str
    call: Call
    duration: float = 1.0
    """The duration that the domain gives it."""


class Ending(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"
    INTERRUPTED = "interrupted"
    """Someone other than the monitor stopped it: a protective stop, or an operator's cancel."""


@dataclass(frozen=True)
class StepOutcome:
    """The performer's word that an attempt is over and that it has stood still since `stamp`."""

    attempt: str
    ending: Ending
    stamp: float
    message: str = ""


@dataclass(frozen=True)
class Heartbeat:
    """A performer is alive. `running` has the attempts that it is working on, if it can tell."""

    performer: str
    running: frozenset[str] | None = None
    finished: Mapping[str, Call] = field(default_factory=dict)
    """The attempts that succeeded lately, oldest first, in case no monitor heard of it."""
