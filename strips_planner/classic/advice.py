"""What a user can tell the classical methods about a domain, in one YAML file."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from strips_planner.classic.macros import Macro, macro
from strips_planner.classic.operators import Unsupported
from strips_planner.files.text import FilePath
from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError, suggestion, within
from strips_planner.model.facts import Call
from strips_planner.model.formulas import literals
from strips_planner.model.task import Domain

_NAME = r"[^\s()?;][^\s();]*"
_STEP = re.compile(rf"\(\s*({_NAME}(?:\s+\??{_NAME})*)\s*\)")


@dataclass(frozen=True)
class Advice:
    """The settings of the classical methods for one domain."""

    differences: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For `gps`: each predicate, the most important first, and the actions that reduce it."""
    postponed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For ABSTRIPS: each action, and the predicates of the conditions that it puts off."""
    macros: Mapping[str, Macro] = field(default_factory=dict)
    """For every method: further operators to plan with."""


@dataclass(frozen=True)
class _File:
    differences: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    postponed: dict[Name, tuple[Name, ...]] = field(default_factory=dict)
    macros: dict[Name, tuple[Name, ...]] = field(default_factory=dict)


def read_advice(path: FilePath, domain: Domain) -> Advice:
    """Read an advice file, or raise `InputError` with the file and the cause."""
    file = read_settings(path, _File)
    with within(path):
        macros = {str(name): _macro(domain, name, steps) for name, steps in file.macros.items()}
        advice = Advice(dict(file.differences.items()), dict(file.postponed.items()), macros)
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
        changers = {n for n, a in actions.items() if any(f[0] == predicate for f, _ in a.changes)}
        _known(row, changers, f"differences: '{predicate}' is not changed by an action")
    _known(advice.postponed, actions, "postponed: unknown action")
    for name, row in advice.postponed.items():
        predicates = {fact[0] for fact, _ in literals(actions[name].conditions)} - domain.static
        _known(row, predicates, f"postponed: '{name}' has no changeable condition")


def _known(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{complaint} '{name}'{suggestion(name, known)}")
