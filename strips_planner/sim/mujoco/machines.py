"""Stand-ins for a cell's machines, which take a step's time and do just what its action says."""

from collections.abc import Callable

from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Fact
from strips_planner.model.state import State
from strips_planner.model.transition import GroundAction
from strips_planner.model.world import Ending, StepCommand, StepOutcome


class Machines:
    """A step fails unless its `over all` condition is true, by `truth`, as it starts and ends."""

    def __init__(self, truth: Callable[[], State]) -> None:
        self.made: dict[Fact, bool] = {}
        """What their steps have made true, or false."""
        self._truth = truth
        self._running: dict[str, tuple[float, StepCommand]] = {}
        self._ended: list[StepOutcome] = []

    def start(self, command: StepCommand, now: float) -> None:
        self._running[command.attempt] = now + command.duration, command
        self._try(command, now, finish=False)

    def stop(self, attempt: str, now: float) -> None:
        if self._running.pop(attempt, None):
            self._ended.append(StepOutcome(attempt, Ending.CANCELED, now))

    def fail(self, attempt: str, now: float, message: str) -> None:
        if self._running.pop(attempt, None):
            self._ended.append(StepOutcome(attempt, Ending.FAILED, now, message))

    def outcomes(self, now: float) -> list[StepOutcome]:
        for end, command in list(self._running.values()):
            if now >= end - 1e-9:
                self._try(command, now, finish=True)
        ended, self._ended = self._ended, []
        return ended

    def _try(self, command: StepCommand, now: float, finish: bool) -> None:
        state = self._truth()
        try:
            ground = GroundAction(state.universe, command.call)
            early = ground.early(state).changes
            ground.invariant(during := state.after(early))
        except InvalidPlan as error:
            self.fail(command.attempt, now, str(error))
            return
        if finish:
            for changes in (early, ground.late(state, during).changes):
                self.made |= dict(sorted(changes, key=lambda change: change.positive))
            del self._running[command.attempt]
            self._ended.append(StepOutcome(command.attempt, Ending.SUCCEEDED, now))
