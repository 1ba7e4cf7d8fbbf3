"""ABSTRIPS (Sacerdoti, 1974): plan for the most critical conditions, then refine level by level."""

from typing import NamedTuple

from strips_planner.grounding.ground_task import Kind
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Level
from strips_planner.planning.attempts import Working
from strips_planner.planning.refinement import Node, Refinement, RefinementFailed
from strips_planner.planning.revision import Lessons, Preparation, Revision
from strips_planner.search.goal_orderings import agenda, goal_orderings
from strips_planner.search.state_space import StateSpace

REVISIONS = 30  # more gets past more wrong goal orders, beside a flat search that it slows
MANY_GOALS = 50
"""With more goals than this and no order among them, one search beats a search for each."""
MAX_PAIRING = 20_000_000
"""The most work that is spent on ordering goals by their mutexes."""


class Refined(NamedTuple):
    """A plan's operators, and the plan at each level."""

    operators: list[int]
    levels: tuple[Level, ...] = ()


class Hierarchy:
    """The ways to a plan by levels. `ranks` has each fact's criticality."""

    def __init__(
        self, space: StateSpace, start: bytes, ranks: list[int], deadline: Deadline
    ) -> None:
        self._space, self._start, self._deadline = space, start, deadline
        self._ranks, self._orderings = ranks, goal_orderings(space, deadline)
        self._lessons = Lessons(space)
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
            skeleton = yield from Refinement(
                self._space, self._start, self._deadline, level, hidden
            ).run(skeleton)
        return self._refined(skeleton, self._levels)

    def revise(self, prepare: Preparation | None = None) -> Working[Refined | None]:
        """Give up the upper steps, and refine the goals alone, in one order after another.

        The goals at which one order sticks come sooner in the next (Joslin and Clements, 1999).
        With `prepare`, which sets up each heuristic, the gaps are searched without lookahead.
        """
        space, level = self._space, self._levels[-1]
        pairing = space.operators * space.width + len(self._orderings) ** 3 // 16
        if not self._lessons.urgency and pairing < MAX_PAIRING:
            for number, layer in enumerate(agenda(space, self._start, self._deadline)):
                self._lessons.urgency.update(dict.fromkeys(layer, -number))
            yield 2 * pairing
        for _ in range(REVISIONS):
            try:
                revision = Revision(self._lessons, self._start, self._deadline, level, prepare)
                return self._refined((yield from revision.run(self._goals())), [level])
            except RefinementFailed as failure:
                if not failure.stuck:
                    break
                self._lessons.urgency.update(failure.stuck)
        return None

    def _goals(self) -> list[Node]:
        orderings = self._orderings
        nodes = {goal: Node(goal) for goal in orderings}
        for goal, node in nodes.items():
            node.after = {nodes[other] for other in orderings[goal] if goal not in orderings[other]}
        return list(nodes.values())

    def _refined(self, skeleton: list[Node], levels: list[int]) -> Refined:
        ground = self._space.ground
        steps = [(n.operator, n.level or 0) for n in skeleton if n.operator is not None]
        begun = [s for s in steps if not ground.timed or ground.role(s[0]).kind <= Kind.START]
        calls = [(ground.call(operator), entered) for operator, entered in begun]
        plans = [Level(n, tuple([call for call, at in calls if at >= n])) for n in levels]
        return Refined([operator for operator, _ in steps], tuple(plans))
