"""The scripted faults that lie in wait for a step."""

from dataclasses import dataclass

from strips_planner.execution.patterns import matches
from strips_planner.model.facts import Call


@dataclass
class _Fault:
    pattern: Call
    times: int
    amount: float


class StepFaults:
    """Faults of one kind. Each strikes the next few steps that match its pattern."""

    def __init__(self) -> None:
        self._faults: list[_Fault] = []

    def add(self, pattern: Call | None, times: int, amount: float = 1.0) -> None:
        if pattern and times:
            self._faults.append(_Fault(pattern, times, amount))

    def strike(self, call: Call) -> float:
        """Use up one that matches, and return its amount. With none, that is 0."""
        for fault in self._faults:
            if matches(fault.pattern, call):
                fault.times -= 1
                self._faults = [each for each in self._faults if each.times]
                return fault.amount
        return 0.0
