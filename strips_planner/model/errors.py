"""The failures that users are told about, in words they can act on."""

from collections.abc import Iterable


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
