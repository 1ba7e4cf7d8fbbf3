"""PDDL files and texts in, model values out. Every function raises `InputError` on bad input."""

from collections.abc import Callable, Mapping
from functools import partial

from strips_planner.files.text import FilePath, read_text
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call, Fact
from strips_planner.model.formulas import Formula
from strips_planner.model.task import Domain, Task
from strips_planner.pddl.conditions import Scope
from strips_planner.pddl.domain import domain_from
from strips_planner.pddl.problem import basic_fact, task_from
from strips_planner.pddl.syntax import Group, ParseError, Source, as_group


def read_domain(path: FilePath) -> Domain:
    return parse_domain(read_text(path), str(path))


def read_task(domain: Domain, path: FilePath) -> Task:
    return parse_task(domain, read_text(path), str(path))


def read_files(domain_path: FilePath, problem_path: FilePath) -> Task:
    """Read both files, and report the errors of both at once."""
    source = Source(read_text(domain_path), str(domain_path))
    domain = domain_from(source)
    try:
        task = read_task(domain, problem_path)
    except InputError as error:
        raise InputError(f"{source.errors()}\n{error}".lstrip()) from None
    source.check()
    return task


def parse_domain(text: str, name: str = "domain") -> Domain:
    source = Source(text, name)
    domain = domain_from(source)
    source.check()
    return domain


def parse_task(domain: Domain, text: str, name: str = "problem") -> Task:
    source = Source(text, name)
    task = task_from(source, domain)
    source.check()
    return task


def parse_goal(text: str, domain: Domain, objects: Mapping[str, str]) -> Formula:
    return _parse(text, "goal", domain, objects, lambda scope, group: scope.condition(group, group))


def parse_fact(text: str, domain: Domain, objects: Mapping[str, str]) -> Fact:
    return _parse(text, "fact", domain, objects, basic_fact)


def parse_call(text: str, domain: Domain, objects: Mapping[str, str]) -> Call:
    signatures = {name: action.parameters for name, action in domain.actions.items()}
    read = partial(Scope.application, signatures=signatures, kind="action")
    return _parse(text, "step", domain, objects, read)


def _parse[T](
    text: str,
    name: str,
    domain: Domain,
    objects: Mapping[str, str],
    read: Callable[[Scope, Group], T],
) -> T:
    """Read a text that is one bracketed item."""
    source = Source(text, name)
    root = source.root
    with source.recovering():
        if not root:
            raise ParseError(f"the {name} is empty", root)
        group = as_group(root[0], root, f"a {name}")
        if len(root) > 1:
            hint = "; join several conditions with 'and'" if name == "goal" else ""
            raise ParseError(f"text after the end of the {name}{hint}", root, root[1])
        value = read(Scope(source, domain, {**domain.constants, **objects}), group)
    source.check()
    return value
