"""A plan that is being run, and the checks that it still serves."""

import math
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.breaks import Break, Cause, change_that_broke
from strips_planner.execution.context import Context
from strips_planner.execution.effects import assignments, supposing
from strips_planner.execution.envelopes import encloses, other_half, whole
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.plan_tracker import PlanTracker
from strips_planner.execution.premises import Premises
from strips_planner.execution.relevance import read_by
from strips_planner.execution.schedule import Schedule
from strips_planner.execution.slack import Slack, has_slack_only
from strips_planner.execution.splice import restricted
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.numbers import updated
from strips_planner.model.plan import GOAL, Plan
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.temporal_network import ORIGIN
from strips_planner.model.transition import GroundAction


class ActivePlan:
    """A plan whose times count from `origin`, with its kernels, its premises and its time bounds.

    `own` has the attempts that were started for the current goals, under this plan or another.
    """

    def __init__(
        self,
        plan: Plan,
        origin: float,
        premises: Premises,
        due: Iterable[int],
        own: Set[Attempt],
        context: Context,
    ) -> None:
        self.plan, self.origin, self.premises = plan, origin, premises
        self.is_timed = plan.is_timed
        self._own, self._context = own, context
        self.tracker = PlanTracker(plan, [*due, *(other_half(a.step.id) for a in self.opened())])
        self._rehearsed: dict[int, Step] | None = None
        self._steps_passed: object = None
        self._rehearsal_passed: object = None
        self._slack: tuple[object, Slack] | None = None
        self._left: tuple[object, Plan] | None = None

    @cached_property
    def reads(self) -> frozenset[str]:
        """The predicates and functions that its steps read."""
        return frozenset[str]().union(
            *map(self.reads_of, {s.call[0]: s for s in self.plan.steps}.values())
        )

    def reads_of(self, step: Step) -> frozenset[str]:
        domain = self._context.beliefs.domain
        return read_by(domain, [domain.actions[step.call[0]]])

    @cached_property
    def timed_needs(self) -> dict[int, list[Literal]]:
        """For each step and for the goal, what timed literals supply to it."""
        needs = defaultdict(list)
        for _, condition, consumer in self.plan.timed_links:
            if isinstance(condition, Literal):
                needs[consumer].append(condition)
        return dict(needs)

    def under_way(self) -> list[Attempt]:
        """The attempts at its steps that are expected to settle."""
        awaited, places = self._context.dispatcher.awaited(), self.plan.places
        return [each for each in awaited if each in self._own and each.step.id in places]

    def opened(self) -> list[Attempt]:
        return [each for each in self.under_way() if each.is_open]

    def ready(self) -> Iterator[Step]:
        """The steps that can come first, as they work now."""
        steps, rehearsed = self.tracker.ready(), self._rehearsed
        if rehearsed is None:
            return steps
        return (
            each if each.split else rehearsed[each.id] for each in steps if each.id in rehearsed
        )

    def locate(self) -> list[Step]:
        """Find the highest true kernel, or raise `Break`. Returns the steps that it skips."""
        state, projection = self._context.beliefs.state(), self._context.dispatcher.projection
        awaited, under_way = self._context.dispatcher.awaited(), self.under_way()
        opened = [each for each in under_way if each.is_open]
        values = ChainMap(projection.values(awaited, opened), state.values)  # type: ignore[arg-type]
        running = [each.step.id for each in under_way]
        return self.tracker.locate(state, projection.literals(awaited, opened), values, running)

    def check(self, exclusions: Exclusions, started: Set[int]) -> None:
        """Raise `Break` if the steps that are left must not be taken, or would not serve."""
        tracker, state = self.tracker, self._context.beliefs.state()
        if (key := (tracker.searches, exclusions.key())) != self._steps_passed:
            self._check_steps(exclusions, started)
            self._steps_passed = key
        if self.premises.hold(state.universe):
            self._rehearsed = self._rehearsal_passed = None
        elif (key := (tracker.searches, (len(tracker), state))) != self._rehearsal_passed:
            halves = tracker.halves()
            self._rehearsed = self.premises.rehearse(self.projected(), halves, self.timed_needs)
            self._rehearsal_passed = key
        if self.timed_needs:
            self._check_timed_links(state)
        if self.is_timed and not self._is_in_time():
            self.schedule()

    def projected(self) -> State:
        """The state that the steps under way will leave, but for the ends that are in `halves`."""
        dispatcher, opened = self._context.dispatcher, self.opened()
        awaited, projection = dispatcher.awaited(), dispatcher.projection
        literals, values = projection.literals(awaited, opened), projection.values(awaited, opened)
        return supposing(self._context.beliefs.state(), literals, assignments(values))

    def outcome(self, ids: Set[int] | None = None) -> State:
        """The state after the steps under way, and after all that are due or those with `ids`."""
        state = self.projected()
        halves = [each for each in self.tracker.halves() if ids is None or whole(each.id) in ids]
        values = dict(state.values) if any(each.updates for each in halves) else {}
        changed: dict[Fact, float] = {}
        for each in halves:
            changed |= (new := updated(each.updates, values))
            values |= new
        literals = [effect for each in halves for effect in each.effects]
        return supposing(state, literals, assignments(changed))

    def schedule(self, margin: float = 0.0) -> Schedule:
        """The times of the steps that are left, or `Break` if they cannot keep their bounds."""
        now, running = self._context.out.now.robot, self._spans()
        return Schedule(self._what_is_left(), self.origin, now, running, margin)

    def slack(self) -> Slack | None:
        """A quicker stand-in for the schedule, if the plan is simple enough to have one."""
        if not self._has_slack_only:
            return None
        state = self._context.beliefs.state()
        key = self.tracker.searches, state.universe, [state.values.get(t) for t in self._inputs]
        if self._slack is None or self._slack[0] != key:
            self.schedule()
            self._slack = key, Slack(self._what_is_left(), self.origin)
        return self._slack[1]

    def time_left(self) -> float:
        """Until its last step ends, if it has first to wait for any step of another plan."""
        now, own = self._context.out.now.robot, self.under_way()
        others = [each for each in self._context.dispatcher.running() if each not in own]
        waits = [each.started + each.step.duration - now for each in others]
        return self.schedule().time_left + max([0.0, *waits])

    def deadline(self, step: Step) -> float:
        """The robot time by which a step must have ended."""
        return self.origin + self._deadlines.get(step.id, math.inf)

    @cached_property
    def _deadlines(self) -> dict[int, float]:
        ends = [
            each for each in self.plan.constraints if each.earlier == ORIGIN and each.later.at_end
        ]
        return {each.later.step: each.most for each in sorted(ends, key=lambda each: -each.most)}

    @cached_property
    def _has_slack_only(self) -> bool:
        return has_slack_only(self.plan)

    @cached_property
    def _inputs(self) -> list[Fact]:
        return sorted(frozenset[Fact]().union(*[step.inputs for step in self.plan.steps]))

    @cached_property
    def _windows(self) -> dict[Literal, list[int]]:
        """What timed literals supply, each with its consumers."""
        consumers = defaultdict(list)
        for consumer, literals in self.timed_needs.items():
            for literal in literals:
                consumers[literal].append(consumer)
        return consumers

    def _spans(self) -> dict[int, tuple[float, float]]:
        """The start and the end of each step under way. One that overruns is taken to end now."""
        now = self._context.out.now.robot
        return {
            each.step.id: (
                min(each.started, now),
                max(now, each.started + each.step.duration) if each.running else now,
            )
            for each in self.under_way()
        }

    def _what_is_left(self) -> Plan:
        running = {each.step.id for each in self.under_way()}
        key = self.tracker.searches, len(self.tracker), running, self._context.beliefs.state()
        if self._left is None or self._left[0] != key:
            ids = running.union(step.id for step in self.tracker.due())
            self._left = key, self._retimed(restricted(self.plan, ids), running)
        return self._left[1]

    def _is_in_time(self) -> bool:
        """Whether the slack shows that every deadline can still be met."""
        slack, now, spans = self.slack(), self._context.out.now.robot, self._spans()
        return (
            slack is not None
            and all(slack.may_end(each.step, spans[each.step.id][1]) for each in self.under_way())
            and all(slack.may_start(step, now) for step in self.tracker.ready())
        )

    def _check_steps(self, exclusions: Exclusions, started: Set[int]) -> None:
        due = self.tracker.due()
        faults = {
            step.id: fault
            for step in due
            if (fault := exclusions.forbids(step, self.tracker.supplies(step), step.id in started))
        }
        if faults:
            raise Break(Cause(next(iter(faults.values())).message), faults)
        for outer in [step for step in due if step.split]:
            exclusions.require_room(outer, [step for step in due if encloses(outer, step)])

    def _check_timed_links(self, state: State) -> None:
        """Raise `Break` if a window is shut, and no timed literal is to open it."""
        brings = self._context.timetable.brings
        shut = [
            (literal, consumer)
            for literal, consumers in self._windows.items()
            if not (state.holds(literal) or brings(literal))
            for consumer in consumers
            if consumer == GOAL or self.tracker.is_due(consumer)
        ]
        if shut:
            false, literals = shut[0][0], frozenset(literal for literal, _ in shut)
            cause = Cause("no kernel holds", false, change_that_broke(false, {}), literals)
            steps = [consumer for _, consumer in shut if consumer != GOAL]
            raise Break(cause, steps, [literal for literal, consumer in shut if consumer == GOAL])

    def _retimed(self, plan: Plan, running: Set[int]) -> Plan:
        """The plan with the durations that its steps would have by the numbers as they are now."""
        state, steps = self.projected(), []
        values = dict(state.values)
        for step in plan.steps:
            duration = step.duration
            if step.id not in running:
                with suppress(InvalidPlan):  # the step itself will tell, when it is to start
                    duration = GroundAction(state.universe, step.call).duration(values, duration)
                values |= updated(step.updates, values)
            steps.append(step if duration == step.duration else replace(step, duration=duration))
        return replace(plan, steps=tuple(steps))
