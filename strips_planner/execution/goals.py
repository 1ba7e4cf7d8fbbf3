"""A goal that has been read, and the parts of it that are planned for."""

import math
from collections.abc import Set
from dataclasses import dataclass, field

from strips_planner.execution.belief_state import Fault
from strips_planner.execution.breaks import Cause
from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.execution.exclusions import has_gone
from strips_planner.execution.messages import Achieve
from strips_planner.execution.relevance import terms
from strips_planner.execution.status import GoalState, GoalStatus
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import (
    FALSE,
    TRUE,
    Condition,
    Formula,
    conjuncts,
    leaves,
    rewrite,
)
from strips_planner.pddl.plan_file import WrittenPlan


@dataclass(eq=False)
class Part:
    """What is planned for or left out as a whole: a goal, or one conjunct of a partial goal."""

    goal: "Goal"
    formula: Formula
    covered: bool = False
    """Whether the current plan reaches it."""
    cause: Cause | None = None
    """Why the plan that last reached it does not. None if no plan has reached it."""
    refusal: Fault | None = None
    """Why no plan was found for it."""
    deadline: float = math.inf
    """The robot time until which it waits for the world, once it has been refused."""
    asked: bool = False
    """Whether the planner has been asked since it was last covered."""
    late_tries: int = 0
    """The searches since its deadline, each because the world changed during the one before."""

    @property
    def open(self) -> bool:
        """Whether the planner is yet to be asked."""
        return not (self.covered or self.refusal)

    def without(self, gone: Set[str]) -> Formula:
        """Its formula, given that nothing is true of an object that has gone."""

        def left(leaf: Condition) -> Formula:
            if all(gone.isdisjoint(fact[1:]) for fact in terms(leaf)):
                return leaf
            return TRUE if isinstance(leaf, Literal) and not leaf.positive else FALSE

        return rewrite(self.formula, left) if gone else self.formula

    def lost_object(self, gone: Set[str]) -> Fault | None:
        """Why it is impossible, if it needs an object that has gone."""
        if self.formula is FALSE or self.without(gone) is not FALSE:
            return None
        named = {name for leaf in leaves(self.formula) for fact in terms(leaf) for name in fact[1:]}
        lost = named.intersection(gone)
        return (
            Fault(ResultCode.OBJECT_GONE, f"{has_gone(lost)}, and the goal needs it")
            if lost
            else None
        )

    def cover(self) -> None:
        self.covered, self.refusal, self.deadline = True, None, math.inf
        self.asked, self.late_tries = False, 0


@dataclass(eq=False)
class Goal:
    """A well-formed goal, from when it is read until its result is given."""

    order: Achieve
    formula: Formula
    arrival: float
    given: WrittenPlan | None = None
    """The plan that came with it, until that has been taken up."""
    replans: int = 0
    waiting: str = ""
    doubted_since: float = math.inf
    """The robot time since which it has held without being seen to."""
    ending: Fault | None = None
    """Its result, which is given once its steps have stopped."""
    unreached: tuple[str, ...] = ()
    parts: list[Part] = field(init=False)

    def __post_init__(self) -> None:
        formulas = conjuncts(self.formula) if self.order.partial else (self.formula,)
        self.parts = [Part(self, formula) for formula in formulas]

    @property
    def id(self) -> str:
        return self.order.goal_id

    def result(self, code: ResultCode, message: str) -> GoalResult:
        return GoalResult(self.id, code, message, self.replans, self.unreached)

    def status(self, state: GoalState) -> GoalStatus:
        return GoalStatus(self.id, self.order.text, state, self.waiting, self.replans)
