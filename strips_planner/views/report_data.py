"""A recording as the JSON values that the report's page draws."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from strips_planner.execution.breaks import Cause
from strips_planner.execution.events import EventKind
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.status import StepStatus
from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.plan import Level, Plan, PlanResult
from strips_planner.views.causes import Causes
from strips_planner.views.curves import Curves, Points
from strips_planner.views.recording import Recording

Json = dict[str, Any]

_UNFINISHED = "the goal was still running when this was written; if it is no longer, it was cut off"


def summary(recording: Recording) -> Json:
    """What a report's heading and its line in an index say."""
    result, moments = recording.result, recording.moments
    replanned = (e for each in moments for e in each.events if e.kind is EventKind.REPLANNED)
    return {
        "goal": recording.goal,
        "date": recording.date.isoformat(timespec="milliseconds"),
        "status": result.code.status.value if result else "unfinished",
        "message": result.message if result else _UNFINISHED,
        "replans": result.replans if result else len(list(replanned)),
        "seconds": round(moments[-1].time - moments[0].time, 3),
    }


def report_data(recording: Recording, disturbances: Sequence[tuple[float, str]]) -> Json:
    """The page's data, with facts numbered and times counted from the goal's arrival."""
    start, settings = recording.moments[0].time, recording.settings
    numbers: dict[Fact, int] = defaultdict(lambda: len(numbers))
    causes, plans = Causes(), []
    moments: list[Json] = []
    for moment in recording.moments:
        time = round(moment.time - start, 3)
        if moments:
            causes.changed.update(dict.fromkeys(moment.facts, time))
        if moment.plan and moment.plan.plan:
            plans.append(_plan(moment.plan, moment.plan.plan, settings, numbers))
        events = [replace(event, time=time) for event in moment.events]
        moments.append(
            {
                "time": time,
                "plan": len(plans) - 1,
                "holds": moment.holds,
                **_breach(moment.broken, numbers),
                "facts": [numbers[fact] for fact in sorted(moment.facts)],
                "steps": sorted(moment.steps),
                "events": [event.to_dict() | {"cause": causes.of(event)} for event in events],
            }
        )
    return summary(recording) | {
        "cutShort": recording.cut_short,
        "performers": [each.name for each in settings.performers],
        "disturbances": [(round(t - start, 3), words) for t, words in disturbances if t >= start],
        "facts": list(map(show, numbers)),
        "plans": plans,
        "moments": moments,
        "waits": _waits(recording, start),
        "values": _values(recording.curves, start),
    }


def _breach(cause: Cause | None, numbers: dict[Fact, int]) -> Json:
    """Why the monitor gave its plan up, with any false literals of the kernel."""
    if cause is None:
        return {}
    false = [(numbers[literal.fact], literal.positive) for literal in sorted(cause.kernel)]
    return {"broken": {"reason": str(cause), "false": false}}


def _waits(recording: Recording, start: float) -> list[Json]:
    """Each stretch in which a step was held up for one reason. One that lasts has no `end`."""
    waits: list[Json] = []
    lasting: dict[StepStatus, Json] = {}
    for place, moment in enumerate(recording.moments):
        time = round(moment.time - start, 3)
        for over in lasting.keys() - set(moment.waits):
            lasting.pop(over)["end"] = time
        for each in moment.waits:
            if each not in lasting:
                what = {"step": show(each.call), "performer": each.performer, "cause": each.waiting}
                lasting[each] = what | {"running": each.running, "time": time, "moment": place}
                waits.append(lasting[each])
    return waits


def _values(curves: Curves, start: float) -> list[Json]:
    """Each term's curves, those that a plan changes first. `planned` has one for each plan."""

    def timed(points: Points) -> Points:
        return [(round(max(time - start, 0.0), 3), value) for time, value in points]

    foreseen = {term for _, forecast in curves.planned for term in forecast}
    return [
        {
            "term": show(term),
            "observed": timed(curves.observed[term]),
            "planned": [timed(forecast.get(term, [])) for _, forecast in curves.planned],
        }
        for term in sorted(curves.observed, key=lambda term: (term not in foreseen, term))
    ]


def _plan(
    result: PlanResult, plan: Plan, settings: MonitorSettings, numbers: dict[Fact, int]
) -> Json:
    performers = [settings.performer(step.call) for step in plan.steps]
    links = [(a, each, b) for a, each, b in plan.placed_links if isinstance(each, Literal)]
    return {
        "strategy": result.strategy,
        "steps": list(map(str, plan.steps)),
        "performers": [each and each.name for each in performers],
        "orderings": plan.orderings,
        "links": [
            (supplier, consumer, numbers[literal.fact], literal.positive)
            for supplier, literal, consumer in sorted(links)
        ],
        "levels": [_level(level, plan, settings) for level in result.levels],
    }


def _level(level: Level, plan: Plan, settings: MonitorSettings) -> Json:
    """Each step with its place in the final plan, if it has one. Its arm may have changed."""
    arms = {each.argument for each in settings.performers}

    def job(call: Call) -> Call:
        return tuple(word for word in call if word not in arms)

    places: dict[Call, deque[int]] = defaultdict(deque)
    for index, step in enumerate(plan.steps):
        places[job(step.call)].append(index)
    steps = [
        (show(call), waiting.popleft() if (waiting := places[job(call)]) else None)
        for call in level.steps
    ]
    return {"criticality": level.criticality, "steps": steps}
