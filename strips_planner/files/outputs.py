"""Writing a file whole or not at all, and never over a file of another kind."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from os import fsync
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from strips_planner.files.text import FilePath
from strips_planner.model.errors import InputError


class FileType(NamedTuple):
    """A kind of file that an output may replace."""

    name: str
    signature: bytes
    """A regular expression for how such a file begins."""


HTML = FileType("an HTML page", rb"(?i)\s*<(!doctype )?html")
GIF = FileType("a GIF", rb"GIF8[79]a")
MP4 = FileType("an MP4 video", rb"(?s).{4}ftyp")


class Output:
    """A file to write later, which is refused now if it cannot or must not be written.

    It may replace only a file of its own type. No input is of such a type, so none can be lost,
    under whatever name or link it is given, and whichever other file refers to it.
    """

    def __init__(self, path: FilePath, file_type: FileType) -> None:
        self.path, self._type = Path(path), file_type
        with _writing(self.path):
            self._check()

    def write(self, text: str) -> None:
        with self.draft() as draft:
            draft.write_text(text, "utf-8")

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A file to fill, which takes the output's place if no exception is raised."""
        with _writing(self.path):
            if self._is_stream():
                yield self.path
                return
            target = self.path.resolve()
            with _draft_beside(target) as draft:
                yield draft
                _sync(draft)
                self._check()
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)

    def _is_stream(self) -> bool:
        return self.path.is_char_device() or self.path.is_fifo()

    def _check(self) -> None:
        if self._is_stream():
            return
        try:
            with self.path.open("r+b") as file:
                start = file.read(256)
        except FileNotFoundError:
            start = b""
        if start and not re.match(self._type.signature, start):
            raise InputError(f"{self.path}: is not {self._type.name}, so it is not written over")
        TemporaryFile(dir=self.path.resolve().parent).close()


def require_room_beside(path: Path) -> None:
    """Raise `InputError` unless this names a file in a folder that takes new ones."""
    with _writing(path):
        if path.is_dir():
            raise OSError("it is a folder")
        TemporaryFile(dir=path.parent).close()


def numbered(first: Path) -> Iterator[Path]:
    """A name, and then that name with `-2`, `-3` and so on."""
    return (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))


def write_new(names: Iterator[Path], text: str) -> Path:
    """Write under the first of these names that is free. They are endless, and in one folder."""
    file = next(names)
    with _draft_beside(file) as draft:
        draft.write_text(text, "utf-8")
        _sync(draft)
        while not _take_name(draft, file):
            file = next(names)
    return file


def create(file: Path, content: bytes) -> None:
    """Make a file, unless it exists or someone else makes it first."""
    with _writing(file), _draft_beside(file) as draft:
        draft.write_bytes(content)
        _sync(draft)
        _take_name(draft, file)


def _take_name(draft: Path, file: Path) -> bool:
    try:
        try:
            file.hardlink_to(draft)
        except OSError:  # the name is taken, or this is a disk without hard links, such as FAT
            file.touch(exist_ok=False)
            draft.replace(file)
    except FileExistsError:
        return False
    return True


@contextmanager
def _draft_beside(file: Path) -> Iterator[Path]:
    """A draft in a folder of its own, where it gets the file's name and the usual permissions."""
    with TemporaryDirectory(prefix=".draft-", dir=file.parent) as folder:
        yield Path(folder, file.name)


def _sync(draft: Path) -> None:
    """Flush a draft to disk, or a power cut may leave the new name on an empty file."""
    with draft.open("rb") as file:
        fsync(file.fileno())


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from None
