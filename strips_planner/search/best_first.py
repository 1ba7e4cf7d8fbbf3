# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Greedy best-first search over several queues.

It has deferred evaluation and preferred operators (Richter and Helmert, 2009), novelty (Lipovetzky
and Geffner, 2017) and lookahead.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import cython
from cython.cimports.libc.math import fabs, log2
from cython.cimports.libcpp.algorithm import reverse
from cython.cimports.libcpp.deque import deque
from cython.cimports.libcpp.vector import vector

from strips_planner.model.errors import GaveUp
from strips_planner.model.limits import MAX_SEARCH_BYTES, Deadline

if TYPE_CHECKING:
    from strips_planner.search.ff_heuristic import FFHeuristic
    from strips_planner.search.lookahead import Lookahead
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.search.ff_heuristic import FFHeuristic
    from cython.cimports.strips_planner.search.lookahead import Lookahead
    from cython.cimports.strips_planner.search.state_space import StateSpace

BOOST = cython.declare(cython.int, 100)
"""Extra turns for a queue at each new low of its key. More follows progress, and explores less."""
UNKNOWN = cython.declare(cython.int, 1 << 28)
MEMORY = cython.declare(cython.long, MAX_SEARCH_BYTES)


@cython.final
@cython.cclass
class _Queue:
    """An open list of edges (a node and an operator) by the node's estimate, oldest first."""

    buckets: vector[deque[cython.longlong]]
    lowest: cython.size_t
    size: cython.long
    turns: cython.long
    record: cython.int

    def __init__(self) -> None:
        self.record = UNKNOWN

    @cython.cfunc
    def reward(self, key: cython.int) -> cython.void:
        if key < self.record:
            self.record = key
            self.turns -= BOOST

    @cython.cfunc
    def push(self, estimate: cython.size_t, edge: cython.longlong) -> cython.void:
        if estimate >= self.buckets.size():
            self.buckets.resize(estimate + 1)
        self.buckets[estimate].push_back(edge)
        self.lowest = min(self.lowest, estimate) if self.size else estimate
        self.size += 1

    @cython.cfunc
    def pop(self) -> cython.longlong:
        while self.buckets[self.lowest].empty():
            self.lowest += 1
        edge: cython.longlong = self.buckets[self.lowest].front()
        self.buckets[self.lowest].pop_front()
        self.size -= 1
        self.turns += 1
        return edge


@cython.final
@cython.cclass
class BestFirstSearch:
    """One search, for whatever the heuristic is aimed at, among the operators that it allows.

    Four queues take turns: every edge; the relaxed plan's own; those from novel states; and every
    edge again, by the number of open goals and not by the estimate.
    """

    heuristic: FFHeuristic
    space: StateSpace
    lookahead: Lookahead
    deadline: Deadline
    hasty: cython.bint
    everything: _Queue
    preferred: _Queue
    novel: _Queue
    goals: _Queue
    states: list[bytes]
    closed: dict[bytes, float]
    prefix: vector[cython.int]
    levels: vector[vector[cython.ulonglong]]
    broken = cython.declare(object, visibility="readonly")
    """The first way that was met to an undefined number."""
    parents: vector[cython.int]
    ends: vector[cython.size_t]
    steps: vector[cython.int]
    seen: vector[vector[cython.uchar]]
    state: vector[cython.uchar]
    evaluations = cython.declare(cython.long, visibility="readonly")

    def __init__(
        self,
        heuristic: FFHeuristic,
        start: bytes,
        deadline: Deadline,
        prefix: Iterable[int] = (),
        hasty: bool = True,
    ) -> None:
        """With a timeline, `prefix` is the way from its start to this one.

        A search that is not `hasty` does not look ahead. It is slower, and its plans are shorter.
        """
        self.prefix, self.hasty = prefix, hasty and heuristic.hidden.empty()
        self.heuristic = heuristic
        self.space = heuristic.space
        self.lookahead = Lookahead(heuristic)
        self.deadline = deadline
        self.everything, self.preferred, self.novel, self.goals = [_Queue() for _ in range(4)]
        self.states, self.closed = [], {}
        self.ends.push_back(0)
        self._load(start)

    @property
    def exhausted(self) -> bool:
        """Whether every reachable state has been seen, or shown to be a dead end."""
        return bool(self.evaluations and not self.everything.size)

    @property
    def walked(self) -> int:
        """The steps that lead to its nodes."""
        return self.steps.size()

    def run(self, budget: cython.long = 1 << 62) -> list[int] | None:
        """Go on to a plan, which stops just short of the target if there is one.

        Returns None once `exhausted`, or after `budget` evaluations in all. Raises `GaveUp` at
        the limits of time and memory.
        """
        found: cython.bint = not self.evaluations and self._visit(-1)
        while not found and self.everything.size and self.evaluations < budget:
            edge: cython.longlong = self._next_queue().pop()
            self._load(self.states[edge >> 32])
            self.space.apply(self.state.data(), edge & 0xFFFFFFFF)
            self.steps.push_back(edge & 0xFFFFFFFF)
            found = self._visit(edge >> 32)
        return self._way(len(self.states) - 1, False) if found else None

    @cython.cfunc
    def _load(self, state: bytes) -> cython.void:
        bits: cython.p_uchar = state
        self.state.assign(bits, bits + self.space.size)

    @cython.cfunc
    def _next_queue(self) -> _Queue:
        queue: _Queue = self.everything
        if self.novel.size and self.novel.turns <= queue.turns:
            queue = self.novel
        if self.goals.size and self.goals.turns <= queue.turns:
            queue = self.goals
        if self.preferred.size and self.preferred.turns <= queue.turns:
            queue = self.preferred
        return queue

    @cython.cfunc
    def _visit(self, parent: cython.int) -> cython.bint:
        """Expand the working state, and look ahead from it while that helps. True at a goal."""
        previous: cython.int = UNKNOWN
        if self.heuristic.timeline is not None:
            self.heuristic.timeline.follow(self._way(parent, True))
        while self._record(parent):
            estimate: cython.int = self.heuristic.evaluate(self.state.data())
            if estimate <= 0 and (estimate < 0 or self._is_goal()):
                return estimate == 0
            parent = len(self.states) - 1
            gain: cython.int = previous - estimate
            if (
                previous < UNKNOWN
                and cython.cast(cython.int, self.lookahead.path.size()) > 8 + 4 * gain
            ):
                estimate = max(estimate, previous + 1)  # many steps for little: keep it for later
            self._expand(parent, estimate)
            if estimate >= previous or not self.hasty:
                break
            previous = estimate
            self.lookahead.run(self.state.data())
            self.heuristic.work += 6 * self.heuristic.plan.size() * (4 + self.lookahead.path.size())
            self.steps.insert(
                self.steps.end(), self.lookahead.path.begin(), self.lookahead.path.end()
            )
        return False

    @cython.cfunc
    def _record(self, parent: cython.int) -> cython.bint:
        """Make the working state a node, unless it has been one, and was then no later."""
        state: bytes = cython.cast(cython.p_char, self.state.data())[: self.space.size]
        key: bytes = state if self.space.key == self.space.size else state[: self.space.key]
        if self.state[0] & 1 and self.broken is None:
            self.broken = self._way(parent, True)
        if self.heuristic.timeline is None:
            known: cython.bint = key in self.closed
            self.closed[key] = 0.0
        else:
            lateness: cython.double = self.heuristic.timeline.lateness()
            if self.heuristic.timeline.serial:
                key += self.heuristic.timeline.phases()
            known = lateness >= 0 and lateness > self.closed.get(key, 1e300) - 1e-6
            if not known and lateness >= 0:
                self.closed[key] = lateness
        if known:
            self.steps.resize(self.ends.back())
            return False
        self.states.append(state)
        self.parents.push_back(parent)
        self.ends.push_back(self.steps.size())
        self.evaluations += 1
        if self.space.units > 10_000 or self.space.timed or not self.evaluations & 15:
            self.deadline.check()
        edges: cython.long = (
            self.everything.size + self.preferred.size + self.novel.size + self.goals.size
        )
        if (
            self.evaluations * (2 * self.space.size - self.space.width + 130)
            + 9 * edges
            + 8 * cython.cast(cython.long, self.steps.size())
            > MEMORY
        ):
            raise GaveUp(f"the search reached its memory limit of {MEMORY >> 20} MB")
        return True

    @cython.cfunc
    def _is_goal(self) -> cython.bint:
        """Whether the relaxed plan is empty. One with no operator may negate a derived fact."""
        if self.heuristic.has_targets and self.heuristic.cost[self.heuristic.finish]:
            return False
        return self.heuristic.plan.size() == cython.cast(cython.size_t, self.heuristic.has_targets)

    @cython.cfunc
    def _expand(self, node: cython.longlong, estimate: cython.int) -> cython.void:
        n: cython.size_t
        open_goals: cython.int = 0
        for n in range(self.heuristic.goal.size()):
            open_goals += self.heuristic.cost[self.heuristic.goal[n]] > 0
        self.heuristic.work += 150 + 10 * self.heuristic.applicable.size()
        self.preferred.reward(estimate)
        self.goals.reward(open_goals)
        novel: cython.bint = self._is_novel(estimate)
        for n in range(self.heuristic.applicable.size()):
            operator: cython.int = self.heuristic.applicable[n]
            edge: cython.longlong = node << 32 | operator
            self.everything.push(estimate, edge)
            self.goals.push(open_goals, edge)
            if novel:
                self.novel.push(estimate, edge)
            if self.heuristic.in_plan(operator):
                self.preferred.push(estimate, edge)

    @cython.cfunc
    def _is_novel(self, estimate: cython.size_t) -> cython.bint:
        """Whether the working state has a literal that no earlier one with this estimate had."""
        k: cython.int
        fresh: cython.uchar = 0
        if estimate >= self.seen.size():
            self.seen.resize(estimate + 1)
        self.seen[estimate].resize(2 * self.space.width)
        state: cython.p_uchar = self.state.data()
        true: cython.p_uchar = self.seen[estimate].data()
        false: cython.p_uchar = true + self.space.width
        for k in range(self.space.width):
            fresh |= (state[k] & ~true[k]) | (~state[k] & ~false[k])
            true[k] |= state[k]
            false[k] |= ~state[k]
        return (self.space.numeric and self._has_novel_value(estimate)) or fresh != 0

    @cython.cfunc
    def _has_novel_value(self, estimate: cython.size_t) -> cython.bint:
        """Likewise for values, of which small ones are told apart finely and large ones roughly."""
        k: cython.int
        fresh: cython.bint = False
        count: cython.int = (self.space.key - self.space.width) // 8
        if estimate >= self.levels.size():
            self.levels.resize(estimate + 1)
        self.levels[estimate].resize(count)
        values: cython.p_double = self.space.values(self.state.data())
        for k in range(count):
            size: cython.double = 3 * log2(1 + fabs(values[k]))
            level: cython.int = 32 * (values[k] < 0) + (
                cython.cast(cython.int, size) if size < 31 else 31
            )
            fresh |= not self.levels[estimate][k] >> level & 1
            self.levels[estimate][k] |= cython.cast(cython.ulonglong, 1) << level
        return fresh

    @cython.cfunc
    def _way(self, node: cython.int, whole: cython.bint) -> vector[cython.int]:
        """The steps to a node. The `whole` way has the prefix, and those with no node yet."""
        way: vector[cython.int]
        k: cython.long
        if whole:
            for k in range(self.steps.size(), self.ends.back(), -1):
                way.push_back(self.steps[k - 1])
        while node >= 0:
            for k in range(self.ends[node + 1], self.ends[node], -1):
                way.push_back(self.steps[k - 1])
            node = self.parents[node]
        reverse(way.begin(), way.end())
        if whole:
            way.insert(way.begin(), self.prefix.begin(), self.prefix.end())
        return way
