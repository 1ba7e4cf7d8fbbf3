"""Getting a plan for some parts of the goals: a series of questions to the planner."""

import math
from collections.abc import Generator, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

from strips_planner.execution.belief_state import Fault
from strips_planner.execution.breaks import Break
from strips_planner.execution.context import Context
from strips_planner.execution.events import ResultCode
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.goals import Part
from strips_planner.execution.plan_runner import Base, PlanRunner
from strips_planner.execution.planner_link import Query
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call
from strips_planner.model.plan import PlanResult, Status

type Questions[T] = Generator[Query, PlanResult, T]

LEAD = 1.25
"""How long the next answer is expected to take, as a multiple of the last. More plans from later,
and leaves less to gain; less risks that the world has moved on when the plan arrives."""
_SUBSETS = 24  # tried for the largest that can be reached; more find it oftener, and take longer
_REASONS_NAMED = 3
_CODES = {Status.UNSOLVABLE: ResultCode.UNSOLVABLE, Status.INVALID_INPUT: ResultCode.INVALID_GOAL}


class Answer(NamedTuple):
    """The planner's result for a base."""

    base: Base
    result: PlanResult
    spared: frozenset[str | Call] = frozenset()
    """The performers and patterns that it was asked to do without, though they are allowed."""


class TooLate(Exception):
    """There is a plan, but it could not keep its time bounds behind the steps under way."""


class PlanSearch:
    """A search for a plan that adds the `wanted` parts, or as many as it can, to those covered.

    It first tries to keep every old step, then only those that start before an answer can come.
    Suspects are spared while a plan can do without them. So are busy performers, for new goals.
    """

    def __init__(
        self,
        wanted: list[Part],
        parts: list[Part],
        runner: PlanRunner,
        exclusions: Exclusions,
        context: Context,
    ) -> None:
        self.wanted = wanted
        self.found: Answer | None = None
        self.refusals: dict[Part, Fault] = {}
        self.just_asked = False
        """Whether the last `poll` put a new question."""
        self._parts, self._runner = parts, runner
        self._exclusions, self._context = exclusions, context
        self._answers: dict[tuple[Part, ...], Answer] = {}
        self._questions = self._search()
        self._query: Query | None = None

    def poll(self) -> bool:
        """Whether it is over. Raises `TooLate`, or `Abort` if the planner is lost."""
        self.just_asked = self._query is None
        try:
            self._query = self._query or next(self._questions)
            while result := self._query.poll():
                self._query, self.just_asked = self._questions.send(result), True
        except StopIteration:
            self.just_asked = False
            return True
        return False

    def cancel(self) -> None:
        if self._query:
            self._query.withdraw()

    def _search(self) -> Questions[None]:
        reached = yield from self._most(self.wanted)
        for part in self.wanted:
            if part not in reached:
                alone, together = self._answers.get((part,)), self._answers[tuple(self.wanted)]
                failure = alone if alone and not alone.result.plan else together
                self.refusals[part] = part.refusal or (yield from self._refusal(part, failure))
        self.found = self._answers[tuple(reached)] if reached else None

    def _most(self, parts: Sequence[Part]) -> Questions[Sequence[Part]]:
        """The most of the parts that one plan reaches. Of as many, it prefers the earlier."""
        if (yield from self._solves(parts)):
            return parts
        possible = yield from self._possible(parts)
        sizes = range(len(possible), 0, -1)
        for some in islice(chain.from_iterable(combinations(possible, n) for n in sizes), _SUBSETS):
            if (yield from self._solves(some)):
                return some
        taken: list[Part] = []
        for part in possible:
            if (yield from self._solves([*taken, part])):
                taken.append(part)
        return taken

    def _possible(self, parts: Sequence[Part]) -> Questions[list[Part]]:
        """Of parts that have no plan together, those that have one each, by bisection."""
        possible: list[Part] = []
        for half in (parts[: len(parts) // 2], parts[len(parts) // 2 :]) if parts[1:] else ():
            possible += (
                half if (yield from self._solves(half)) else (yield from self._possible(half))
            )
        return possible

    def _solves(self, parts: Sequence[Part]) -> Questions[bool]:
        if tuple(parts) not in self._answers:
            self._answers[tuple(parts)] = yield from self._sparing(parts)
        return self._answers[tuple(parts)].result.plan is not None

    def _sparing(self, parts: Sequence[Part]) -> Questions[Answer]:
        """The planner does not know who is busy, so a new goal is first offered to the others."""
        suspects, busy = self._exclusions.failures.suspects(), self._runner.busy()
        idle = self._context.dispatcher.watchdogs.keys() - busy - self._context.dispatcher.absent()
        is_new = parts is self.wanted and not any(part.cause or part.refusal for part in parts)
        if is_new and busy and idle - suspects:
            answer = yield from self._ask(parts, suspects | busy, math.inf)
            if answer.result.plan and not self._is_late(answer):
                return answer
        answer = yield from self._plan(parts, suspects)
        if suspects and not answer.result.plan:
            return (yield from self._plan(parts, frozenset()))
        return answer

    def _plan(self, parts: Sequence[Part], spared: frozenset[str | Call]) -> Questions[Answer]:
        link = self._context.link
        answer = yield from self._ask(parts, spared, math.inf)
        late = self._is_late(answer)
        if (late or not answer.result.plan) and self._runner.can_spare(link.latency * LEAD):
            answer = yield from self._ask(parts, spared, link.latency * LEAD)
            late = self._is_late(answer) if answer.result.plan else late
        if late and self._context.dispatcher.awaited():
            raise TooLate
        if late:
            return (yield from self._ask(parts, spared, 0.0, link.latency * LEAD))
        return answer

    def _ask(
        self,
        wanted: Sequence[Part],
        spared: frozenset[str | Call],
        horizon: float,
        lead: float = 0.0,
    ) -> Questions[Answer]:
        parts = [part for part in self._parts if part.covered or part in wanted]
        base = self._runner.base(parts, horizon, lead)
        result = yield self._context.link.ask(base.task, self._exclusions.avoid(spared))
        return Answer(base, result, spared)

    def _is_late(self, answer: Answer) -> bool:
        plan = answer.result.plan
        if plan is None or not plan.is_timed:
            return False
        try:
            self._runner.candidate(answer.base, plan).schedule()
        except (Break, InvalidPlan):
            return True
        return False

    def _refusal(self, part: Part, failure: Answer) -> Questions[Fault]:
        """Why there is no plan. What the planner had to do without is blamed if that is why."""
        result, avoid, cause = failure.result, self._exclusions.avoid(), part.cause
        faults = []
        if avoid and (avoid.calls or avoid.absent or not cause):
            free = yield self._context.link.ask(failure.base.task, None)
            faults = self._exclusions.reasons(s.call for s in free.plan.steps) if free.plan else []
        code = faults[0].code if faults else _CODES.get(result.status, ResultCode.PLANNER_GAVE_UP)
        sentences = [fault.message for fault in faults[:_REASONS_NAMED]]
        if cause and (cause.change or not faults):
            sentences.insert(0, cause.change or str(cause))
        if not faults and (unseen := self._context.beliefs.world.unseen):
            sentences.append(f"'{min(unseen)}' is out of sight")
        detail = f"No other way was found: {result.message}" if sentences else result.message
        return Fault(code, ". ".join([*sentences, detail]))
