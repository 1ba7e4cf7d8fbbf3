"""Reading users' text files."""

import os

from strips_planner.model.errors import InputError
from strips_planner.model.limits import MAX_FILE_BYTES

type FilePath = str | os.PathLike[str]


def read_text(path: FilePath) -> str:
    """A file as UTF-8. Other bytes become U+FFFD, which is harmless in a comment."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (a third of the time)
            size = os.fstat(file.fileno()).st_size
            data = file.read(min(size, MAX_FILE_BYTES) + 1 if size else MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    if b"\0" in data:
        raise InputError(f"{path}: not UTF-8 text; if it is UTF-16, save it as UTF-8")
    text = data.decode(errors="replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n")
