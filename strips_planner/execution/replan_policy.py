"""Getting plans for one goal: around what has failed or is lost, and within a budget."""

from strips_planner.execution.belief_state import BeliefState
from strips_planner.execution.dispatcher import Dispatcher
from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.execution.failure_history import FailureHistory
from strips_planner.execution.messages import Avoid, PlanRequest
from strips_planner.execution.outbox import Abort, Outbox
from strips_planner.execution.planner_link import PlannerLink
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.facts import Literal
from strips_planner.model.formulas import FALSE, TRUE, Condition, Formula, literals, rewrite
from strips_planner.model.plan import PlanResult, Status

_CODES = {Status.UNSOLVABLE: ResultCode.UNSOLVABLE, Status.INVALID_INPUT: ResultCode.INVALID_GOAL}


class ReplanPolicy:
    """When and how one goal is planned. Suspect performers are spared while a plan can do so."""

    def __init__(
        self,
        goal: Formula,
        beliefs: BeliefState,
        dispatcher: Dispatcher,
        link: PlannerLink,
        settings: MonitorSettings,
        out: Outbox,
    ) -> None:
        self.replans = 0
        self.failures = FailureHistory(settings)
        self.goal = goal
        self.task = beliefs.task(goal)
        """The one that the planner was given last."""
        self._beliefs = beliefs
        self._dispatcher = dispatcher
        self._link = link
        self._settings = settings
        self._out = out
        self._objects = set(beliefs.world.objects)
        self._spare_suspects = True

    @property
    def under_way(self) -> bool:
        return self._link.request is not None

    def _gone(self) -> set[str]:
        """The objects that have gone since the goal arrived."""
        return self._objects.intersection(self._beliefs.world.gone)

    def begin(self) -> None:
        self._out.report(EventKind.PLANNING)
        self._ask(self._remaining_goal())

    def again(self, reason: str, false: Condition | None = None) -> None:
        goal, cause = self._remaining_goal(), f"{reason}: {false} is false" if false else reason
        if self.replans >= self._settings.max_replans:
            raise Abort(ResultCode.REPLANS_SPENT, f"{cause}; all {self.replans} replans are spent")
        self.replans += 1
        fact = false if isinstance(false, Literal) else None
        self._out.report(EventKind.REPLANNED, reason if fact else cause, fact=fact)
        self._ask(goal)

    def poll(self) -> PlanResult | None:
        """A result with a plan, once there is one. Raises `Abort` when there will be none."""
        result = self._link.poll()
        if result is None or result.plan:
            return result
        if self.task != self._beliefs.task(self.task.goal):
            self.again("the world changed while the planner found no plan")
        elif self._suspects():
            self._spare_suspects = False
            self.again(f"there is no plan without {', '.join(sorted(self.failures.suspects()))}")
        else:
            raise self._refusal(result)
        self._link.poll()
        return None

    def _ask(self, goal: Formula) -> None:
        names = self._suspects().union(self._dispatcher.given_up())
        performers = tuple(each for each in self._settings.performers if each.name in names)
        calls = frozenset(self.failures.excluded())
        avoid = Avoid(calls, performers) if calls or performers else None
        self.task = self._beliefs.task(goal)
        self._link.ask(PlanRequest("", self.task, avoid))

    def _suspects(self) -> set[str]:
        return self.failures.suspects() if self._spare_suspects else set()

    def _remaining_goal(self) -> Formula:
        """The goal, given that nothing is true of an object that has gone."""
        gone = self._gone()

        def without(leaf: Condition) -> Formula:
            if not isinstance(leaf, Literal) or gone.isdisjoint(leaf.fact[1:]):
                return leaf
            return FALSE if leaf.positive else TRUE

        goal = rewrite(self.goal, without) if gone else self.goal
        if gone and goal is FALSE:
            named = {name for literal in literals(self.goal) for name in literal.fact[1:]}
            raise Abort(ResultCode.OBJECT_GONE, f"{has_gone(gone & named)}, and the goal needs it")
        return goal

    def _refusal(self, result: PlanResult) -> Abort:
        """The abort for no plan. It blames what the planner had to do without, before the goal."""
        lost = self._dispatcher.given_up().values()
        causes = [
            *dict.fromkeys(self.failures.excluded().values()),
            *((ResultCode.PERFORMER_LOST, reason) for reason in lost),
            *((ResultCode.OBJECT_GONE, has_gone({name})) for name in sorted(self._gone())),
        ]
        if causes:
            reasons = "; ".join(reason for _, reason in causes)
            return Abort(causes[0][0], f"{reasons}; no other way was found: {result.message}")
        return Abort(_CODES.get(result.status, ResultCode.PLANNER_GAVE_UP), result.message)


def has_gone(objects: set[str]) -> str:
    return f"object '{min(objects)}' has gone"
