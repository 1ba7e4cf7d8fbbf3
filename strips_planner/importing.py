"""Importing a library that starts a process as it loads, as MuJoCo's GLFW does."""

import signal
from importlib import import_module
from types import ModuleType


def import_undisturbed(name: str) -> ModuleType:
    """Import a module with Ctrl-C put off, or that process would print a traceback.

    The process inherits the blocked signal. The handler is for other threads, which do not.
    """
    heard: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return import_module(name)
    finally:
        signal.signal(signal.SIGINT, handler)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if heard:
            signal.raise_signal(signal.SIGINT)
