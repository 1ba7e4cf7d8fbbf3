"""The sensors file: objects, regions, and the predicates that follow from them or from topics."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import cast

from strips_planner.files.yaml_reader import Name
from strips_planner.geometry.poses import transform
from strips_planner.geometry.relations import Body
from strips_planner.model.errors import InputError, require_positive
from strips_planner.perception.identity import REACH, Thing


@dataclass(frozen=True)
class Region:
    """A box, or with two numbers each a rectangle of any height."""

    center: tuple[float, ...]
    size: tuple[float, ...]
    yaw: float = 0.0
    type: Name | None = None

    def __post_init__(self) -> None:
        if not len(self.center) == len(self.size) in (2, 3):
            raise InputError("'center' and 'size' need two numbers each, or three each")
        require_positive(size=min(self.size))

    def body(self, name: str) -> Body:
        x, y, z = (*self.size, math.inf)[:3]
        return Body(name, transform((*self.center, 0)[:3], (0, 0, self.yaw)), (x, y, z))


class Relation(Enum):
    """A spatial relation that is built in."""

    IN_REGION = "in_region"
    NEAR = "near"
    ON_TOP_OF = "on_top_of"


@dataclass(frozen=True, kw_only=True)
class Test:
    """A test that makes a measure true or false. With no threshold, it has to be a bool."""

    function: str | None = None
    above: float | None = None
    below: float | None = None
    hysteresis: float = 0.0

    def __post_init__(self) -> None:
        if self.hysteresis < 0:
            raise InputError("'hysteresis' must not be negative")
        low = -math.inf if self.above is None else self.above
        high = math.inf if self.below is None else self.below
        if high - low <= 2 * self.hysteresis:
            raise InputError("'below' must exceed 'above' by more than twice 'hysteresis'")

    @property
    def numeric(self) -> bool:
        return self.above is not None or self.below is not None

    def excess(self, measure: object) -> float:
        """How far a measure is on the false side. One of the wrong kind raises `InputError`."""
        value = measure.item() if hasattr(measure, "item") else measure  # of NumPy
        if isinstance(value, bool) and not self.numeric:
            return -math.inf if value else math.inf
        if not self.numeric:
            raise InputError(f"{value!r} is not true or false, and there is no threshold")
        if isinstance(value, bool) or not isinstance(value, int | float) or math.isnan(value):
            raise InputError(f"{value!r} is not a number")
        below = -math.inf if self.below is None else value - self.below
        return max(below, -math.inf if self.above is None else self.above - value)


@dataclass(frozen=True, kw_only=True)
class Spatial(Test):
    """A predicate of poses. `subject` comes before its own arguments, and `target` after them."""

    relation: Relation | None = None
    subject: Name | None = None
    target: Name | None = None
    distance: float | None = None
    hysteresis: float = 0.005

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.relation is None) == (self.function is None):
            raise InputError("a predicate needs either 'relation' or 'function'")
        if self.relation and self.numeric:
            raise InputError("'above' and 'below' go with 'function'; a relation has 'distance'")
        if self.distance is not None and self.relation not in (Relation.NEAR, Relation.ON_TOP_OF):
            raise InputError("'distance' goes with 'near' or 'on_top_of'")
        if self.relation is Relation.NEAR and self.distance is None:
            raise InputError("'near' needs a 'distance'")
        if self.relation in (Relation.NEAR, Relation.ON_TOP_OF) and self.reach <= self.hysteresis:
            raise InputError(f"'distance', {self.reach:g}, must be more than 'hysteresis'")

    @property
    def reach(self) -> float:
        return 0.015 if self.distance is None else self.distance


@dataclass(frozen=True, kw_only=True)
class Reading(Test):
    """One fact or one value of a function, from the latest message on a topic."""

    topic: str
    type: str
    field: str | None = None
    equals: str | None = None
    latched: bool = False
    """Whether a message holds until the next, however late that comes."""
    scale: float = 1.0
    """What a function's measure is multiplied by."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.field is None) == (self.function is None):
            raise InputError("a reading needs either 'field' or 'function'")
        if self.equals is not None and (self.numeric or self.function):
            raise InputError("'equals' goes with 'field', and not with 'above' or 'below'")

    def value(self, measure: object) -> float:
        """The value that a measure gives a function. One that is no number raises `InputError`."""
        value = measure.item() if hasattr(measure, "item") else measure  # of NumPy
        number = isinstance(value, int | float) and not isinstance(value, bool)
        if not (number and math.isfinite(scaled := self.scale * cast(float, value))):
            raise InputError(f"{value!r} is not a number")
        return scaled


@dataclass(frozen=True)
class Sources:
    """Where poses come from."""

    objects: Mapping[Name, Thing] = field(default_factory=dict)
    detections: tuple[str, ...] = ("detections_3d",)
    min_score: float = 0.0
    reach: float = REACH

    def __post_init__(self) -> None:
        require_positive(reach=self.reach)


@dataclass(frozen=True)
class Declarations(Sources):
    """The sensors file."""

    frame: str = "map"
    unseen_after: float = 0.5
    regions: Mapping[Name, Region] = field(default_factory=dict)
    predicates: Mapping[Name, Spatial] = field(default_factory=dict)
    readings: Mapping[str, Reading] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(unseen_after=self.unseen_after)
        if not (self.predicates or self.readings):
            raise InputError("the file needs 'predicates' or 'readings'")
        if both := self.objects.keys() & self.regions.keys():
            raise InputError(f"'{min(both)}' names both an object and a region")

    @property
    def types(self) -> dict[str, str]:
        """The PDDL objects among the objects and regions."""
        named: list[tuple[Name, Thing | Region]] = [*self.objects.items(), *self.regions.items()]
        return {name: each.type for name, each in named if each.type}
