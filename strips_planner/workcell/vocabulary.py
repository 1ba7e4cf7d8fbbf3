"""The predicates that a cell can report, and those of them that its domain has."""

from collections.abc import Iterable
from functools import cache

from strips_planner.files.yaml_reader import Name
from strips_planner.geometry.scene import ELSEWHERE, Place
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.model.facts import Fact
from strips_planner.model.task import Domain
from strips_planner.motion.cell import Cell
from strips_planner.pddl.reader import read_domain
from strips_planner.perception.declarations import Declarations, Region
from strips_planner.perception.functions import Functions
from strips_planner.perception.identity import Thing
from strips_planner.perception.predicates import Predicates

# What each takes: a part, a location, an arm, or either of the first two.
_OF_STACKS = {
    "on": "pp",
    "ontable": "p",
    "clear": "p",
    "in": "pl",
    "holding": "pa",
    "handempty": "a",
}
_OF_PLACES = {"at": "pl", "free": "l", "no-grasp": "pla", "blocks": "pea", "in-the-way": "p"}
_BELIEVED = {
    "reaches": "al",
    "screens": "lla",
    "passable": "paa",
    "awkward": "p*",
    "work-time": "ea",
}
_UNSEEN_AFTER = 1.0  # seconds, as the tracker has it


class Vocabulary:
    """A name is the cell's if the domain declares it with arguments that fit.

    A cell that has only blocks has only the predicates of stacks, and `reaches`.
    """

    def __init__(self, cell: Cell, domain: Domain | None = None) -> None:
        self._cell, self.domain = cell, domain or read_domain(cell.domains)
        self.objects = dict(cell.objects)
        for name, kind in self.objects.items():
            with within(f"'{name}'"):
                require_known("type", kind, self.domain.types)
        known = _OF_STACKS | (_OF_PLACES | _BELIEVED if cell.parts else {"reaches": "al"})
        self._parameters = {**self.domain.predicates, **self.domain.functions}
        self.names = frozenset(n for n, roles in known.items() if self._is_declared(n, roles))
        self.sensed = self.names.difference(_BELIEVED)
        if "at" in self.names and "zone" in self.domain.types:
            self.objects[ELSEWHERE] = "zone"
        self.fits = cache(self._fits)

    def keep(self, facts: Iterable[Fact]) -> frozenset[Fact]:
        """Those that the domain can express."""
        return frozenset(filter(self.fits, facts))

    def own_predicates(self) -> Predicates | None:
        """The evaluator of the cell file's `predicates`, over its parts, tools and locations."""
        cell = self._cell
        if not cell.predicates:
            return None
        things = {
            Name(n): Thing(id=n, type=p.type, size=p.solid.size) for n, p in cell.movables.items()
        }
        things |= {arm: Thing(id=arm, type=Name("arm")) for arm in cell.arms}
        regions = {
            Name(name): Region(each.position, (2 * each.tolerance,) * 3, each.yaw, each.type)
            if isinstance(each, Place)
            else Region(each.center[:2], each.size, each.yaw, each.type)
            for name, each in cell.locations.items()
        }
        file = Declarations(
            things,
            regions={**regions, **cell.regions},
            predicates=cell.predicates,
            unseen_after=_UNSEEN_AFTER,
        )
        return Predicates(file, self.domain, Functions(cell.folder))

    def check_skills(self) -> None:
        """Raise `InputError` for an action that the cell file names and the domain lacks."""
        cell = self._cell
        named = [action for actions in vars(cell.skills).values() for action in actions]
        for action in [
            *(() if cell.skills is Cell.skills else named),
            *sum(cell.machines.values(), ()),
        ]:
            require_known("action", action, self.domain.actions)
        if self.domain.actions.keys().isdisjoint(named):
            raise InputError("'skills' must say which of the domain's actions pick and place")

    def _is_declared(self, name: str, roles: str) -> bool:
        cell, parameters = self._cell, self._parameters.get(name)
        if parameters is None or len(parameters) != len(roles):
            return False
        kinds: dict[str, list[str]] = {
            "p": [*cell.movables],
            "l": [*cell.locations],
            "a": [*cell.arms],
            "*": [*self.objects],
        }
        kinds["e"] = kinds["p"] + kinds["l"]
        fitting = (
            any(self.domain.is_a(self.objects[each], parameter.types) for each in kinds[role])
            for role, parameter in zip(roles, parameters, strict=True)
        )
        return name not in self.domain.rules and name not in cell.predicates and all(fitting)

    def _fits(self, fact: Fact) -> bool:
        return fact[0] in self.names and all(
            name in self.objects and self.domain.is_a(self.objects[name], parameter.types)
            for name, parameter in zip(fact[1:], self._parameters[fact[0]], strict=True)
        )
