# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Action elimination and plan neighbourhood search (Nakhost and Müller, 2010).

Here a shortcut need not rejoin the plan's states. It may end wherever a later kernel holds.
"""

from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libcpp.queue import priority_queue
from cython.cimports.libcpp.utility import pair
from cython.cimports.libcpp.vector import vector

from strips_planner.model.limits import Deadline

if TYPE_CHECKING:
    from strips_planner.search.state_space import StateSpace
    from strips_planner.search.successors import Successors

    Node: Any
else:
    from cython.cimports.strips_planner.search.state_space import StateSpace
    from cython.cimports.strips_planner.search.successors import Successors

    Node = cython.struct(parent=cython.int, step=cython.int)

FIRST_REACH = cython.declare(cython.int, 30)  # states about each of the plan's, in the first pass
MAX_REACH = cython.declare(
    cython.int, 30_000
)  # more finds longer shortcuts, and sees a cancel later
HORIZON = cython.declare(cython.int, 100)  # steps that one shortcut may replace
TINY = cython.declare(cython.double, 1e-9)
STEP = cython.declare(cython.double, 1e-4)  # so that a step that is free is still better left out


@cython.final
@cython.cclass
class Shortcuts:
    """Passes over a plan that lower the sum of its steps' `amounts`, each with a wider reach."""

    space: StateSpace
    successors: Successors
    start: vector[cython.uchar]
    amounts: vector[cython.double]
    best = cython.declare(vector[cython.int], visibility="readonly")
    trial: vector[cython.int]
    state: vector[cython.uchar]
    here: vector[cython.uchar]
    kernels: vector[vector[cython.int]]
    """For each of the next places, the literals that it needs and that are false `here`."""
    savings: vector[cython.double]
    nodes: vector[Node]
    place: cython.size_t
    reach: cython.int
    gained: cython.bint
    effort: cython.longlong
    step_work: cython.int

    def __init__(self, successors: Successors, start: bytes, amounts: cython.double[::1]) -> None:
        operator: cython.int
        self.space, self.successors, self.start = successors.space, successors, start
        for operator in range(self.space.operators):
            self.amounts.push_back(amounts[operator] + STEP)
        self.step_work = 12 + self.space.units - self.space.first_axiom + self.space.inputs.size()
        self.step_work += 2 * (self.space.first_axiom // max(1, self.space.operators))

    @property
    def work(self) -> int:
        return self.effort * 2 // 3

    def offer(self, plan: list[int]) -> None:
        """Begin again with a plan."""
        self.best, self.place, self.reach, self.gained, self.here = plan, 0, 0, False, self.start

    def run(self, work: cython.longlong, deadline: Deadline) -> None:
        limit: cython.longlong = self.effort + work * 3 // 2
        while self.effort < limit and not self.best.empty() and not deadline.passed():
            if self.place >= self.best.size():
                if not self.gained:
                    self.reach = min(max(FIRST_REACH, 4 * self.reach), MAX_REACH)
                self.place, self.gained, self.here = 0, False, self.start
            self.trial.clear()
            if self._splice(self.place + 1) or (self.reach and self._search()):
                self.gained = True
            else:
                self.space.apply(self.here.data(), self.best[self.place])
                self.place += 1

    @cython.cfunc
    def _splice(self, end: cython.size_t) -> cython.bint:
        """Try `trial` for the steps up to `end`, with those of the rest that then still apply."""
        n: cython.size_t
        gain: cython.double = 0
        operator: cython.int
        self.state = self.here
        for operator in self.trial:
            self.space.apply(self.state.data(), operator)
            gain -= self.amounts[operator]
        for n in range(self.place, self.best.size()):
            if n >= end and self.space.meets(self.state.data(), self.best[n]):
                self.space.apply(self.state.data(), self.best[n])
                self.trial.push_back(self.best[n])
            else:
                gain += self.amounts[self.best[n]]
        self.effort += 100 + self.step_work * self.trial.size()
        if gain < TINY or not self.space.reaches_goal(self.state.data()):
            return False
        self.best.resize(self.place)
        self.best.insert(self.best.end(), self.trial.begin(), self.trial.end())
        return True

    @cython.cfunc
    def _search(self) -> cython.bint:
        """Uniform-cost search from `here`, for the kernel that saves most."""
        space: StateSpace = self.space
        operator: cython.int
        k: cython.int
        self._find_kernels()
        here: bytes = cython.cast(cython.p_char, self.here.data())[: space.size]
        states, seen = [here], {here[: space.key]: 0.0}
        queue: priority_queue[pair[cython.double, cython.int]]
        queue.push(pair[cython.double, cython.int](0, 0))
        most: cython.double = TINY
        found: Node = Node(-1, -1)
        self.nodes.assign(1, found)
        before: cython.longlong = self.successors.work
        while not queue.empty() and len(states) < self.reach:
            cost: cython.double = -queue.top().first
            node: cython.int = -queue.top().second
            queue.pop()
            bits: cython.p_uchar = cython.cast(bytes, states[node])
            self.successors.find(bits)
            for operator in self.successors.applicable:
                further: cython.double = cost + self.amounts[operator]
                if further + most >= self.savings.back():
                    continue
                self.state.assign(bits, bits + space.size)
                space.apply(self.state.data(), operator)
                state: bytes = cython.cast(cython.p_char, self.state.data())[: space.size]
                key: bytes = state if space.key == space.size else state[: space.key]
                self.effort += 30 + self.step_work + space.size // 4
                if self.state[0] & 1 or further + TINY > seen.get(key, 1e300):
                    continue
                seen[key] = further
                queue.push(pair[cython.double, cython.int](-further, -len(states)))
                states.append(state)
                self.nodes.push_back(Node(node, operator))
                for k in range(self.kernels.size() - 1, -1, -1):
                    if self.savings[k] - further <= most:
                        break
                    if self._holds(k):
                        most, found = self.savings[k] - further, Node(len(states) - 1, k)
                self.effort += 40 + self.kernels.size()
        self.effort += self.successors.work - before
        self.trial.clear()
        node = found.parent
        while node > 0:
            self.trial.insert(self.trial.begin(), self.nodes[node].step)
            node = self.nodes[node].parent
        return found.parent > 0 and self._splice(self.place + found.step + 1)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _holds(self, kernel: cython.int) -> cython.bint:
        n: cython.size_t
        for n in range(self.kernels[kernel].size()):
            if not self.space.holds(self.state.data(), self.kernels[kernel][n]):
                return False
        return True

    @cython.cfunc
    def _find_kernels(self) -> cython.void:
        """Fill `kernels`, with what is false `here` first, and what reaching each would save."""
        steps: list[int] = self.best
        count: cython.int = min(HORIZON, self.best.size() - self.place)
        kernel: vector[cython.int] = list(set(self.space.kernel(steps[self.place + count :])))
        literal: cython.int
        k: cython.int
        n: cython.int
        self.kernels.resize(count)
        self.savings.resize(count)
        for k in range(count - 1, -1, -1):
            self.kernels[k].clear()
            for n in range(2):
                for literal in kernel:
                    if self.space.holds(self.here.data(), literal) == n:
                        self.kernels[k].push_back(literal)
            operator: cython.int = self.best[self.place + k]
            kernel.clear()
            for literal in self.kernels[k]:
                if not self.space.effects.has(operator, literal) and not self.space.conditions.has(
                    operator, literal
                ):
                    kernel.push_back(literal)
            for n in range(
                self.space.conditions.starts[operator], self.space.conditions.starts[operator + 1]
            ):
                kernel.push_back(self.space.conditions.items[n])
            self.effort += 10 + 5 * kernel.size()
        for k in range(count):
            self.savings[k] = self.amounts[self.best[self.place + k]] + (
                self.savings[k - 1] if k else 0
            )
        self.effort += 30 * self.best.size()
