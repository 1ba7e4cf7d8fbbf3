"""What a method writes down as it goes, so that `explain` can show a failed attempt too."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from strips_planner.model.plan import Level

MAX_ENTRIES = 1000
"""Of one section; later entries are only counted. More shows more, and costs time and memory."""


class Entry(NamedTuple):
    """A line, or a node of a graph. `under` and `after` are other entries of its section."""

    text: str
    under: int | None
    """Its parent in a tree."""
    after: tuple[int, ...]
    """The entries that lead to it, where the graph is no tree."""


@dataclass
class Section:
    """A titled list, tree or graph of entries."""

    title: str
    entries: list[Entry] = field(default_factory=list)
    omitted: int = 0

    @property
    def full(self) -> bool:
        return len(self.entries) >= MAX_ENTRIES

    def add(self, text: str, under: int | None = None, after: Iterable[int] = ()) -> int:
        """Add an entry, and return its number for later ones to refer to."""
        if self.full:
            self.omitted += 1
        else:
            self.entries.append(Entry(text, under, tuple(after)))
        return len(self.entries) + self.omitted - 1


@dataclass
class Trace:
    """The record of one method's attempt at a task."""

    sections: list[Section] = field(default_factory=list)
    levels: tuple[Level, ...] = ()
    effort: int = 0
    """The states, goals, orderings or resolvents that the method has looked at."""

    def section(self, title: str, lines: Iterable[str] = ()) -> Section:
        self.sections.append(section := Section(title))
        for line in lines:
            section.add(line)
        return section
