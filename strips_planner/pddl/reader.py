"""PDDL files and texts in, model values out. Every function raises `InputError` on bad input."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

from strips_planner.files.text import FilePath, read_text
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Call, Fact
from strips_planner.model.formulas import Formula
from strips_planner.model.task import Domain, Metric, Task, TimedLiteral
from strips_planner.pddl.conditions import Scope
from strips_planner.pddl.domain import domain_from
from strips_planner.pddl.problem import basic_fact, metric_from, task_from, timed_literal
from strips_planner.pddl.syntax import Group, ParseError, Source, as_group

type DomainPaths = FilePath | Sequence[FilePath]
"""One file, or several that make one domain."""


def read_domain(paths: DomainPaths) -> Domain:
    domain, errors = _domain(_texts(paths))
    if errors:
        raise InputError(errors)
    return domain


def read_task(domain: Domain, path: FilePath) -> Task:
    return parse_task(domain, read_text(path), str(path))


def read_files(domain_paths: DomainPaths, problem_path: FilePath) -> Task:
    """Read a domain and a problem, and report the errors of both at once."""
    domain, errors = _domain(_texts(domain_paths))
    try:
        task = read_task(domain, problem_path)
    except InputError as error:
        raise InputError(f"{errors}\n{error}".lstrip()) from None
    if errors:
        raise InputError(errors)
    return task


def is_problem(path: FilePath) -> bool:
    """Whether a file says that it is a problem."""
    match Source(read_text(path), str(path)).root:
        case [["define", ["problem", *_], *_], *_]:
            return True
    return False


def parse_domain(text: str, name: str = "domain") -> Domain:
    source = Source(text, name)
    domain = domain_from(source)
    source.check()
    return domain


def parse_task(domain: Domain, text: str, name: str = "problem") -> Task:
    source = Source(text, name)
    task = task_from(source, domain)
    if errors := [*domain.missing(task.objects), *filter(None, [source.errors()])]:
        raise InputError("\n".join(errors))
    return task


def parse_timed_literal(text: str, domain: Domain, objects: Mapping[str, str]) -> TimedLiteral:
    """The reverse of `str` for a timed literal."""
    return _parse(text, "timed literal", domain, objects, timed_literal)


def parse_metric(text: str, domain: Domain, objects: Mapping[str, str]) -> Metric:
    """The reverse of `str` for a metric."""
    return _parse(f"(:metric {text})", "metric", domain, objects, metric_from)


def parse_goal(text: str, domain: Domain, objects: Mapping[str, str]) -> Formula:
    return _parse(text, "goal", domain, objects, lambda scope, group: scope.condition(group, group))


def parse_fact(text: str, domain: Domain, objects: Mapping[str, str]) -> Fact:
    return _parse(text, "fact", domain, objects, basic_fact)


def parse_term(text: str, domain: Domain, objects: Mapping[str, str]) -> Fact:
    read = partial(Scope.application, signatures=domain.functions, kind="function")
    return _parse(text, "term", domain, objects, read)


def parse_call(text: str, domain: Domain, objects: Mapping[str, str]) -> Call:
    signatures = {name: action.parameters for name, action in domain.actions.items()}
    read = partial(Scope.application, signatures=signatures, kind="action")
    return _parse(text, "step", domain, objects, read)


def _texts(paths: DomainPaths) -> tuple[tuple[str, str], ...]:
    files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not files:
        raise InputError("no domain file is given")
    return tuple([(read_text(path), str(path)) for path in files])


@lru_cache(maxsize=4)
def _domain(texts: tuple[tuple[str, str], ...]) -> tuple[Domain, str]:
    """The domain of some named texts, and its errors. One program plans often in one domain."""
    source = Source(*texts[0])
    for text, name in texts[1:]:
        source.add(text, name)
    return domain_from(source), source.errors()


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
