"""Criticalities (Sacerdoti, 1974): how early conditions are met. Their derivation is our own."""

from collections.abc import Mapping

from strips_planner.files.text import FilePath
from strips_planner.grounding.splitting import Way, made, wishes
from strips_planner.model.errors import require_known, within
from strips_planner.model.formulas import leaves, literals
from strips_planner.model.task import Domain, Task
from strips_planner.search.state_space import StateSpace

DETAIL, GOAL, IRREPLACEABLE = 1, 2, 3


def criticalities(task: Task, given: Mapping[str, int]) -> dict[str, int]:
    """A number for every predicate and function that changes: the one given, else a derived one.

    What actions use up but never supply cannot be left for later. The goal's predicates say what
    the plan is for. All the rest can be arranged around those.
    """
    domain = task.domain
    changes = [change for action in domain.actions.values() for change in action.changes]
    supplied = {fact[0] for fact, positive in changes if positive}
    wanted = {fact[0] for fact, _ in literals(task.goal)} - domain.static
    if domain.changing:
        actions = domain.actions.values()
        helpful = {way for a in actions for leaf in leaves(a.conditions) for way in wishes(leaf)}
        ways = set[Way]().union(*[made(action.effects + action.end_effects) for action in actions])
        supplied |= {name for name, _ in helpful & ways if name in domain.changing}
        wanted |= domain.reads(task.goal) & domain.changing
    derived = dict.fromkeys(domain.fluent | domain.changing, IRREPLACEABLE)
    derived |= dict.fromkeys([*supplied, *domain.rules], DETAIL)
    derived |= dict.fromkeys(wanted, GOAL)
    return derived | dict(given)


def fact_criticalities(task: Task, space: StateSpace, given: Mapping[str, int]) -> list[int]:
    """A number for each ground fact. Of the goal's predicates, only its own facts are critical.

    The others would make the top level settle details, such as where a tower's blocks wait. A
    goal that a rule or a conditional effect achieves hangs on details, so it is one itself.
    """
    by_predicate = criticalities(task, given)
    top = max(by_predicate.values(), default=GOAL)
    details = {
        name: DETAIL
        for name, rank in by_predicate.items()
        if rank == GOAL and name not in task.domain.changing
    }
    ordinary = by_predicate | details | dict(given)
    facts = space.ground.facts
    lowest = min(ordinary.values(), default=top)
    ranks = [ordinary.get(fact[0], lowest) for fact in facts]
    for goal in space.goal:
        if (
            space.units == space.operators
            or max(space.achievers[goal], default=0) < space.operators
        ):
            ranks[goal >> 1] = by_predicate.get(facts[goal >> 1][0], top)
    return ranks


def read_criticality(path: FilePath, domain: Domain) -> dict[str, int]:
    """Read a YAML map of predicate or function to number."""
    from strips_planner.files.yaml_reader import Name, read_settings  # noqa: PLC0415 (slow to import)

    given = {str(name): rank for name, rank in read_settings(path, dict[Name, int]).items()}
    with within(path):
        for name in given:
            require_known("predicate", name, {*domain.predicates, *domain.functions})
    return given
