"""Between the model's values and messages. Reading a user's message can raise `InputError`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from builtin_interfaces.msg import Time

import strips_planner.msg as msg
from strips_planner.execution.events import Event, EventKind
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Fact, Literal, show
from strips_planner.model.plan import PlanResult
from strips_planner.model.world import NEVER, Observation, WorldState

_BILLION = 10**9


def to_stamp(seconds: float) -> Time:
    whole, nanoseconds = divmod(round(seconds * _BILLION), _BILLION)
    return Time(sec=whole, nanosec=nanoseconds)


def from_stamp(stamp: Time) -> float:
    return float((stamp.sec * _BILLION + stamp.nanosec) / 1e9)


def from_text(text: str) -> Fact:
    """A fact, a call or a function term. The world model checks its names."""
    stripped = text.strip().lower()
    words = stripped[1:-1].split()
    if not words or stripped[0] + stripped[-1] != "()" or stripped.count("(") > 1:
        raise InputError(f"expected a name and its arguments, such as (on a b), not {text!r}")
    return tuple(words)


def from_literal(text: str) -> Literal:
    if negated := re.fullmatch(r"\s*\(\s*not\s*(\(.*)\)\s*", text, re.IGNORECASE | re.DOTALL):
        return Literal(from_text(negated[1]), False)
    return Literal(from_text(text))


def to_observation(batch: Observation) -> msg.Observation:
    return msg.Observation(
        source=batch.source,
        senses=sorted(batch.senses),
        deleted=_texts(batch.deleted),
        announces=sorted(batch.announces),
        happened=_texts(batch.happened),
        cleared=_texts(batch.cleared),
        **_to_shared(batch),
    )


def from_observation(message: msg.Observation, now: float) -> Observation:
    return Observation(
        source=message.source or "user",
        stamp=from_stamp(message.stamp) or now,
        senses=_names(message.senses),
        deleted=_facts(message.deleted),
        announces=_names(message.announces),
        happened=_facts(message.happened),
        cleared=_facts(message.cleared),
        **_from_shared(message),
    )


def to_world(world: WorldState) -> msg.WorldState:
    sensed = [
        msg.SensedPredicate(
            name=name,
            stamp=to_stamp(max(stamp, 0.0)),
            awaited=stamp == NEVER,
            unseen=sorted(world.unseen_for.get(name, ())),
        )
        for name, stamp in sorted(world.sensed.items())
    ]
    return msg.WorldState(epoch=world.epoch, sensed=sensed, **_to_shared(world))


def from_world(message: msg.WorldState) -> WorldState:
    return WorldState(
        epoch=message.epoch,
        stamp=from_stamp(message.stamp),
        sensed={s.name: NEVER if s.awaited else from_stamp(s.stamp) for s in message.sensed},
        unseen_for={each.name: _names(each.unseen) for each in message.sensed if each.unseen},
        **_from_shared(message),
    )


def to_plan(result: PlanResult) -> msg.Plan:
    if (plan := result.plan) is None:
        return msg.Plan()
    steps = [
        msg.Step(
            id=step.id,
            action=step.call[0],
            args=step.call[1:],
            start=float(start),
            duration=float(step.duration),
        )
        for step, start in zip(plan.steps, plan.starts, strict=True)
    ]
    for earlier, later in plan.orderings:
        steps[later].after.append(earlier)
    constraints = [
        msg.TimeConstraint(
            earlier=plan.places[earlier.step],
            earlier_end=earlier.at_end,
            later=plan.places[later.step],
            later_end=later.at_end,
            least=float(least),
            most=float(most),
        )
        for earlier, later, least, most in plan.constraints
    ]
    return msg.Plan(
        steps=steps,
        constraints=constraints,
        makespan=float(plan.makespan),
        cost=float(plan.cost),
        metric=float(result.metric or 0.0),
        strategy=result.strategy,
        levels=[
            msg.Level(criticality=level.criticality, steps=list(map(show, level.steps)))
            for level in result.levels
        ],
    )


def to_event(event: Event) -> msg.ExecutionEvent:
    return msg.ExecutionEvent(
        stamp=to_stamp(event.time),
        kind=event.kind.value,
        message=event.message,
        step=show(event.step) if event.step else "",
        index=-1 if event.index is None else event.index,
        performer=event.performer,
        kernel=-1 if event.kernel is None else event.kernel,
        fact=str(event.fact or ""),
        goal_id=event.goal_id,
    )


def from_event(message: msg.ExecutionEvent) -> Event:
    return Event(
        from_stamp(message.stamp),
        EventKind(message.kind),
        message.message,
        from_text(message.step) if message.step else None,
        None if message.index < 0 else message.index,
        message.performer,
        None if message.kernel < 0 else message.kernel,
        from_literal(message.fact) if message.fact else None,
        message.goal_id,
    )


def _to_shared(world: Observation | WorldState) -> dict[str, Any]:
    values = [
        msg.Value(term=show(term), value=float(n), stamp=to_stamp(world.value_stamps.get(term, 0)))
        for term, n in world.values.items()
    ]
    return {
        "stamp": to_stamp(world.stamp),
        "objects": [msg.Object(name=name, type=kind) for name, kind in world.objects.items()],
        "facts": _texts(world.facts),
        "values": values,
        "unseen": sorted(world.unseen),
        "gone": sorted(world.gone),
        "in_doubt": _texts(world.in_doubt),
        "receipt": world.receipt,
    }


def _from_shared(message: msg.Observation | msg.WorldState) -> dict[str, Any]:
    objects: Mapping[str, str] = {
        each.name.lower(): each.type.lower() or "object" for each in message.objects
    }
    values = {from_text(each.term): each for each in message.values}
    return {
        "objects": objects,
        "facts": _facts(message.facts),
        "values": {term: each.value for term, each in values.items()},
        "value_stamps": {t: at for t, each in values.items() if (at := from_stamp(each.stamp))},
        "unseen": _names(message.unseen),
        "gone": _names(message.gone),
        "in_doubt": _facts(message.in_doubt),
        "receipt": message.receipt,
    }


def _texts(facts: Iterable[Fact]) -> list[str]:
    return sorted(map(show, facts))


def _facts(texts: Iterable[str]) -> frozenset[Fact]:
    return frozenset(map(from_text, texts))


def _names(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.lower() for name in names)
