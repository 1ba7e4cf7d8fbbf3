"""What a video says at each moment of a run."""

from collections.abc import Iterable, Sequence

from strips_planner.execution.events import Event, EventKind
from strips_planner.model.facts import show
from strips_planner.views.causes import Causes
from strips_planner.views.events import STEP_ENDINGS

_LASTS = 3.5  # seconds that a caption stays: more are easier to read, and crowd the picture
_ROUTINE = {
    EventKind.ACCEPTED,
    EventKind.PLANNING,
    EventKind.PLANNED,
    EventKind.STARTED,
    EventKind.FINISHED,
}


def at_work(events: Iterable[Event], time: float) -> dict[str, str]:
    """Each busy performer and its step."""
    steps: dict[str, str] = {}
    for event in events:
        if event.time <= time and event.step and event.kind is EventKind.STARTED:
            steps[event.performer] = show(event.step)
        elif event.time <= time and event.kind in STEP_ENDINGS:
            steps.pop(event.performer, None)
    return steps


def news(
    events: Iterable[Event], disturbances: Sequence[tuple[float, str]], time: float
) -> list[tuple[str, str]]:
    """The kind and the words of all that lately happened out of the ordinary, oldest first."""
    items = [(when, "disturbance", words) for when, words in disturbances]
    causes = Causes()
    for event in events:
        words = ": ".join(filter(None, [show(event.step) if event.step else "", causes.of(event)]))
        if event.kind not in _ROUTINE:
            items.append((event.time, event.kind.value, words))
    items.sort(key=lambda item: item[0])
    return [(kind, words) for when, kind, words in items if time - _LASTS < when <= time]
