"""Scripted faults."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from strips_planner.model.facts import Call, Fact
from strips_planner.model.numbers import Values


@dataclass(frozen=True)
class Disturbance:
    """A fault that happens once `after_steps` steps have finished, and no sooner than `at`.

    In a step, `*` stands for any object.
    """

    after_steps: int = 0
    at: float = 0.0
    add: frozenset[Fact] = frozenset()
    delete: frozenset[Fact] = frozenset()
    gone: frozenset[str] = frozenset()
    """Objects that leave for good."""
    fail: Call | None = None
    """A step that fails and changes nothing, the next `times` times."""
    in_vain: Call | None = None
    """A step that reports success and changes nothing, the next `times` times."""
    times: int = 1
    hide: frozenset[str] = frozenset()
    """Objects that are out of sight for `seconds`."""
    blind: bool = False
    """Whether perception stops for `seconds`."""
    kill: str | None = None
    """A performer that drops its step without a word, and is dead for `seconds`."""
    seconds: float = math.inf
    values: Values = field(default_factory=dict)
    objects: Mapping[str, str] = field(default_factory=dict)
    """Objects that arrive, with their types."""
    slow: Call | None = None
    """A step that takes `seconds` longer, the next `times` times."""
