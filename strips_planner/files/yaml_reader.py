"""Reading YAML files into dataclasses.

The field's type decides what a scalar means, so an object named `on`, `no` or `1` stays a name.
"""

import dataclasses
import math
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, NewType, Union, cast, get_args, get_origin, get_type_hints

import yaml

from strips_planner.files.text import FilePath, read_text
from strips_planner.model.errors import InputError, unknown

Name = NewType("Name", str)
"""A PDDL name. It is read in lower case, as PDDL files are."""

BOOLEANS = yaml.SafeLoader.bool_values
"""The words for true and false."""

_MAX_VALUES = 1_000_000  # aliases can make a small file stand for a huge one
_FREE_FORM: dict[type, Any] = {
    yaml.MappingNode: dict[str, object],
    yaml.SequenceNode: tuple[object, ...],
}


def read_settings[T](path: FilePath, kind: type[T]) -> T:
    """Read a YAML file as `kind`, or raise `InputError` with the line and the cause.

    `kind` is made of dataclasses, `dict`, `tuple`, `X | None`, `X | tuple[X, ...]`, enums, `Name`,
    `str`, `int`, `float`, `bool` and `Path`, which is relative to the file. `object` is any tree of
    dicts, tuples and text. A dataclass refuses values by raising `InputError` in `__post_init__`.
    """
    try:
        text = read_text(path).replace("\xa0", " ")  # as pasted from a web page
        root = yaml.compose(text, yaml.SafeLoader)
        if root is None:
            raise InputError(f"{path}: the file is empty")
        return cast(T, _Reader(Path(path)).read(root, kind))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"{mark.line + 1}:{mark.column + 1}:" if mark else ""
        tabs = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        raise InputError(f"{path}:{place} not valid YAML: {error.problem}{tabs}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._count = 0

    def read(self, node: yaml.Node, kind: Any) -> Any:
        self._count += 1
        if self._count > _MAX_VALUES:
            raise self._error(node, f"more than the limit of {_MAX_VALUES:,} values")
        if kind is object:
            kind = _FREE_FORM.get(type(node), str)
        origin, args = get_origin(kind), get_args(kind)
        if origin in (UnionType, Union):
            if NoneType in args and _is_null(node):
                return None
            lists = [each for each in args if get_origin(each) is tuple]
            return self.read(
                node, (lists if isinstance(node, yaml.SequenceNode) and lists else args)[0]
            )
        if origin is tuple:
            return self._sequence(node, args)
        if origin in (dict, Mapping):
            entries = self._entries(node, args[0])
            return {key: self.read(value, args[1]) for key, (_, value) in entries.items()}
        if dataclasses.is_dataclass(kind):
            return self._record(node, kind)
        return self._scalar(node, kind)

    def _sequence(self, node: yaml.Node, kinds: tuple[Any, ...]) -> tuple[Any, ...]:
        if not isinstance(node, yaml.SequenceNode) and not _is_null(node):
            raise self._error(node, "expected a list, such as [a, b]")
        items = node.value if isinstance(node, yaml.SequenceNode) else []
        if kinds[-1] is Ellipsis:
            kinds = kinds[:1] * len(items)
        if len(items) != len(kinds):
            raise self._error(node, f"expected {len(kinds)} values, found {len(items)}")
        return tuple(self.read(item, kind) for item, kind in zip(items, kinds, strict=True))

    def _entries(self, node: yaml.Node, kind: Any) -> dict[Any, tuple[yaml.Node, yaml.Node]]:
        if _is_null(node):
            return {}
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, "expected 'key: value' entries")
        merged: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
        entries = {}
        for key, value in node.value:
            if key.tag.endswith(":merge"):
                merged |= self._entries(value, kind)
            elif (name := self._scalar(key, kind)) in entries:
                raise self._error(key, f"'{name}' is given twice")
            else:
                entries[name] = key, value
        return merged | entries

    def _record(self, node: yaml.Node, kind: Any) -> Any:
        fields = {field.name: field for field in dataclasses.fields(kind) if field.init}
        entries = self._entries(node, Name)
        for name, (key, _) in entries.items():
            if name not in fields:
                raise self._error(key, unknown("key", name, fields))
        for name, field in fields.items():
            if name not in entries and field.default is field.default_factory:
                raise self._error(node, f"the key '{name}' is missing")
        hints = get_type_hints(kind)
        values = {name: self.read(value, hints[name]) for name, (_, value) in entries.items()}
        try:
            return kind(**values)
        except InputError as error:
            raise self._error(node, str(error)) from None

    def _scalar(self, node: yaml.Node, kind: Any) -> Any:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise self._error(node, "expected a single value")
        text = node.value.strip()
        if "\ufffd" in text:
            raise self._error(node, "not UTF-8 text; save the file as UTF-8")
        if kind in (int, float):
            return self._number(node, kind)
        if kind is Path:
            return self._path.parent / Path(text).expanduser()
        if kind is bool:
            return self._choice(node, BOOLEANS)
        if isinstance(kind, type) and issubclass(kind, Enum):
            return self._choice(node, {member.value: member for member in kind})
        return text.lower() if kind is Name else text

    def _number(self, node: yaml.Node, kind: Any) -> Any:
        try:
            if math.isfinite(number := kind(node.value)):
                return number
        except (ValueError, OverflowError):
            pass
        expected = "a whole number" if kind is int else "a number"
        raise self._error(node, f"expected {expected}, found '{node.value}'")

    def _choice(self, node: yaml.Node, choices: Mapping[str, Any]) -> Any:
        word = node.value.strip().lower()
        if word not in choices:
            raise self._error(node, unknown("value", word, choices))
        return choices[word]

    def _error(self, node: yaml.Node, message: str) -> InputError:
        mark = node.start_mark
        return InputError(f"{self._path}:{mark.line + 1}:{mark.column + 1}: {message}")


def _is_null(node: yaml.Node) -> bool:
    return bool(node.tag.endswith(":null"))
