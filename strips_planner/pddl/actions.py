"""Reading actions, plain and durative."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from strips_planner.model.errors import unknown
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE, Formula, Quantified, all_of
from strips_planner.model.numbers import DURATION, TOTAL_COST, Arithmetic, Expression, Update
from strips_planner.model.task import Action, Effect
from strips_planner.pddl.conditions import Scope, moment
from strips_planner.pddl.durations import read_duration
from strips_planner.pddl.syntax import Group, Item, ParseError, as_group, operands

_PLAIN = Effect(())
_PLAIN_KEYS = (":parameters", ":precondition", ":effect")
_DURATIVE_KEYS = (":parameters", ":duration", ":condition", ":effect")
_UPDATES: dict[str, Callable[[Fact, Expression], Update]] = {
    "increase": Update,
    "decrease": lambda term, amount: Update(term, Arithmetic("-", (0.0, amount))),
    "assign": lambda term, amount: Update(term, amount, True),
    "scale-up": lambda term, factor: Update(term, Arithmetic("*", (term, factor)), True),
    "scale-down": lambda term, factor: Update(term, Arithmetic("/", (term, factor)), True),
}


def read_action(scope: Scope, section: Group, name: str) -> Action:
    """An action schema, in which `total-cost` is still a function like any other."""
    durative = section.head == ":durative-action"
    fields = _fields(scope, section, _DURATIVE_KEYS if durative else _PLAIN_KEYS)
    scope, parameters = scope.declare(fields[":parameters"])
    bounds: tuple[Expression, Expression | None] = (1.0, None)
    if durative:
        with scope.source.recovering():
            bounds = read_duration(scope, fields[":duration"])
        start, invariant, end = _timed_conditions(scope, fields[":condition"], section)
        scope = replace(scope, terms=frozenset([DURATION]))
    else:
        start, invariant, end = scope.condition(fields[":precondition"], section), TRUE, TRUE
    effects = _Effects()
    effects.read(scope, fields[":effect"], section, _PLAIN, "" if durative else "start")
    early, late, (least, most) = effects.at("start"), effects.at("end"), bounds
    return Action(name, parameters, start, early, 1.0, durative, least, invariant, end, late, most)


def _fields(scope: Scope, section: Group, keys: tuple[str, ...]) -> dict[str, Group]:
    """The value of each keyword; an empty group for one that is left out."""
    absent = Group()
    absent.start = section.start
    fields = dict.fromkeys(keys, absent)
    items = iter(section[2:])
    for key in items:
        if isinstance(key, Group):
            cause = f"expected one of {', '.join(keys)}; is an 'and' or a ')' missing?"
            raise ParseError(cause, section, key)
        value = next(items, None)
        with scope.source.recovering():
            if key not in keys:
                raise ParseError(unknown("keyword", key, keys), section, key)
            if fields[key] is not absent or value is None:
                fault = "has no value" if value is None else "is given twice"
                raise ParseError(f"{key} {fault}", section, key)
            fields[key] = as_group(value, section, f"the value of {key}")
    return fields


def _timed_conditions(scope: Scope, item: Item, parent: Group) -> list[Formula]:
    """What must hold at the `start`, over `all` and at the `end`."""
    parts = list(_timed_parts(scope, item, parent))
    times = ("start", "all", "end")
    return [all_of(formula for when, formula in parts if when == time) for time in times]


def _timed_parts(scope: Scope, item: Item, parent: Group) -> Iterator[tuple[str, Formula]]:
    with scope.source.recovering():
        group = as_group(item, parent, "a condition")
        if moment(group):
            yield moment(group), scope.condition(group[2], group)
        elif not group or group.head == "and":
            for part in group[1:]:
                yield from _timed_parts(scope, part, group)
        elif group.head == "forall":
            inner, variables, body = scope.quantify(group)
            for time, formula in _timed_parts(inner, body, group):
                yield time, Quantified(True, variables, formula)
        elif group.head == "preference":
            raise ParseError("preferences are not supported", group)
        else:
            raise ParseError("this condition needs 'at start', 'over all' or 'at end'", group)


class _Effects:
    """An action's effects, grouped by their time, variables and conditions."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, Effect | None], list[Literal | Update]] = defaultdict(list)

    def at(self, time: str) -> tuple[Effect, ...]:
        return tuple(
            Effect(
                tuple([each for each in made if isinstance(each, Literal)]),
                effect.variables,
                effect.condition,
                effect.start_condition,
                tuple([each for each in made if isinstance(each, Update)]),
            )
            for (when, within), made in self._groups.items()
            if when == time
            for effect in [within or _PLAIN]
        )

    def _add(self, time: str, within: Effect, change: Literal | Update) -> None:
        plain = not within.variables and within.condition is within.start_condition is TRUE
        self._groups[time, None if plain else within].append(change)

    def read(self, scope: Scope, item: Item, parent: Group, within: Effect, time: str) -> None:
        with scope.source.recovering():
            group = as_group(item, parent, "an effect")
            keyword = "" if group.head in scope.domain.predicates else group.head
            if not group or group.head == "and":
                for part in group[1:]:
                    self.read(scope, part, group, within, time)
            elif moment(group):
                self._timed(scope, group, within, time)
            elif keyword == "forall":
                inner, variables, body = scope.quantify(group)
                within = replace(within, variables=within.variables + variables)
                self.read(inner, body, group, within, time)
            elif keyword == "when":
                condition, body = operands(group, 2)
                self.read(scope, body, group, _guard(scope, condition, group, within, time), time)
            elif keyword in _UPDATES:
                self._update(scope, group, within, time)
            else:
                self._literal(scope, group, within, time)

    def _timed(self, scope: Scope, group: Group, within: Effect, time: str) -> None:
        if time or moment(group) == "all":
            raise ParseError(f"'{group.head} {moment(group)}' is not allowed here", group)
        if moment(group) == "start":
            if within.condition is not TRUE:
                raise ParseError("an effect at start cannot depend on a condition at end", group)
            within = Effect((), within.variables, within.start_condition)
        self.read(scope, group[2], group, within, moment(group))

    def _literal(self, scope: Scope, group: Group, within: Effect, time: str) -> None:
        positive = group.head != "not"
        atom = group if positive else as_group(operands(group, 1)[0], group, "a fact")
        if atom.head in ("or", "oneof", "exists", "imply", "probabilistic", "=", "and", "not"):
            raise ParseError(f"'{atom.head}' is not supported in an effect", atom)
        fact = scope.fact(atom)
        if not time:
            raise ParseError("this effect needs 'at start' or 'at end'", group)
        if fact[0] in scope.domain.derived:
            raise ParseError(f"'{fact[0]}' is derived, so no effect can change it", atom)
        self._add(time, within, Literal(fact, positive))

    def _update(self, scope: Scope, group: Group, within: Effect, time: str) -> None:
        target, item = operands(group, 2)
        term, amount = scope.expression(target, group), scope.expression(item, group)
        if not isinstance(term, tuple) or term == DURATION:
            raise ParseError(f"'{group.head}' needs a function to change", group, target)
        if term == TOTAL_COST and group.head == "increase":
            if isinstance(amount, float) and amount < 0:
                raise ParseError("a duration or a cost cannot be negative", group, item)
            time = time or "end"
        if not time:
            raise ParseError("this effect needs 'at start' or 'at end'", group)
        self._add(time, within, _UPDATES[group.head](term, amount))


def _guard(scope: Scope, item: Item, parent: Group, within: Effect, time: str) -> Effect:
    """`within`, under the further condition of a `when`."""
    scope = replace(scope, terms=frozenset())
    if time:
        return replace(within, condition=all_of([within.condition, scope.condition(item, parent)]))
    start, invariant, end = _timed_conditions(scope, item, parent)
    if invariant is not TRUE:
        raise ParseError("'over all' in the condition of 'when' is not supported", parent, item)
    start, end = all_of([within.start_condition, start]), all_of([within.condition, end])
    return replace(within, start_condition=start, condition=end)
