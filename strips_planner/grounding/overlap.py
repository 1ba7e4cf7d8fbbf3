"""This project's own relaxation: plain actions that can do all that overlapping ones could."""

from dataclasses import replace

from strips_planner.model.facts import Literal
from strips_planner.model.formulas import TRUE, Formula, all_of
from strips_planner.model.task import Action, Effect, Task

_MARKS = ("running", "doubled", "kept")


def with_overlap(task: Task) -> Task | None:
    """The relaxed task. What it cannot reach is out of reach however the actions are timed.

    None if an effect at the end depends on the start or on the duration, which is not modelled.
    """
    domain = task.domain
    actions = {
        f"(timed) {literal}": Action(f"(timed) {literal}", (), TRUE, (Effect((literal,)),))
        for _, literal in task.timed
    }
    predicates = dict(domain.predicates)
    for action in domain.actions.values():
        if action.reads_duration or any(e.start_condition is not TRUE for e in action.end_effects):
            return None
        actions |= {part.name: part for part in (_parts(action) if action.durative else [action])}
        predicates |= {f"{action.name} {mark}": action.parameters for mark in _MARKS}
    loose = replace(domain, actions=actions, predicates=predicates)
    return replace(task, domain=loose, timed=(), metric=None)


def _parts(action: Action) -> list[Action]:
    """An action's start, a moment at which its invariant holds, and its end.

    Once it has been started while already running, it may end any number of times.
    """
    names = [variable.name for variable in action.parameters]
    running, doubled, kept = (Literal((f"{action.name} {mark}", *names)) for mark in _MARKS)

    def part(name: str, given: list[Formula], effects: tuple[Effect, ...], mark: Literal) -> Action:
        made = (*effects, Effect((mark,)))
        return Action(f"{action.name} {name}", action.parameters, all_of(given), made)

    return [
        part("starts", [action.precondition], action.effects, running),
        part("starts again", [action.precondition, running], action.effects, doubled),
        part("goes on", [action.invariant, running], (), kept),
        part("ends", [action.end_condition, kept, running], action.end_effects, running.negated()),
        part("ends again", [action.end_condition, kept, doubled], action.end_effects, running),
    ]
