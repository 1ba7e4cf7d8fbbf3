# cython: boundscheck=False, wraparound=False
"""The two loops that touch every word of a large problem: nesting, and reading plain facts."""

from collections.abc import Callable
from typing import Any

import cython


def nest(
    tokens: list[str], first: cython.Py_ssize_t, make: Callable[[], Any], deepest: cython.Py_ssize_t
) -> tuple[list[Any], int]:
    """The groups that are open, outermost first, where reading stops, and the token there.

    That is the end, a bracket that closes nothing, or one that is nested too deeply.
    """
    group: Any = make()
    group.start = first - 1
    groups = [group]
    index: cython.Py_ssize_t
    for index in range(first, len(tokens)):
        token: str = tokens[index]
        letter: cython.Py_UCS4 = token[0]
        if letter == "(":
            if len(groups) > deepest:
                return groups, index
            inner = make()
            inner.start = index
            cython.cast(list, group).append(inner)
            groups.append(inner)
            group = inner
        elif letter != ")":
            cython.cast(list, group).append(token)
        elif len(groups) > 1:
            groups.pop()
            group = groups[len(groups) - 1]
        else:
            return groups, index
    return groups, len(tokens)


def plain_fact(signatures: dict[str, Any], objects: dict[str, str], group: Any) -> Any:
    """The fact, if the item is a known name with objects that fit it. Else None.

    A signature has, for each place, the types of object that fit there.
    """
    k: cython.Py_ssize_t
    if type(group) is str or not group:
        return None
    items = cython.cast(list, group)
    if type(items[0]) is not str or (signature := signatures.get(items[0])) is None:
        return None
    if len(signature) + 1 != len(items):
        return None
    for k in range(1, len(items)):
        if type(items[k]) is not str or objects.get(items[k]) not in signature[k - 1]:
            return None
    return tuple(items)
