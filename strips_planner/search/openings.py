# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The first time at which an operator fits all its windows."""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.ground_task import GroundTask
from strips_planner.model.windows import Moment

AT_START = cython.declare(cython.int, Moment.START)
AT_END = cython.declare(cython.int, Moment.END)


class Openings:
    """A task's windows, less a `gap` to each timed literal that an event depends on.

    `closing` says whether a step can come too late. If they are `lenient`, it then only overruns
    its last window, by `excess`. `jumps` grows with each span that is passed over.
    """

    if TYPE_CHECKING:
        moments: vector[cython.int]
        spans: vector[vector[Any]]

    def __init__(self, ground: GroundTask, gap: float, lenient: bool) -> None:
        window: cython.int
        self.windows, self.lenient, self.closing = ground.windows, lenient, False
        self.jumps, self.excess = 0, 0.0
        self.moments = [moment for moment, _, _ in ground.spans]
        self.spans.resize(len(ground.spans))
        for window, (moment, _, spans) in enumerate(ground.spans):
            apart = 0 if moment is Moment.OVER_ALL else gap
            self.spans[window] = [{"opens": a + apart, "closes": b - apart} for a, b in spans]
            self.closing |= not lenient and all([span.closes < INFINITY for span in spans])

    def fit(
        self, operator: cython.int, time: cython.double, length: cython.double
    ) -> cython.double:
        """The first start from `time` on that suits the operator, or infinity."""
        k: cython.int = self.windows.starts[operator]
        n: cython.size_t
        self.excess = 0
        while k < self.windows.starts[operator + 1]:
            window: cython.int = self.windows.items[k]
            first: cython.double = length if self.moments[window] == AT_END else 0
            last: cython.double = 0 if self.moments[window] == AT_START else length
            for n in range(self.spans[window].size()):
                begin: cython.double = max(time, self.spans[window][n].opens - first)
                over: cython.double = begin + last - self.spans[window][n].closes
                if over <= 1e-9 or (self.lenient and n + 1 == self.spans[window].size()):
                    self.jumps += n
                    self.excess = max(self.excess, over if over > 1e-9 else 0)
                    break
            else:
                return INFINITY
            k = k + 1 if begin == time else self.windows.starts[operator]
            time = begin
        return time
