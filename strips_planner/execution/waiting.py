"""Parts of goals that have no plan: how long they wait for the world, and when to ask again."""

import math
from typing import NamedTuple

from strips_planner.execution.belief_state import Fault
from strips_planner.execution.context import Context
from strips_planner.execution.events import ResultCode
from strips_planner.execution.exclusions import Exclusions
from strips_planner.execution.goals import Part
from strips_planner.execution.messages import Avoid
from strips_planner.execution.plan_runner import PlanRunner
from strips_planner.execution.relevance import relevant
from strips_planner.model.formulas import all_of
from strips_planner.model.state import State

FINAL = frozenset(
    {
        ResultCode.OBJECT_GONE,
        ResultCode.REPLANS_SPENT,
        ResultCode.PLANNER_LOST,
        ResultCode.INVALID_GOAL,
    }
)
"""The refusals that no change in the world takes back."""
_NOT_THE_WORLDS = FINAL | {ResultCode.STEP_FAILED, ResultCode.STEP_IN_DOUBT}
_LATE_TRIES = 3  # more get past a longer flurry of changes; each puts off the result
_DRIFT_PERIODS = 1.0, 4.0
"""The least and the most seconds between searches that only a number has prompted. Less is quicker
to see that it has recovered, and keeps the planner busier."""


class _Outlook(NamedTuple):
    """What a search went by. The state is that after the plan, so progress leaves it as it is."""

    state: State
    avoid: Avoid | None
    unknown: frozenset[str]


class Waiting:
    """The refused parts. Each is asked for again when something that bears on it has changed."""

    def __init__(
        self, parts: list[Part], runner: PlanRunner, exclusions: Exclusions, context: Context
    ) -> None:
        self._parts, self._runner = parts, runner
        self._exclusions, self._context = exclusions, context
        self._judged: _Outlook | None = None
        self._unchanged: object = None
        self._drifted = False
        self._period, self._asked = _DRIFT_PERIODS[0], -math.inf

    def refused(self) -> list[Part]:
        """Those that may yet get a plan."""
        return [part for part in self._parts if part.refusal and part.refusal.code not in FINAL]

    def refuse(self, part: Part, fault: Fault) -> None:
        """It waits if it was reachable and the world is to blame, or if the world is not known."""
        context, cause = self._context, part.cause
        if part.refusal is None:
            changed = cause and (cause.change or fault.code not in _NOT_THE_WORLDS)
            unknown = self._unknown() and fault.code not in _NOT_THE_WORLDS
            waits = (changed or unknown) and fault.code not in FINAL
            part.deadline = context.out.now.robot + (context.settings.max_wait if waits else 0.0)
        part.refusal = fault

    def expired(self, part: Part) -> bool:
        """Whether a refused part has waited long enough. A performer gets its own patience."""
        watchdogs = self._context.dispatcher.watchdogs.values()
        may_return = any(each.away and not each.given_up for each in watchdogs)
        if may_return and part.refusal and part.refusal.code is ResultCode.PERFORMER_LOST:
            return False
        return part.refusal is not None and self._context.out.reached(part.deadline)

    def begin(self, wanted: list[Part]) -> None:
        """Note a search. If it is for all the refused parts, it is by the world as it is now."""
        if all(part in wanted for part in self.refused()):
            self._judged, self._unchanged = self._outlook(), None
            self._asked = self._context.out.now.robot
        for part in wanted:
            part.late_tries += self.expired(part)

    def forget(self) -> None:
        """Note that a search has come to nothing, so that what prompted it is still news."""
        self._judged = self._unchanged = None

    def is_unmoved(self) -> bool:
        """Whether nothing has changed for the refused parts, or for those that are being tried."""
        parts = [part for part in self._parts if not part.covered]
        return not parts or not self._differences(parts)[0]

    def rebase(self) -> None:
        """A new plan leaves another state, which is no news to the refused parts."""
        if self.refused():
            self._judged, self._unchanged = self._outlook(), None

    def due(self) -> list[Part]:
        """The refused parts, if it is worth asking for them again."""
        refused, out, context = self.refused(), self._context.out, self._context
        if not any(part.late_tries < _LATE_TRIES for part in refused):
            return []
        key = (
            context.beliefs.state(),
            self._runner.current,
            self._exclusions.avoid(),
            self._unknown(),
        )
        if key != self._unchanged:
            moved, self._drifted = self._differences(refused)
            if moved:
                self._period = _DRIFT_PERIODS[0]
                return refused
            self._unchanged = key
        in_time = any(out.now.robot < part.deadline for part in refused)
        if self._drifted and in_time and out.reached(self._asked + self._period):
            self._period = min(2 * self._period, _DRIFT_PERIODS[1])
            return refused
        return []

    def _differences(self, parts: list[Part]) -> tuple[bool, bool]:
        """Whether something that bears on these parts has changed: other than a number, and one."""
        old, new = self._judged, self._outlook()
        if old is None:
            return True, True
        names = relevant(self._context.beliefs.domain, all_of(part.formula for part in parts))
        flipped = {fact[0] for fact in old.state.facts ^ new.state.facts}
        moved = {term[0] for term, _ in old.state.values.items() ^ new.state.values.items()}
        same = old[1:] == new[1:] and old.state.universe.objects == new.state.universe.objects
        return not (same and names.isdisjoint(flipped)), not names.isdisjoint(moved)

    def _outlook(self) -> _Outlook:
        return _Outlook(self._runner.current.outcome(), self._exclusions.avoid(), self._unknown())

    def _unknown(self) -> frozenset[str]:
        """The objects that are out of sight, and what is relevant but no longer observed."""
        beliefs = self._context.beliefs
        return beliefs.world.unseen | beliefs.stale() & beliefs.relevant
