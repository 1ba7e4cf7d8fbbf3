"""ABSTRIPS (Sacerdoti, 1974): plan for the most critical conditions, then refine level by level."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from strips_planner.grounding.ground_task import Kind
from strips_planner.grounding.table import Ints
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level
from strips_planner.planning.attempts import Working, greedy
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.goal_orderings import agenda, goal_orderings
from strips_planner.search.state_space import StateSpace
from strips_planner.search.timeline import Timeline

GAP_BUDGET = 400
"""Evaluations for one gap. More fills harder gaps, and stays longer with a poor skeleton."""
REVISED_GAP_BUDGET = 4000
REVISIONS = 30  # more gets past more wrong goal orders, beside a flat search that it slows
MAX_FATAL = 8  # steps into dead ends that one gap tries before another goal order is
GAP_WORK = 15_000  # of setting up one search
MANY_GOALS = 50
"""With more goals than this and no order among them, one search beats a search for each."""
MAX_PAIRING = 20_000_000
"""The most operators times bytes of a state for which goals are ordered by their mutexes."""

type Preparation = Callable[[FFHeuristic], object]


class RefinementFailed(Exception):
    """The hierarchy found no plan, which proves nothing. `stuck` has the goals to take sooner."""

    def __init__(self, cause: str, stuck: Collection[int] = ()) -> None:
        super().__init__(cause)
        self.stuck = stuck


class Refined(NamedTuple):
    """A plan's operators, and the plan at each level."""

    operators: list[int]
    levels: tuple[Level, ...] = ()


@dataclass(eq=False, slots=True)
class _Node:
    """A part of the skeleton: a step, a goal to achieve and then protect, or both."""

    goal: int | None = None
    operator: int | None = None
    choices: Ints = None
    """The operators that look the same as `operator` at its level. Lower ones may take any."""
    level: int | None = None
    """The level at which the step entered the plan."""
    after: set["_Node"] = field(default_factory=set)

    def follows(self, other: "_Node") -> bool:
        earlier = [self]
        for node in earlier:
            earlier += node.after.difference(earlier)
        return other in earlier


class Hierarchy:
    """The ways to a plan by levels. `ranks` has each fact's criticality."""

    def __init__(
        self, space: StateSpace, start: bytes, ranks: list[int], deadline: Deadline
    ) -> None:
        self.space, self.start, self.deadline = space, start, deadline
        self._ranks, self._orderings = ranks, goal_orderings(space, deadline)
        self.urgency = Counter[int]()
        self.suspects: set[int] = set()
        """Operators that a revision takes only if it must."""
        top = max(ranks)
        highest = max((ranks[goal >> 1] for goal in self._orderings), default=top)
        self._levels = sorted({n for n in set(ranks[1:]) if n <= highest} or {top}, reverse=True)

    @property
    def is_flat(self) -> bool:
        """Whether there are many goals, and none has to come before another."""
        return len(self._orderings) > MANY_GOALS and not any(self._orderings.values())

    def refine(self) -> Working[Refined]:
        """Each level in turn, with no going back. Raises `RefinementFailed`."""
        skeleton = self._goals()
        for level in self._levels:
            details = [fact for fact, rank in enumerate(self._ranks) if fact and rank < level]
            hidden = {2 * fact for fact in details} | {2 * fact + 1 for fact in details}
            skeleton = yield from _Refinement(self, level, hidden).run(skeleton)
        return self._refined(skeleton, self._levels)

    def revise(self, prepare: Preparation | None = None) -> Working[Refined | None]:
        """Give up the upper steps, and refine the goals alone, in one order after another.

        The goals at which one order sticks come sooner in the next (Joslin and Clements, 1999).
        With `prepare`, which sets up each heuristic, the gaps are searched without lookahead.
        """
        space, level = self.space, self._levels[-1]
        if not self.urgency and (pairing := space.operators * space.width) < MAX_PAIRING:
            for number, layer in enumerate(agenda(space, self.start, self.deadline)):
                self.urgency.update(dict.fromkeys(layer, -number))
            yield 2 * pairing
        for _ in range(REVISIONS):
            try:
                revision = _Revision(self, level, prepare)
                return self._refined((yield from revision.run(self._goals())), [level])
            except RefinementFailed as failure:
                if not failure.stuck:
                    break
                self.urgency.update(failure.stuck)
        return None

    def suspect(self, fatal: int) -> set[int]:
        """The new suspects, if a fatal step names one object twice: all that do so likewise."""
        calls = self.space.ground.calls
        action, *args = calls[fatal]
        twice = [(args.index(arg) + 1, k + 1) for k, arg in enumerate(args) if arg in args[:k]]
        rows = enumerate(map(calls.__getitem__, range(len(calls) if twice else 0)))
        alike = {n for n, row in rows if row[0] == action and row[twice[0][0]] == row[twice[0][1]]}
        alike -= self.suspects
        self.suspects |= alike
        return alike

    def _goals(self) -> list[_Node]:
        orderings = self._orderings
        nodes = {goal: _Node(goal) for goal in orderings}
        for goal, node in nodes.items():
            node.after = {nodes[other] for other in orderings[goal] if goal not in orderings[other]}
        return list(nodes.values())

    def _refined(self, skeleton: list[_Node], levels: list[int]) -> Refined:
        ground = self.space.ground
        steps = [(n.operator, n.level or 0) for n in skeleton if n.operator is not None]
        begun = [s for s in steps if not ground.timed or ground.role(s[0]).kind <= Kind.START]
        calls = [(ground.call(operator), entered) for operator, entered in begun]
        plans = [Level(n, tuple([call for call, at in calls if at >= n])) for n in levels]
        return Refined([operator for operator, _ in steps], tuple(plans))


class _Refinement:
    """The refinement of one level: the skeleton's nodes, nearest first where their order allows."""

    def __init__(self, hierarchy: Hierarchy, level: int, hidden: set[int]) -> None:
        space = self._space = hierarchy.space
        self._state, self._level = hierarchy.start, level
        self._hidden, self._deadline = hidden, hierarchy.deadline
        timed = space.timed and not hidden  # time is a detail
        self._heuristic = FFHeuristic(space, Timeline(space, self._state) if timed else None)
        self._heuristic.hide(hidden)
        self._goals = [goal for goal in space.goal if goal not in hidden]
        self._protected: list[int] = []
        self._done: list[_Node] = []
        self._path: list[int] = []
        self._chosen = 0
        """The group of targets that the last search reached."""

    def run(self, skeleton: list[_Node]) -> Working[list[_Node]]:
        waiting = dict.fromkeys(skeleton)
        repairs = 10 + 2 * len(self._goals)
        while waiting:
            self._deadline.check()
            ready = self._ready(waiting)
            yield 60 * len(waiting) + 250 * len(ready)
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
        self._advance(_Node(), (yield from self._fill(self._goals + closing, [])), self._state)
        return self._skeleton()

    def _ready(self, waiting: dict[_Node, None]) -> list[_Node]:
        nodes = waiting.keys()
        return [node for node in waiting if not node.after or nodes.isdisjoint(node.after)]

    def _first(self, node: _Node, state: bytes, waiting: dict[_Node, None]) -> list[_Node]:
        """What has to come before a node after all. If nothing does, its goal is now protected."""
        if node.goal is None or not (blocked := self._protect(node.goal, state)):
            return []
        first = [each for each in waiting if each.goal in blocked and not each.follows(node)]
        return first or self._shut_out(node.goal, blocked, state)

    def _holds(self, literal: int, state: bytes) -> bool:
        return literal in self._hidden or self._space.is_true(state, literal)

    def _nearest(self, ready: list[_Node]) -> Working[tuple[_Node, list[int]]]:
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

    def _choices(self, node: _Node) -> Ints:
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

    def _shut_out(self, goal: int, blocked: set[int], state: bytes) -> list[_Node]:
        """A step to take before a goal, where the goals that it blocks cannot come first."""
        for operator in self._whole().relaxed_plan(state) or ():
            shut_out = not blocked.isdisjoint(self._space.conditions[operator])
            if shut_out and not self._space.destroys(operator, goal):
                return [_Node(operator=operator, choices=array("i", [operator]))]
        raise RefinementFailed("an achieved goal stands in the way of another")

    def _whole(self) -> FFHeuristic:
        """The heuristic, aimed at all the goals from the end of the last gap."""
        if self._heuristic.timeline:
            self._heuristic.timeline.follow(self._steps() + self._path)
        self._heuristic.aim(self._goals)
        return self._heuristic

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
        return set(literals) - self._hidden

    def _equivalents(self, operator: int) -> Ints:
        space = self._space
        shown = self._visible(space.effects[operator]) if self._hidden else None
        if not shown:
            return array("i", [operator])
        rivals = min((space.achievers[literal] for literal in sorted(shown)), key=len)
        alike = [unit for unit in rivals if self._visible(space.effects[unit]) == shown]
        return array("i", [unit for unit in alike if unit < space.operators])

    def _skeleton(self) -> list[_Node]:
        """The next skeleton: as unordered as the goals while each has one step, else in line."""
        done = [node for node in self._done if node.goal is not None or node.operator is not None]
        if any(node.goal is None for node in done):
            for earlier, later in pairwise(done):
                later.after = {earlier}
        return done


class _Revision(_Refinement):
    """A refinement that may undo a goal to reach the next, and that keeps out of dead ends."""

    def __init__(self, hierarchy: Hierarchy, level: int, prepare: Preparation | None) -> None:
        super().__init__(hierarchy, level, set())
        self._hierarchy, self._hasty = hierarchy, prepare is None
        self._free = FFHeuristic(self._space)
        self._next: list[int] = []
        self._ban(hierarchy.suspects)
        if prepare:
            prepare(self._heuristic)
            prepare(self._free)

    def _ready(self, waiting: dict[_Node, None]) -> list[_Node]:
        ready = super()._ready(waiting) or list(waiting)
        urgency = self._hierarchy.urgency
        most = max([urgency[node.goal or 0] for node in ready])
        ready = [node for node in ready if urgency[node.goal or 0] == most]
        self._next = [node.goal for node in ready if node.goal is not None]
        return ready

    def _fill(self, goals: list[int], targets: list[Ints]) -> Working[list[int]]:
        """Try the gap with the protected goals and the fatal steps banned, and then with no ban."""
        stuck = self._next if self._protected else []
        for _ in range(MAX_FATAL):
            path = yield from self._search(self._heuristic, goals, targets, GAP_BUDGET, self._hasty)
            if free := path is None:
                budget = REVISED_GAP_BUDGET
                path = yield from self._search(self._free, goals, targets, budget, self._hasty)
            if path is None:
                break
            before = self._free.work
            step, stuck = self._fatal_step(path)
            yield self._free.work - before
            if step is None:
                return path
            if free:
                break
            self._ban([step, *self._hierarchy.suspect(step)])
        raise RefinementFailed("a gap could not be filled", stuck)

    def _ban(self, operators: Iterable[int]) -> None:
        for operator in operators:
            self._heuristic.ban(operator, 1)

    def _fatal_step(self, path: list[int]) -> tuple[int | None, list[int]]:
        """The first step, if any, that puts goals out of reach for good, and those goals."""

        def is_lost(count: int) -> bool:
            return not self._free.reaches(self._space.after(self._state, path[:count]))

        self._free.aim(self._goals)
        if not path or not is_lost(len(path)):
            return None, []
        lost = sorted(self._free.unreached_literals().intersection(self._goals))
        return path[bisect_left(range(1, len(path)), True, key=is_lost)], lost

    def _shut_out(self, goal: int, blocked: set[int], state: bytes) -> list[_Node]:
        self._protected.append(goal)  # with no ban: it may be undone, if it is then redone
        return []
