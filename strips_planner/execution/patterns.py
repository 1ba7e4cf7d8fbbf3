"""Calls in which `*` stands for any object."""

from strips_planner.model.facts import Call

ANY = "*"


def matches(pattern: Call, call: Call) -> bool:
    return len(pattern) == len(call) and all(
        word in (ANY, other) for word, other in zip(pattern, call, strict=True)
    )


def generalization(first: Call, second: Call) -> Call:
    """The least general pattern that matches two calls of one action (Plotkin, 1970)."""
    return tuple(a if a == b else ANY for a, b in zip(first, second, strict=True))
