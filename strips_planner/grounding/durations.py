"""The durations that search tries for an action whose duration the planner chooses.

They are the least, the most, and each that just meets a comparison. This is our own choice, and
not a complete one. A plan's durations are cut down afterwards to what it needs.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from strips_planner.model.facts import Literal, is_variable
from strips_planner.model.formulas import Comparison, Formula, all_of, free_variables, leaves
from strips_planner.model.numbers import (
    DURATION,
    Arithmetic,
    Expression,
    Update,
    function_terms,
    outcomes,
    replace_terms,
)
from strips_planner.model.task import Action, Task
from strips_planner.model.transition import SHORTEST

MAX_CHOICES = 12  # more meet more comparisons exactly, and each multiplies the action's operators
LONGEST = 1e6
"""The longest duration that is tried, where the domain has no upper bound."""


def duration_choices(task: Task, action: Action) -> list[Action]:
    """Actions of one duration each. That may still stretch, if no effect depends on it."""
    if action.longest is None:
        return [action]
    least, most = action.duration, action.longest
    shortest = Arithmetic("max", (least, Arithmetic("min", (SHORTEST, most))))
    possible = all_of([action.precondition, Comparison("<=", least, most)])
    if not action.reads_duration:
        return [replace(action, precondition=possible, duration=shortest)]
    choices: dict[tuple[Expression, Formula], None] = {
        (LONGEST if most == math.inf else most, possible): None,
        (shortest, possible): None,
    }
    for duration, condition in _just_enough(task, action):
        within = [Comparison(">", duration, shortest), Comparison("<", duration, most)]
        choices[duration, all_of([possible, *condition, *within])] = None
    return [
        replace(action, precondition=condition, duration=duration, longest=None)
        for duration, condition in list(choices)[:MAX_CHOICES]
    ]


def _just_enough(task: Task, action: Action) -> Iterator[tuple[Expression, list[Formula]]]:
    """Durations after which some comparison is tight, each with the arguments that it is for."""
    formulas = [task.goal, *[each.conditions for each in task.domain.actions.values()]]
    bounds = [leaf for each in formulas for leaf in leaves(each) if isinstance(leaf, Comparison)]
    own = {parameter.name for parameter in action.parameters}
    plain = [u for u in action.updates if _reads_only(u.term, own)]
    for update in (each for each in plain if DURATION in function_terms(each.amount)):
        for bound in dict.fromkeys(bounds):
            for term in (each for each in bound.terms() if each[0] == update.term[0]):
                pairs = list(zip(term[1:], update.term[1:], strict=True))
                binding = {theirs: ours for theirs, ours in pairs if is_variable(theirs)}
                duration = _root(
                    bound.bound(binding), {t: u for t, u in pairs if t not in binding}, plain
                )
                if free_variables(bound) <= binding.keys() and _reads_only(duration, own):
                    equal = [Literal(("=", *pair)) for pair in pairs if pair[0] not in binding]
                    yield duration, [*equal]


def _root(bound: Comparison, renaming: dict[str, str], updates: list[Update]) -> Expression:
    """The duration after which the two sides are equal, if the updates are linear in it."""
    margin = {"<": -SHORTEST, ">": SHORTEST}.get(bound.sense, 0.0)
    gap = Arithmetic("-", (bound.bound(renaming).difference, margin))
    after = replace_terms(gap, outcomes(updates))
    none, one = (replace_terms(after, {DURATION: length}) for length in (0.0, 1.0))
    return Arithmetic("/", (none, Arithmetic("-", (none, one))))


def _reads_only(expression: Expression, variables: set[str]) -> bool:
    terms = function_terms(expression)
    return variables.issuperset(name for term in terms for name in term if is_variable(name))
