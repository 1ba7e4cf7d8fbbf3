"""A recording as the JSON values that the report's page draws."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Call, Fact, Literal, show
from strips_planner.model.plan import Level, Plan, PlanResult
from strips_planner.views.causes import Causes
from strips_planner.views.curves import Curves, Points
from strips_planner.views.recording import Recording

Json = dict[str, Any]

_UNFINISHED = "the goal was still running when this was written; if it is no longer, it was cut off"


def report_data(recording: Recording, disturbances: Sequence[tuple[float, str]]) -> Json:
    """The page's data, with facts numbered and times counted from the goal's arrival."""
    start, settings, result = recording.moments[0].time, recording.settings, recording.result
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
                "facts": [numbers[fact] for fact in sorted(moment.facts)],
                "steps": sorted(moment.steps),
                "events": [event.to_dict() | {"cause": causes.of(event)} for event in events],
            }
        )
    return {
        "goal": recording.goal,
        "status": result.code.status.value if result else "unfinished",
        "message": result.message if result else _UNFINISHED,
        "replans": result.replans if result else max(len(plans) - 1, 0),
        "cutShort": recording.cut_short,
        "performers": [each.name for each in settings.performers],
        "disturbances": [(round(t - start, 3), words) for t, words in disturbances if t >= start],
        "facts": list(map(show, numbers)),
        "plans": plans,
        "moments": moments,
        "values": _values(recording.curves, start),
    }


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
