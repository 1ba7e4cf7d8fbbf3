"""What went into and out of the monitor for each goal, kept as changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from strips_planner.execution.events import Event, EventKind, GoalResult, Progress
from strips_planner.execution.messages import Achieve, Input, Output, PlanAdopted
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Fact
from strips_planner.model.plan import PlanResult
from strips_planner.model.world import WorldState

MAX_CHANGES = 200_000
"""A recording ends here, so that a goal that never ends cannot fill the memory."""

_OF_A_GOAL = {EventKind.ACCEPTED, EventKind.SUCCEEDED, EventKind.ABORTED, EventKind.CANCELED}


class Moment(NamedTuple):
    """What changed at one time."""

    time: float
    events: Sequence[Event] = ()
    facts: Sequence[Fact] = ()
    """Those that became true or false. All are false before the first moment."""
    plan: PlanResult | None = None
    """One that was adopted, with all its steps ahead."""
    steps: Sequence[int] = ()
    """Those that crossed the cut, either way."""
    holds: bool = False
    """Whether the kernel of the cut holds. If none does, the cut is the one that was expected."""


@dataclass
class Recording:
    """One goal's run, as a list of moments."""

    goal: str
    settings: MonitorSettings
    moments: list[Moment] = field(default_factory=list)
    result: GoalResult | None = None
    cut_short: bool = False
    _facts: frozenset[Fact] = frozenset()
    _ahead: frozenset[int] = frozenset()
    _started: frozenset[int] = frozenset()
    _changes: int = 0

    def add(
        self,
        time: float,
        facts: frozenset[Fact],
        events: Sequence[Event] = (),
        plan: PlanResult | None = None,
        ahead: frozenset[int] | None = None,
    ) -> None:
        self.cut_short = self._changes > MAX_CHANGES
        if self.cut_short and not self.result:
            return
        if plan and plan.plan:
            self._ahead = frozenset(range(len(plan.plan.steps)))
            self._started = frozenset()
            self._changes += len(plan.plan.links)
        holds = ahead is not None
        ahead = self._expected(events) if ahead is None else ahead
        self._started = (self._started & ahead) | _steps(events, EventKind.STARTED)
        flipped = () if facts is self._facts else tuple(facts ^ self._facts)
        crossed = tuple(ahead ^ self._ahead)
        last = self.moments[-1] if self.moments else Moment(time)
        if events or flipped or crossed or plan or holds != last.holds:
            self.moments.append(Moment(max(time, last.time), events, flipped, plan, crossed, holds))
            self._changes += 1 + len(events) + len(flipped) + len(crossed)
        self._facts, self._ahead = facts, ahead

    def _expected(self, events: Sequence[Event]) -> frozenset[int]:
        """With no true kernel, what would be ahead if the steps under way had done their work."""
        given_up = any(event.kind is EventKind.REPLANNED for event in events)
        return self._ahead - (self._started if given_up else _steps(events, EventKind.FINISHED))


def _steps(events: Iterable[Event], kind: EventKind) -> frozenset[int]:
    return frozenset(e.index for e in events if e.kind is kind and e.index is not None)


class Recorder:
    """The recordings of the goals that have not ended. The oldest is the one being pursued."""

    def __init__(self, settings: MonitorSettings) -> None:
        self._settings = settings
        self._facts: frozenset[Fact] = frozenset()
        self._open: dict[str, Recording] = {}

    def record(
        self,
        time: float,
        inputs: Iterable[Input],
        outputs: Iterable[Output],
        progress: Progress | None,
    ) -> list[Recording]:
        """Note one decision of the monitor. Returns the recordings of the goals that it ended."""
        for message in inputs:
            if isinstance(message, WorldState):
                self._facts = message.facts
            elif isinstance(message, Achieve):
                self._open[message.goal_id] = new = Recording(message.text, self._settings)
                new.add(time, self._facts, [Event(time, EventKind.ACCEPTED, message.text)])
        ended, plan = [], None
        events: list[Event] = []
        for output in outputs:
            match output:
                case Event() if output.kind not in _OF_A_GOAL:
                    events.append(output)
                case PlanAdopted():
                    plan = output.result
                case GoalResult() if output.goal_id == next(iter(self._open)):
                    ended.append(self._close(time, output, events, plan))
                    events, plan = [], None
                case GoalResult():
                    ended.append(self._close(time, output, [], None))
        if self._open:
            key, oldest = next(iter(self._open.items()))
            ahead = progress.ahead if progress and progress.goal_id == key else None
            oldest.add(time, self._facts, events, plan, ahead)
        return ended

    def _close(
        self, time: float, result: GoalResult, events: list[Event], plan: PlanResult | None
    ) -> Recording:
        recording, status = self._open.pop(result.goal_id), result.code.status
        recording.result = result
        ahead = frozenset[int]() if status is EventKind.SUCCEEDED else None
        events = [*events, Event(time, status, result.message)]
        recording.add(time, self._facts, events, plan, ahead)
        return recording
