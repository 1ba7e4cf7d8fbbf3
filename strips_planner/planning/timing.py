"""From a sequence of whole steps, starts, ends and timed literals, to a temporal network.

DCOMP orders these pieces as it orders steps. Then the start and the end of each step are joined
again, and what was ordered with a timed literal gets a bound on its time.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Call, Fact, Literal, bind, show
from strips_planner.model.limits import Deadline
from strips_planner.model.plan import GOAL, INITIAL, TIMED, Link, Plan
from strips_planner.model.separation import separated
from strips_planner.model.state import State
from strips_planner.model.step import Happening, Step
from strips_planner.model.task import Task, TimedLiteral
from strips_planner.model.temporal_network import ORIGIN, Constraint, TimePoint, earliest_times
from strips_planner.model.transition import GroundAction, apply, goal_conditions, happen, joined
from strips_planner.model.universe import Universe
from strips_planner.model.windows import Moment, Windows
from strips_planner.planning.dcomp import deorder

_ROUNDING = 1e-6  # of a time in a plan file


class Part(Enum):
    """How much of a step a piece is. The start of a plain action is all of it, in no time."""

    WHOLE = auto()
    START = auto()
    END = auto()


class Piece(NamedTuple):
    """A step, or its start or its end. `time` says which windows it uses."""

    call: Call
    part: Part = Part.WHOLE
    time: float = 0.0
    duration: float | None = None
    """The wish, where the planner may choose."""


@dataclass(eq=False)
class _Running:
    """A step whose start has been met in the sequence, and its end not yet."""

    ground: GroundAction
    number: int
    before: State
    duration: float
    start: Happening
    invariant: Happening


def timed_order(
    task: Task, pieces: Sequence[Piece | TimedLiteral], deadline: Deadline | None = None
) -> Plan:
    """The pieces as a plan. They include the timed literals that are no windows."""
    return _Timing(task, deadline or Deadline()).plan(pieces)


class _Timing:
    def __init__(self, task: Task, deadline: Deadline) -> None:
        self._task, self._windows = task, Windows(task)
        self._start = self._state = State.of(
            self._windows.task, Universe(self._windows.task, deadline)
        )
        self._steps: dict[int, Step] = {}
        self._count = 0
        self._times: dict[TimePoint, float] = {}
        self._running: list[_Running] = []
        self._parts: list[Step] = []
        self._spans: list[tuple[TimePoint, TimePoint] | float] = []
        """For each part, its first and its last event, or else the time of a timed literal."""

    def plan(self, pieces: Sequence[Piece | TimedLiteral]) -> Plan:
        for piece in pieces:
            self._start.universe.deadline.check()
            try:
                self._add(piece)
            except InvalidPlan as error:
                name = piece if isinstance(piece, TimedLiteral) else show(piece.call)
                raise InvalidPlan(f"{name}: {error}") from None
        if self._running:
            raise InvalidPlan(f"{show(self._running[0].ground.call)} never ends")
        order = deorder(self._start, self._parts, goal_conditions(self._state, self._task.goal))
        constraints = [each for pair in order.orderings for each in self._constraints(*pair)]
        links = [Link(self._id(a), condition, self._id(b)) for a, condition, b in order.links]
        steps = [self._fit_windows(self._steps[k], constraints, links) for k in sorted(self._steps)]
        links = [
            link for link in dict.fromkeys(links) if link.consumer not in (link.supplier, TIMED)
        ]
        plan = Plan(
            tuple(steps),
            tuple(dict.fromkeys(constraints)),
            tuple(link for link in links if link.supplier != TIMED),
            tuple(link for link in links if link.supplier == TIMED),
            self._task.timed,
        )
        plan = _stretched(plan)
        if plan.is_timed:
            separated(plan)
        return plan

    def _add(self, piece: Piece | TimedLiteral) -> None:
        place, before, others = len(self._parts), self._state, list(self._running)
        if isinstance(piece, TimedLiteral):
            part = Happening([], [piece.literal]).as_step(place, ("at", str(place)))
            self._state = during = before.after([piece.literal])
            self._spans.append(piece.time)
        elif piece.part is Part.END:
            part, during = self._end(piece), self._state
        elif piece.part is Part.START and before.universe.domain.actions[piece.call[0]].durative:
            part, during = self._begin(piece), self._state
        else:
            part = self._whole(piece)
            during = happen(before, part.happenings[0], part.duration) if self._running else before
        for running in others:
            if _touches(part, running.invariant) and running in self._running:
                part = _keeping(part, running, (during, self._state))
        self._parts.append(replace(part, id=place))

    def _whole(self, piece: Piece) -> Step:
        number, self._count = self._count, self._count + 1
        step, self._state = apply(self._state, piece.call, number, piece.duration)
        if piece.part is Part.START:
            step = replace(step, duration=0.0)
        self._steps[number] = step
        first, last = TimePoint(number, False), TimePoint(number, True)
        self._times |= {first: piece.time, last: piece.time + step.duration * step.durative}
        self._spans.append((first, last))
        return step

    def _begin(self, piece: Piece) -> Step:
        number, before, self._count = self._count, self._state, self._count + 1
        ground = GroundAction(before.universe, piece.call)
        start, duration = ground.start(before), ground.duration(before.values, piece.duration)
        self._state = happen(before, start, duration)
        invariant = ground.invariant(self._state)
        self._running.append(_Running(ground, number, before, duration, start, invariant))
        return self._event(TimePoint(number, False), piece, start, self._running[-1])

    def _end(self, piece: Piece) -> Step:
        running = next((each for each in self._running if each.ground.call == piece.call), None)
        if running is None:
            raise InvalidPlan("it ends, and has not started")
        self._running.remove(running)
        ground, before, ending = running.ground, running.before, self._state
        end = ground.end(before, ending)
        self._state = happen(ending, end, running.duration)
        started = happen(before, running.start, running.duration)
        parts = (running.start, ground.invariant(started), end._replace(comparisons=()))
        step = joined(ground, running.number, parts, running.duration, before, started)
        cost = step.cost + (ground.cost(ending, self._state) if not ground.action.cost else 0)
        self._steps[step.id] = replace(step, cost=cost, split=True, happenings=(running.start, end))
        return self._event(TimePoint(step.id, True), piece, end, running)

    def _event(
        self, point: TimePoint, piece: Piece, happening: Happening, running: _Running
    ) -> Step:
        """A start or an end as a step of its own, which also relies on the invariant."""
        self._times[point] = piece.time
        self._spans.append((point, point))
        part = happening.lasting(running.duration).as_step(point.step, piece.call)
        turn = ("(turn)", *piece.call)  # so that no step overlaps another of the same call
        part = replace(
            part, effects=part.effects | {Literal(turn)}, resources=part.resources | {turn}
        )
        supplied = frozenset() if point.at_end else part.effects
        return _relying(part, running.invariant, supplied)

    def _id(self, place: int) -> int:
        """The id in the plan of the part at a place."""
        if place in (INITIAL, GOAL):
            return place
        span = self._spans[place]
        return span[0].step if isinstance(span, tuple) else TIMED

    def _constraints(self, earlier: int, later: int) -> Iterator[Constraint]:
        match self._spans[earlier], self._spans[later]:
            case (_, last), (first, _) if last.step != first.step:
                yield Constraint(last, first)
            case float(time), (first, _):
                yield Constraint(ORIGIN, first, time)
            case (_, last), float(time):
                yield Constraint(ORIGIN, last, -math.inf, time)

    def _fit_windows(self, step: Step, constraints: list[Constraint], links: list[Link]) -> Step:
        """Add the bounds and the links of a step's windows, and return it with those conditions."""
        binding = self._task.domain.actions[step.call[0]].binding(step.call)
        happenings, invariants = list(step.happenings), set(step.invariants)
        for moment, (fact, positive) in self._windows.needs[step.call[0]]:
            literal = Literal(bind(fact, binding), positive)
            first = TimePoint(step.id, moment is Moment.END)
            last = TimePoint(step.id, moment is not Moment.START)
            for opens, closes in self._windows.spans(literal):
                if (
                    opens - _ROUNDING
                    <= self._times[first]
                    <= self._times[last]
                    <= closes + _ROUNDING
                ):
                    break
            else:
                raise InvalidPlan(f"{step} is outside the times in which {literal} holds")
            constraints += [Constraint(ORIGIN, first, opens)] * (opens > -math.inf)
            constraints += [Constraint(ORIGIN, last, -math.inf, closes)] * (closes < math.inf)
            links.append(Link(TIMED, literal, step.id))
            if moment is Moment.OVER_ALL:
                invariants.add(literal)
            else:
                old = happenings[last.at_end]
                happenings[last.at_end] = old._replace(conditions=[*old.conditions, literal])
        return replace(step, happenings=tuple(happenings), invariants=frozenset(invariants))


def _touches(part: Step, invariant: Happening) -> bool:
    if any(
        each.fact in part.resources or each.negated() in part.effects
        for each in invariant.conditions
    ):
        return True
    return bool(part.updates) and not _terms(invariant).isdisjoint(u.term for u in part.updates)


def _keeping(part: Step, running: _Running, states: tuple[State, State]) -> Step:
    """A part that touches the invariant of a running step, and so must see to it that it holds."""
    part = _relying(part, running.invariant, frozenset())
    own = part.effects.union(*[happening.changes for happening in part.happenings])
    for state in states:
        try:
            running.invariant = running.ground.invariant(state)
        except InvalidPlan as error:
            raise InvalidPlan(f"it disturbs {show(running.ground.call)}: {error}") from None
        part = _relying(part, running.invariant, own)
    return part


def _relying(part: Step, invariant: Happening, supplied: frozenset[Literal]) -> Step:
    preconditions = part.preconditions | (set(invariant.conditions) - supplied)
    return replace(part, preconditions=preconditions, inputs=part.inputs | _terms(invariant))


def _terms(happening: Happening) -> frozenset[Fact]:
    return happening.inputs.union(*[each.terms() for each in happening.comparisons])


def _stretched(plan: Plan) -> Plan:
    """The plan with each step that may last longer just as long as its contents need."""
    if not any(step.stretch for step in plan.steps):
        return plan
    times, steps = earliest_times(plan.network(plan.constraints, stretching=True)), []
    for step in plan.steps:
        length = round(times[TimePoint(step.id, True)] - times[TimePoint(step.id, False)], 9)
        left = max(step.stretch - (length - step.duration), 0.0)
        steps.append(replace(step, duration=length, stretch=left) if step.stretch else step)
    return replace(plan, steps=tuple(steps))
