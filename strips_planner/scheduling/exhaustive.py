# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Uniform-cost search (Dijkstra, 1959) by the metric, which finds the best plan of a small task.

It finds what local search cannot: steps that serve only the metric, and other ways altogether.
"""

import math
from heapq import heappop, heappush
from typing import TYPE_CHECKING

import cython
from cython.cimports.libcpp.vector import vector

from strips_planner.model.limits import Deadline

if TYPE_CHECKING:
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.timeline import Timeline
else:
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.timeline import Timeline

MAX_OPERATORS = 200
"""With more, or without numbers an eighth of it, the work is better spent on local search."""
MAX_STEPS = 100
"""The longest plan that is tried. A metric may well have no best value."""
NODE_WORK = cython.declare(cython.int, 300)


def cheapest(
    space: StateSpace,
    start: bytes,
    by_cost: bool,
    known: list[int],
    work: cython.longlong,
    deadline: Deadline,
) -> list[int]:
    """The best plan that so much work finds, if it beats the one that is `known`, else that."""
    operator: cython.int
    usable: vector[cython.int] = [n for n in range(space.operators) if space.usable[n]]
    if usable.size() > (MAX_OPERATORS if space.numeric else MAX_OPERATORS // 8):
        return known
    line: Timeline = Timeline(space, start)
    can_fall = False
    for operator in range(space.first_axiom if space.numeric else 0):
        gain: cython.double = space.numerics.fixed_gain(operator, space.numerics.bounds.size() - 1)
        can_fall |= space.usable[operator] and not gain <= 0
    line.follow(known)
    best, least = known, (line.metric() if by_cost else line.makespan) - 1e-9
    seen: dict[bytes, list[tuple[float, float]]] = {}
    queue: list[tuple[float, int, list[int]]] = [(-math.inf, 0, [])]
    while queue and line.work < work and not deadline.passed():
        value, length, path = heappop(queue)
        if value >= least and not can_fall:
            break
        line.follow(path)
        state: vector[cython.uchar] = line.state
        for operator in usable:
            if length < MAX_STEPS and space.meets(state.data(), operator) and line.follow(path):
                line.work += NODE_WORK
                if not line.take(operator):
                    continue
                value, lateness = line.metric() if by_cost else line.makespan, line.lateness()
                if value < least and space.reaches_goal(line.state.data()):
                    best, least = [*path, operator], value - 1e-9
                if by_cost and not space.timed:
                    lateness = 0.0
                rivals = seen.setdefault(
                    cython.cast(cython.p_char, line.state.data())[: space.key], []
                )
                if not any([other <= value + 1e-9 and late <= lateness for other, late in rivals]):
                    rivals.append((value, lateness))
                    heappush(queue, (value, length + 1, [*path, operator]))
    return best
