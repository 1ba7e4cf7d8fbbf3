"""The time of the decision being made, and what it has produced so far."""

import math
from typing import Any

from strips_planner.execution.events import Event, EventKind, ResultCode
from strips_planner.execution.messages import Now, Output

_ROUNDING = 1e-9  # of a sum of times


class Abort(Exception):
    """The goals cannot go on: all of them, or the one that the step with this id serves."""

    def __init__(self, code: ResultCode, message: str, step: int | None = None) -> None:
        super().__init__(message)
        self.code, self.step = code, step


class Outbox:
    """The clock and the outputs of one monitor. `session` sets its tags apart from another's."""

    def __init__(self, session: str) -> None:
        self.now = Now(0.0, 0.0)
        self.goal_id = ""
        """The goal that an event is about, unless it names another."""
        self.alarm = math.inf
        """The robot time at which the earliest timer of this decision runs out."""
        self._prefix = f"{session}/"
        self._tags = 0
        self._outputs: list[Output] = []

    def tag(self) -> str:
        self._tags += 1
        return f"{self._prefix}{self._tags}"

    def issued(self, tag: str) -> bool:
        return tag.startswith(self._prefix)

    def reached(self, time: float) -> bool:
        """Whether this robot time has come. If not, the alarm is set no later."""
        if self.now.robot >= time - _ROUNDING:
            return True
        self.alarm = min(self.alarm, time)
        return False

    def soon(self) -> None:
        """Set the alarm for now: there is more to decide, once the outputs have gone out."""
        self.alarm = self.now.robot

    def send(self, output: Output) -> None:
        self._outputs.append(output)

    def report(self, kind: EventKind, message: str = "", **details: Any) -> None:
        details.setdefault("goal_id", self.goal_id)
        self.send(Event(self.now.robot, kind, message, **details))

    def drain(self) -> list[Output]:
        outputs, self._outputs = self._outputs, []
        return outputs
