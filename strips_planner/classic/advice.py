"""What a user can tell the classical methods about a domain, in one YAML file."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from strips_planner.classic.macros import Macro, macro
from strips_planner.classic.operators import Unsupported
from strips_planner.files.text import FilePath
from strips_planner.model.errors import InputError, suggestion, within
from strips_planner.model.facts import Call
from strips_planner.model.formulas import all_of, literals
from strips_planner.model.task import Domain

_NAME = r"[^\s()?;][^\s();]*"
_STEP = re.compile(rf"\(\s*({_NAME}(?:\s+\??{_NAME})*)\s*\)")


@dataclass(frozen=True)
class Advice:
    differences: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For `gps`: each predicate, the most important first, and the actions that reduce it."""
    postponed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For ABSTRIPS: each action, and the predicates of the conditions that it puts off."""
    macros: Mapping[str, Macro] = field(default_factory=dict)
    """For every method: further operators to plan with."""


def read_advice(path: FilePath, domain: Domain) -> Advice:
    """Raises `InputError` with the file and the cause."""
    from strips_planner.files.yaml_reader import Name, read_settings  # noqa: PLC0415 (slow to import)

    @dataclass(frozen=True)
    class File:
        differences: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
        postponed: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
        macros: dict[Name, tuple[Name, ...]] = field(default_factory=dict)

    file = read_settings(path, File)
    with within(path):
        advice = Advice(
            {str(name): row for name, row in file.differences.items()},
            {str(name): row for name, row in file.postponed.items()},
            {name: _macro(domain, name, steps) for name, steps in file.macros.items()},
        )
        _check(advice, domain)
    return advice


def _macro(domain: Domain, name: str, steps: Iterable[str]) -> Macro:
    try:
        if name in domain.actions or not re.fullmatch(_NAME, name):
            raise InputError("its name must be one word that names no action")
        return macro(domain, name, [_step(text) for text in steps])
    except InputError as error:
        lead = "cannot compose " if isinstance(error, Unsupported) else ""
        raise InputError(f"the macro '{name}': {lead}{error}") from None


def _step(text: str) -> Call:
    if not (match := _STEP.fullmatch(text)):
        raise InputError(f"expected a step such as (pickup ?x), found '{text}'")
    return tuple(match[1].split())


def _check(advice: Advice, domain: Domain) -> None:
    actions = {**domain.actions, **{name: each.action for name, each in advice.macros.items()}}
    _known(advice.differences, domain.predicates, "differences: unknown predicate")
    for predicate, row in advice.differences.items():
        changers = [
            name
            for name, action in actions.items()
            for effect in action.effects + action.end_effects
            if any(fact[0] == predicate for fact, _ in effect.literals)
        ]
        _known(row, set(changers), f"differences: '{predicate}' is not changed by an action")
    _known(advice.postponed, actions, "postponed: unknown action")
    for name, row in advice.postponed.items():
        action = actions[name]
        needs = all_of([action.precondition, action.invariant, action.end_condition])
        predicates = {fact[0] for fact, _ in literals(needs)} - domain.static
        _known(row, predicates, f"postponed: '{name}' has no changeable condition")


def _known(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{complaint} '{name}'{suggestion(name, known)}")
