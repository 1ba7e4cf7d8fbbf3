"""ABSTRIPS (Sacerdoti, 1974): plan for the most critical conditions, then refine level by level."""

from dataclasses import dataclass, field
from itertools import pairwise

from strips_planner.grounding.ground_task import Kind
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.goal_orderings import goal_orderings
from strips_planner.search.state_space import StateSpace
from strips_planner.search.timeline import Timeline

GAP_BUDGET = 400
"""Evaluations for one gap. More fills harder gaps, and stays longer with a poor skeleton."""
MANY_GOALS = 50
"""With more goals than this and no order among them, one search beats a search for each."""


class RefinementFailed(Exception):
    """The hierarchy found no plan. That never proves that there is none."""


@dataclass(eq=False)
class _Node:
    """A part of the skeleton: a step, a goal to achieve and then protect, or both."""

    goal: int | None = None
    operator: int | None = None
    choices: list[int] = field(default_factory=list)
    """The operators that look the same as `operator` at its level. Lower ones may take any."""
    level: int | None = None
    """The level at which the step entered the plan."""
    after: set["_Node"] = field(default_factory=set)

    def follows(self, other: "_Node") -> bool:
        earlier = [self]
        for node in earlier:
            earlier += node.after.difference(earlier)
        return other in earlier


def abstrips(
    space: StateSpace,
    start: bytes,
    ranks: list[int],
    deadline: Deadline,
) -> tuple[list[int], list[Level]]:
    """A plan's operators, and the plan at each level. `ranks` has each fact's criticality."""
    orderings = goal_orderings(space, deadline)
    if len(orderings) > MANY_GOALS and not any(orderings.values()):
        raise RefinementFailed(f"none of the {len(orderings)} goals has to come before another")
    top = max(ranks)
    highest = max((ranks[goal >> 1] for goal in orderings), default=top)
    levels = sorted({rank for rank in ranks[1:] if rank <= highest} or {top}, reverse=True)
    nodes = {goal: _Node(goal) for goal in orderings}
    for goal, node in nodes.items():
        node.after = {nodes[other] for other in orderings[goal] if goal not in orderings[other]}
    skeleton = list(nodes.values())
    for level in levels:
        details = [fact for fact, rank in enumerate(ranks) if fact and rank < level]
        hidden = {2 * fact + sign for fact in details for sign in (0, 1)}
        skeleton = _Refinement(space, start, level, hidden, deadline).run(skeleton)
    steps = [
        (n.operator, n.level) for n in skeleton if n.operator is not None and n.level is not None
    ]
    begun = [
        step for step in steps if not space.timed or space.ground.role(step[0]).kind <= Kind.START
    ]
    calls = [(space.ground.call(operator), entered) for operator, entered in begun]
    plans = [Level(level, tuple(call for call, at in calls if at >= level)) for level in levels]
    return [operator for operator, _ in steps], plans


class _Refinement:
    """The refinement of one level: the skeleton's nodes, nearest first where their order allows."""

    def __init__(
        self, space: StateSpace, start: bytes, level: int, hidden: set[int], deadline: Deadline
    ) -> None:
        self._space, self._state, self._level = space, start, level
        self._hidden, self._deadline = hidden, deadline
        timeline = (
            Timeline(space, start) if space.timed and not hidden else None
        )  # time is a detail
        self._heuristic = FFHeuristic(space, timeline)
        self._heuristic.hide(hidden)
        self._goals = [goal for goal in space.goal if goal not in hidden]
        self._protected: list[int] = []
        self._done: list[_Node] = []
        self._path: list[int] = []

    def run(self, skeleton: list[_Node]) -> list[_Node]:
        waiting = dict.fromkeys(skeleton)
        repairs = 10 + 2 * len(self._goals)
        while waiting:
            ready = [node for node in waiting if waiting.keys().isdisjoint(node.after)]
            if not ready or not repairs:
                raise RefinementFailed("the goals undo each other in every order tried")
            node, path = self._nearest(ready)
            self._path = path
            state = self._space.after(self._state, path)
            if node.goal is not None and not self._holds(node.goal, state):
                raise RefinementFailed("a step of the skeleton no longer achieves its goal")
            if node.goal is not None and (blocked := self._protect(node.goal, state)):
                first = [n for n in waiting if n.goal in blocked and not n.follows(node)]
                first = first or [self._shut_out(node.goal, blocked, state)]
                node.after.update(first)
                waiting |= dict.fromkeys(first)
                repairs -= 1
            else:
                self._advance(node, path, state)
                del waiting[node]
        closing = [] if self._hidden else self._space.closing
        self._advance(_Node(), self._fill(self._goals + closing, []), self._state)
        return self._skeleton()

    def _holds(self, literal: int | None, state: bytes) -> bool:
        if literal is None:
            return False
        return literal in self._hidden or self._space.is_true(state, literal)

    def _nearest(self, ready: list[_Node]) -> tuple[_Node, list[int]]:
        """The ready node that is soonest done, and the steps that do it."""
        if achieved := next((node for node in ready if self._holds(node.goal, self._state)), None):
            return achieved, []
        targets = {choice: node for node in ready for choice in self._choices(node)}
        if not targets:
            return ready[0], self._fill([goal for goal in [ready[0].goal] if goal is not None], [])
        path = self._fill([], list(targets))
        return targets[self._heuristic.target], [*path, self._heuristic.target]

    def _choices(self, node: _Node) -> list[int]:
        if node.goal is not None and self._space.is_bound(node.goal):
            return []  # no one step achieves it
        if node.choices or node.goal is None:
            return node.choices
        return [unit for unit in self._space.achievers[node.goal] if unit < self._space.operators]

    def _fill(self, goals: list[int], targets: list[int]) -> list[int]:
        """The steps of one gap."""
        self._heuristic.aim(self._protected + goals, targets)
        prefix = (
            [n.operator for n in self._done if n.operator is not None] if self._space.timed else ()
        )
        search = BestFirstSearch(self._heuristic, self._state, self._deadline, prefix)
        path: list[int] | None = search.run(GAP_BUDGET)
        if path is None:
            raise RefinementFailed(f"a gap at criticality {self._level} could not be filled")
        return path

    def _protect(self, goal: int, state: bytes) -> set[int]:
        """Protect a goal, unless that would block another. Then return all that it would block."""
        if goal in self._hidden:
            return set()
        heuristic = self._heuristic
        if not heuristic.protect(goal) or self._hidden or self._relaxed_plan(state) is not None:
            self._protected.append(goal)
            return set()
        blocked: set[int] = heuristic.unreached_literals()
        heuristic.protect(goal, -1)
        return blocked

    def _shut_out(self, goal: int, blocked: set[int], state: bytes) -> _Node:
        """A step to take before a goal, where the goals that it blocks cannot come first."""
        for operator in self._relaxed_plan(state) or ():
            shut_out = not blocked.isdisjoint(self._space.conditions[operator])
            if shut_out and not self._space.destroys(operator, goal):
                return _Node(operator=operator, choices=[operator])
        raise RefinementFailed("an achieved goal stands in the way of another")

    def _relaxed_plan(self, state: bytes) -> list[int] | None:
        if self._heuristic.timeline:
            self._heuristic.timeline.follow(
                [n.operator for n in self._done if n.operator is not None] + self._path
            )
        self._heuristic.aim(self._goals)
        return self._heuristic.relaxed_plan(state)

    def _advance(self, node: _Node, path: list[int], state: bytes) -> None:
        """Add the gap's steps and then the node, which takes the last of them as its own.

        Of the way to a bound only its place is kept: how often to repeat a step hangs on details.
        """
        if self._hidden and node.goal is not None and self._space.is_bound(node.goal):
            path = []
        steps = [_Node(None, step, self._equivalents(step), self._level) for step in path]
        if steps and node.level is not None:
            steps[-1].level = node.level
        last = steps.pop() if steps else _Node()
        node.operator, node.choices, node.level = last.operator, last.choices, last.level
        self._done += [*steps, node]
        self._state = state

    def _visible(self, literals: list[int]) -> set[int]:
        return {literal for literal in literals if literal not in self._hidden}

    def _equivalents(self, operator: int) -> list[int]:
        space = self._space
        shown = self._visible(space.effects[operator]) if self._hidden else None
        if not shown:
            return [operator]
        rivals = min((space.achievers[literal] for literal in sorted(shown)), key=len)
        alike = [unit for unit in rivals if self._visible(space.effects[unit]) == shown]
        return [unit for unit in alike if unit < space.operators]

    def _skeleton(self) -> list[_Node]:
        """The next skeleton: as unordered as the goals while each has one step, else in line."""
        done = [node for node in self._done if node.goal is not None or node.operator is not None]
        if any(node.goal is None for node in done):
            for earlier, later in pairwise(done):
                later.after = {earlier}
        return done
