"""Flat search, and the proofs that no sequence of its operators is a plan."""

from contextlib import suppress

from strips_planner.grounding.ground_task import ALWAYS, NEVER
from strips_planner.model.errors import GaveUp, InvalidPlan, Unsolvable
from strips_planner.model.facts import Call, show
from strips_planner.model.formulas import Condition
from strips_planner.planning.attempts import Working, turn
from strips_planner.planning.diagnosis import Diagnosis
from strips_planner.planning.search_task import SearchTask
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.goal_orderings import conflict
from strips_planner.search.rigor import Rigor
from strips_planner.search.state_space import StateSpace

PATIENCE = 2000
"""Evaluations after which a look for goals that exclude each other is worth its time."""


class FlatSearch:
    """One search for the whole goal. In time, it passes over what DCOMP then finds not to fit."""

    def __init__(self, problem: SearchTask, rigor: Rigor = Rigor.LOOSE) -> None:
        self._problem, self._rigor = problem, rigor
        self._heuristic = FFHeuristic(problem.space, problem.timeline(rigor))
        self._search = BestFirstSearch(self._heuristic, problem.start, problem.deadline)
        self._passed_over = self._suspicious = False

    @property
    def is_doubtful(self) -> bool:
        timeline = self._heuristic.timeline
        return self._passed_over or bool(timeline and timeline.doubtful)

    @property
    def evaluations(self) -> int:
        return int(self._search.evaluations)

    @property
    def work(self) -> int:
        """The effort so far, in a timeline's units."""
        timeline = self._heuristic.timeline
        return int(timeline.work if timeline else 0) + self.evaluations * (
            500 + 4 * self._problem.space.units
        )

    def run(self, budget: int = 1 << 62) -> list[int]:
        """The operators of a plan, or else `Unsolvable` or `GaveUp`."""
        if (plan := self.advance(budget)) is None:
            raise GaveUp(f"no plan within {budget} evaluations")
        return plan

    def turns(self) -> Working[list[int]]:
        """`run`, a little at a time."""
        while True:
            before = self._heuristic.work + self._search.walked
            if (plan := self.advance(self.evaluations + turn(self._heuristic))) is not None:
                return plan
            yield self._heuristic.work + self._search.walked - before

    def advance(self, budget: int) -> list[int] | None:
        """`run`, but with None after so many evaluations in all. It can go on from there."""
        problem, space, search = self._problem, self._problem.space, self._search
        if not self._suspicious:
            opposed = {goal ^ 1 for goal in space.goal if goal not in (ALWAYS, NEVER)}
            _refuse(space, [goal for goal in space.goal if goal in opposed])
            if (plan := self._next(min(budget, PATIENCE))) is not None:
                return plan
            if search.evaluations == 1 and self._relaxed_plan() is None:
                raise Unsolvable("" if problem.grounding.partial else self._diagnosis())
            if search.evaluations < PATIENCE and not search.exhausted:
                return None
            self._suspicious = True
            _refuse(space, conflict(space, problem.start, problem.deadline))
        if (plan := self._next(budget)) is not None or not search.exhausted:
            return plan
        when = " in time" if space.timed else ""
        cause = f"no state that can be reached{when} satisfies the goal {problem.task.goal}"
        raise Unsolvable("; ".join([cause, *self._numeric_causes()]))

    def _next(self, budget: int) -> list[int] | None:
        strict = self._problem.space.timed and not self._problem.space.lenient
        while (plan := self._search.run(budget)) is not None and strict:
            with suppress(InvalidPlan):
                self._problem.order(plan, self._rigor)
                break
            self._passed_over = True
        return plan

    def _relaxed_plan(self) -> list[int] | None:
        if timeline := self._heuristic.timeline:
            timeline.follow([])
        return self._heuristic.relaxed_plan(self._problem.start)

    def _diagnosis(self) -> str:
        problem, ground = self._problem, self._problem.space.ground
        blocked = self._heuristic.unreached_literals() | {NEVER}
        deadlines = self._heuristic.deadlines
        late = {ground.call(operator) for operator in (deadlines.late if deadlines else ())}

        def reachable(condition: Condition) -> bool:
            return blocked.isdisjoint(problem.grounding.literals(condition, problem.deadline))

        def is_late(call: Call) -> bool:
            return call in late

        return Diagnosis(
            problem.task, problem.deadline, reachable, problem.avoid, is_late
        ).explain()

    def _numeric_causes(self) -> list[str]:
        problem, causes = self._problem, []
        if problem.space.numeric and self._relaxed_plan() is not None:
            short = [problem.space.ground.facts[n >> 1] for n in self._heuristic.shortages.short_of]
            causes += [f"{show(term)} allows too few steps" for term in short[:3]]
        if self._search.broken is not None:
            try:
                problem.order(self._search.broken, self._rigor)
            except InvalidPlan as error:
                causes.append(f"some steps cannot be taken, as in {error}")
        return causes


def _refuse(space: StateSpace, conflicting: list[int]) -> None:
    if goals := [str(space.ground.decode(goal)) for goal in conflicting]:
        many = f"the goals {', '.join(goals[:-1])} and {goals[-1]} cannot hold together"
        raise Unsolvable(many if goals[1:] else f"the goal {goals[0]} can never hold")
