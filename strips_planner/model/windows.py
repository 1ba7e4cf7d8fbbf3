"""Time windows (Gerevini, Saetti and Serina, 2006): conditions that only the clock decides.

Where no action changes a predicate that timed literals do, and conditions only name it outright, a
plan need not be told when it changes. It is enough to start each step at a time that fits.
"""

import math
from collections import defaultdict
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Formula, all_of, conjuncts
from strips_planner.model.task import Action, Task, TimedLiteral


class Moment(IntEnum):
    """When in a step a condition is read."""

    START = 0
    OVER_ALL = 1
    END = 2


class Span(NamedTuple):
    """A time in which a literal holds. It opens at minus infinity if it holds from the start."""

    opens: float
    closes: float


class Windows:
    """A task's windows. `task` is what is left without them, with any other timed literals."""

    def __init__(self, task: Task) -> None:
        self.task, self._facts = task, task.facts
        self.needs: dict[str, list[tuple[Moment, Literal]]] = defaultdict(list)
        """For each action, its conditions that are windows."""
        self._changes: dict[Fact, list[TimedLiteral]] = defaultdict(list)
        if not task.timed:
            return
        domain = task.domain
        indirect = [task.goal, *[rule.body for rules in domain.rules.values() for rule in rules]]
        for action in domain.actions.values():
            indirect += [p for p in conjuncts(action.conditions) if not isinstance(p, Literal)]
            indirect += action.effect_conditions
        timed = {each.literal.fact[0] for each in task.timed}
        self._predicates = timed - domain.fluent - domain.reads(*indirect)
        others: list[TimedLiteral] = []
        for each in task.timed:
            fact = each.literal.fact
            (self._changes[fact] if fact[0] in self._predicates else others).append(each)
        actions = {name: self._without_windows(action) for name, action in domain.actions.items()}
        self.task = replace(task, domain=replace(domain, actions=actions), timed=tuple(others))

    def spans(self, literal: Literal) -> list[Span]:
        """The times in which a ground literal holds, in order."""
        spans = []
        since = -math.inf if (literal.fact in self._facts) == literal.positive else None
        for time, change in self._changes.get(literal.fact, ()):
            if change == literal and since is None:
                since = time
            elif change != literal and since is not None:
                spans.append(Span(since, time))
                since = None
        return spans if since is None else [*spans, Span(since, math.inf)]

    def _without_windows(self, action: Action) -> Action:
        def rest(formula: Formula, moment: Moment) -> Formula:
            others = []
            for part in conjuncts(formula):
                if isinstance(part, Literal) and part.fact[0] in self._predicates:
                    self.needs[action.name].append((moment, part))
                else:
                    others.append(part)
            return all_of(others)

        return replace(
            action,
            precondition=rest(action.precondition, Moment.START),
            invariant=rest(action.invariant, Moment.OVER_ALL),
            end_condition=rest(action.end_condition, Moment.END),
        )
