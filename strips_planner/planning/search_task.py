"""A task in the form that search works on, and the way back from operators to a plan."""

from collections.abc import Iterator

from strips_planner.grounding.ground_task import Kind
from strips_planner.grounding.grounder import Grounding
from strips_planner.model.facts import CallFilter
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import Plan
from strips_planner.model.state import State
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.universe import Universe
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.timing import Part, Piece, timed_order
from strips_planner.search.rigor import Rigor
from strips_planner.search.state_space import StateSpace
from strips_planner.search.timeline import Timeline

GRACE = 0.03  # of the time limit, by which ordering a plan that has been found may overrun it
_PARTS = {
    Kind.WHOLE: Part.WHOLE,
    Kind.INSTANT: Part.START,
    Kind.START: Part.START,
    Kind.END: Part.END,
}


class SearchTask:
    """A task with its grounding, its state space without the calls in `avoid`, and its start."""

    def __init__(
        self,
        task: Task,
        grounding: Grounding,
        avoid: CallFilter,
        deadline: Deadline,
        lenient: bool = False,
    ) -> None:
        self.task, self.grounding, self.avoid, self.deadline = task, grounding, avoid, deadline
        deadline.check()
        self.space = StateSpace(
            grounding.ground, grounding.literals(task.goal, deadline), avoid, lenient
        )
        self.start = self.space.state(grounding.start(task), task.values)
        self.grace = deadline.sooner(-GRACE * deadline.seconds)
        self._state = State.of(task, Universe(task, self.grace))

    def timeline(self, rigor: Rigor = Rigor.LOOSE) -> Timeline | None:
        """A new timeline, if the task needs one."""
        return Timeline(self.space, self.start, rigor) if self.space.timed else None

    def order(self, operators: list[int], rigor: Rigor = Rigor.LOOSE) -> Plan:
        """The operators as a partial-order plan. Raises `InvalidPlan`."""
        if self.space.numeric:
            return timed_order(self.task, list(self.pieces(operators, rigor)), self.grace)
        return partial_order(self.task, list(map(self.space.ground.call, operators)), self._state)

    def pieces(
        self, operators: list[int], rigor: Rigor = Rigor.LOOSE
    ) -> Iterator[Piece | TimedLiteral]:
        ground, timeline = self.space.ground, Timeline(self.space, self.start, rigor)
        timeline.follow(operators)
        times = [
            *zip(timeline.times, timeline.lengths, strict=True),
            *[(0.0, None)] * len(operators),
        ]
        for operator, (time, length) in zip(operators, times, strict=False):
            role = ground.role(operator)
            yield role.timed or Piece(ground.call(operator), _PARTS[role.kind], time, length)
