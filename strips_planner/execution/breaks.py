"""Why a plan no longer serves, and which of its steps that touches."""

from collections.abc import Iterable
from dataclasses import dataclass

from strips_planner.model.facts import Literal, show
from strips_planner.model.formulas import Condition
from strips_planner.model.numbers import Values


@dataclass(frozen=True)
class Cause:
    """What is wrong with a plan, and the false condition if one is to blame."""

    reason: str
    false: Condition | None = None
    change: str = ""
    """What changed in the world, as a sentence. Empty if a step or a performer is to blame."""
    kernel: frozenset[Literal] = frozenset()
    """The false literals of the kernel that was expected, if they are what is wrong."""

    def __str__(self) -> str:
        return f"{self.reason}: {self.false} is false" if self.false else self.reason


class Break(Exception):
    """The plan cannot be seen through. The steps with these ids, and these of its goals, are lost.

    One that is `lasting` is not looked for again, so its plan is never resumed.
    """

    def __init__(
        self,
        cause: Cause,
        steps: Iterable[int] = (),
        goals: Iterable[Condition] = (),
        lasting: bool = False,
    ) -> None:
        self.cause, self.steps, self.goals, self.lasting = cause, set(steps), set(goals), lasting


def change_that_broke(condition: Condition, values: Values) -> str:
    if isinstance(condition, Literal):
        return f"{show(condition.fact)} became {'false' if condition.positive else 'true'}"
    readings = [
        f"{show(term)} is now {values[term]:g}" if term in values else f"{show(term)} has no value"
        for term in dict.fromkeys(condition.terms())
    ]
    return f"{' and '.join(readings)}, so {condition} is false"
