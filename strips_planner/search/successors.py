# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The operators that apply in a state, for searches that do not evaluate each state."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.libcpp.vector import vector

if TYPE_CHECKING:
    from strips_planner.grounding.table import Table
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.state_space import StateSpace


class Successors:
    """Each operator watches one fact that it needs and that is seldom true, or else fact 0."""

    if TYPE_CHECKING:
        applicable: vector[cython.int]
        work: int

    def __init__(self, space: StateSpace, start: bytes) -> None:
        keys: Table = Table()
        operator: cython.int
        k: cython.int
        for operator in range(space.operators):
            key: cython.int = 0
            least: cython.long = 1 << 40
            for k in range(
                space.conditions.starts[operator], space.conditions.starts[operator + 1]
            ):
                need: cython.int = space.conditions.items[k]
                odds: cython.long = space.watchers.starts[need + 1] - space.watchers.starts[need]
                odds += space.holds(start, need) * space.units
                if not need & 1 and odds < least:
                    key, least = need >> 1, odds
            keys.items.push_back(key)
            keys.close()
        self.space, self.work = space, 0
        self.watched = keys.inverted(space.literals // 2, space.usable.data())

    def find(self, state: cython.p_uchar) -> cython.void:
        """Fill `applicable`."""
        k: cython.int
        bit: cython.int
        self.applicable.clear()
        self._test(state, 0)
        self.work += self.space.width // 2
        for k in range(self.space.width):
            if state[k]:
                for bit in range(8):
                    if state[k] >> bit & 1:
                        self._test(state, 8 * k + bit)

    def _test(self, state: cython.p_uchar, fact: cython.int) -> cython.void:
        k: cython.int
        self.work += 1 + self.watched.starts[fact + 1] - self.watched.starts[fact]
        for k in range(self.watched.starts[fact], self.watched.starts[fact + 1]):
            if self.space.meets(state, self.watched.items[k]):
                self.applicable.push_back(self.watched.items[k])
