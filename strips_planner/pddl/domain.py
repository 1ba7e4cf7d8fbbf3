"""Reading a domain."""

from dataclasses import replace

from strips_planner.model.errors import suggestion
from strips_planner.model.formulas import RELATIONS, Variable, literals
from strips_planner.model.numbers import TOTAL_COST
from strips_planner.model.task import Action, Borrowed, Domain, Rule
from strips_planner.pddl.actions import read_action
from strips_planner.pddl.conditions import Scope
from strips_planner.pddl.costs import with_fixed_costs
from strips_planner.pddl.declarations import (
    Types,
    read_objects,
    read_sections,
    read_types,
    read_variables,
    typed_list,
)
from strips_planner.pddl.syntax import Group, ParseError, Source, as_group, as_name, operands

_ACTIONS = (":action", ":durative-action")
_SECTIONS = (":types", ":constants", ":predicates", ":functions", ":derived", *_ACTIONS)
_RESERVED = ("and", "or", "not", "imply", "forall", "exists", *RELATIONS)


def domain_from(source: Source) -> Domain:
    """The domain, or as much of it as can be read. Errors are left in `source`."""
    name, sections = read_sections(source, "domain", _SECTIONS)
    types = read_types(source, sections[":types"])
    constants = read_objects(source, sections[":constants"], types, {})
    predicates = _signatures(source, sections[":predicates"], types, "predicate")
    functions = _signatures(source, sections[":functions"], types, "function")
    domain = Domain(name, types, constants, predicates, functions, {})
    borrowed: list[Borrowed] = []
    domain = _with_rules(Scope(source, domain, constants, borrowed=borrowed), sections[":derived"])
    declared = sorted((group for key in _ACTIONS for group in sections[key]), key=lambda g: g.start)
    actions = _actions(Scope(source, domain, constants, borrowed=borrowed), declared)
    domain = replace(domain, actions=actions, borrowed=tuple(borrowed))
    return with_fixed_costs(domain) if source.mentions(TOTAL_COST[0]) else domain


def _signatures(
    source: Source, sections: list[Group], types: Types, kind: str
) -> dict[str, tuple[Variable, ...]]:
    signatures: dict[str, tuple[Variable, ...]] = {}
    places: dict[str, Group] = {}
    for section in sections:
        with source.recovering():
            for item, result in typed_list(section, 1):
                with source.recovering():
                    group = as_group(item, section, f"a {kind}")
                    name = as_name(group.head or group, group, f"a {kind}")
                    parameters = read_variables(source, group, 1, types)
                    if name in _RESERVED:
                        raise ParseError(f"'{name}' is a keyword, not a {kind}", group)
                    earlier = signatures.setdefault(name, parameters)
                    first = places.setdefault(name, group)
                    if [each.types for each in earlier] != [each.types for each in parameters]:
                        source.clash(f"the {kind} '{name}' is declared in two ways", group, first)
                    if result not in (("object",), ("number",)):
                        cause = f"'{name}' has values of type {result[0]}, which is not supported"
                        raise ParseError(cause, group)
    return signatures


def _actions(scope: Scope, sections: list[Group]) -> dict[str, Action]:
    actions: dict[str, Action] = {}
    places: dict[str, Group] = {}
    for section in sections:
        with scope.source.recovering():
            name = as_name([*section, section][1], section, "the action")
            if (first := places.setdefault(name, section)) != section:
                scope.source.clash(f"the action '{name}' is defined twice", section, first)
            scope.source.context = f"in action '{name}'"
            actions[name] = read_action(scope, section, name)
    return actions


def _with_rules(scope: Scope, sections: list[Group]) -> Domain:
    rules: dict[str, tuple[Rule, ...]] = {}
    places = {}
    predicates = scope.domain.predicates
    for section in sections:
        with scope.source.recovering():
            head, body = operands(section, 2)
            head = as_group(head, section, "a predicate")
            name = head.head
            if name not in predicates:
                hint = suggestion(name, predicates) or "; declare it under :predicates"
                raise ParseError(f"unknown predicate '{name}'{hint}", head)
            scope.source.context = f"in the rule for '{name}'"
            inner, parameters = scope.declare(head, 1)
            if len(parameters) != len(predicates[name]):
                raise ParseError(f"'{name}' takes {len(predicates[name])} arguments", head)
            rules[name] = (*rules.get(name, ()), Rule(parameters, inner.condition(body, section)))
            places[name] = head
    strata = _stratify(rules)
    if strata and max(strata.values()) >= len(strata):
        name = max(strata, key=strata.__getitem__)
        cause = f"'{name}' is derived from a predicate that depends on its own negation"
        scope.source.report(cause, places[name])
    return replace(scope.domain, rules=rules, derived=strata)


def _stratify(rules: dict[str, tuple[Rule, ...]]) -> dict[str, int]:
    """The least strata. They reach `len(rules)` only if recursion passes through a negation."""
    uses = [
        (name, fact[0], not positive)
        for name, ways in rules.items()
        for rule in ways
        for fact, positive in literals(rule.body)
        if fact[0] in rules
    ]
    strata = dict.fromkeys(rules, 0)
    changed = bool(uses)
    while changed and max(strata.values()) < len(rules):
        changed = False
        for name, used, negated in uses:
            if strata[name] < strata[used] + negated:
                strata[name], changed = strata[used] + negated, True
    return strata
