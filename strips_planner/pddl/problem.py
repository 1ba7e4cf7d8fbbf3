"""Reading a problem."""

from dataclasses import replace
from itertools import compress

from strips_planner.model.facts import Fact, Literal, show
from strips_planner.model.formulas import TRUE, Formula
from strips_planner.model.numbers import TOTAL_COST, TOTAL_TIME, Values, function_terms
from strips_planner.model.task import BOTH, Domain, Metric, Task, TimedLiteral
from strips_planner.pddl.conditions import Scope, number
from strips_planner.pddl.costs import with_cost_function
from strips_planner.pddl.declarations import read_objects, read_sections
from strips_planner.pddl.syntax import Group, Item, ParseError, Source, as_group, as_name, operands

_SECTIONS = (":domain", ":objects", ":init", ":goal", ":metric")


def task_from(source: Source, domain: Domain) -> Task:
    """The task, or as much of it as can be read. Errors are left in `source`."""
    _, sections = read_sections(source, "problem", _SECTIONS)
    for section in sections[":goal"][1:] + sections[":metric"][1:]:
        source.report(f"{section.head} is given twice", section)
    objects = read_objects(source, sections[":objects"], domain.types, domain.constants)
    scope = Scope(source, domain, objects)
    start = _InitialState(scope)
    for section in sections[":init"]:
        start.read(section)
    goal, metric = _goal(scope, sections[":goal"]), None
    for section in sections[":metric"]:
        with source.recovering():
            metric = metric_from(scope, section)
            _require_values(metric, domain, start.values, section)
    for section in sections[":domain"]:
        with source.recovering():
            _compare_names(source, section, domain)
    if TOTAL_COST[0] in domain.reads(goal):
        domain = with_cost_function(domain)
    initial_cost = start.values.pop(TOTAL_COST, 0.0)
    if TOTAL_COST[0] in domain.changing or initial_cost:
        start.values[TOTAL_COST] = initial_cost
    by_cost = metric == Metric(TOTAL_COST) and TOTAL_COST[0] not in domain.changing
    metric = None if by_cost or metric == Metric(TOTAL_TIME) else metric
    facts = frozenset(compress(start.facts, start.facts.values()))
    timed = tuple(TimedLiteral(t, Literal(f, true)) for (t, f), true in sorted(start.timed.items()))
    return Task(domain, objects, facts, goal, start.values, by_cost, metric, timed)


def metric_from(scope: Scope, group: Group) -> Metric:
    """The metric of `(:metric minimize ...)`."""
    if len(group) != 3 or group[1] not in ("minimize", "maximize"):
        raise ParseError("expected (:metric minimize ...) or (:metric maximize ...)", group)
    expression = replace(scope, terms=frozenset([TOTAL_TIME])).expression(group[2], group)
    return Metric(expression, group[1] == "maximize")


def timed_literal(scope: Scope, group: Group) -> TimedLiteral:
    """The timed literal of `(at 10 ...)`."""
    item, inner = operands(group, 2)
    time, inner = number(item), as_group(inner, group, "a fact")
    if group.head != "at" or time is None or time < 0:
        raise ParseError("expected (at TIME fact), with a time of 0 or more", group, item)
    if inner.head == "=":
        raise ParseError("timed initial fluents are not supported", inner)
    return TimedLiteral(time, _literal(scope, inner))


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


def _require_values(metric: Metric, domain: Domain, values: Values, section: Group) -> None:
    """Refuse a metric that could judge no plan."""
    updates = [update for action in domain.actions.values() for update in action.updates]
    assigned = {TOTAL_TIME[0], TOTAL_COST[0], *[each.term[0] for each in updates if each.assigns]}
    for term in function_terms(metric.expression):
        if term not in values and term[0] not in assigned:
            raise ParseError(f"{show(term)} has no value; give it one under :init", section)


def _literal(scope: Scope, group: Group) -> Literal:
    true = group.head != "not"
    atom = group if true else as_group(operands(group, 1)[0], group, "a fact")
    return Literal(basic_fact(scope, atom), true)


def _compare_names(source: Source, section: Group, domain: Domain) -> None:
    """Warn of a problem for another domain. If it does not fit this one, that is an error."""
    name = as_name(operands(section, 1)[0], section, "a domain")
    if name not in domain.name.split(BOTH):
        cause = f"the problem is for the domain '{name}', not '{domain.name}'"
        if source.errors():
            raise ParseError(cause, section, name)
        warn(source.describe(f"warning: {cause}", section, name))


def warn(message: str) -> None:
    import logging  # noqa: PLC0415 (slow to import)

    logging.getLogger("strips_planner").warning("%s", message)


class _InitialState:
    """The facts, function values and timed literals of `:init`."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.facts: dict[Fact, bool] = {}
        self.values: dict[Fact, float] = {}
        self.timed: dict[tuple[float, Fact], bool] = {}

    def read(self, section: Group) -> None:
        facts, derived = self.facts, self._scope.domain.derived
        for item, fact in zip(section[1:], map(self._scope.plain_fact, section[1:]), strict=True):
            if fact and fact[0] not in derived and facts.setdefault(fact, True):
                continue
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
            time, (fact, true) = timed_literal(self._scope, group)
            self.timed[time, fact] = true or self.timed.get((time, fact), False)  # an add wins
        else:
            fact, true = _literal(self._scope, group)
            if self.facts.setdefault(fact, true) != true:
                raise ParseError(f"{show(fact)} is stated to be both true and false", group)

    def _value(self, group: Group, target: Item, item: Item) -> None:
        value = number(item)
        if value is None:
            raise ParseError("expected a number", group, item)
        term = self._scope.plain_term(target) or self._scope.expression(target, group)
        if not isinstance(term, tuple):
            raise ParseError("expected a function", group, target)
        if self.values.setdefault(term, value) != value:
            raise ParseError(f"{show(term)} is given two values", group)
