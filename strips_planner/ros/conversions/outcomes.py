"""How steps ended, as `ExecuteStep` results and heartbeats tell it."""

from dataclasses import replace
from itertools import chain, repeat

import strips_planner.msg as msg
from strips_planner.action import ExecuteStep
from strips_planner.model.errors import InputError
from strips_planner.model.facts import Fact, show
from strips_planner.model.world import (
    Ending,
    Heartbeat,
    Preview,
    Retry,
    Stage,
    StepOutcome,
    Upcoming,
)
from strips_planner.ros.conversions.convert import from_stamp, from_text, to_stamp

_RETRIES = {getattr(ExecuteStep.Result, retry.name): retry for retry in Retry}


def to_result(outcome: StepOutcome) -> ExecuteStep.Result:
    return ExecuteStep.Result(
        message=outcome.message,
        refused=outcome.refused,
        interrupted=outcome.ending is Ending.INTERRUPTED,
        stamp=to_stamp(outcome.stamp),
        retry=getattr(ExecuteStep.Result, outcome.retry.name),
        retry_after=float(outcome.retry_after),
        findings=to_findings(outcome),
    )


def from_result(
    attempt: str, ending: Ending, result: ExecuteStep.Result, now: float
) -> StepOutcome:
    outcome = StepOutcome(
        attempt,
        Ending.INTERRUPTED if result.interrupted else ending,
        from_stamp(result.stamp) or now,
        result.message,
        result.refused,
        _RETRIES.get(result.retry, Retry.USUAL),
        max(0.0, result.retry_after),
    )
    return _with_findings(outcome, result.findings)


def to_findings(outcome: StepOutcome) -> msg.Findings:
    return msg.Findings(
        facts=sorted(map(show, outcome.facts)),
        deleted=sorted(map(show, outcome.deleted)),
        values=[msg.Value(term=show(term), value=float(n)) for term, n in outcome.values.items()],
    )


def from_heartbeat(beat: msg.Heartbeat, now: float) -> Heartbeat:
    """A performer's heartbeat. The lists that go with `finished` may be left empty."""
    outcomes = {
        attempt: _with_findings(StepOutcome(attempt, Ending.SUCCEEDED, now), found)
        for attempt, found in zip(beat.finished, beat.finished_findings, strict=False)
        if found.facts or found.deleted or found.values
    }
    return Heartbeat(
        beat.name,
        frozenset(beat.running),
        dict(zip(beat.finished, map(from_text, beat.finished_steps), strict=False)),
        dict(zip(beat.interrupted, chain(beat.interrupted_messages, repeat("")), strict=False)),
        outcomes,
        dict(zip(beat.finished, beat.finished_durations, strict=False)),
        beat.preparing,
    )


def to_preview(preview: Preview, session: str) -> msg.Preview:
    steps = [
        msg.Upcoming(performer=performer, call=call, stage=int(stage), tail=float(tail))
        for performer, call, stage, tail in preview.steps
    ]
    return msg.Preview(session=session, steps=steps)


def from_preview(message: msg.Preview) -> Preview:
    steps = (Upcoming(s.performer, tuple(s.call), Stage(s.stage), s.tail) for s in message.steps)
    return Preview(tuple(steps))


def _with_findings(outcome: StepOutcome, found: msg.Findings) -> StepOutcome:
    return replace(
        outcome,
        facts=frozenset(map(_finding, found.facts)),
        deleted=frozenset(map(_finding, found.deleted)),
        values={_finding(each.term): each.value for each in found.values},
    )


def _finding(text: str) -> Fact:
    """Bad text becomes a name that the monitor reports as unknown. The result is not lost."""
    try:
        return from_text(text)
    except InputError:
        return (text,)
