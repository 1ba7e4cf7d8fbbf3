"""Why each event came about, in words: the monitor's reason, and since when it has been so."""

from strips_planner.execution.events import Event, EventKind
from strips_planner.model.facts import Call, Fact


class Causes:
    """The causes of events, asked for in order. `changed` has when each fact last changed."""

    def __init__(self) -> None:
        self.changed: dict[Fact, float] = {}
        self._started: dict[Call | None, float] = {}

    def of(self, event: Event) -> str:
        fact = event.fact
        since = ""
        if fact and self.changed.get(fact.fact, -1) > self._started.get(event.step, 0):
            since = f" since {self.changed[fact.fact]:.2f} s"
        false = f"{fact} has been false{since}" if since else f"{fact} is false"
        match event.kind:
            case EventKind.SKIPPED if fact:
                return f"it was to supply {fact}, which {'has held' if since else 'holds'}{since}"
            case EventKind.SKIPPED:
                return "the goal no longer needs anything that it supplies"
            case EventKind.STARTED:
                self._started[event.step] = event.time
                return f"to supply {fact}" if fact else ""
            case EventKind.UNCONFIRMED if fact:
                return f"it reported success, but {false}"
        return ": ".join(filter(None, [event.message, fact and false]))
