"""The failures that users are told about, in words they can act on."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, goal or argument is wrong. The message says where and why."""


class GaveUp(Exception):
    """A method stopped without a plan and without a proof that there is none."""


class Unsolvable(Exception):
    """No plan exists. The message names the cause."""


class InvalidPlan(Exception):
    """A step cannot be taken, or the goal is not reached. The message names the condition."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A clause to end an "unknown name" message with: the nearest valid name, or all of a few."""
    from difflib import get_close_matches  # noqa: PLC0415 (only failures pay for the import)

    names = sorted(known)
    if nearest := get_close_matches(name[:100], names, n=1):
        return f"; did you mean '{nearest[0]}'?"
    return f"; expected one of: {', '.join(names)}" if 0 < len(names) <= 12 else ""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    return f"unknown {kind} '{name}'{suggestion(name, known)}"


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(unknown(kind, name, known))


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not value > 0:
            raise InputError(f"'{name}' must be above 0")


@contextmanager
def within(place: object) -> Iterator[None]:
    """Begin the message of an `InputError` with the file or the entry that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
