"""A line on the terminal that shows that long work is going on."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle

_QUIET = 0.5  # seconds before the line appears: less shows life sooner, but flashes on quick work
_PERIOD = 0.1  # seconds between frames: less is smoother, and takes time from the search
_ERASE = "\r\x1b[K"
_UNWRAPPED = "\x1b[?7l{}\x1b[?7h"


@contextmanager
def waiting(words: str, limit: float | None = None) -> Iterator[Callable[[str], object]]:
    """Show a spinner, and give a function that changes its words.

    Quick work, or a pipe, gets none. It is drawn by hand, since importing a library beside a busy
    search would take seconds.
    """
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda _: None
        return
    import threading  # noqa: PLC0415 (only a terminal pays for the import)

    said, start, done = [words], time.monotonic(), threading.Event()

    def draw() -> None:
        if done.wait(_QUIET):
            return
        for spoke in cycle("|/-\\"):
            seconds = f"{time.monotonic() - start:.1f} s{f' of at most {limit:g}' if limit else ''}"
            line = f"{spoke} {said[-1]}: {seconds}"
            print(_ERASE + _UNWRAPPED.format(line), end="", file=sys.stderr, flush=True)
            if done.wait(_PERIOD):
                break
        print(_ERASE, end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=draw)
    thread.start()
    try:
        yield said.append
    finally:
        done.set()
        thread.join()
