"""Ctrl-C as a request to cancel."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event as Flag


@contextmanager
def interruption() -> Iterator[Callable[[], bool]]:
    """Turn Ctrl-C, `kill` and a closed terminal into a flag, so that a goal ends in good order."""
    flag = Flag()
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    previous = {n: signal.signal(n, lambda *_: flag.set()) for n in {signal.SIGINT, *heeded}}
    try:
        yield flag.is_set
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
