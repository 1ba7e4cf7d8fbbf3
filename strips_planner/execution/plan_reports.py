"""Telling of the current plan: its adoption, its steps, and the progress through it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from strips_planner.execution.active_plan import ActivePlan
from strips_planner.execution.attempt import Attempt
from strips_planner.execution.breaks import Break, Cause
from strips_planner.execution.context import Context
from strips_planner.execution.events import EventKind
from strips_planner.execution.goals import Part
from strips_planner.execution.messages import PlanAdopted
from strips_planner.execution.relevance import Concern
from strips_planner.execution.splice import NO_PLAN
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.numbers import updated
from strips_planner.model.plan import GOAL, Plan, PlanResult
from strips_planner.model.step import Step

_UNDONE = "its work was undone"


class PlanReports:
    """Indexes and kernels refer to the plan that was adopted last, however it has been narrowed."""

    def __init__(self, parts: list[Part], context: Context) -> None:
        self.shown = NO_PLAN
        self.broken: Cause | None = None
        """Why that plan no longer reaches its goals."""
        self._parts, self._context = parts, context
        self._owners: tuple[ActivePlan | None, dict[int, str]] = None, {}
        self._ahead: tuple[object, frozenset[int]] = None, frozenset()

    def adopt(self, active: ActivePlan, result: PlanResult) -> None:
        self.shown, self.broken = active.plan, None
        out, ids = self._context.out, tuple(dict.fromkeys(part.goal.id for part in self._parts))
        result = replace(result, plan=active.plan)
        out.send(PlanAdopted(ids[0], result, ids, active.origin, tuple(self._forecast(active))))
        out.report(EventKind.PLANNED, summary(active.plan, result.strategy))

    def index(self, step: Step) -> int | None:
        return self.shown.places.get(step.id)

    def kernel(self, active: ActivePlan) -> int:
        """One more than the number of steps that are behind, or 0 if there is no plan yet."""
        ahead = len(active.tracker) + len(active.under_way())
        return len(self.shown.steps) - ahead + 1 if self.shown is not NO_PLAN else 0

    def ahead(self, active: ActivePlan) -> frozenset[int] | None:
        """The places of the steps that are not behind the cut whose kernel holds, if one does."""
        if self.broken or self.shown is NO_PLAN:
            return None
        running = [each.step for each in active.under_way()]
        key = active, active.tracker.searches, len(active.tracker), [step.id for step in running]
        if key != self._ahead[0]:
            places = frozenset(self.shown.places[step.id] for step in running)
            self._ahead = key, places.union(active.tracker.due_places(self.shown))
        return self._ahead[1]

    def owner(self, active: ActivePlan, number: int) -> str:
        """The id of the goal that a step serves soonest."""
        if self._owners[0] is not active:
            self._owners = active, self._owners_in(active.plan)
        return self._owners[1].get(number, self._context.out.goal_id)

    def wait(self, active: ActivePlan, step: Step, reason: str) -> None:
        self._step(EventKind.WAITING, active, step, message=reason)

    def start(self, active: ActivePlan, step: Step, repeated: bool, last: Attempt | None) -> None:
        """Report a start. A repeat is due to the `last` try's failure, or else to undone work."""
        facts, kernel = self._context.beliefs.world.facts, self.kernel(active)
        needed = next(iter(active.tracker.supplied(step, facts, False)), None)
        if repeated:
            why, fact = (last.shortcoming(), last.blamed) if last else (_UNDONE, needed)
            self._step(EventKind.REPEATED, active, step, message=why, kernel=kernel, fact=fact)
        self._step(EventKind.STARTED, active, step, kernel=kernel, fact=needed)

    def skip(self, active: ActivePlan, steps: Iterable[Step], kernel: int = 0) -> None:
        """Report steps that are not needed, each with what has come true without it.

        That is nothing which it was only to restore, after another of them.
        """
        facts, undone = self._context.beliefs.world.facts, set[Literal]()
        for step in steps:
            true = active.tracker.supplied(step, facts, True)
            fact = next((each for each in true if each not in undone), None)
            about = {"performer": "", "kernel": kernel or self.kernel(active), "fact": fact}
            self._step(EventKind.SKIPPED, active, step, **about)
            undone.update(effect.negated() for effect in step.effects)

    def _step(self, kind: EventKind, active: ActivePlan, step: Step, **details: Any) -> None:
        performer = self._context.settings.performer(step.call)
        details.setdefault("performer", performer.name if performer else "")
        owner, index = self.owner(active, step.id), self.index(step)
        self._context.out.report(kind, step=step.call, index=index, goal_id=owner, **details)

    def _owners_in(self, plan: Plan) -> dict[int, str]:
        universe = self._context.beliefs.state().universe
        goals = dict.fromkeys(part.goal for part in self._parts)
        if len(goals) == 1:
            return dict.fromkeys(plan.places, next(iter(goals)).id)
        concerns = {goal.id: Concern(universe, [goal.formula]) for goal in goals}
        owners: dict[int, str] = {}
        for supplier, condition, consumer in plan.links:
            if consumer == GOAL and (ids := [i for i, each in concerns.items() if each(condition)]):
                owners.setdefault(supplier, ids[0])
        soonest: dict[int, int] = {}
        for supplier, _, consumer in sorted(plan.placed_links, key=lambda link: -link.consumer):
            if supplier >= 0 and consumer < len(plan.steps):
                soonest[plan.steps[supplier].id] = plan.steps[consumer].id
        for step in reversed(plan.steps):
            if step.id not in owners and soonest.get(step.id) in owners:
                owners[step.id] = owners[soonest[step.id]]
        return owners

    def _forecast(self, active: ActivePlan) -> Iterator[tuple[float, Fact, float]]:
        """Each number that the plan changes: as it is, and after each change."""
        terms = sorted({update.term for step in active.plan.steps for update in step.updates})
        if not terms:
            return
        try:
            schedule = active.schedule()
        except Break:
            return
        now, observed = self._context.out.now.robot, self._context.beliefs.world.values
        yield from ((now, term, observed[term]) for term in terms if term in observed)
        values = dict(active.projected().values)
        for attempt in active.under_way():
            written = {each.term for each in attempt.updates} & values.keys()
            yield from (
                (schedule.end(attempt.step), term, values[term]) for term in sorted(written)
            )
        events = [
            (time, happening.lasting(step.duration).updates)
            for step in active.tracker.due()
            for times in [(schedule.start(step), schedule.end(step))]
            for time, happening in zip(times[not step.durative :], step.happenings, strict=True)
        ]
        for time, updates in sorted(events, key=lambda event: event[0]):
            values |= (new := updated(updates, values))
            yield from ((time, term, value) for term, value in new.items())


def summary(plan: Plan, strategy: str) -> str:
    steps = "1 step" if len(plan.steps) == 1 else f"{len(plan.steps)} steps"
    return f"{steps}, makespan {plan.makespan:g}, by {strategy}"
