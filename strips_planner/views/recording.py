"""What went into and out of the monitor for each goal, kept as changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from strips_planner.execution.breaks import Cause
from strips_planner.execution.events import Event, EventKind, GoalResult, Progress
from strips_planner.execution.messages import Achieve, CutOff, Input, Output, PlanAdopted
from strips_planner.execution.settings import MonitorSettings
from strips_planner.execution.status import StepStatus
from strips_planner.model.facts import Fact
from strips_planner.model.plan import PlanResult
from strips_planner.model.world import WorldState
from strips_planner.views.curves import Curves
from strips_planner.views.events import OF_A_GOAL

MAX_CHANGES = 200_000
"""A recording ends here, so that a goal that never ends cannot fill the memory."""

_SETBACKS = EventKind.FAILED, EventKind.STOPPED, EventKind.UNCONFIRMED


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
    broken: Cause | None = None
    """Why the monitor no longer follows the plan."""
    waits: Sequence[StepStatus] = ()
    """The steps that are held up from now on."""


@dataclass
class Recording:
    """One goal's run, as a list of moments."""

    goal_id: str
    goal: str
    settings: MonitorSettings
    moments: list[Moment] = field(default_factory=list)
    result: GoalResult | None = None
    cut_short: bool = False
    curves: Curves = field(default_factory=Curves)
    date: datetime = field(default_factory=lambda: datetime.now().astimezone())
    """When the goal arrived, by the computer's clock."""
    _facts: frozenset[Fact] = frozenset()
    _ahead: frozenset[int] = frozenset()
    _started: frozenset[int] = frozenset()
    _changes: int = 0

    def add(
        self,
        time: float,
        world: WorldState,
        events: Sequence[Event] = (),
        adopted: PlanAdopted | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.cut_short = self._changes > MAX_CHANGES
        if self.cut_short and not self.result:
            return
        facts, plan = world.facts, adopted.result if adopted else None
        self.curves.observe(time, world.values)
        if adopted:
            self.curves.plan(time, adopted.forecast)
        if plan and plan.plan:
            self._ahead = frozenset(range(len(plan.plan.steps)))
            self._started = frozenset()
            self._changes += len(plan.plan.links)
        last = self.moments[-1] if self.moments else Moment(time)
        ahead = progress.ahead if progress else None
        state = (
            (ahead is not None, progress.broken, progress.waits)
            if progress
            else (False, last.broken, ())
        )
        self._started -= _steps(events, *_SETBACKS)
        ahead = self._expected(events) if ahead is None else ahead
        self._started = (self._started & ahead) | _steps(events, EventKind.STARTED)
        flipped = () if facts is self._facts else tuple(facts ^ self._facts)
        crossed = () if ahead is self._ahead else tuple(ahead ^ self._ahead)
        if events or flipped or crossed or plan or state != (last.holds, last.broken, last.waits):
            self.moments.append(
                Moment(max(time, last.time), events, flipped, plan, crossed, *state)
            )
            self._changes += 1 + len(events) + len(flipped) + len(crossed)
        self._facts, self._ahead = facts, ahead

    def snapshot(self) -> "Recording":
        """A copy that stays as it is, for another thread to read."""
        return replace(self, moments=list(self.moments), curves=self.curves.snapshot())

    def _expected(self, events: Sequence[Event]) -> frozenset[int]:
        """With no true kernel, what would be ahead if the steps under way had done their work."""
        given_up = any(event.kind is EventKind.REPLANNED for event in events)
        return self._ahead - (self._started if given_up else _steps(events, EventKind.FINISHED))


def _steps(events: Iterable[Event], *kinds: EventKind) -> frozenset[int]:
    return frozenset(e.index for e in events if e.kind in kinds and e.index is not None)


class Recorder:
    """The recordings of the goals that have not ended. Joined goals share their events."""

    def __init__(self, settings: MonitorSettings) -> None:
        self.settings = settings
        self.world = WorldState("", 0.0)
        self._open: dict[str, Recording] = {}
        self._pursued: tuple[str, ...] = ()

    def under_way(self) -> list[Recording]:
        """The recordings of the goals that are being pursued."""
        return [self._open[key] for key in self._pursued if key in self._open]

    def foremost(self) -> Recording | None:
        """The recording of the oldest goal that is being pursued, or else is there at all."""
        return next(iter(self.under_way() or self._open.values()), None)

    def record(
        self,
        time: float,
        inputs: Iterable[Input],
        outputs: Iterable[Output],
        progress: Progress | None,
    ) -> list[Recording]:
        """Note one decision of the monitor. Returns the recordings of the goals that it ended."""
        for message in inputs:
            self._hear(time, message)
        ended, news = [], defaultdict[str, _News](_News)
        for output in outputs:
            match output:
                case Event() if output.kind not in OF_A_GOAL:
                    for key in self._concerned(output.goal_id):
                        news[key].events.append(output)
                case PlanAdopted():
                    self._pursued = output.goal_ids or (output.goal_id,)
                    for key in self._pursued:
                        news[key].adopted = output
                case GoalResult() if output.goal_id in self._open:
                    ended.append(self._close(time, output, news[output.goal_id]))
        current = self._concerned(progress.goal_id if progress else "")
        for key in self._open.keys() & {*current, *news}:
            own = progress if key in current else None
            self._open[key].add(time, self.world, news[key].events, news[key].adopted, own)
        return ended

    def _concerned(self, goal_id: str) -> tuple[str, ...]:
        """The goals that news of this one concerns. News of none concerns the oldest."""
        goal_id = goal_id or next(iter(self._open), "")
        return self._pursued if goal_id in self._pursued else (goal_id,)

    def _hear(self, time: float, message: Input) -> None:
        match message:
            case WorldState():
                self.world = message
            case Achieve(key, text, dry_run=False):
                self._open[key] = Recording(key, text, self.settings)
                self._open[key].add(time, self.world, [Event(time, EventKind.ACCEPTED, text)])
            case CutOff(goals):
                for goal in goals:
                    self._hear(time, goal)

    def _close(self, time: float, result: GoalResult, news: "_News") -> Recording:
        recording, status = self._open.pop(result.goal_id), result.code.status
        recording.result = result
        done = Progress(result.goal_id, 0, 0, (), 0, frozenset())
        news.events.append(Event(time, status, result.message))
        recording.add(
            time,
            self.world,
            news.events,
            news.adopted,
            done if status is EventKind.SUCCEEDED else None,
        )
        return recording


@dataclass
class _News:
    events: list[Event] = field(default_factory=list)
    adopted: PlanAdopted | None = None
