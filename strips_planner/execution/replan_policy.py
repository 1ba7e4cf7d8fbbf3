"""When the planner is asked, for which parts of the goals, and what becomes of its answers."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from strips_planner.execution.active_plan import ActivePlan
from strips_planner.execution.belief_state import Fault
from strips_planner.execution.breaks import Break, Cause
from strips_planner.execution.context import Context
from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.given_plans import GIVEN, runnable
from strips_planner.execution.goals import Goal, Part
from strips_planner.execution.outbox import Abort
from strips_planner.execution.plan_runner import Base, PlanRunner
from strips_planner.execution.plan_search import LEAD, Answer, PlanSearch, TooLate
from strips_planner.execution.planner_link import Query
from strips_planner.execution.waiting import Waiting
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call, Literal
from strips_planner.model.plan import PlanResult
from strips_planner.pddl.plan_file import WrittenPlan

_CLEARLY_BETTER = 0.85
"""The share of a repair's time within which a new plan must end to replace it. More gains more
time; less changes fewer steps under the people and the robots that expect them."""
_FLICKER = 0.3  # seconds that a change must last while steps run; more is slower to repair


class _Rival(NamedTuple):
    """The question whether a new plan would be clearly better than the repair that is running."""

    base: Base
    query: Query


class ReplanPolicy:
    """The planning for the current goals, within a budget of replans that bring no progress.

    Progress is a step that succeeds for the first time, a plan with fewer steps left than any
    before it, or a goal that ends.
    """

    def __init__(
        self, parts: list[Part], runner: PlanRunner, exclusions: Exclusions, context: Context
    ) -> None:
        self.waiting = Waiting(parts, runner, exclusions, context)
        self.search: PlanSearch | None = None
        self.just_asked = False
        """Whether this decision has put a question, which may be answered before time moves on."""
        self.put_off = ""
        """What planning waits for, once that is worth telling."""
        self._parts, self._runner = parts, runner
        self._exclusions, self._context = exclusions, context
        self._rival: _Rival | None = None
        self._put_off_since = math.inf
        self._too_late = False
        self._futile, self._fewest = 0, math.inf
        self._done: set[Call] = set()

    def record(self, call: Call, succeeded: bool) -> None:
        """Note a step that has settled."""
        self._too_late = False
        if succeeded and call not in self._done:
            self._done.add(call)
            self._futile = 0

    def start_afresh(self) -> None:
        self._futile, self._fewest, self._done = 0, math.inf, set()

    def cancel(self) -> None:
        """Withdraw any question. A part that still needs an answer is asked for again."""
        if self.search:
            self.search.cancel()
            self.waiting.forget()
        if self._rival:
            self._rival.query.withdraw()
        self.search = self._rival = None

    def collect(self) -> None:
        """Act on the answers that have come."""
        self.just_asked = False
        self._poll_rival()
        self._poll_search()

    def ask(self) -> None:
        """Begin a search, if some part needs one. A new or broken one goes before a refused one."""
        self.put_off = ""
        for part in self._parts:
            if not part.covered and (fault := part.lost_object(self._context.beliefs.world.gone)):
                self.waiting.refuse(part, fault)
        wanted, search = [part for part in self._parts if part.open], self.search
        if search:
            unplanned = [part for part in search.wanted if part in self._parts and not part.covered]
            if any(part.open for part in unplanned) or (unplanned and not wanted):
                return
            self.cancel()
        wanted = wanted or self.waiting.due()
        if not wanted:
            self._put_off_since = math.inf
        elif not self._is_put_off(wanted):
            self._put_off_since = math.inf
            self._begin(wanted)

    def _is_put_off(self, wanted: list[Part]) -> bool:
        """Whether the state to plan from is not known yet, or the break may be a flicker."""
        context, out = self._context, self._context.out
        awaited, settings = context.dispatcher.awaited(), context.settings
        since = self._put_off_since = min(self._put_off_since, out.now.robot)
        unseen = context.beliefs.awaited_objects()
        if unseen and wanted[0].open and not out.reached(since + settings.patience):
            if out.reached(since + settings.settle_time):  # a flicker is not worth telling
                self.put_off = f"'{min(unseen)}' is out of sight"
            return True
        lost = context.dispatcher.absent()
        if context.timetable.overdue or any(a.failure and a.performer not in lost for a in awaited):
            return True
        if not awaited or self._too_late:
            return bool(awaited)
        changed = all(part.cause and part.cause.change and not part.asked for part in wanted)
        return changed and (not out.reached(since + _FLICKER) or self._runner.may_mend())

    def _begin(self, wanted: list[Part]) -> None:
        self.cancel()
        for part in wanted:
            if written := part.goal.given:
                self._take_given(part.goal, written)
                return
        if wanted := self._announced(wanted):
            self.waiting.begin(wanted)
            parts = self._parts, self._runner, self._exclusions, self._context
            self.search = PlanSearch(wanted, *parts)
            self._poll_search()

    def _announced(self, wanted: list[Part]) -> list[Part]:
        """Those of the parts that the budget allows a search for. New ones are reported."""
        news = [part for part in wanted if not part.asked]
        for goal in dict.fromkeys(part.goal for part in news if not part.cause):
            self._context.out.report(EventKind.PLANNING, goal_id=goal.id)
        for part in news:
            part.asked = True
        broken = {part: part.cause for part in news if part.cause}
        if not broken:
            return wanted
        if self._futile < self._context.settings.max_replans:
            self._futile += 1
            self._report_replan(broken, next(iter(broken.values())))
            return wanted
        spent = f"All {self._futile} replans are spent, with no progress in between"
        for part, cause in broken.items():
            self.waiting.refuse(part, Fault(ResultCode.REPLANS_SPENT, f"{cause}. {spent}"))
        return [part for part in wanted if part not in broken]

    def _report_replan(self, parts: Iterable[Part], cause: Cause) -> None:
        goals = list(dict.fromkeys(part.goal for part in parts))
        for goal in goals:
            goal.replans += 1
        fact = cause.false if isinstance(cause.false, Literal) else None
        message = cause.reason if fact else str(cause)
        self._context.out.report(EventKind.REPLANNED, message, fact=fact, goal_id=goals[0].id)

    def _take_given(self, goal: Goal, written: WrittenPlan) -> None:
        goal.given = None
        self._context.out.report(EventKind.PLANNING, goal_id=goal.id)
        base = self._runner.base([p for p in self._parts if p.covered or p.goal is goal], math.inf)
        try:
            result = runnable(base.task, written)
        except InvalidPlan as error:
            for part in goal.parts:
                part.cause = Cause(f"no kernel of the given plan holds: {error}")
        else:
            self._adopt(Answer(base, result))
        self.just_asked = True

    def _poll_search(self) -> None:
        search = self.search
        if search is None:
            return
        try:
            if not search.poll():
                self.just_asked |= search.just_asked
                return
        except TooLate:
            self._too_late = True
            self.waiting.forget()
        except Abort as abort:
            search.refusals = dict.fromkeys(search.wanted, Fault(abort.code, str(abort)))
        self.search = None
        for part, fault in search.refusals.items():
            if not part.covered:
                self.waiting.refuse(part, fault)
        if search.found:
            self._adopt(search.found)

    def _adopt(self, answer: Answer) -> None:
        base, result = answer.base, answer.result
        candidate = self._candidate(base, result)
        if candidate is None:
            self._too_late = True
            self.waiting.forget()
            return
        suspects = self._exclusions.failures.suspects()
        needed = sorted(each for each in suspects - answer.spared if isinstance(each, str))
        if needed and result.strategy != GIVEN:
            parts = [part for part in base.parts if not part.covered] or base.parts
            cause = Cause(f"there is no plan without {', '.join(needed)}")
            self._report_replan(parts, cause)
        doubtful = bool(answer.spared - suspects) or self._waits_for_old_steps(base, candidate)
        self._switch(candidate, base, result)
        if len(candidate.tracker) < self._fewest:
            self._futile = 0 if self._fewest < math.inf else self._futile
            self._fewest = len(candidate.tracker)
        if doubtful and not any(part.goal.order.plan for part in self._parts):
            self._ask_rival(answer.spared & suspects)

    def _candidate(self, base: Base, result: PlanResult) -> ActivePlan | None:
        """The spliced plan, unless its time bounds contradict each other."""
        if result.plan is not None:
            with suppress(InvalidPlan):
                candidate = self._runner.candidate(base, result.plan)
                return candidate if candidate.plan.starts is not None else None
        return None

    def _switch(self, candidate: ActivePlan, base: Base, result: PlanResult) -> None:
        unmoved = self.waiting.refused() and self.waiting.is_unmoved()
        self._runner.adopt(candidate, base.parts, result)
        if unmoved:
            self.waiting.rebase()

    def _waits_for_old_steps(self, base: Base, candidate: ActivePlan) -> bool:
        """Whether a new step follows an old one that is not running, which may be in its way."""
        old = base.plan.places.keys() & {step.id for step in self._runner.current.tracker.due()}
        return any(
            each.earlier.step in old and each.later.step not in base.plan.places
            for each in candidate.plan.constraints
        )

    def _ask_rival(self, spared: frozenset[str | Call]) -> None:
        link = self._context.link
        with suppress(Break):
            self._runner.current.locate()
            if self._runner.can_spare(link.latency * LEAD):
                base = self._runner.base([p for p in self._parts if p.covered], link.latency * LEAD)
                self._rival = _Rival(base, link.ask(base.task, self._exclusions.avoid(spared)))
                self.just_asked = True
                self._poll_rival()

    def _poll_rival(self) -> None:
        rival, runner = self._rival, self._runner
        if rival is None:
            return
        with suppress(Abort, Break):
            if (result := rival.query.poll()) is None:
                return
            candidate = self._candidate(rival.base, result)
            complete = all(part in rival.base.parts for part in self._parts if part.covered)
            if candidate and complete and runner.serves(candidate):
                runner.current.locate()
                if candidate.time_left() < _CLEARLY_BETTER * runner.current.time_left():
                    self._switch(candidate, rival.base, result)
        self._rival = None
