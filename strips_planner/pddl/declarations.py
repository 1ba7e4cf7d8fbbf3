"""The frame of a PDDL file, and its typed lists: types, objects and variables."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import repeat

from strips_planner.model.errors import suggestion, unknown
from strips_planner.model.formulas import Variable
from strips_planner.model.task import BOTH
from strips_planner.pddl.syntax import Group, Item, ParseError, Source, as_group, as_name, operands

Types = Mapping[str, frozenset[str]]

_REQUIREMENTS = """
    :strips :typing :equality :negative-preconditions :disjunctive-preconditions
    :existential-preconditions :universal-preconditions :quantified-preconditions
    :conditional-effects :adl :derived-predicates :domain-axioms :action-costs :fluents
    :numeric-fluents :object-fluents :durative-actions :duration-inequalities :continuous-effects
    :timed-initial-literals :timed-initial-fluents :preferences :constraints :time
"""
_UNSUPPORTED = {
    ":process": "processes",
    ":event": "events",
    ":constraints": "constraints and preferences",
}


def read_sections(
    source: Source, kind: str, known: Collection[str]
) -> tuple[str, dict[str, list[Group]]]:
    """The names in `(define (KIND name) ...)`, and all texts' sections by keyword."""
    sections: dict[str, list[Group]] = defaultdict(list)
    try:
        definitions = [_definition(root, kind) for root in source.roots]
    except ParseError as error:
        source.report(*error.args)
        source.check()
        raise
    for definition, item in ((group, item) for _, group in definitions for item in group[2:]):
        with source.recovering():
            section = as_group(item, definition, "a section")
            if section.head in _UNSUPPORTED:
                what = f"{_UNSUPPORTED[section.head]} ({section.head})"
                named = f": '{section[1]}'" if section[1:] and isinstance(section[1], str) else ""
                raise ParseError(f"{what} are not supported{named}", section)
            if section.head not in (*known, ":requirements"):
                raise ParseError(unknown("section", section.head, known), section)
            sections[section.head].append(section)
    for section in sections[":requirements"]:
        for item in section[1:]:
            if item not in _REQUIREMENTS.split():
                word = item if isinstance(item, str) else "(...)"
                source.report(unknown("requirement", word, _REQUIREMENTS.split()), section, item)
    return BOTH.join(dict.fromkeys(name for name, _ in definitions)), sections


def _definition(root: Group, kind: str) -> tuple[str, Group]:
    expected = f"expected '(define ({kind} NAME) ...)'"
    if not root:
        raise ParseError(f"the {kind} is empty", root)
    if not isinstance(root[0], Group) or root[0].head != "define" or not root[0][1:]:
        raise ParseError(expected, root, root[0])
    if len(root) > 1:
        cause = f"text after the end of the {kind}; there may be a ')' too many before it"
        raise ParseError(cause, root, root[1])
    title = as_group(root[0][1], root[0], f"'{kind} NAME'")
    if title.head != kind:
        raise ParseError(f"{expected}, found '{title.head}'", title)
    return as_name(operands(title, 1)[0], title, f"the {kind}"), root[0]


def typed_list(group: Group, first: int) -> Iterator[tuple[Item, tuple[str, ...]]]:
    """Each entry of `a b - t c` with its types, from the item at `first` on."""
    pending: list[Item] = []
    items = iter(group[first:])
    for item in items:
        if isinstance(item, str) and item[0] == "-":
            types = _type_names(item[1:] or next(items, None), group)
            yield from zip(pending, repeat(types))
            pending = []
        else:
            pending.append(item)
    yield from zip(pending, repeat(("object",)))


def _type_names(item: Item | None, parent: Group) -> tuple[str, ...]:
    if item is None:
        raise ParseError("a type must follow '-'", parent, "-")
    if isinstance(item, Group) and item.head == "either" and item[1:]:
        return tuple(as_name(name, item, "a type") for name in item[1:])
    return (as_name(item, parent, "a type"),)


def read_types(source: Source, sections: list[Group]) -> Types:
    parents: dict[str, set[str]] = {"object": set()}
    places = {}
    for section in sections:
        with source.recovering():
            for item, above in typed_list(section, 1):
                name = as_name(item, section, "a type")
                places[name] = section
                parents.setdefault(name, set()).update(set(above) - {name})
                parents |= {parent: {"object"} for parent in above if parent not in parents}
    types = {}
    for name in parents:
        ancestors, fresh = set[str](), parents[name]
        while fresh:
            ancestors |= fresh
            fresh = set[str]().union(*(parents[parent] for parent in fresh)) - ancestors
        if name in ancestors and name in places:
            source.report(f"the type '{name}' is its own ancestor", places[name], name)
        types[name] = frozenset({name, "object", *ancestors})
    return types


def read_objects(
    source: Source, sections: list[Group], types: Types, constants: Mapping[str, str]
) -> dict[str, str]:
    objects = dict(constants)
    for section in sections:
        with source.recovering():
            for item, kinds in typed_list(section, 1):
                plain = type(item) is str and item[0] not in "?:" and item not in objects
                if plain and len(kinds) == 1 and kinds[0] in types:
                    objects[str(item)] = kinds[0]
                    continue
                name = as_name(item, section, "an object")
                kind, *others = _known(source, section, kinds, types)
                if others:
                    source.report(f"the object '{name}' must have one type", section, name)
                elif objects.setdefault(name, kind) != kind:
                    objects[name] = _narrowest({*objects[name].split(BOTH), kind}, types)
    return objects


def _narrowest(kinds: set[str], types: Types) -> str:
    """The type of an object that is listed under all of these."""
    above = {ancestor for kind in kinds for ancestor in types[kind] - {kind}}
    return BOTH.join(sorted(kinds - above or kinds))


def read_variables(source: Source, group: Group, first: int, types: Types) -> tuple[Variable, ...]:
    variables = []
    for item, kinds in typed_list(group, first):
        if isinstance(item, Group) or item[0] != "?" or item == "?":
            found = "a list" if isinstance(item, Group) else f"'{item}'"
            raise ParseError(f"expected a variable such as ?x, found {found}", group, item)
        variables.append(Variable(item, _known(source, group, kinds, types)))
    return tuple(variables)


def _known(source: Source, group: Group, kinds: tuple[str, ...], types: Types) -> tuple[str, ...]:
    for kind in kinds:
        if kind not in types:
            hint = suggestion(kind, types) if len(types) > 1 else "; declare it under :types"
            source.report(f"unknown type '{kind}'{hint}", group, kind)
            return ("object",)
    return kinds
