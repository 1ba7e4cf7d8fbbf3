"""Starting the steps that are ready, each as soon as nothing holds it up."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from strips_planner.execution.active_plan import ActivePlan
from strips_planner.execution.attempt import Assignment, Attempt
from strips_planner.execution.belief_state import no_observation
from strips_planner.execution.breaks import Break, Cause
from strips_planner.execution.context import Context
from strips_planner.execution.effects import supposing
from strips_planner.execution.envelopes import encloses
from strips_planner.execution.events import ResultCode
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.outbox import Abort
from strips_planner.execution.schedule import Schedule
from strips_planner.execution.settings import Performer
from strips_planner.execution.slack import Slack
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import show
from strips_planner.model.step import Step
from strips_planner.model.transition import GroundAction, apply

_REACTION = 0.25
"""Seconds that it takes to see one step end and start the next, besides the age of observations.
More keeps an outer step running for longer; less risks that the steps inside it do not fit."""
_HOLDS_SHOWN = 20  # more tell of a wider plan, and lengthen each status
_ROUNDING = 1e-6  # seconds


class Hold(NamedTuple):
    """What keeps a ready step from starting. The usual wait for another step is not `news`."""

    step: Step
    performer: str
    reason: str
    news: bool = False


class StepStarter:
    """The last checks on a ready step: its performer, its time, and its own conditions."""

    def __init__(self, exclusions: Exclusions, context: Context) -> None:
        self.starts: Counter[int] = Counter()
        """How often the step with each id has been started."""
        self.holds: dict[int, Hold] = {}
        self._exclusions, self._context = exclusions, context
        self._blind_since: dict[int, float] = {}

    def dispatch(
        self,
        plan: ActivePlan,
        start: Callable[[Assignment], Attempt],
        is_rash: Callable[[Step], bool],
    ) -> None:
        """Start every ready step that is free to go. Raises `Break` if one never will be."""
        self.holds, dispatcher = {}, self._context.dispatcher
        if plan.is_timed:
            self._watch_the_clock(plan)
        if len(plan.tracker):
            self._exclusions.require_progress()
        if dispatcher.is_full():
            return
        schedule = (plan.slack() or plan.schedule(self._margin(plan))) if plan.is_timed else None
        for step in plan.ready():
            if dispatcher.is_full():
                break
            performer = self._context.settings.performer(step.call)
            if performer is None:
                continue
            held = self._held(plan, step, performer, schedule)
            if not held and is_rash(step):
                held = "it could not be undone, and a repair is wanted", False
            timed = held or self._checked(plan, step, schedule)
            if isinstance(timed, Step):
                start(Assignment(timed, performer.name, deadline=plan.deadline(step)))
                self.starts[step.id] += 1
            else:
                self.holds[step.id] = Hold(step, performer.name, *timed)

    def held(self, plan: ActivePlan, reason: str) -> list[Hold]:
        """The first few steps that are ready. Those that were not looked at wait for `reason`."""
        performer = self._context.settings.performer
        return [
            self.holds.get(step.id, Hold(step, each.name, reason))
            for step in islice(plan.ready(), _HOLDS_SHOWN)
            if (each := performer(step.call))
        ]

    def _watch_the_clock(self, plan: ActivePlan) -> None:
        """Look again when a step should end, and often after that: it may cost a deadline."""
        out = self._context.out
        for attempt in plan.under_way():
            out.reached(max(attempt.started + attempt.step.duration, out.now.robot + _REACTION))

    def _margin(self, plan: ActivePlan) -> float:
        """The time to allow for each inner step to get going. It doubles if it was too little."""
        lag = self._context.out.now.robot - self._context.beliefs.observed()
        repeats = max((self.starts[step.id] for step in plan.ready() if step.split), default=0)
        return float((_REACTION + max(lag, 0.0)) * 2**repeats)

    def _held(
        self, plan: ActivePlan, step: Step, performer: Performer, schedule: Schedule | Slack | None
    ) -> tuple[str, bool] | None:
        context, opened = self._context, plan.opened()
        if not (watchdog := context.dispatcher.watchdogs[performer.name]).alive:
            return watchdog.complaint, False
        if obstacle := context.dispatcher.obstacle(step, performer, opened):
            return f"{obstacle.step} is under way", False
        if delay := self._exclusions.failures.delay(step.call):
            return delay, True
        if schedule and not context.out.reached((time := schedule.start(step)) - _ROUNDING):
            since = time - context.timetable.began
            return f"it may not start until {since:.1f} s after the goal's arrival", True
        for outer in opened:
            left = outer.started + outer.step.duration - context.out.now.robot
            if encloses(outer.step, step) and step.duration > left + _ROUNDING:
                return f"it could not finish inside {outer.step}", True
        return self._unmeasured(step)

    def _unmeasured(self, step: Step) -> tuple[str, bool] | None:
        context = self._context
        if not (stale := context.beliefs.stale_terms(step.terms)):
            self._blind_since.pop(step.id, None)
            return None
        reason = no_observation(map(show, stale))
        since = self._blind_since.setdefault(step.id, context.out.now.robot)
        if context.out.reached(since + context.settings.patience):
            raise Abort(ResultCode.PERCEPTION_LOST, reason, step.id)
        return reason, True

    def _checked(
        self, plan: ActivePlan, step: Step, schedule: Schedule | Slack | None
    ) -> Step | tuple[str, bool]:
        """The step with the duration that it has now, if its own conditions are seen to hold."""
        context = self._context
        repeats = context.settings.repeats(step.call)
        if self.starts[step.id] > repeats and not self._exclusions.failures.has_failed(step.call):
            raise Break(Cause(f"{step} has been repeated {repeats} times"), [step.id], lasting=True)
        wish = step.duration
        if isinstance(schedule, Schedule) and step.stretch:
            wish = schedule.end(step) - schedule.start(step)
        try:
            return replace(step, duration=self._duration(plan, step, wish))
        except InvalidPlan as error:
            if (
                any(map(context.timetable.brings, plan.timed_needs.get(step.id, ())))
                or plan.opened()
            ):
                return str(error), False
            reason = f"{step} cannot start: {error}"
            raise Break(Cause(reason, change=reason), [step.id], lasting=True) from None

    def _duration(self, plan: ActivePlan, step: Step, wish: float) -> float:
        """Raises `InvalidPlan`. Where others decide what its end meets, that is left to them."""
        state = self._context.dispatcher.present()
        if not step.split and step.id not in plan.timed_needs:
            return apply(state, step.call, duration=wish)[0].duration
        ground = GroundAction(state.universe, step.call)
        duration = ground.duration(state.values, wish)
        start = ground.start(state).lasting(duration)
        ground.invariant(supposing(state, sorted(start.changes, key=lambda c: c[1]), start.updates))
        return duration
