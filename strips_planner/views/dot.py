"""A method's trace as one Graphviz graph, with a cluster for each section."""

import textwrap
from collections.abc import Iterable, Iterator

from strips_planner.classic.trace import Section
from strips_planner.views.text import printable

WIDTH = 60


def dot(sections: Iterable[Section]) -> str:
    lines = [line for k, section in enumerate(sections) for line in _cluster(k, section)]
    head = ["digraph workings {", '  rankdir=LR; node [shape=box, fontname="monospace"];']
    return "\n".join([*head, *lines, "}", ""])


def _cluster(number: int, section: Section) -> Iterator[str]:
    """A section's lines: linked entries as nodes, or with no links, one box of them all."""
    more = f" ({section.omitted:,} more not shown)" if section.omitted else ""
    yield f"  subgraph cluster_{number} {{"
    yield f"    label={_label(section.title + more)};"
    edges = [
        (source, target)
        for target, entry in enumerate(section.entries)
        for source in (entry.under, *entry.after)
        if source is not None
    ]
    texts = [entry.text for entry in section.entries]
    for node, lines in enumerate([[text] for text in texts] if edges else [texts]):
        yield f"    n{number}_{node} [label={_label(*lines)}];"
    for source, target in edges:
        yield f"    n{number}_{source} -> n{number}_{target};"
    yield "  }"


def _label(*texts: str) -> str:
    """Left-aligned lines, quoted so that no name can end the string or act as an escape.

    Each is a string of its own, since Graphviz limits the length of one.
    """
    lines = [
        line
        for text in texts
        for line in textwrap.wrap(
            printable(text).strip(), WIDTH, subsequent_indent="  ", break_on_hyphens=False
        )
    ]
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return " + ".join([f'"{line.translate(escapes)}\\l"' for line in lines]) or '""'
