"""Believing what an attempt did, and what its performer found out."""

import math

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.effects import Effects
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.numbers import updated
from strips_planner.model.world import StepOutcome
from strips_planner.perception.world import check_arguments


def believe(
    beliefs: BeliefState, attempt: str, call: Call, effects: Effects, outcome: StepOutcome | None
) -> list[str]:
    """Write the believed effects and then the findings, with the attempt's credit.

    Returns what is wrong with the findings that are left out.
    """
    facts = {fact: true for fact, true in effects.literals if fact[0] not in beliefs.sensed}
    updates = [each for each in effects.updates if each.term[0] not in beliefs.sensed]
    values = {t: n for t, n in updated(updates, beliefs.world.values).items() if math.isfinite(n)}
    faults = []
    if outcome:
        found = dict.fromkeys(outcome.deleted, False) | dict.fromkeys(outcome.facts, True)
        bad = {fact: _fault(beliefs, fact) for fact in sorted(found)}
        facts |= {fact: true for fact, true in found.items() if not bad[fact]}
        bad |= {term: _fault(beliefs, term, value) for term, value in outcome.values.items()}
        values |= {term: value for term, value in outcome.values.items() if not bad[term]}
        faults = [f"its result {show(f)} is left out: {why}" for f, why in bad.items() if why]
    if facts or values or call in beliefs.world.in_doubt:
        beliefs.updates.credit(attempt)
        beliefs.updates.believe(map(Literal._make, facts.items()), values)
    return faults


def _fault(beliefs: BeliefState, fact: Fact, value: float | None = None) -> str:
    """Why the world model would refuse a fact, or a term with this value."""
    domain, objects, name = beliefs.domain, beliefs.world.objects, fact[0] if fact else ""
    kind = "predicate" if value is None else "function"
    parameters = (domain.predicates if value is None else domain.functions).get(name)
    if parameters is None or name in domain.rules:
        return f"the domain has no basic {kind} '{name}'"
    if name in beliefs.sensed:
        return f"'{name}' is sensed"
    try:
        check_arguments(domain, objects, fact, parameters)
    except InputError as error:
        return str(error)
    return "" if math.isfinite(value or 0) else "it is not a finite number"
