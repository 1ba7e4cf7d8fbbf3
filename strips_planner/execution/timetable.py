"""The timed literals that are still to come."""

from collections.abc import Sequence

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.formulas import Condition
from strips_planner.model.numbers import TOLERANCE
from strips_planner.model.task import TimedLiteral


class Timetable:
    """Timed literals in robot time. A believed one is written when it is due.

    A sensed one is pending until it has been seen, or has had `settle_time` to show.
    """

    def __init__(
        self,
        timed: Sequence[TimedLiteral],
        beliefs: BeliefState,
        settings: MonitorSettings,
        out: Outbox,
    ) -> None:
        self.pending: list[TimedLiteral] = []
        self.began = 0.0
        """The robot time from which they count."""
        self._timed = timed
        self._beliefs = beliefs
        self._settings = settings
        self._out = out

    @property
    def overdue(self) -> bool:
        """Whether the world state lags behind one that has come."""
        return bool(self.pending) and self._out.reached(self.pending[0].time)

    def restart(self) -> None:
        """Count them all from now."""
        self.began = self._out.now.robot
        self.pending = [each._replace(time=each.time + self.began) for each in self._timed]

    def brings(self, condition: Condition) -> bool:
        return any(each.literal == condition for each in self.pending)

    def since(self, origin: float) -> tuple[TimedLiteral, ...]:
        """The pending ones in a plan's own time. Of those that are past by then, the last count."""
        objects = self._beliefs.world.objects.keys()
        pending = [each for each in self.pending if objects >= set(each.literal.fact[1:])]
        past = {each.literal.fact: each.literal for each in pending if each.time <= origin}
        ahead = [
            TimedLiteral(round(t - origin, 9), literal) for t, literal in pending if t > origin
        ]
        return (*[TimedLiteral(0.0, literal) for literal in past.values()], *ahead)

    def review(self) -> None:
        beliefs = self._beliefs
        while self.overdue:
            time, literal = self.pending[0]
            if literal.fact[0] not in beliefs.sensed:
                beliefs.updates.believe([literal])
            elif literal.fact[0] not in beliefs.stale():
                wait = 0.0 if beliefs.holds(literal) else self._settings.settle_time
                if beliefs.observed([literal.fact[0]]) < time + wait - TOLERANCE:
                    return
            del self.pending[0]
