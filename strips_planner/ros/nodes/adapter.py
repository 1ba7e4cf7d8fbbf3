"""The `adapter` node: a performer that passes steps on to action servers, as a YAML file says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import cast

from strips_planner.files.yaml_reader import Name, read_settings
from strips_planner.model.errors import InputError, require_known, within
from strips_planner.model.facts import Fact, show
from strips_planner.model.task import Domain
from strips_planner.ros.conversions import fields
from strips_planner.ros.conversions.convert import from_text
from strips_planner.ros.performer import FunctionNode, Step
from strips_planner.ros.runtime import config

Tables = Mapping[Name, Mapping[Name, object]]


@dataclass(frozen=True)
class _Entry:
    server: str
    type: str
    goal: Mapping[str, object] = field(default_factory=dict)
    expect: Mapping[str, str] | None = None
    may_abort: bool = False
    values: Mapping[str, str] = field(default_factory=dict)
    """Function terms, and the fields of the result that measure them."""

    def __post_init__(self) -> None:
        if self.may_abort and not self.expect:
            raise InputError("'may_abort' needs 'expect', or every failure would count as success")


@dataclass(frozen=True)
class _File:
    actions: Mapping[Name, _Entry]
    tables: Tables = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.actions:
            raise InputError("'actions' needs at least one entry")


class AdapterNode(FunctionNode):
    """A performer whose functions are the entries of its YAML file."""

    def load(self) -> None:
        domain = config.domain(self)
        path = self.path("config", "A YAML file that maps actions onto action servers.")
        file = read_settings(path, _File)
        self._mappings: dict[str, _Mapping] = {}
        with within(path):
            for name, entry in file.actions.items():
                require_known("action", name, domain.actions)
                with within(name):
                    self._mappings[name] = _Mapping(domain, name, entry, file.tables)
        self.actions = {name: each.perform for name, each in self._mappings.items()}

    def start(self) -> None:
        super().start()
        for each in self._mappings.values():
            self.server(each.kind, each.entry.server)


class _Mapping:
    """An action's goal, where `$to` is the argument `?to`, and `$to.pose` its row in `pose`."""

    def __init__(self, domain: Domain, action: str, entry: _Entry, tables: Tables) -> None:
        self._action, self.entry, self._tables = domain.actions[action], entry, tables
        self.kind = fields.interface(entry.type, "action")
        self._expect = None
        if entry.expect is not None:
            field_of = partial(fields.Field, self.kind.Result)
            self._expect = {path: field_of(path).parse(text) for path, text in entry.expect.items()}
        self._measures = dict(self._measure(domain, *each) for each in entry.values.items())
        self._check_rows()

    def perform(self, step: Step, *args: str) -> None:
        binding = {"?duration": repr(step.duration), **self._action.binding(("", *args))}
        expand = partial(self._expand, binding)
        goal = fields.build(self.kind.Goal, self.entry.goal, expand)
        result = step.call(self.kind, self.entry.server, goal, self._expect, self.entry.may_abort)
        for term, measure in self._measures.items():
            words = tuple(str(expand(word)) for word in term)
            step.report(values={show(words): cast(float, measure.read(result))})

    def _measure(self, domain: Domain, text: str, path: str) -> tuple[Fact, fields.Field]:
        term, measure = from_text(text), fields.Field(self.kind.Result, path)
        require_known("function", term[0], domain.functions)
        if len(term) - 1 != (count := len(domain.functions[term[0]])):
            raise InputError(f"{text}: '{term[0]}' takes {count} arguments")
        for word in term[1:]:
            self._reference(word)
        if measure.holds not in (int, float):
            raise InputError(f"the field '{path}' is not a number")
        return term, measure

    def _expand(self, binding: Mapping[str, str], tree: object) -> object:
        if not (reference := self._reference(tree)):
            return tree[1:] if isinstance(tree, str) and tree.startswith("$$") else tree
        variable, table = reference
        name = binding[variable]
        if table and name not in self._tables[table]:
            raise InputError(f"the table '{table}' has no row for '{name}'")
        return self._tables[table][Name(name)] if table else name

    def _reference(self, tree: object) -> tuple[str, Name] | None:
        if not isinstance(tree, str) or not tree.startswith("$") or tree.startswith("$$"):
            return None
        name, _, table = tree[1:].lower().partition(".")
        if tree.lower() != "$duration":
            require_known("parameter", name, [each.name[1:] for each in self._action.parameters])
        if table:
            require_known("table", table, self._tables)
        return f"?{name}", Name(table)

    def _check_rows(self) -> None:
        """Build a goal from each row of each table, so that a mistake shows at start-up."""
        for row in range(max([1, *map(len, self._tables.values())])):
            fields.build(self.kind.Goal, self.entry.goal, partial(self._sample, row))

    def _sample(self, row: int, tree: object) -> object:
        if not (reference := self._reference(tree)):
            return tree
        if not (table := reference[1]):
            return "0.5" if reference[0] == "?duration" else "0"  # "0" suits text and numbers
        if not (rows := list(self._tables[table].values())):
            raise InputError(f"the table '{table}' is empty")
        return rows[row % len(rows)]
