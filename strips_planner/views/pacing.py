"""How often a page is made again in the background, so that the monitor keeps its time."""

import time

_PERIOD = 1.0  # least seconds between two: less is fresher, and writes more
_SHARE = 0.05  # of the time, at most, goes to one page: a long run's is made less often


def next_turn(began: float) -> float:
    """The steady time before which work that `began` then, and has just ended, is not redone."""
    return began + max(_PERIOD, (time.monotonic() - began) / _SHARE)
