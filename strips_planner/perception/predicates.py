"""A user's own predicates, from the poses of objects."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from strips_planner.files.yaml_reader import Name
from strips_planner.geometry import relations
from strips_planner.geometry.poses import Matrix
from strips_planner.geometry.relations import Body, SchmittTrigger
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.model.facts import Fact
from strips_planner.model.formulas import Variable
from strips_planner.model.task import Domain
from strips_planner.model.world import Observation
from strips_planner.perception.declarations import Declarations, Relation, Spatial
from strips_planner.perception.functions import Functions

_RESET = 10.0  # a frame that is late by more seconds shows that the clock was set back


def parameters(domain: Domain, predicate: str) -> tuple[Variable, ...]:
    """The parameters of a predicate that can be sensed."""
    require_known("predicate", predicate, domain.predicates.keys() - domain.rules.keys())
    return domain.predicates[predicate]


@dataclass
class _Predicate:
    cases: dict[Fact, tuple[str, ...]]
    """Each fact that could hold, and the bodies that decide it."""
    excess: Callable[..., float]
    trigger: SchmittTrigger
    objects: list[str]
    """The bodies that are not regions."""
    named: set[str]
    """The bodies that facts name."""


class Predicates:
    """The facts that follow from poses. An object out of sight keeps its own, and is unseen.

    While an object that no fact names is out of sight, such as the robot itself, its predicates
    are not reported at all, so the monitor knows that they are stale.
    """

    def __init__(self, file: Declarations, domain: Domain, functions: Functions) -> None:
        self._file, self._domain, self._types = file, domain, file.types
        self._bodies: dict[str, Body] = {n: region.body(n) for n, region in file.regions.items()}
        self._stamps: dict[str, float] = {}
        self._looks: dict[str, float] = {}  # when each object was last looked for
        self._predicates: dict[str, _Predicate] = {}
        self.faults: dict[str, str] = {}
        for name, kind in self._types.items():
            with within(name):
                require_known("type", kind, domain.types)
        for name, test in file.predicates.items():
            with within(name):
                cases, excess = dict(self._cases(name, test)), _excess(test, functions)
            objects = sorted(set[str]().union(*cases.values()).intersection(file.objects))
            if not objects:
                raise InputError(f"{name}: none of its facts depends on an object")
            named = {each for fact in cases for each in fact[1:]}
            trigger = SchmittTrigger(test.hysteresis)
            self._predicates[name] = _Predicate(cases, excess, trigger, objects, named)

    def update_poses(
        self, stamp: float, poses: Mapping[str, Matrix], sought: Collection[str]
    ) -> None:
        """One look by a sensor, which could have seen any of the objects `sought`."""
        if any(stamp < self._looks.get(name, stamp) - _RESET for name in sought):
            self._looks, self._stamps = {}, {}
        for name in sought:
            self._looks[name] = max(stamp, self._looks.get(name, stamp))
        for name, pose in poses.items():
            if stamp >= self._stamps.get(name, stamp):
                self._stamps[name] = stamp
                self._bodies[name] = Body(name, pose, self._file.objects[Name(name)].size)

    def observe(self, source: str) -> Iterator[Observation]:
        """One batch for each predicate that can be told, stamped with its oldest measurement."""
        for name, predicate in self._predicates.items():
            try:
                stamp, unseen = self._age(predicate)
                facts = self._facts(predicate)
            except InputError as error:
                self.faults[name] = f"{name}: {error}"
                continue
            self.faults.pop(name, None)
            about = f"{source}/{name}", stamp, facts, frozenset({name})
            yield Observation(*about, objects=self._types, unseen=unseen)

    def _age(self, predicate: _Predicate) -> tuple[float, frozenset[str]]:
        """The time up to which a predicate is known, and its objects that are out of sight."""
        stamps, unseen = [], set()
        for name in predicate.objects:
            look, seen = self._looks.get(name, math.inf), self._stamps.get(name, -math.inf)
            if seen >= look - self._file.unseen_after:
                stamps.append(seen)
            elif name in predicate.named and look < math.inf:
                stamps.append(look)
                unseen.add(name)
            else:
                raise InputError(f"no recent pose of '{name}'")
        return min(stamps), frozenset(unseen)

    def _facts(self, predicate: _Predicate) -> frozenset[Fact]:
        known = self._bodies
        return frozenset(
            fact
            for fact, names in predicate.cases.items()
            if all(name in known for name in names)
            and predicate.trigger.holds(fact, predicate.excess(*[known[n] for n in names]))
        )

    def _cases(self, name: str, test: Spatial) -> Iterator[tuple[Fact, tuple[str, ...]]]:
        known = [*self._file.objects, *self._file.regions]
        before, after = ((each,) if each else () for each in (test.subject, test.target))
        for fixed in (*before, *after):
            require_known("object", fixed, known)
        choices = [self._fitting(parameter) for parameter in parameters(self._domain, name)]
        if test.relation and (count := len([*before, *choices, *after])) != 2:
            raise InputError(
                f"a relation is between two things, but its arguments, 'subject' and 'target' "
                f"make {count}"
            )
        for arguments in itertools.product(*choices):
            bodies = (*before, *arguments, *after)
            if len(set(bodies)) == len(bodies):
                self._check_sizes(test, bodies)
                yield (name, *arguments), bodies

    def _fitting(self, parameter: Variable) -> list[str]:
        is_a = self._domain.is_a
        if names := [name for name, kind in self._types.items() if is_a(kind, parameter.types)]:
            return names
        raise InputError(f"no object or region has a 'type' that fits {parameter}")

    def _check_sizes(self, test: Spatial, bodies: tuple[str, ...]) -> None:
        """Refuse a relation that could never hold."""
        if test.relation in (Relation.IN_REGION, Relation.ON_TOP_OF):
            name = bodies[1]
            size = (self._bodies.get(name) or self._file.objects[Name(name)]).size
            flat = test.relation is Relation.ON_TOP_OF
            if sorted(size)[flat] <= 2 * test.hysteresis:
                raise InputError(f"'{name}' needs a 'size' of more than twice 'hysteresis'")
            if flat and size[2] == math.inf:
                raise InputError(f"'{name}' needs a height, for things to be on top of it")


def _excess(test: Spatial, functions: Functions) -> Callable[..., float]:
    match test.relation:
        case Relation.IN_REGION:
            return relations.in_region
        case Relation.NEAR:
            return lambda body, other: relations.near(body, other) - test.reach
        case Relation.ON_TOP_OF:
            return lambda upper, lower: relations.on_top_of(upper, lower, test.reach)
    function = functions.find(test.function or "")
    return lambda *bodies: test.excess(function(*bodies))
