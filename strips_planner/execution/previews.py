"""Telling performers which steps are coming, so that they can get ready for them."""

from collections import defaultdict

from strips_planner.execution.active_plan import ActivePlan
from strips_planner.execution.context import Context
from strips_planner.execution.failure_history import FailureHistory
from strips_planner.execution.guard import Guard
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.formulas import TRUE
from strips_planner.model.plan import Plan
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction
from strips_planner.model.world import Preview, Stage, Upcoming

_AHEAD = 40  # steps: more let a performer see further, and lengthen each preview


class Previews:
    """The preview of whichever plan is running.

    Getting ready for a step needs none of the conditions that other steps supply. But what guards
    the step guards that too, and so does a window or a wait before a retry.
    """

    def __init__(self, failures: FailureHistory, context: Context) -> None:
        self._failures, self._context = failures, context
        self._plan: Plan | None = None
        self._before: dict[int, set[int]] = {}
        self._tails: dict[int, float] = {}
        self._listed: tuple[object, list[tuple[Step, Upcoming]]] = None, []

    def of(self, plan: ActivePlan) -> Preview:
        attempts = self._context.dispatcher.attempts.values()
        key = (
            plan,
            plan.tracker.searches,
            len(plan.tracker),
            [(a, a.running, a.failure) for a in attempts],
        )
        if key != self._listed[0]:
            self._listed = key, self._list(plan)
        return Preview(
            tuple(
                each._replace(stage=Stage.DUE) if self._is_barred(plan, step, each) else each
                for step, each in self._listed[1]
            )
        )

    def _list(self, plan: ActivePlan) -> list[tuple[Step, Upcoming]]:
        if plan.plan is not self._plan:
            self._study(plan.plan)
        settings, attempts = self._context.settings, self._context.dispatcher.attempts.values()
        listed = [
            (
                a.step,
                Upcoming(a.performer, a.step.call, Stage.UNDER_WAY, self._tails.get(a.step.id, 0)),
            )
            for a in attempts
        ]
        running = {a.step.id: a.performer for a in attempts if a.running}
        shaky = {a.step.id for a in attempts if a.failure}
        firsts: dict[str, int] = {}
        for step in plan.tracker.coming(_AHEAD):
            if (performer := settings.performer(step.call)) is None:
                continue
            name, before = performer.name, self._before.get(step.id, set())
            due = {each for each in before if plan.tracker.is_due(each)}
            alone = not firsts and set(running.values()) <= {name}
            stage = Stage.DUE
            if firsts.setdefault(name, step.id) == step.id and (alone or not settings.serial):
                if not due and all(running.get(each, name) == name for each in before):
                    stage = Stage.READY
                elif due.issubset(firsts.values()):
                    stage = Stage.NEAR
            stage = stage if shaky.isdisjoint(before) else Stage.DUE
            listed.append((step, Upcoming(name, step.call, stage, self._tails[step.id])))
        return listed

    def _is_barred(self, plan: ActivePlan, step: Step, listed: Upcoming) -> bool:
        if listed.stage not in (Stage.NEAR, Stage.READY):
            return False
        beliefs = self._context.beliefs
        if self._failures.delay(step.call) or not all(
            map(beliefs.holds, plan.timed_needs.get(step.id, ()))
        ):
            return True
        if beliefs.domain.actions[step.call[0]].invariant == TRUE:
            return False
        state = self._context.dispatcher.present()
        try:
            guard = Guard(GroundAction(state.universe, step.call), step, beliefs, state)
        except InvalidPlan:
            return True
        return guard.violation(state) is not None

    def _study(self, plan: Plan) -> None:
        """Find each step's direct predecessors, and the length of the critical path from it on."""
        self._plan, self._before, self._tails = plan, defaultdict(set), {}
        after = defaultdict(list)
        for earlier, later, _, _ in plan.constraints:
            if min(earlier.step, later.step) >= 0 and earlier.step != later.step:
                after[earlier].append(later)
                if not later.at_end:
                    self._before[later.step].add(earlier.step)
        tails: dict[object, float] = {}
        for event in reversed(plan.events):
            tails[event] = max((tails.get(each, 0.0) for each in after[event]), default=0.0)
            if not event.at_end:
                own = (
                    plan.steps[plan.places[event.step]].duration
                    + tails[event._replace(at_end=True)]
                )
                self._tails[event.step] = tails[event] = max(tails[event], own)
