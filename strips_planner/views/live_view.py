"""A goal live in the terminal: its events scroll by, above a bar for the plan and each arm."""

from dataclasses import replace
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from rich.table import Column

from strips_planner.execution.events import Event, EventKind
from strips_planner.model.facts import Call, show
from strips_planner.views.events import STEP_ENDINGS, TROUBLES, describe
from strips_planner.views.text import printable

_RECOVERIES = EventKind.REPEATED, EventKind.REPLANNED, EventKind.STOPPING, EventKind.CANCELED
_STYLES = {
    **dict.fromkeys(TROUBLES, "red"),
    **dict.fromkeys(_RECOVERIES, "yellow"),
    **dict.fromkeys([EventKind.WAITING, EventKind.PAUSED], "cyan"),
    EventKind.SKIPPED: "magenta",
    EventKind.SUCCEEDED: "green",
}


class LiveView:
    """A goal's display. Only a terminal gets the bars. Times count from the first event."""

    def __init__(self, quiet: bool = False) -> None:
        self.events: list[Event] = []
        self.goal_id = ""
        """The events of any other goal are marked with its id."""
        self._quiet = quiet
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._live = self._console.file.isatty() and self._console.is_interactive and not quiet
        self._bars = Progress(
            TextColumn("{task.description}", "bold", markup=False),
            BarColumn(20),
            TextColumn("{task.fields[words]}", markup=False, table_column=Column(ratio=1)),
            console=self._console,
            transient=True,
            expand=True,
        )
        self._goal = self._bars.add_task("goal", total=None, words="sent")
        self._rows: dict[str, TaskID] = {}
        self._steps: dict[str, list[Call]] = {}
        self._canceling = False

    def __enter__(self) -> Self:
        if self._live:
            self._bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bars.stop()

    def event(self, event: Event) -> None:
        self.events.append(event)
        foreign = event.goal_id != self.goal_id
        line = describe(replace(event, time=event.time - self.events[0].time), foreign)
        if self._live:
            self._console.print(line, style=_STYLES.get(event.kind))
        elif not self._quiet:
            print(line, flush=True)
        steps = self._steps.get(event.performer, [])
        if event.step and event.kind is EventKind.STARTED:
            self._occupy(event.performer, [*steps, event.step])
        elif event.kind in STEP_ENDINGS:
            self._occupy(event.performer, [step for step in steps if step != event.step])

    def plan(self, kernel: int, steps: int, replans: int, waiting: str = "") -> None:
        words = f"{kernel - 1} of {steps} steps behind" if kernel else "no plan yet"
        words += f", replans: {replans}" * bool(replans)
        words += f"; {printable(waiting)}" * bool(waiting)
        if not self._canceling:
            self._bars.update(self._goal, total=steps or None, completed=kernel - 1, words=words)

    def step(self, performer: str, fraction: float) -> None:
        if len(self._steps.get(performer, ())) == 1 and 0 <= fraction <= 1:
            self._bars.update(self._rows[performer], completed=fraction)
            self._bars.start_task(self._rows[performer])

    def canceling(self) -> None:
        self._canceling = True
        self._bars.update(self._goal, words="canceling: waiting for every step to stop")

    def _occupy(self, performer: str, steps: list[Call]) -> None:
        """Show a performer's steps. Its bar pulses until it says how far it is."""
        self._steps[performer] = steps
        if performer not in self._rows:
            self._rows[performer] = self._bars.add_task(printable(performer), total=1, words="")
        words = printable(" ".join(map(show, steps))) or "idle"
        self._bars.reset(self._rows[performer], start=not steps, words=words)
