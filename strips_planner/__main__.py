"""The process of `strips-planner`, and of `python -m strips_planner`."""

import gc
import os
import signal
import sys
from types import FrameType

_INTERRUPTED = 130


def main() -> int:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupt)
    gc.set_threshold(20_000)  # the default would search the modules for cycles as they load
    try:
        from strips_planner.cli.main import main as command  # noqa: PLC0415 (after the handler)

        return command()
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        gc.freeze()  # and again as Python exits
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python would print a traceback as it exits


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Exit at once during an import, which may swallow the exception or make an `ImportError`."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            os._exit(_INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt


if __name__ == "__main__":
    sys.exit(main())
