"""Messages of any type, written and read as a YAML file says.

The type of a field decides what its text means, so `no` is never true and `1.5` never becomes 1.
"""

import math
import re
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.validate_topic_name import validate_topic_name
from rosidl_parser import definition as idl

from strips_planner.files.yaml_reader import BOOLEANS
from strips_planner.model.errors import InputError, suggestion

_STEP = re.compile(r"(\w+)(?:\[(-?\d+)\])?")


def interface(name: str, kind: str) -> Any:
    """The class of `package/KIND/Name`, where `kind` is `msg` or `action`."""
    if not (parts := re.fullmatch(rf"(\w+)/(?:{kind}/)?(\w+)", name)):
        raise InputError(f"expected a type such as package/{kind}/Name, not '{name}'")
    try:
        module = import_module(f"{parts[1]}.{kind}")
    except ModuleNotFoundError:
        raise InputError(f"{name}: install '{parts[1]}', or source its workspace") from None
    if parts[2] not in (known := [each for each in vars(module) if each[0].isupper()]):
        raise InputError(f"unknown type '{name}'{suggestion(parts[2], known)}")
    return getattr(module, parts[2])


def topic(name: str) -> str:
    """The name, if it can be that of a topic or an action."""
    try:
        validate_topic_name(name)
    except InvalidTopicNameException as error:
        raise InputError(f"'{name}' is not a ROS name: {str(error).splitlines()[0]}") from None
    return name


def build(kind: Any, tree: object, expand: Callable[[object], object]) -> Any:
    """A message from nested mappings, tuples and text, each passed through `expand` first."""
    if not isinstance(tree := expand(tree), Mapping):
        raise InputError(f"expected the fields of {kind.__name__}, found {tree!r}")
    message = kind()
    for name, branch in tree.items():
        slot = _slot(kind, name)
        try:
            setattr(message, name, _value(slot, branch, expand))
        except (InputError, AssertionError, OverflowError) as error:
            raise InputError(f"{name}: {error}") from None
    return message


class Field:
    """A single value in messages of one type, such as `pose.position.x` or `ranges[0]`."""

    def __init__(self, kind: Any, path: str) -> None:
        self.path = path
        self._steps: list[tuple[str, int | None]] = []
        for part in path.split("."):
            if kind is None or not (step := _STEP.fullmatch(part)):
                raise InputError(f"'{path}' is not the path of a field")
            self._slot = _slot(kind, step[1])
            if isinstance(self._slot, idl.AbstractNestedType) != bool(step[2]):
                raise InputError(f"'{path}': a list needs an index such as [0], and only a list")
            self._slot = self._slot.value_type if step[2] else self._slot
            self._steps.append((step[1], int(step[2]) if step[2] else None))
            kind = _kind(self._slot) if isinstance(self._slot, idl.NamespacedType) else None
        if kind:
            first = next(iter(kind.get_fields_and_field_types()), "")
            raise InputError(f"'{path}' is a message; name one of its fields, such as '{first}'")

    @property
    def holds(self) -> type:
        """`bool`, `int`, `float` or `str`."""
        if getattr(self._slot, "typename", "") == "boolean":
            return bool
        return type(self.parse("0"))

    def parse(self, text: str) -> object:
        """A value to compare the field with."""
        return _plain(_value(self._slot, text, lambda tree: tree))

    def read(self, message: Any) -> object:
        for name, index in self._steps:
            message = getattr(message, name)
            if index is not None:
                if not -len(message) <= index < len(message):
                    raise InputError(f"'{name}' has only {len(message)} values")
                message = message[index]
        return _plain(message)


def same(value: object, wanted: object) -> bool:
    """Whether two values are equal, given that a float32 is not quite the number written."""
    if isinstance(value, float) and isinstance(wanted, float):
        return math.isclose(value, wanted, rel_tol=1e-6)
    return value == wanted


def _plain(value: Any) -> object:
    if isinstance(value, bytes):
        return value[0]
    return value.item() if hasattr(value, "item") else value


def _slot(kind: Any, name: str) -> Any:
    slots = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    if name not in slots:
        raise InputError(f"{kind.__name__} has no field '{name}'{suggestion(name, slots)}")
    return slots[name]


def _kind(slot: Any) -> Any:
    return getattr(import_module(".".join(slot.namespaces)), slot.name)


def _value(slot: Any, tree: object, expand: Callable[[object], object]) -> Any:
    if isinstance(slot, idl.NamespacedType):
        return build(_kind(slot), tree, expand)
    tree = expand(tree)
    if isinstance(slot, idl.AbstractNestedType):
        if not isinstance(tree, tuple):
            raise InputError(f"expected a list, found {tree!r}")
        if isinstance(slot, idl.Array) and len(tree) != slot.size:
            raise InputError(f"expected {slot.size} values, found {len(tree)}")
        return [_value(slot.value_type, item, expand) for item in tree]
    if not isinstance(tree, str):
        raise InputError("expected a single value")
    return str(tree) if isinstance(slot, idl.AbstractGenericString) else _basic(slot.typename, tree)


def _basic(kind: str, text: str) -> object:
    try:
        if kind == "boolean":
            return BOOLEANS[text.lower()]
        if kind in idl.FLOATING_POINT_TYPES:
            if math.isfinite(number := float(text)):
                return number
        elif kind == "octet":
            return bytes([int(text)])
        else:
            bits, signed = int(re.sub(r"\D", "", kind) or 8), kind.startswith("int")
            int(text).to_bytes(bits // 8, signed=signed)
            return int(text)
    except (KeyError, ValueError, OverflowError):
        pass
    raise InputError(f"expected a value of type {kind}, found '{text}'")
