"""The pursuit of the current goals, with one plan for them all and a result for each."""

import math
from collections.abc import Iterable

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.belief_state import Fault
from strips_planner.execution.breaks import Cause
from strips_planner.execution.context import Context
from strips_planner.execution.events import EventKind, GoalResult, Progress, ResultCode
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.goal_check import unconfirmed
from strips_planner.execution.goals import Goal, Part
from strips_planner.execution.outbox import Abort
from strips_planner.execution.plan_runner import PlanRunner
from strips_planner.execution.premises import unlinked_parts
from strips_planner.execution.previews import Previews
from strips_planner.execution.relevance import Concern, relevant
from strips_planner.execution.replan_policy import ReplanPolicy
from strips_planner.execution.status import StepStatus
from strips_planner.execution.step_starter import Hold
from strips_planner.execution.waiting import FINAL
from strips_planner.model.errors import GaveUp
from strips_planner.model.formulas import all_of
from strips_planner.model.step import Step
from strips_planner.model.world import Preview

_SUCCESS = Fault(ResultCode.SUCCEEDED, "the goal was observed to hold")


class GoalExecutor:
    """The executor of a goal, and of those that join it.

    A goal succeeds once it is seen to hold, and no step that is under way or due would change that.
    One that has no plan waits while the rest goes on, and is aborted when its own work is done.
    """

    def __init__(self, context: Context) -> None:
        self.goals: list[Goal] = []
        """Those that have had no result yet, in order of arrival."""
        self._context = context
        self._parts: list[Part] = []  # of the goals that are being pursued
        self._exclusions = Exclusions(
            context.beliefs, context.dispatcher, context.settings, context.out
        )
        self._runner = PlanRunner(self._parts, self._exclusions, context)
        self._policy = ReplanPolicy(self._parts, self._runner, self._exclusions, context)
        self._previews = Previews(self._exclusions.failures, context)
        self._stopping: dict[Goal, list[Attempt]] = {}
        self._reads: frozenset[str] = frozenset()
        self._plain = True

    @property
    def live(self) -> list[Goal]:
        return [goal for goal in self.goals if not goal.ending]

    @property
    def is_planning(self) -> bool:
        return self._policy.search is not None

    @property
    def watched(self) -> frozenset[str]:
        """The predicates and functions that the goals and their plan read."""
        return self._reads | self._runner.current.reads

    def join(self, goal: Goal) -> None:
        self.goals.append(goal)
        self._parts += goal.parts
        self._goals_changed()

    def progress(self, goal: Goal) -> Progress:
        reports, plan = self._runner.reports, self._runner.current
        running = self._context.dispatcher.running()
        calls = tuple(a.step.call for a in running if a.goal_id == goal.id or not self.goals[1:])
        where = reports.kernel(plan), len(reports.shown.steps)
        waits = [
            each.status() for each in self._context.dispatcher.attempts.values() if each.waiting
        ]
        waits += self._statuses(hold for hold in self._runner.starter.holds.values() if hold.news)
        ahead, replans = reports.ahead(plan), goal.replans
        return Progress(
            goal.id, *where, calls, replans, ahead, goal.waiting, reports.broken, tuple(waits)
        )

    def held_steps(self, paused: bool) -> list[StepStatus]:
        runner, reason = self._runner, "a resume" if paused else "its turn"
        return self._statuses(runner.starter.held(runner.current, reason) if self._parts else [])

    def preview(self) -> Preview:
        return self._previews.of(self._runner.current) if self._parts else Preview()

    def readers(self, names: frozenset[str]) -> list[Goal]:
        """The goals that read one of these names, themselves or by a step that is due for them."""
        runner = self._runner
        due = [
            step for step in runner.current.tracker.due() if runner.current.reads_of(step) & names
        ]
        ids = {runner.reports.owner(runner.current, step.id) for step in due}
        reads = self._context.beliefs.domain.reads
        return [goal for goal in self.live if goal.id in ids or reads(goal.formula) & names]

    def record(self, attempt: Attempt) -> None:
        if attempt in self._runner.attempts:
            self._runner.record(attempt)
            self._policy.record(attempt.step.call, not attempt.failure)

    def postpone(self, seconds: float) -> None:
        """Do not count a pause against the goals that wait for the world."""
        for part in self._parts:
            part.deadline += seconds

    def advance(self, paused: bool = False) -> None:
        """Act on a trustworthy world state. In a pause, only follow the plan and note success."""
        try:
            self._policy.collect()
            while self._parts and not self._decide(paused):
                pass
        except Abort as abort:
            runner = self._runner
            owner = abort.step is not None and runner.reports.owner(runner.current, abort.step)
            self.end(
                [g for g in self.live if g.id == owner] or self.live, Fault(abort.code, str(abort))
            )
        except GaveUp as limit:
            self.end(self.live, Fault(ResultCode.PLANNER_GAVE_UP, str(limit)))

    def end(self, goals: list[Goal], ending: Fault) -> None:
        """End these goals, and stop the steps that serve no other."""
        goals = [goal for goal in goals if not goal.ending]
        if not goals:
            return
        for goal in goals:
            goal.ending, goal.waiting = ending, ""
        self._parts[:] = [part for part in self._parts if not part.goal.ending]
        self._policy.start_afresh()
        if not self._parts or ending is not _SUCCESS:
            self._policy.cancel()  # its answer would bring their steps back
        if not self._parts:
            stopping = list(self._context.dispatcher.attempts.values())
        else:
            cause = None if ending is _SUCCESS else Cause(f"the goal {goals[0].formula} has ended")
            spare, ids = self._runner.release(goals, cause), {goal.id for goal in goals}
            stopping = [attempt for attempt in spare if cause and attempt.goal_id in ids]
        for attempt in stopping:
            attempt.stop(ending.message)
        self._stopping |= dict.fromkeys(goals, stopping)
        self._goals_changed()

    def conclude(self) -> list[GoalResult]:
        """The results of the ending goals whose steps have stopped."""
        dispatcher, results = self._context.dispatcher, []
        if not self._parts and dispatcher.is_preparing():
            return []
        for goal, attempts in list(self._stopping.items()):
            stuck = [each for each in dispatcher.stuck() if each in attempts]
            if not goal.ending or any(each.running and each not in stuck for each in attempts):
                continue
            code, message = goal.ending
            if code is ResultCode.CANCELED and (own := [a for a in stuck if a.goal_id == goal.id]):
                cause = dispatcher.given_up()[own[0].performer]
                code, message = ResultCode.PERFORMER_LOST, f"{message}, but {cause}"
            results.append(goal.result(code, message))
            del self._stopping[goal]
            self.goals.remove(goal)
        return results

    def _statuses(self, holds: Iterable[Hold]) -> list[StepStatus]:
        owner, plan = self._runner.reports.owner, self._runner.current
        return [StepStatus(s.call, who, owner(plan, s.id), False, why) for s, who, why, _ in holds]

    def _goals_changed(self) -> None:
        live, beliefs = self.live, self._context.beliefs
        if live:
            formula = all_of(goal.formula for goal in live)
            self._context.out.goal_id = live[0].id
            self._reads, beliefs.relevant = (
                beliefs.domain.reads(formula),
                relevant(beliefs.domain, formula),
            )
            # A goal of plain literals is the last kernel itself. Any other can hold in other ways.
            self._plain = not unlinked_parts(beliefs.domain, formula)
            self._exclusions.failures.pursue(frozenset(goal.id for goal in live))

    def _decide(self, paused: bool) -> bool:
        """Returns whether the decision is complete, and need not be made again at once."""
        self._runner.review()
        plan = self._runner.current
        doubts = self._note_successes()
        if paused:
            self._runner.starter.holds = {}
        if paused or not self._parts:
            return True
        self._policy.ask()
        for goal in self.live:
            self._note_refusals(goal, doubts.get(goal, ""))
        if self._policy.just_asked or not self._parts:
            self._context.out.soon()
            return True
        self._context.beliefs.watched = self.watched
        if self._runner.current is not plan:
            return False
        return bool(self._context.beliefs.doubt()) or self._runner.dispatch()

    def _note_successes(self) -> dict[Goal, str]:
        """End the goals that are reached. Returns why each of the others that holds may not."""
        runner, live = self._runner, self.live
        busy, due = self._context.dispatcher.awaited(), len(runner.current.tracker)
        if not live[1:] and (busy or (due and self._plain)):
            return {}
        state = self._context.beliefs.state()
        held = [goal for goal in live if state.holds(goal.formula)]
        if not (every := len(held) == len(live) and not busy):
            held = [goal for goal in held if self._is_left_alone(goal)]
            held = held[: len(live) - bool(busy)]  # the last result waits for the last step
        doubts = {goal: self._doubt(goal) for goal in held}
        reached = [goal for goal, doubt in doubts.items() if doubt == ""]
        if every and len(reached) == len(live):
            runner.skip_all()
        self.end(reached, _SUCCESS)
        for goal in live:
            goal.doubted_since = goal.doubted_since if goal in held else math.inf
        return {goal: doubt or "" for goal, doubt in doubts.items()}

    def _is_left_alone(self, goal: Goal) -> bool:
        """Whether no step runs for it, and none would change it: under way, due or unplanned."""
        if any(each.goal_id == goal.id for each in self._context.dispatcher.awaited()):
            return False
        others_open = any(part.open for part in self._parts if part.goal is not goal)
        if others_open and not all(part.covered for part in goal.parts):
            return False
        concern = Concern(self._context.beliefs.state().universe, [goal.formula])
        steps: list[Step] = [each.step for each in self._context.dispatcher.attempts.values()]
        return not any(
            concern.touches([*(fact for fact, _ in step.effects), *(u.term for u in step.updates)])
            for step in steps + self._runner.current.tracker.due()
        )

    def _doubt(self, goal: Goal) -> str | None:
        """What a goal that holds waits to see, or None if that is not worth telling yet."""
        context, out = self._context, self._context.out
        since = max(goal.arrival, out.now.robot - context.settings.max_age)
        doubt = unconfirmed(goal.formula, since, context.beliefs, self._exclusions.in_doubt)
        if doubt is None:
            return ""
        since = goal.doubted_since = min(goal.doubted_since, out.now.robot)
        if doubt.code is not ResultCode.PERCEPTION_LOST or out.reached(
            since + context.settings.patience
        ):
            self.end([goal], doubt)
        return doubt.message if out.reached(since + context.settings.settle_time) else None

    def _note_refusals(self, goal: Goal, doubt: str) -> None:
        """Say what a goal waits for, and abort it when it has waited in vain."""
        waiting, search = self._policy.waiting, self._policy.search
        refused = [part for part in goal.parts if part.refusal]
        pending = [part.refusal for part in refused if part.refusal and not waiting.expired(part)]
        told, unplanned = goal.waiting, any(part.open for part in goal.parts)
        goal.waiting = pending[0].message if pending else doubt or self._policy.put_off * unplanned
        if goal.waiting and goal.waiting != told:
            self._context.out.report(EventKind.WAITING, goal.waiting, goal_id=goal.id)
        if not refused or pending or unplanned or (search and set(refused) & set(search.wanted)):
            return
        fault = refused[0].refusal
        if fault is None or set(refused) & set(waiting.due()):
            return
        if fault.code in FINAL and not goal.order.partial:
            self._runner.abandon(goal)
        if not self._runner.works_for(goal):
            self._abort(goal, fault)

    def _abort(self, goal: Goal, fault: Fault) -> None:
        if goal.order.partial:
            state = self._context.beliefs.state()
            goal.unreached = tuple(str(p.formula) for p in goal.parts if not state.holds(p.formula))
            fault = Fault(fault.code, f"{fault.message}. Not reached: {', '.join(goal.unreached)}")
        self.end([goal], fault)
