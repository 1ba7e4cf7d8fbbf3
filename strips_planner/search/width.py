# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Best-first width search, BFWS(f5) with width 2 (Lipovetzky and Geffner, 2017).

States are alike if they have as many open goals, and have passed as many facts of the last relaxed
plan. A state is kept only if it has a fact, or else a pair, that none like it has had. Relaxed
plans are made only where a goal is reached, so this crosses plateaus that stop a heuristic search.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libcpp.deque import deque
from cython.cimports.libcpp.vector import vector

from strips_planner.model.limits import MAX_SEARCH_BYTES, Deadline

if TYPE_CHECKING:
    from strips_planner.search.ff_heuristic import FFHeuristic
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.successors import Successors

    Node: Any
else:
    from cython.cimports.strips_planner.search.ff_heuristic import FFHeuristic
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.successors import Successors

    Node = cython.struct(parent=cython.int, step=cython.int, goals=cython.int, passed=cython.int)

MEMORY = cython.declare(cython.long, MAX_SEARCH_BYTES // 8)
LOOK = cython.declare(cython.int, 500_000)  # work between looks for a cancel


@cython.final
@cython.cclass
class _Novelty:
    """For each kind of state and each fact, a row of the facts that have been seen with it.

    Fact 0 has those that have been seen to be false, each of which counts as a pair.
    """

    words: cython.int
    kinds: vector[vector[vector[cython.int]]]
    rows: vector[cython.ulonglong]
    size: cython.long
    work: cython.longlong

    def __init__(self, words: int) -> None:
        self.words = words
        self.rows.resize(words)

    @cython.cfunc
    def rate(self, node: Node, state: cython.p_ulonglong, old: cython.p_ulonglong) -> cython.int:
        """Note a state: 0 if a fact is new, 1 if a pair is, else 2. Those of `old` are known."""
        if node.goals >= cython.cast(cython.int, self.kinds.size()):
            self.kinds.resize(node.goals + 1)
        if node.passed >= cython.cast(cython.int, self.kinds[node.goals].size()):
            self.kinds[node.goals].resize(node.passed + 1)
        if self.kinds[node.goals][node.passed].empty():
            self.kinds[node.goals][node.passed].resize(64 * self.words)
            self.kinds[node.goals][node.passed][0] = self.rows.size()
            self.rows.resize(self.rows.size() + self.words)
            self.size += 264 * self.words
        places: cython.p_int = self.kinds[node.goals][node.passed].data()
        rating: cython.int = 2
        k: cython.int
        for k in range(self.words):
            if ~state[k] & ~self.rows[places[0] + k]:
                self.rows[places[0] + k] |= ~state[k]
                rating = min(rating, 1)
            fresh: cython.ulonglong = state[k] & ~old[k] if old else state[k]
            fact: cython.int = 64 * k
            while fresh:
                if not fresh & 255:
                    fresh, fact = fresh >> 8, fact + 8
                    continue
                if fresh & 1:
                    rating = min(rating, self._note(places, fact, state))
                fresh, fact = fresh >> 1, fact + 1
        return rating

    @cython.cfunc
    def _note(
        self, places: cython.p_int, fact: cython.int, state: cython.p_ulonglong
    ) -> cython.int:
        rating: cython.int = 2
        k: cython.int
        self.work += 4 + self.words // 4
        if not places[fact]:
            rating, places[fact] = 0, self.rows.size()
            self.rows.resize(self.rows.size() + self.words)
            self.size += 8 * self.words
        rows: cython.p_ulonglong = self.rows.data()
        for k in range(self.words):
            fresh: cython.ulonglong = state[k] & ~rows[places[fact] + k]
            other: cython.int = 64 * k
            if fresh:
                rating = min(rating, 1)
                rows[places[fact] + k] |= fresh
                self.work += 6
            while fresh:
                if fresh & 1 and places[other]:
                    rows[places[other] + (fact >> 6)] |= cython.cast(cython.ulonglong, 1) << (
                        fact & 63
                    )
                fresh, other = fresh >> 1, other + 1
        return rating


@cython.final
@cython.cclass
class WidthSearch:
    """One search for what the heuristic is aimed at. It knows nothing of time, and proves nothing.

    Each of `records` is a state, and then the facts of its relaxed plan that it has yet to pass.
    """

    heuristic: FFHeuristic
    space: StateSpace
    successors: Successors
    novelty: _Novelty
    deadline: Deadline
    nodes: vector[Node]
    records: vector[cython.uchar]
    record: vector[cython.uchar]
    child: vector[cython.uchar]
    queues: vector[deque[Node]]
    lowest: cython.size_t
    waiting: cython.long
    work = cython.declare(cython.longlong, visibility="readonly")

    def __init__(
        self, heuristic: FFHeuristic, successors: Successors, start: bytes, deadline: Deadline
    ) -> None:
        self.heuristic, self.space = heuristic, heuristic.space
        self.successors, self.deadline = successors, deadline
        self.novelty = _Novelty(self.space.width // 8)
        self.queues.resize(2 * heuristic.goal.size() + 2)
        self.record = start + bytes(self.space.width)
        self._offer(
            Node(-1, -1, self._open_goals(self.record.data()), 0), self.record.data(), cython.NULL
        )

    @property
    def exhausted(self) -> bool:
        size: cython.long = self.novelty.size + self.records.size() + 16 * self.waiting
        return not self.waiting or size > MEMORY

    def run(self, budget: cython.longlong) -> list[int] | None:
        """Go on to a plan, with the target as its last step, or for so much `work` in all."""
        looked: cython.longlong = -LOOK
        while self.waiting and self.work < budget:
            if self.work >= looked + LOOK:
                looked = self.work
                self.deadline.check()
                if self.exhausted:
                    break
            before: cython.longlong = self.heuristic.work + self.successors.work + self.novelty.work
            found: cython.bint = self._load() and self._expand()
            self.work += self.heuristic.work + self.successors.work + self.novelty.work - before
            if found:
                return self._way()
        return None

    @cython.cfunc
    def _open_goals(self, state: cython.p_uchar) -> cython.int:
        count: cython.int = 0
        literal: cython.int
        for literal in self.heuristic.goal:
            count += literal != self.heuristic.finish and not self.space.holds(state, literal)
        return count

    @cython.cfunc
    def _offer(self, node: Node, state: cython.p_uchar, old: cython.p_uchar) -> cython.void:
        rating: cython.int = self.novelty.rate(
            node, cython.cast(cython.p_ulonglong, state), cython.cast(cython.p_ulonglong, old)
        )
        if rating < 2 or node.parent < 0:
            key: cython.size_t = rating % 2 * self.queues.size() // 2 + node.goals
            self.queues[key].push_back(node)
            self.lowest = min(self.lowest, key)
            self.waiting += 1

    @cython.cfunc
    def _load(self) -> cython.bint:
        """Make the best node the last of `nodes`, and its record `record`. False at a dead end."""
        space: StateSpace = self.space
        n: cython.size_t
        while self.queues[self.lowest].empty():
            self.lowest += 1
        node: Node = self.queues[self.lowest].front()
        self.queues[self.lowest].pop_front()
        self.waiting -= 1
        if node.parent >= 0:
            kept: cython.p_uchar = self.records.data() + node.parent * self.record.size()
            self.record.assign(kept, kept + self.record.size())
            space.apply(self.record.data(), node.step)
        state: cython.p_uchar = self.record.data()
        wanted: cython.p_uchar = state + space.size
        if node.parent < 0 or node.goals < self.nodes[node.parent].goals:
            if self.heuristic.evaluate(state) < 0:
                return False
            self.record.resize(space.size)
            self.record.resize(space.size + space.width)
            for n in range(self.heuristic.plan.size()):
                literal: cython.int = self.heuristic.plan[n] & 0xFFFFFFFF
                if not literal & 1 and literal != self.heuristic.finish:
                    wanted[literal >> 4] |= 1 << (literal >> 1 & 7)
        for n in range(space.width):
            wanted[n] &= ~state[n]
        self.nodes.push_back(node)
        self.records.insert(self.records.end(), self.record.begin(), self.record.end())
        self.work += 40 + space.size // 4
        return True

    @cython.cfunc
    def _expand(self) -> cython.bint:
        """Offer the last node's successors. True if it is a goal, with any target added to it."""
        space: StateSpace = self.space
        parent: Node = self.nodes.back()
        state: cython.p_uchar = self.record.data()
        operator: cython.int
        unit: cython.int
        k: cython.int
        if not parent.goals and not self.heuristic.has_targets:
            return True
        self.successors.find(state)
        each: cython.int = 12 + space.size // 32 + self.heuristic.goal.size() // 4
        each += space.units - space.first_axiom + space.inputs.size()
        for operator in self.successors.applicable:
            node: Node = Node(self.nodes.size() - 1, operator, 0, parent.passed)
            if self.heuristic.is_banned(operator):
                continue
            if not parent.goals and self.heuristic.is_target[operator]:
                self.nodes.push_back(node)
                return True
            self.child.assign(state, state + space.size)
            space.apply(self.child.data(), operator)
            self.work += each + 2 * (
                space.children.starts[operator + 1] - space.children.starts[operator]
            )
            for unit in space.fired:
                for k in range(space.effects.starts[unit], space.effects.starts[unit + 1]):
                    effect: cython.int = space.effects.items[k]
                    node.passed += not effect & 1 and space.holds(state + space.size, effect)
            node.goals = self._open_goals(self.child.data())
            node.passed *= node.goals >= parent.goals
            alike: cython.bint = node.goals == parent.goals and node.passed == parent.passed
            if not self.child[0] & 1:
                self._offer(node, self.child.data(), state if alike else cython.NULL)
        return False

    @cython.cfunc
    def _way(self) -> list[int]:
        way = []
        node: Node = self.nodes.back()
        while node.parent >= 0:
            way.append(node.step)
            node = self.nodes[node.parent]
        return way[::-1]
