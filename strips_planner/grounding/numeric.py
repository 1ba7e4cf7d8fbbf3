"""The numbers of a ground task: variables, expressions over them, bounds and updates."""

import math
from array import array
from collections.abc import Mapping

from strips_planner.grounding.table import Table
from strips_planner.model.facts import Fact
from strips_planner.model.linear import slopes, with_constants
from strips_planner.model.numbers import (
    TOTAL_COST,
    TOTAL_TIME,
    Arithmetic,
    Expression,
    Update,
    Values,
    function_terms,
    map_terms,
)
from strips_planner.model.task import Task

OPERATIONS = ("number", "variable", "+", "-", "*", "/", "min", "max", "time", "cost")
"""The kinds of node, which `search.numerics` knows by their places here."""


class NumericPart:
    """Tables that grow as the grounder meets expressions. Each thing has a number, from 0.

    A tally is a variable that is only added to and that nothing but the metric reads. Tallies are
    numbered down from -1, so that they come last, where search does not compare them.
    """

    def __init__(self, task: Task) -> None:
        domain = task.domain
        self._values, self._changing = task.values, domain.changing
        actions = domain.actions.values()
        updates = [update for action in actions for update in action.updates]
        self._assigned = {update.term[0] for update in updates if update.assigns}
        amounts = [each.amount for each in updates]
        amounts += [each for action in actions for each in (action.duration, action.longest or 0.0)]
        conditions = [f for a in actions for f in (a.conditions, *a.effect_conditions)]
        read = domain.reads(task.goal, *conditions) | self._assigned
        self._read = read.union([term[0] for each in amounts for term in function_terms(each)])
        self.variables: dict[Fact, int] = {}
        self.tallies = 0
        self.undefined: set[int] = set()
        """The variables that have no value at the start."""
        self.nodes: list[tuple[int, int, int, float]] = []
        """Each an operation, its two operands or a variable, and a number."""
        self.bounds: list[tuple[int, int, bool, dict[int, float]]] = []
        """Each a fact, a node that must not be negative, whether 0 is too little, and slopes."""
        self.updates: dict[tuple[int, int, bool], int] = {}
        """By a variable, a node and whether it assigns."""
        self.effects = Table()
        """The updates of each operator and conditional effect."""
        self.durations, self.longest = array("i"), array("i")
        """For each operator a node, or -1 if the duration is fixed or cannot stretch."""
        self._nodes: dict[Expression, int] = {}
        self.metric, self.gains = -1, dict[int, float]()
        """The node to minimize, and how each variable lowers it."""
        if task.metric:
            self._add_metric(task.metric.expression, -1.0 if task.metric.maximize else 1.0)

    def start(self, values: Values) -> list[float]:
        numbers = [math.nan] * len(self.variables)
        for term, variable in self.variables.items():
            numbers[variable] = values.get(term, math.nan)
        return numbers

    def simplified(self, expression: Expression, binding: Mapping[str, str]) -> Expression:
        """A ground expression, with a number or NaN for all that cannot change."""

        def meaning(term: Fact) -> Expression:
            term = tuple([binding.get(word, word) for word in term])
            varies = term[0] in self._assigned or (
                term[0] in self._changing and term in self._values
            )
            return term if varies else self._values.get(term, math.nan)

        return map_terms(expression, meaning)

    def bound(self, fact: int, difference: Expression, strict: bool) -> None:
        self.bounds.append((fact, self.node(difference), strict, self._slopes(difference)))

    def update(self, update: Update, binding: Mapping[str, str]) -> tuple[int, bool]:
        """The update's number, and whether its result can be defined."""
        term, amount = update.bound(binding).term, self.simplified(update.amount, binding)
        if not isinstance(self.simplified(term, {}), tuple):
            amount = math.nan
        key = (self._variable(term), self.node(amount), update.assigns)
        return self.updates.setdefault(key, len(self.updates)), can_be_defined(amount)

    def node(self, expression: Expression) -> int:
        if (known := self._nodes.get(expression)) is not None:
            return known
        if isinstance(expression, Arithmetic):
            *first, last = expression.operands
            left = Arithmetic(expression.operation, tuple(first)) if first[1:] else first[0]
            entry = (OPERATIONS.index(expression.operation), self.node(left), self.node(last), 0.0)
        elif isinstance(expression, tuple):
            entry = (1, self._variable(expression), 0, 0.0)
        else:
            entry = (0, 0, 0, expression)
        return self._add(expression, entry)

    def _add(self, expression: Expression, entry: tuple[int, int, int, float]) -> int:
        self._nodes[expression] = len(self.nodes)
        self.nodes.append(entry)
        return len(self.nodes) - 1

    def _variable(self, term: Fact) -> int:
        if term not in self.variables:
            tally = term[0] not in self._read
            self.variables[term] = (
                -1 - self.tallies if tally else len(self.variables) - self.tallies
            )
            self.tallies += tally
            if term not in self._values:
                self.undefined.add(self.variables[term])
        return self.variables[term]

    def _slopes(self, expression: Expression) -> dict[int, float]:
        growth = slopes(expression).items()
        return {self._variable(t): slope for t, slope in growth if slope and t[0] in self._changing}

    def _add_metric(self, expression: Expression, sign: float) -> None:
        totals = {TOTAL_TIME: "time"} | (
            {} if TOTAL_COST[0] in self._changing else {TOTAL_COST: "cost"}
        )
        for term, operation in totals.items():
            self._add(term, (OPERATIONS.index(operation), 0, 0, 0.0))
        varying = self._changing.union([term[0] for term in totals])
        lowest = with_constants(Arithmetic("*", (sign, expression)), self._values, varying)
        self.metric = self.node(lowest)
        self.gains = {variable: -slope for variable, slope in self._slopes(lowest).items()}


def can_be_defined(expression: Expression) -> bool:
    """Whether a simplified expression has a value in some state."""
    if isinstance(expression, Arithmetic):
        by_zero = expression.operation == "/" and 0.0 in expression.operands[1:]
        return not by_zero and all(map(can_be_defined, expression.operands))
    return isinstance(expression, tuple) or not math.isnan(expression)
