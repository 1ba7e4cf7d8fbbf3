"""PDDL text as nested lists, and error reports that point back into the text."""

import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from strips_planner.model.errors import InputError
from strips_planner.model.limits import MAX_FILE_BYTES, MAX_NESTING
from strips_planner.pddl.scanning import nest

MAX_ERRORS = 50  # more saves a rerun, and buries the first error under its consequences
_COMMENT = re.compile(r";[^\n]*")
_TOKEN = re.compile(r"[()]|\??[^\s()?\ufeff]+|\?")
_SECTIONS = (":action", ":durative-action", ":derived", ":predicates", ":init", ":goal", ":metric")
_CONTEXT = 60  # characters shown on each side of an error in a long line


class Group(list["str | Group"]):
    """A bracketed list of lower-case words and groups. `start` numbers its opening token."""

    __slots__ = ("start",)
    start: int

    @property
    def head(self) -> str:
        """The first item if it is a word."""
        return self[0] if self and isinstance(self[0], str) else ""


Item = str | Group


class ParseError(Exception):
    """An error in `group`: at `item`, which is one of its members, or else at its bracket."""

    def __init__(self, message: str, group: Group, item: Item | None = None) -> None:
        super().__init__(message, group, item)


class _File(NamedTuple):
    """One text of a source, with the same text less its comments, and its first token's number."""

    name: str
    text: str
    code: str
    first: int


class Source:
    """PDDL texts that are read as one. It collects their errors, for one run to report them all."""

    def __init__(self, text: str, name: str) -> None:
        self._files: list[_File] = []
        self._tokens: list[str] = []
        self._offsets: dict[_File, array[int]] = {}
        self._errors: dict[tuple[int, str], None] = {}
        self.context = ""
        """What is being read, such as "in action 'stack'". It ends each message."""
        self.roots: list[Group] = []
        self.root = self.add(text, name)

    def add(self, text: str, name: str) -> Group:
        """Take in a further text, and return all that it has."""
        if len(text) > MAX_FILE_BYTES:
            raise InputError(f"{name}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._tokens.append("")  # the place of the text as a whole
        file = _File(name, text, _COMMENT.sub("", text), len(self._tokens))
        self._files.append(file)
        self._tokens += _tokens(file.code.lower())
        self._check_characters(file.first)
        self.roots.append(self._nest(file.first))
        return self.roots[-1]

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Report an error in the block, and go on after it. A `context` set in it ends with it."""
        outer = self.context
        try:
            yield
        except ParseError as error:
            self.report(*error.args)
        self.context = outer

    def mentions(self, word: str) -> bool:
        return word in self._tokens

    def report(self, message: str, group: Group, item: Item | None = None) -> None:
        self._errors[self._error(message, group, item)] = None
        if len(self._errors) >= MAX_ERRORS:
            raise InputError(f"{self.errors()}\nstopped after {MAX_ERRORS} errors")

    def clash(self, message: str, group: Group, earlier: Group) -> None:
        """Report a definition that contradicts an earlier one, with both places."""
        self.report(f"{message}; the other is at {self._place(earlier.start)[0]}", group)

    def describe(self, message: str, group: Group, item: Item | None = None) -> str:
        """An error as it would be reported."""
        return self._describe(*self._error(message, group, item))

    def errors(self) -> str:
        """Every error in the order of the text, each with its place and its source line."""
        return "\n".join(self._describe(*error) for error in sorted(self._errors))

    def check(self) -> None:
        """Raise `InputError` if anything was reported."""
        if self._errors:
            raise InputError(self.errors())

    def _error(self, message: str, group: Group, item: Item | None) -> tuple[int, str]:
        token = group.start
        if isinstance(item, Group):
            token = item.start
        elif item is not None:
            token = self._find(item, token)
        cause, _, advice = message.partition("; ")
        return token, f"{cause} {self.context}".rstrip() + (advice and f"; {advice}")

    def _describe(self, token: int, message: str) -> str:
        place, line, column = self._place(token)
        first = max(0, column - _CONTEXT)
        line = line[first : column + _CONTEXT]
        shown = "".join(letter if letter.isprintable() else " " for letter in line).rstrip()
        return f"{place}: {message[:400]}\n    {shown}\n    {'^'.rjust(column - first + 1)}"

    def _place(self, token: int) -> tuple[str, str, int]:
        """A token's `file:line:column`, its line and its column."""
        file = next(each for each in reversed(self._files) if each.first <= token + 1)
        if file not in self._offsets:
            self._offsets[file] = array("i", (each.start() for each in _TOKEN.finditer(file.code)))
        offsets, index = self._offsets[file], token - file.first
        offset = offsets[index] if 0 <= index < len(offsets) else 0
        number = file.code.count("\n", 0, offset)
        column = offset - file.code.rfind("\n", 0, offset) - 1
        line = file.text.split("\n", number + 1)[number]
        return f"{file.name}:{number + 1}:{column + 1}", line, column

    def _find(self, word: str, start: int) -> int:
        """The token of a word that stands directly in the group that opens at `start`."""
        depth = 0
        for index in range(start + 1, len(self._tokens)):
            token = self._tokens[index]
            depth += (token == "(") - (token == ")")
            if depth < 0:
                break
            if not depth and token in (word, f"-{word}"):
                return index
        return start

    def _stop(self, token: int, message: str) -> InputError:
        self._errors[token, message] = None
        return InputError(self.errors())

    def _check_characters(self, first: int) -> None:
        letters = "".join(self._tokens[first:])
        if "\ufffd" in letters or not letters.isprintable():
            for index, token in enumerate(self._tokens):
                if "\ufffd" in token:
                    raise self._stop(index, "not UTF-8 text; save the file as UTF-8")
                if not token.isprintable():
                    raise self._stop(index, f"an invisible character in {token!r}")

    def _nest(self, first: int) -> Group:
        groups, index = nest(self._tokens, first, Group, MAX_NESTING)
        if self._tokens[index : index + 1] == ["("]:
            raise self._stop(index, f"nested deeper than the limit of {MAX_NESTING}")
        if index < len(self._tokens):
            raise self._stop(index, "this ')' closes nothing; one too many is here or before")
        if groups[1:]:
            raise self._stop(_unclosed(groups[1:]).start, "this '(' is never closed")
        root: Group = groups[0]
        return root


def _tokens(code: str) -> list[str]:
    """What `_TOKEN` finds, several times sooner."""
    for mark, spaced in (("(", " ( "), (")", " ) "), ("?", " ?"), ("\ufeff", " ")):
        code = code.replace(mark, spaced)
    return code.split()


def _unclosed(groups: list[Group]) -> Group:
    """The likeliest culprit among the groups left open: a section that swallowed the next one."""
    for section in groups[0]:
        if isinstance(section, Group) and any(
            isinstance(item, Group) and item.head in _SECTIONS for item in section
        ):
            return section
    return groups[-1]


def as_group(item: Item, parent: Group, what: str) -> Group:
    if isinstance(item, str):
        raise ParseError(f"expected {what} in brackets, found '{item}'", parent, item)
    return item


def as_name(item: Item, parent: Group, what: str) -> str:
    if isinstance(item, Group) or item[0] in "?:" or item == "-":
        found = "a list" if isinstance(item, Group) else f"'{item}'"
        raise ParseError(f"expected the name of {what}, found {found}", parent, item)
    return item


def operands(group: Group, count: int) -> list[Item]:
    """What follows the group's head, which must be exactly `count` items."""
    if len(group) - 1 != count:
        noun = "argument" if count == 1 else "arguments"
        raise ParseError(f"'{group.head}' takes {count} {noun}, not {len(group) - 1}", group)
    return group[1:]
