"""Standard output and standard error, which may be full, closed or no longer read."""

import errno
import os
import sys
from contextlib import suppress

_WRITE_ERRORS = {errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF}


def lost_output(error: BaseException) -> str:
    """The cause, if this is a failed write to a stream. Errors about files carry their names."""
    if isinstance(error, OSError) and error.errno in _WRITE_ERRORS and error.filename is None:
        return os.strerror(error.errno)
    return str(error) if isinstance(error, UnicodeEncodeError) else ""


def flush() -> None:
    if sys.stdout is None:
        raise OSError(errno.EBADF, "closed")
    sys.stdout.flush()


def last_words(text: str) -> None:
    """Say this if possible, and drop what cannot be written: Python would try again as it exits."""
    with suppress(OSError):
        print(text, file=sys.stderr)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
