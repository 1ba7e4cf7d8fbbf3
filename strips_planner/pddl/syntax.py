"""PDDL text as nested lists, and error reports that point back into the text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from strips_planner.model.errors import InputError
from strips_planner.model.limits import MAX_FILE_BYTES, MAX_NESTING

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


class Source:
    """A PDDL text. It collects the errors found in it, so that one run reports them all."""

    def __init__(self, text: str, name: str) -> None:
        if len(text) > MAX_FILE_BYTES:
            raise InputError(f"{name}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        self._name = name
        self._text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._code = _COMMENT.sub("", self._text)
        self._tokens: list[str] = _TOKEN.findall(self._code.lower())
        self._errors: dict[tuple[int, str], None] = {}
        self.context = ""
        """What is being read, such as "in action 'stack'". It ends each message."""
        self._check_characters()
        self.root = self._nest()

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Report an error in the block, and go on after it. A `context` set in it ends with it."""
        outer = self.context
        try:
            yield
        except ParseError as error:
            self.report(*error.args)
        self.context = outer

    def report(self, message: str, group: Group, item: Item | None = None) -> None:
        token = group.start
        if isinstance(item, Group):
            token = item.start
        elif item is not None:
            token = self._find(item, token)
        cause, _, advice = message.partition("; ")
        message = f"{cause} {self.context}".rstrip() + (advice and f"; {advice}")
        self._errors[token, message] = None
        if len(self._errors) >= MAX_ERRORS:
            raise InputError(f"{self.errors()}\nstopped after {MAX_ERRORS} errors")

    def errors(self) -> str:
        """Every error in the order of the text, each with its place and its source line."""
        matches = _TOKEN.finditer(self._code)
        reports, offset, seen = [], 0, -1
        for token, message in sorted(self._errors):
            if token > seen and (match := next(islice(matches, token - seen - 1, None), None)):
                offset, seen = match.start(), token
            reports.append(self._describe(offset, message))
        return "\n".join(reports)

    def check(self) -> None:
        """Raise `InputError` if anything was reported."""
        if self._errors:
            raise InputError(self.errors())

    def _describe(self, offset: int, message: str) -> str:
        number = self._code.count("\n", 0, offset)
        column = offset - self._code.rfind("\n", 0, offset) - 1
        first = max(0, column - _CONTEXT)
        line = self._text.split("\n", number + 1)[number][first : column + _CONTEXT]
        shown = "".join(letter if letter.isprintable() else " " for letter in line).rstrip()
        caret = "^".rjust(column - first + 1)
        return f"{self._name}:{number + 1}:{column + 1}: {message[:400]}\n    {shown}\n    {caret}"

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
        return max(start, 0)

    def _stop(self, token: int, message: str) -> InputError:
        self._errors[token, message] = None
        return InputError(self.errors())

    def _check_characters(self) -> None:
        letters = "".join(self._tokens)
        if "\ufffd" in letters or not letters.isprintable():
            for index, token in enumerate(self._tokens):
                if "\ufffd" in token:
                    raise self._stop(index, "not UTF-8 text; save the file as UTF-8")
                if not token.isprintable():
                    raise self._stop(index, f"an invisible character in {token!r}")

    def _nest(self) -> Group:
        group = Group()
        group.start = -1
        outer: list[Group] = []
        for index, token in enumerate(self._tokens):
            if token == "(":
                if len(outer) >= MAX_NESTING:
                    raise self._stop(index, f"nested deeper than the limit of {MAX_NESTING}")
                inner = Group()
                inner.start = index
                group.append(inner)
                outer.append(group)
                group = inner
            elif token != ")":
                group.append(token)
            elif outer:
                group = outer.pop()
            else:
                raise self._stop(index, "this ')' closes nothing; one too many is here or before")
        if outer:
            raise self._stop(_unclosed([*outer[1:], group]).start, "this '(' is never closed")
        return group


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
