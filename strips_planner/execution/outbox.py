"""The time of the decision being made, and what it has produced so far."""

from typing import Any

from strips_planner.execution.events import Event, EventKind, ResultCode
from strips_planner.execution.messages import Now, Output


class Abort(Exception):
    """The goal cannot go on."""

    def __init__(self, code: ResultCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Outbox:
    """The clock and the outputs of one monitor. `session` sets its tags apart from another's."""

    def __init__(self, session: str) -> None:
        self.now = Now(0.0, 0.0)
        self._prefix = f"{session}/"
        self._tags = 0
        self._outputs: list[Output] = []

    def tag(self) -> str:
        self._tags += 1
        return f"{self._prefix}{self._tags}"

    def issued(self, tag: str) -> bool:
        return tag.startswith(self._prefix)

    def send(self, output: Output) -> None:
        self._outputs.append(output)

    def report(self, kind: EventKind, message: str = "", **details: Any) -> None:
        self.send(Event(self.now.robot, kind, message, **details))

    def drain(self) -> list[Output]:
        outputs, self._outputs = self._outputs, []
        return outputs
