"""One level of ABSTRIPS: filling the gaps of a skeleton, with achieved goals protected."""

from array import array
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from strips_planner.grounding.table import Ints
from strips_planner.model.limits import Deadline
from strips_planner.planning.attempts import Working, greedy
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.state_space import StateSpace
from strips_planner.search.timeline import Timeline

GAP_BUDGET = 400
"""Evaluations for one gap. More fills harder gaps, and stays longer with a poor skeleton."""
GAP_WORK = 15_000  # of setting up one search


class RefinementFailed(Exception):
    """The hierarchy found no plan, which proves nothing. `stuck` has the goals to take sooner."""

    def __init__(self, cause: str, stuck: Collection[int] = ()) -> None:
        super().__init__(cause)
        self.stuck = stuck


@dataclass(eq=False, slots=True)
class Node:
    """A part of the skeleton: a step, a goal to achieve and then protect, or both."""

    goal: int | None = None
    operator: int | None = None
    choices: Ints = None
    """The operators that look the same as `operator` at its level. Lower ones may take any."""
    level: int | None = None
    """The level at which the step entered the plan."""
    after: set["Node"] = field(default_factory=set)

    def follows(self, other: "Node") -> bool:
        earlier = [self]
        for node in earlier:
            earlier += node.after.difference(earlier)
        return other in earlier


class Refinement:
    """The refinement of one level: the skeleton's nodes, nearest first where their order allows."""

    def __init__(
        self, space: StateSpace, start: bytes, deadline: Deadline, level: int, hidden: set[int]
    ) -> None:
        self._space = space
        self._state, self._level = start, level
        self._hidden, self._deadline = hidden, deadline
        timed = space.timed and not hidden  # time is a detail
        self._heuristic = FFHeuristic(space, Timeline(space, self._state) if timed else None)
        self._heuristic.hide(hidden)
        self._goals = [goal for goal in space.goal if goal not in hidden]
        self._protected: list[int] = []
        self._done: list[Node] = []
        self._path: list[int] = []
        self._chosen = 0
        """The group of targets that the last search reached."""

    def run(self, skeleton: list[Node]) -> Working[list[Node]]:
        waiting = dict.fromkeys(skeleton)
        repairs = 10 + 2 * len(self._goals)
        while waiting:
            self._deadline.check()
            ready = self._ready(waiting)
            yield (60 + len(waiting) // 4) * len(waiting) + 250 * len(ready)
            if not ready or not repairs:
                raise RefinementFailed("the goals undo each other in every order tried")
            node, path = yield from self._nearest(ready)
            self._path = path
            state = self._space.after(self._state, path)
            if node.goal is not None and not self._holds(node.goal, state):
                raise RefinementFailed("a step of the skeleton no longer achieves its goal")
            if first := self._first(node, state, waiting):
                node.after.update(first)
                waiting |= dict.fromkeys(first)
                repairs -= 1
            else:
                self._advance(node, path, state)
                del waiting[node]
        closing = [] if self._hidden else self._space.closing
        self._advance(Node(), (yield from self._fill(self._goals + closing, [])), self._state)
        return self._skeleton()

    def _ready(self, waiting: dict[Node, None]) -> list[Node]:
        nodes = waiting.keys()
        return [node for node in waiting if not node.after or nodes.isdisjoint(node.after)]

    def _first(self, node: Node, state: bytes, waiting: dict[Node, None]) -> list[Node]:
        """What has to come before a node after all. If nothing does, its goal is now protected."""
        if node.goal is None or not (blocked := self._protect(node.goal, state)):
            return []
        first = [each for each in waiting if each.goal in blocked and not each.follows(node)]
        return first or self._shut_out(node.goal, blocked, state)

    def _holds(self, literal: int, state: bytes) -> bool:
        return literal in self._hidden or self._space.is_true(state, literal)

    def _nearest(self, ready: list[Node]) -> Working[tuple[Node, list[int]]]:
        """The ready node that is soonest done, and the steps that do it."""
        hidden, is_true, state = self._hidden, self._space.is_true, self._state
        for node in ready:
            if (goal := node.goal) is not None and (goal in hidden or is_true(state, goal)):
                return node, []
        targets = [self._choices(node) if node.choices is None else node.choices for node in ready]
        if any(targets):
            path = yield from self._fill([], targets)
            return ready[self._chosen], path
        return ready[0], (
            yield from self._fill([] if ready[0].goal is None else [ready[0].goal], [])
        )

    def _choices(self, node: Node) -> Ints:
        """The steps that achieve a node's goal. No one step achieves a bound."""
        space, goal = self._space, node.goal
        units = [] if goal is None or space.is_bound(goal) else space.achievers[goal]
        node.choices = array("i", units[: bisect_left(units, space.operators)])
        return node.choices

    def _fill(self, goals: list[int], targets: list[Ints]) -> Working[list[int]]:
        """The steps of one gap, which end with one of the targets if there are any."""
        path = yield from self._search(self._heuristic, goals, targets, GAP_BUDGET)
        if path is None:
            raise RefinementFailed(f"a gap at criticality {self._level} could not be filled")
        return path

    def _search(
        self,
        heuristic: FFHeuristic,
        goals: list[int],
        targets: list[Ints],
        budget: int,
        hasty: bool = True,
    ) -> Working[list[int] | None]:
        before = heuristic.work
        heuristic.aim(self._protected + goals, targets)
        yield heuristic.work - before + GAP_WORK + self._space.operators // 4
        path: list[int] | None = []
        if not (self._hidden and heuristic.at_target(self._state)):  # as is usual at the top
            prefix = self._steps() if self._space.timed else ()
            search = BestFirstSearch(heuristic, self._state, self._deadline, prefix, hasty)
            path = yield from greedy(heuristic, search, budget)
        if path is None or not targets:
            return path
        self._chosen = heuristic.group_of(heuristic.target)
        return [*path, heuristic.target]

    def _steps(self) -> list[int]:
        return [node.operator for node in self._done if node.operator is not None]

    def _protect(self, goal: int, state: bytes) -> set[int]:
        """Protect a goal, unless that would block another. Then return all that it would block."""
        if goal in self._hidden:
            return set()
        heuristic = self._heuristic
        if not heuristic.protect(goal) or self._hidden or self._whole().reaches(state):
            self._protected.append(goal)
            return set()
        blocked: set[int] = heuristic.unreached_literals()
        heuristic.protect(goal, -1)
        return blocked

    def _shut_out(self, goal: int, blocked: set[int], state: bytes) -> list[Node]:
        """A step to take before a goal, where the goals that it blocks cannot come first."""
        for operator in self._whole().relaxed_plan(state) or ():
            shut_out = not blocked.isdisjoint(self._space.conditions[operator])
            if shut_out and not self._space.destroys(operator, goal):
                return [Node(operator=operator, choices=array("i", [operator]))]
        raise RefinementFailed("an achieved goal stands in the way of another")

    def _whole(self) -> FFHeuristic:
        """The heuristic, aimed at all the goals from the end of the last gap."""
        if self._heuristic.timeline:
            self._heuristic.timeline.follow(self._steps() + self._path)
        self._heuristic.aim(self._goals)
        return self._heuristic

    def _advance(self, node: Node, path: list[int], state: bytes) -> None:
        """Add the gap's steps and then the node, which takes the last of them as its own.

        Of the way to a bound only its place is kept: how often to repeat a step hangs on details.
        """
        if self._hidden and node.goal is not None and self._space.is_bound(node.goal):
            path = []
        steps = [Node(None, step, self._equivalents(step), self._level) for step in path]
        if steps and node.level is not None:
            steps[-1].level = node.level
        last = steps.pop() if steps else Node()
        node.operator, node.choices, node.level = last.operator, last.choices, last.level
        self._done += [*steps, node]
        self._state = state

    def _visible(self, literals: list[int]) -> set[int]:
        return set(literals) - self._hidden

    def _equivalents(self, operator: int) -> Ints:
        space = self._space
        shown = self._visible(space.effects[operator]) if self._hidden else None
        if not shown:
            return array("i", [operator])
        rivals = min((space.achievers[literal] for literal in sorted(shown)), key=len)
        alike = [unit for unit in rivals if self._visible(space.effects[unit]) == shown]
        return array("i", [unit for unit in alike if unit < space.operators])

    def _skeleton(self) -> list[Node]:
        """The next skeleton: as unordered as the goals while each has one step, else in line."""
        done = [node for node in self._done if node.goal is not None or node.operator is not None]
        if any(node.goal is None for node in done):
            for earlier, later in pairwise(done):
                later.after = {earlier}
        return done
