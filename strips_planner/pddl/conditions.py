"""Reading conditions and numeric expressions, and checking the names and types in them."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from strips_planner.model.errors import unknown
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import (
    RELATIONS,
    TRUE,
    Comparison,
    Formula,
    Quantified,
    Variable,
    all_of,
    any_of,
    negate,
)
from strips_planner.model.numbers import DURATION, OPERATIONS, TOTAL_COST, Arithmetic, Expression
from strips_planner.model.task import Borrowed, Domain
from strips_planner.pddl.declarations import read_variables
from strips_planner.pddl.scanning import plain_fact
from strips_planner.pddl.syntax import Group, Item, ParseError, Source, as_group, operands

Signatures = Mapping[str, tuple[Variable, ...]]

MAX_BORROWED = 1000
"""The most objects that a domain may name without declaring them."""

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")


def number(item: Item) -> float | None:
    if isinstance(item, str) and _NUMBER.fullmatch(item) and math.isfinite(float(item)):
        return float(item)
    return None


def moment(group: Group) -> str:
    """`start`, `end` or `all` if the group is `(at start ...)` and so on, else nothing."""
    timed = len(group) == 3 and isinstance(group[2], Group)
    if timed and group[:2] in (["at", "start"], ["at", "end"], ["over", "all"]):
        return str(group[1])
    return ""


@dataclass(frozen=True)
class Scope:
    """The names that may be used at one place in a source."""

    source: Source
    domain: Domain
    objects: Mapping[str, str]
    variables: Mapping[str, Variable] = field(default_factory=dict)
    terms: frozenset[Fact] = frozenset()
    """Terms that mean something here without being declared, such as `?duration`."""
    borrowed: list[Borrowed] | None = None
    """In a domain, the objects that it leaves to the problem."""

    def declare(self, group: Group, first: int = 0) -> tuple["Scope", tuple[Variable, ...]]:
        """An inner scope with the group's variables. One that would hide another is renamed."""
        fresh: dict[str, Variable] = {}
        for name, types in read_variables(self.source, group, first, self.domain.types):
            if name in fresh:
                raise ParseError(f"the variable {name} is declared twice", group, name)
            hidden = self.variables.get(name)
            fresh[name] = Variable(f"{hidden.name}?" if hidden else name, types)
        return replace(self, variables={**self.variables, **fresh}), tuple(fresh.values())

    def quantify(self, group: Group) -> tuple["Scope", tuple[Variable, ...], Item]:
        """The scope, variables and body of `(forall (...) body)` or `(exists (...) body)`."""
        variables, body = operands(group, 2)
        return *self.declare(as_group(variables, group, "variables")), body

    def condition(self, item: Item, parent: Group) -> Formula:
        """The item as a formula. Errors are reported, and reading goes on."""
        if not self.variables and (fact := self.plain_fact(item)):
            return Literal(fact)
        try:
            return self._condition(as_group(item, parent, "a condition"))
        except ParseError as error:
            self.source.report(*error.args)
            return TRUE

    def fact(self, group: Group) -> Fact:
        return self.application(group, self.domain.predicates, "predicate")

    @cached_property
    def plain_fact(self) -> Callable[[Item], Fact | None]:
        """A quick reader for a problem's thousands of facts. It gives None for anything else."""
        return self._quick_reader(self.domain.predicates)

    @cached_property
    def plain_term(self) -> Callable[[Item], Fact | None]:
        return self._quick_reader(self.domain.functions)

    def _quick_reader(self, signatures: Signatures) -> Callable[[Item], Fact | None]:
        if self.borrowed is not None:
            return lambda _: None
        kinds, is_a = set(self.objects.values()), self.domain.is_a
        wanted = {each.types for parameters in signatures.values() for each in parameters}
        fitting = {types: {kind for kind in kinds if is_a(kind, types)} for types in wanted}
        places = {name: [fitting[each.types] for each in of] for name, of in signatures.items()}
        return partial(plain_fact, places, dict(self.objects))

    def application(self, group: Group, signatures: Signatures, kind: str) -> Fact:
        """A predicate, function or action with its arguments."""
        name = group.head
        if not name:
            raise ParseError(f"expected the name of a {kind}; is an 'and' missing?", group)
        if name not in signatures:
            raise ParseError(unknown(kind, name, signatures), group, name)
        pairs = zip(operands(group, len(signatures[name])), signatures[name], strict=True)
        return (name, *[self._term(item, group, wanted.types) for item, wanted in pairs])

    def expression(self, item: Item, parent: Group) -> Expression:
        if (value := number(item)) is not None:
            return value
        name = item if isinstance(item, str) else item.head
        if name == "#t":
            raise ParseError("continuous effects (#t) are not supported", parent, item)
        if (name,) in (*self.terms, TOTAL_COST) and item in (name, [name]):
            return (name,)
        if (name,) == DURATION:
            raise ParseError(
                "?duration may only be read by a durative action's effects", parent, item
            )
        if isinstance(item, str):
            if self.domain.functions.get(item) != ():
                raise ParseError(f"expected a number or a function, found '{item}'", parent, item)
            return (item,)
        if name not in OPERATIONS:
            return self.application(item, self.domain.functions, "function")
        parts = tuple(self.expression(part, item) for part in item[1:])
        if len(parts) < (1 if name == "-" else 2):
            raise ParseError(f"'{name}' takes two or more arguments", item)
        return Arithmetic(name, parts if parts[1:] else (0.0, *parts))

    def _condition(self, group: Group) -> Formula:
        head = group.head
        if head in self.domain.predicates and not moment(group):
            return Literal(self.fact(group))
        if not group or head in ("and", "or"):
            parts = [self.condition(item, group) for item in group[1:]]
            return any_of(parts) if head == "or" else all_of(parts)
        if head == "not":
            return negate(self.condition(operands(group, 1)[0], group))
        if head == "imply":
            premise, conclusion = (self.condition(item, group) for item in operands(group, 2))
            return any_of([negate(premise), conclusion])
        if head in ("forall", "exists"):
            scope, variables, body = self.quantify(group)
            return Quantified(head == "forall", variables, scope.condition(body, group))
        if head in RELATIONS:
            return self._relation(group)
        if head == "preference":
            raise ParseError("preferences are not supported", group)
        if moment(group):
            raise ParseError(f"'{head} {moment(group)}' is not allowed here", group)
        return Literal(self.fact(group))

    def _relation(self, group: Group) -> Formula:
        left, right = operands(group, 2)
        if group.head == "=" and not (self._is_numeric(left) or self._is_numeric(right)):
            anything = ("object",)
            return Literal(("=", *(self._term(item, group, anything) for item in (left, right))))
        return Comparison(group.head, self.expression(left, group), self.expression(right, group))

    def _is_numeric(self, item: Item) -> bool:
        if isinstance(item, Group):
            return True
        numeric = item in (*self.domain.functions, *DURATION) or number(item) is not None
        return numeric and item not in self.objects

    def _term(self, item: Item, parent: Group, wanted: tuple[str, ...]) -> str:
        """An argument. A wrong one is reported here, so that the next is checked as well."""
        if isinstance(item, Group):
            raise ParseError("expected an object or a variable, found a list", parent, item)
        if item in self.objects:
            if self.domain.is_a(self.objects[item], wanted):
                return item
            cause = f"'{item}' is of type {self.objects[item]}"
        elif item in self.variables:
            variable = self.variables[item]
            domain = self.domain
            if any(domain.is_a(k, variable.types) and domain.is_a(k, wanted) for k in domain.types):
                return variable.name
            cause = f"{item} is of type {' or '.join(variable.types)}"
        else:
            self._undeclared(item, parent, wanted)
            return item
        expected = f"'{parent.head}' needs {' or '.join(wanted)} here"
        self.source.report(f"{cause}, but {expected}", parent, item)
        return item

    def _undeclared(self, name: str, parent: Group, wanted: tuple[str, ...]) -> None:
        if name[0] == "?":
            self.source.report(unknown("variable", name, self.variables), parent, name)
        elif f"?{name}" in self.variables:
            self.source.report(unknown("object", name, [f"?{name}"]), parent, name)
        elif self.borrowed is None or len(self.borrowed) >= MAX_BORROWED:
            self.source.report(unknown("object", name, self.objects), parent, name)
        elif (name, wanted) not in (each[:2] for each in self.borrowed):
            error = self.source.describe(unknown("object", name, self.objects), parent, name)
            self.borrowed.append(Borrowed(name, wanted, error))
