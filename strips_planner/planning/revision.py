"""Refining the goals alone, once a skeleton has failed, and what each such try teaches the next."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable

from strips_planner.grounding.table import Ints
from strips_planner.model.limits import Deadline
from strips_planner.planning.attempts import Working
from strips_planner.planning.refinement import GAP_BUDGET, Node, Refinement, RefinementFailed
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.state_space import StateSpace

REVISED_GAP_BUDGET = 4000
MAX_FATAL = 8  # steps into dead ends that one gap tries before another goal order is

type Preparation = Callable[[FFHeuristic], object]


class Lessons:
    """The `urgency` of each goal, and the operators that are taken only if they must be."""

    def __init__(self, space: StateSpace) -> None:
        self.space = space
        self.urgency = Counter[int]()
        self.suspects: set[int] = set()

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


class Revision(Refinement):
    """A refinement that may undo a goal to reach the next, and that keeps out of dead ends."""

    def __init__(
        self,
        lessons: Lessons,
        start: bytes,
        deadline: Deadline,
        level: int,
        prepare: Preparation | None,
    ) -> None:
        super().__init__(lessons.space, start, deadline, level, set())
        self._lessons, self._hasty = lessons, prepare is None
        self._free = FFHeuristic(self._space)
        self._next: list[int] = []
        self._ban(lessons.suspects)
        if prepare:
            prepare(self._heuristic)
            prepare(self._free)

    def _ready(self, waiting: dict[Node, None]) -> list[Node]:
        ready = super()._ready(waiting) or list(waiting)
        urgency = self._lessons.urgency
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
            self._ban([step, *self._lessons.suspect(step)])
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

    def _shut_out(self, goal: int, blocked: set[int], state: bytes) -> list[Node]:
        self._protected.append(goal)  # with no ban: it may be undone, if it is then redone
        return []
