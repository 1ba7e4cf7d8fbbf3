"""Running the current plan: keeping what still serves when it breaks, and splicing repairs in."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from strips_planner.execution.active_plan import ActivePlan
from strips_planner.execution.attempt import Assignment, Attempt
from strips_planner.execution.breaks import Break, Cause
from strips_planner.execution.context import Context
from strips_planner.execution.events import EventKind
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.goals import Goal, Part
from strips_planner.execution.plan_reports import PlanReports
from strips_planner.execution.premises import Premises
from strips_planner.execution.relevance import Concern, irreplaceable, terms
from strips_planner.execution.splice import (
    NO_PLAN,
    followers,
    forerunners,
    renumbered,
    restricted,
    shifted,
    spliced,
    suppliers,
)
from strips_planner.execution.step_starter import StepStarter
from strips_planner.model.facts import Call
from strips_planner.model.formulas import TRUE, Condition, all_of
from strips_planner.model.plan import GOAL, Plan, PlanResult
from strips_planner.model.step import Step
from strips_planner.model.task import Task


class Base(NamedTuple):
    """The old steps that a new plan is to follow, and the task that they leave."""

    plan: Plan
    task: Task
    origin: float
    """The robot time from which the times of those steps count."""
    begins: float
    """That from which the task's do."""
    parts: list[Part]
    """Those that the task's goal has."""
    premises: Premises


class PlanRunner:
    """The plan for `parts`. It is always valid, though it may not cover them all.

    When it breaks, it is narrowed to the steps that the break does not touch, and those go on. The
    whole plan is kept in suspense, and is taken up again if it comes to hold before a repair does.
    """

    def __init__(self, parts: list[Part], exclusions: Exclusions, context: Context) -> None:
        self.attempts: set[Attempt] = set()
        self.starter = StepStarter(exclusions, context)
        self._parts, self._exclusions, self._context = parts, exclusions, context
        self._ids = count()
        self._irreplaceable = irreplaceable(context.beliefs.domain)
        nothing = Premises(context.beliefs.state().universe, (), TRUE)
        self.current = ActivePlan(NO_PLAN, 0.0, nothing, (), self.attempts, context)
        self.reports = PlanReports(parts, context)
        self._touched: set[str] = set()  # the objects of the steps and the goals that were lost
        self._failed: dict[Call, Attempt] = {}  # the latest try at a call, until the next
        self._suspended: tuple[ActivePlan, list[Part]] | None = None

    def record(self, attempt: Attempt) -> None:
        """Note an attempt that has settled."""
        self.attempts.remove(attempt)
        self._exclusions.failures.record(attempt)
        if attempt.failure:
            self._failed[attempt.step.call] = attempt
        for plan in self._plans_with(attempt.step.id):
            plan.tracker.end(attempt.step, bool(attempt.failure))

    def review(self) -> None:
        """Find where the world stands, and give up as much of the plan as no longer serves."""
        if self._suspended and not self._break_in(self._suspended[0], quietly=True):
            (self.current, parts), self._suspended = self._suspended, None
            if any(part.asked for part in parts):
                self._context.out.report(EventKind.RECOVERED, "a kernel of the plan holds again")
            for part in parts:
                part.cover()
            self.reports.broken = None
        while found := self._break_in(self.current) or self._shortfall():
            self._salvage(found)

    def may_mend(self) -> bool:
        """Whether the broken plan would hold again if the steps under way were to fail."""
        state = self._context.beliefs.state()
        return self._suspended is not None and self._suspended[0].tracker.would_hold(state)

    def dispatch(self) -> bool:
        """Start what is ready. Returns whether that found the plan sound."""
        told = self.starter.holds
        try:
            self.starter.dispatch(self.current, self._start, self._may_foil_repair)
        except Break as found:
            self._salvage(found)
            return False
        for number, hold in self.starter.holds.items():
            if hold.news and not (number in told and told[number].news):
                self.reports.wait(self.current, hold.step, hold.reason)
        return True

    def release(self, goals: Iterable[Goal], cause: Cause | None) -> list[Attempt]:
        """Give up the work for goals that are no longer among the parts.

        With a `cause`, they are not to be reached, even on the way to others. Returns the attempts
        that are of no more use.
        """
        plan, universe = self.current.plan, self._context.beliefs.state().universe
        wanted = Concern(universe, [part.formula for part in self._parts])
        theirs = Concern(universe, [goal.formula for goal in goals] if cause else [])
        ends = [(supplier, each) for supplier, each, to in plan.links if to == GOAL]
        lost = {a for a, each in ends if theirs(each)} - {a for a, each in ends if wanted(each)}
        self._suspended = None
        useful = self._narrow(lost, wanted, cause or Cause("the goals have changed"))
        return [each for each in self.attempts if each.step.id not in useful]

    def base(self, parts: list[Part], horizon: float, lead: float = 0.0) -> Base:
        """What to plan from for these parts: after the steps that start within `horizon` seconds.

        Whatever the plan still reaches for other parts has to stay reached.
        """
        current, context = self.current, self._context
        now, universe = context.out.now.robot, context.beliefs.state().universe
        ids = self._kept(horizon)
        state, asked = current.outcome(ids), Concern(universe, [part.formula for part in parts])
        others = [each for _, each, to in current.plan.links if to == GOAL and not asked(each)]
        goal = all_of([*(part.without(context.beliefs.world.gone) for part in parts), *others])
        timed = context.timetable.since(now + lead)
        task = Task(universe.domain, universe.objects, state.facts, goal, dict(state.values))
        origin = min([now, *(each.started for each in current.under_way())])
        plan = shifted(restricted(current.plan, ids), origin - current.origin)
        shaken = bool(ids) and not current.premises.hold(universe)
        premises = Premises(universe, (), TRUE, shaken)
        return Base(plan, replace(task, timed=timed), origin, now + lead, parts, premises)

    def busy(self) -> frozenset[str]:
        """The performers that have a step under way or due."""
        steps = [*self.current.tracker.due(), *(each.step for each in self.current.under_way())]
        performers = (self._context.settings.performer(step.call) for step in steps)
        return frozenset(each.name for each in performers if each)

    def can_spare(self, horizon: float) -> bool:
        """Whether some step that is due need not start within so many seconds."""
        return self._kept(horizon) != self._kept(math.inf)

    def candidate(self, base: Base, plan: Plan) -> ActivePlan:
        """The base and a plan for its task, as one. An old step that recurs keeps its id."""
        starts, running = self.starter.starts, [each.step for each in self.attempts]
        unstarted = [step for step in self.reports.shown.steps if step.id not in starts]
        known = defaultdict(list)
        for step in reversed(running + unstarted):
            if step.id not in base.plan.places:
                known[step.call].append(step.id)
        ids = {s.id: known[s.call].pop() if known[s.call] else next(self._ids) for s in plan.steps}
        whole = spliced(base.plan, shifted(renumbered(plan, ids), base.origin - base.begins))
        due = {step.id for step in self.current.tracker.due()}.union(ids.values())
        due -= {each.step.id for each in self.attempts}
        premises = Premises(
            base.premises.universe, whole.steps, base.task.goal, base.premises.shaken
        )
        return ActivePlan(whole, base.origin, premises, due, self.attempts, self._context)

    def serves(self, candidate: ActivePlan) -> bool:
        return not self._break_in(candidate, quietly=True)

    def adopt(self, candidate: ActivePlan, parts: list[Part], result: PlanResult) -> None:
        self.current, self._suspended, self._touched = candidate, None, set()
        starts, places = self.starter.starts, candidate.plan.places
        for number in [number for number in starts if number not in places]:
            del starts[number]
        failures, calls = self._exclusions.failures, {step.call for step in candidate.plan.steps}
        self._failed = {
            c: a for c, a in self._failed.items() if c in calls or failures.has_failed(c)
        }
        for attempt in self.attempts:
            attempt.index = places.get(attempt.step.id)
        for part in self._parts:
            part.covered = False
            if part in parts:
                part.cover()
        self.reports.adopt(candidate, result)
        if any(part not in self._parts for part in parts):  # its goal has succeeded meanwhile
            self.release((), None)

    def abandon(self, goal: Goal) -> None:
        """Start no more steps for a goal that is lost. Those that are running go on."""
        owner, current = self.reports.owner, self.current
        if lost := [s.id for s in current.tracker.due() if owner(current, s.id) == goal.id]:
            self._suspended = None
            self._narrow(lost, lambda _: True, Cause(f"the goal {goal.formula} is lost"))

    def works_for(self, goal: Goal) -> bool:
        """Whether a step for this goal is under way or due."""
        owner, current = self.reports.owner, self.current
        if any(each.goal_id == goal.id for each in self._context.dispatcher.awaited()):
            return True
        return any(owner(current, step.id) == goal.id for step in current.tracker.due())

    def skip_all(self) -> None:
        """Report every step that is due as skipped, since the goals hold."""
        kernel = len(self.reports.shown.steps) + 1
        self.reports.skip(self.current, self.current.tracker.due(), kernel)

    def _kept(self, horizon: float) -> set[int]:
        """The ids of the steps that are under way, or that start within so many seconds."""
        current, end = self.current, self._context.out.now.robot + horizon
        running, due = {each.step.id for each in current.under_way()}, current.tracker.due()
        left = running.union(step.id for step in due)
        if horizon == math.inf:
            return left
        soon = [each.step.id for each in current.opened()]
        held = followers(current.plan, [step.id for step in due if self._may_foil_repair(step)])
        with suppress(Break):  # which the next review finds too
            schedule = current.schedule()
            soon += [step.id for step in due if schedule.start(step) < end and step.id not in held]
        return running | forerunners(restricted(current.plan, left), soon)

    def _start(self, assignment: Assignment) -> Attempt:
        step, failures = assignment.step, self._exclusions.failures
        repeated = step.id in self.starter.starts or failures.has_failed(step.call)
        self.reports.start(self.current, step, repeated, self._failed.pop(step.call, None))
        failures.start(step.call)
        owner = self.reports.owner(self.current, step.id)
        attempt = self._context.dispatcher.start(assignment._replace(goal_id=owner))
        attempt.index = self.reports.index(step)
        self.attempts.add(attempt)
        for plan in self._plans_with(step.id):
            plan.tracker.start(step)
        return attempt

    def _may_foil_repair(self, step: Step) -> bool:
        """Whether a step uses up for good what an action needs, of the objects of a repair."""
        now = self._context.out.now.robot
        if not any(p.cause and not p.covered and now < p.deadline for p in self._parts):
            return False
        return any(
            (fact[0], not positive) in self._irreplaceable and self._touched.issuperset(fact[1:])
            for fact, positive in step.effects
        )

    def _plans_with(self, number: int) -> list[ActivePlan]:
        plans = [self.current, *(self._suspended or ())[:1]]
        return [each for each in plans if number in each.plan.places]

    def _break_in(self, plan: ActivePlan, quietly: bool = False) -> Break | None:
        try:
            skipped = plan.locate()
            if skipped and not quietly:
                self.reports.skip(plan, skipped)
            plan.check(self._exclusions, self.starter.starts.keys())
        except Break as found:
            return found
        return None

    def _shortfall(self) -> Break | None:
        """A break if the plan is done, and what it was to reach does not hold."""
        if len(self.current.tracker) or self._context.dispatcher.awaited():
            return None
        if all(map(self._reached_by(self.current), [p for p in self._parts if p.covered])):
            return None
        return Break(Cause("the plan is done, but the goal does not hold"), lasting=True)

    def _salvage(self, found: Break) -> None:
        before, covered = self.current, [part for part in self._parts if part.covered]
        self._narrow(found.steps, lambda condition: condition not in found.goals, found.cause)
        same = _size(self.current.plan) == _size(before.plan)
        if same and all(part.covered for part in covered):  # or it would break in just this way
            self._narrow(before.plan.places, lambda _: False, found.cause, hopeless=True)
        kept = self.current.plan.places
        lost = [step.call for step in before.tracker.due() if step.id not in kept]
        lost += [fact for condition in found.goals for fact in terms(condition)]
        self._touched.update(name for each in lost for name in each[1:])
        if found.lasting:
            self._suspended = None
        elif not self._suspended and not all(part.covered for part in covered):
            self._suspended = before, covered
        if not all(part.covered for part in covered):
            self.reports.broken = self.reports.broken or found.cause

    def _narrow(
        self,
        lost: Collection[int],
        wanted: Callable[[Condition], bool],
        cause: Cause,
        hopeless: bool = False,
    ) -> set[int]:
        """Drop these steps, their followers, and all that then serves nothing that is wanted.

        Returns the ids of the steps that do serve.
        """
        old = self.current
        due = {step.id for step in old.tracker.due()}
        doomed = {each.step.id for each in old.opened()}.intersection(lost)  # left to end alone
        running = set() if hopeless else {each.step.id for each in old.under_way()} - doomed
        dropped = followers(old.plan, due.intersection(lost) | doomed) & due | doomed
        unmet = {
            each for supplier, each, to in old.plan.links if to == GOAL and supplier in dropped
        }

        def kept(condition: Condition) -> bool:
            return wanted(condition) and condition not in unmet

        useful = suppliers(old.plan, kept) - dropped
        plan = restricted(old.plan, useful | running, kept)
        self.current = ActivePlan(plan, old.origin, old.premises, due, self.attempts, self._context)
        reached = self._reached_by(self.current)
        for part in self._parts:
            if part.covered and (hopeless or not reached(part)):
                part.covered, part.cause = False, cause
        goal = [part.formula for part in self._parts if part.covered]
        goal += [condition for _, condition, to in plan.links if to == GOAL]
        universe, shaken = old.premises.universe, old.premises.shaken
        self.current.premises = Premises(universe, plan.steps, all_of(goal), shaken)
        return useful

    def _reached_by(self, plan: ActivePlan) -> Callable[[Part], bool]:
        final = plan.outcome().after(plan.timed_needs.get(GOAL, ()))
        return lambda part: final.holds(part.formula)


def _size(plan: Plan) -> tuple[int, int, int]:
    return len(plan.steps), len(plan.links), len(plan.timed_links)
