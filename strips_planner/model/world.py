"""The values that pass between perception, the world model, the monitor and the performers.

Every stamp is in seconds of robot time: ROS time, which a simulation can pause.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import NamedTuple

from strips_planner.model.facts import Call, Fact
from strips_planner.model.numbers import Values

NEVER = -math.inf
"""The stamp of a predicate that has been announced, but not observed."""
RESET = 0.5
"""A clock that goes back by more seconds has been reset, as with a simulated world."""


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
    """Each replaces a value that is no newer."""
    unseen: frozenset[str] = frozenset()
    """Objects that are out of sight. The sensed facts that name them stay as they were."""
    gone: frozenset[str] = frozenset()
    """Objects that have left for good, and take their facts with them."""
    receipt: str = ""
    """A tag for the world state to echo, so that the sender can tell when it has been heard."""
    value_stamps: Mapping[Fact, float] = field(default_factory=dict)
    """For the values that were measured at another time than `stamp`."""
    announces: frozenset[str] = frozenset()
    """Predicates that the source senses, but cannot tell yet. Nothing starts until it can."""
    in_doubt: frozenset[Call] = frozenset()
    """Steps that are not repeatable, and are being started."""
    happened: frozenset[Call] = frozenset()
    """Steps in doubt that did their work. Their believed effects are applied."""
    cleared: frozenset[Call] = frozenset()
    """Steps that are no longer in doubt, and get no effects: they did not happen."""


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
    """Each sensed predicate and the stamp of its latest observation, or `NEVER`."""
    unseen: frozenset[str] = frozenset()
    """The objects that some source does not see."""
    gone: frozenset[str] = frozenset()
    receipt: str = ""
    """The latest receipt that an observation asked for."""
    value_stamps: Mapping[Fact, float] = field(default_factory=dict)
    """When each value was measured. Those of the start state have no stamp."""
    in_doubt: frozenset[Call] = frozenset()
    """The steps that are not repeatable, and were started but are not known to have succeeded."""
    unseen_for: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For a sensed predicate, the objects that its own source does not see."""


@dataclass(frozen=True)
class StepCommand:
    """An order to start a step. No `attempt` is used twice, not even by a restarted monitor."""

    performer: str
    attempt: str
    call: Call
    duration: float = 1.0
    """The duration that the domain gives it, or that the planner chose within its bounds."""


@dataclass(frozen=True)
class StepWaiting:
    """A performer's word on what a running step waits for, as "the lift". Empty means nothing."""

    attempt: str
    reason: str = ""


class Ending(StrEnum):
    """How an attempt at a step ended."""

    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"
    INTERRUPTED = "interrupted"
    """Someone other than the monitor stopped it: a protective stop, or an operator's cancel."""


class Retry(StrEnum):
    """A performer's advice on a step that failed."""

    USUAL = "usual"
    LATER = "later"
    """It cannot be done just now. That is no fault of the step, which is tried again."""
    NEVER = "never"
    """Another try is pointless."""


@dataclass(frozen=True)
class StepOutcome:
    """The performer's word that an attempt is over and that it has stood still since `stamp`."""

    attempt: str
    ending: Ending
    stamp: float
    message: str = ""
    refused: bool = False
    """Whether it was never begun."""
    retry: Retry = Retry.USUAL
    retry_after: float = 0.0
    """The least time before the next try."""
    facts: frozenset[Fact] = frozenset()
    """What it found to be true. This, `deleted` and `values` overrule the step's effects."""
    deleted: frozenset[Fact] = frozenset()
    values: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Heartbeat:
    """A performer's sign of life. `running` has the attempts that it works on, if it can tell."""

    performer: str
    running: frozenset[str] | None = None
    finished: Mapping[str, Call] = field(default_factory=dict)
    """The attempts that succeeded lately, oldest first, in case no monitor heard of it."""
    interrupted: Mapping[str, str] = field(default_factory=dict)
    """Likewise, those that someone else stopped, each with its message."""
    outcomes: Mapping[str, StepOutcome] = field(default_factory=dict)
    """For those of `finished` that returned facts or values, the whole outcome."""
    durations: Mapping[str, float] = field(default_factory=dict)
    """For those of `finished`, the duration that they were sent with."""
    preparing: bool = False
    """Whether it goes by a preview, or has yet to come to rest after one was withdrawn."""


class Stage(IntEnum):
    """How far a step has come. One from `NEAR` on may be prepared for."""

    DUE = 0
    NEAR = 1
    """It is its performer's next, and waits only for steps that are under way or next."""
    READY = 2
    """It waits for no other performer."""
    UNDER_WAY = 3


class Upcoming(NamedTuple):
    """A step in a preview."""

    performer: str
    call: Call
    stage: Stage
    tail: float = 0.0
    """The planned seconds from its start to the plan's end, along its critical path."""


@dataclass(frozen=True)
class Preview:
    """The steps that are under way and those that come next, in an order that the plan allows.

    Each replaces the one before, and what it no longer has is to be given up.
    """

    steps: tuple[Upcoming, ...] = ()
