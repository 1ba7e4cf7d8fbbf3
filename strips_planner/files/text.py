"""Reading users' text files."""

import os
from pathlib import Path

from strips_planner.model.errors import InputError
from strips_planner.model.limits import MAX_FILE_BYTES

type FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """A file as UTF-8. Other bytes become U+FFFD, which is harmless in a comment."""
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; if it is UTF-16, save it as UTF-8")
    return text
