"""Reading a problem."""

from strips_planner.model.facts import Fact, show
from strips_planner.model.formulas import TRUE, Formula
from strips_planner.model.task import Domain, Task
from strips_planner.pddl.conditions import Scope, number
from strips_planner.pddl.declarations import read_objects, read_sections
from strips_planner.pddl.syntax import Group, Item, ParseError, Source, as_group, as_name, operands

_SECTIONS = (":domain", ":objects", ":init", ":goal", ":metric")


def task_from(source: Source, domain: Domain) -> Task:
    """The task, or as much of it as can be read. Errors are left in `source`."""
    _, sections = read_sections(source, "problem", _SECTIONS)
    for section in sections[":domain"]:
        with source.recovering():
            name = as_name(operands(section, 1)[0], section, "a domain")
            if name != domain.name:
                cause = f"the problem is for the domain '{name}', not '{domain.name}'"
                raise ParseError(cause, section, name)
    for section in sections[":goal"][1:] + sections[":metric"][1:]:
        source.report(f"{section.head} is given twice", section)
    objects = read_objects(source, sections[":objects"], domain.types, domain.constants)
    scope = Scope(source, domain, objects)
    start = _InitialState(scope)
    for section in sections[":init"]:
        start.read(section)
    minimize_cost = any(_minimizes_cost(source, section) for section in sections[":metric"])
    goal = _goal(scope, sections[":goal"])
    facts = frozenset(fact for fact, true in start.facts.items() if true)
    return Task(domain, objects, facts, goal, start.values, minimize_cost)


def basic_fact(scope: Scope, group: Group) -> Fact:
    """A ground fact that can be stated, as a derived one cannot."""
    fact = scope.fact(group)
    if fact[0] in scope.domain.derived:
        raise ParseError(f"'{fact[0]}' is derived, so it cannot be stated as a fact", group)
    return fact


def _goal(scope: Scope, sections: list[Group]) -> Formula:
    source = scope.source
    if not sections:
        source.report("the problem has no :goal", source.root, source.root[0])
    elif len(sections[0]) != 2:
        source.report("expected one condition after :goal; join several with 'and'", sections[0])
    else:
        return scope.condition(sections[0][1], sections[0])
    return TRUE


def _minimizes_cost(source: Source, section: Group) -> bool:
    for measure in ("total-cost", "total-time"):
        if section[1:2] == ["minimize"] and section[2:] in ([measure], [[measure]]):
            return measure == "total-cost"
    cause = "this metric is not supported; minimize (total-cost) or (total-time)"
    source.report(cause, section)
    return False


class _InitialState:
    """The facts and function values of `:init`."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.facts: dict[Fact, bool] = {}
        self.values: dict[Fact, float] = {}

    def read(self, section: Group) -> None:
        for item in section[1:]:
            try:
                self._entry(as_group(item, section, "a fact"))
            except ParseError as error:
                self._scope.source.report(*error.args)

    def _entry(self, group: Group) -> None:
        head = group.head
        if head == "and" or not group:
            self.read(group)
        elif head == "=":
            self._value(group, *operands(group, 2))
        elif head == "at" and len(group) == 3 and isinstance(group[2], Group):
            raise ParseError("timed initial literals are not supported", group)
        else:
            true = head != "not"
            atom = group if true else as_group(operands(group, 1)[0], group, "a fact")
            fact = basic_fact(self._scope, atom)
            if self.facts.setdefault(fact, true) != true:
                raise ParseError(f"{show(fact)} is stated to be both true and false", group)

    def _value(self, group: Group, target: Item, item: Item) -> None:
        value = number(item)
        if value is None:
            raise ParseError("expected a number", group, item)
        if target in ("total-cost", ["total-cost"]):
            return  # where the sum starts changes no plan
        term = self._scope.expression(target, group)
        if not isinstance(term, tuple):
            raise ParseError("expected a function", group, target)
        if self.values.setdefault(term, value) != value:
            raise ParseError(f"{show(term)} is given two values", group)
