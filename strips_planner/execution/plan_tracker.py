"""Where the world stands in one plan."""

from collections import Counter
from collections.abc import Set

from strips_planner.execution.attempt import Attempt
from strips_planner.execution.events import EventKind
from strips_planner.execution.kernels import Agenda, Kernels
from strips_planner.execution.outbox import Outbox
from strips_planner.execution.premises import Premises
from strips_planner.execution.shortcuts import has_surplus, shortcut
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Condition
from strips_planner.model.plan import Plan
from strips_planner.model.state import State
from strips_planner.model.task import Task
from strips_planner.model.world import WorldState


class PlanTracker:
    """A plan's progress: its agenda in each world state, and the steps that drop out of that."""

    def __init__(self, task: Task, plan: Plan, out: Outbox) -> None:
        self.plan = plan
        self.premises = Premises(task, plan)
        self.starts: Counter[int] = Counter()
        self.kernel = 1
        self.ahead: frozenset[int] | None = frozenset(range(len(plan.steps)))
        self._out = out
        self._kernels = Kernels(plan)
        self._false = -1
        self._agenda: Agenda | None = None
        self._due = set(range(len(plan.steps)))  # in the last agenda, and not started since
        self.attempts: set[str] = set()
        """The tags of the attempts at its steps."""
        self.supplies: list[list[Literal]] = [[] for _ in plan.steps]
        for supplier, condition, _ in sorted(plan.placed_links, key=lambda link: -link.consumer):
            if supplier >= 0 and isinstance(condition, Literal):
                self.supplies[supplier].append(condition)

    def locate(self, world: WorldState, attempts: list[Attempt]) -> Agenda | None:
        """What is left to do once the attempts have had their effects, if the plan still serves.

        Assuming those effects pins the running steps and masks the facts that they are changing.
        """
        assumed = [effect for attempt in attempts for effect in attempt.step.effects]
        false = self._kernels.false(world.facts, world.values, assumed)
        if false != self._false:
            self._false, self._agenda = false, self._find(false)
        self.ahead = None
        if self._agenda:
            running = {attempt.index for attempt in attempts if attempt.tag in self.attempts}
            due = set(self._agenda.steps) - running
            self.ahead = frozenset(due | running)
            self.kernel = len(self.plan.steps) - len(self.ahead) + 1
            self._skip(self._due - due, world.facts)
            self._due = due
        return self._agenda

    def start(self, attempt: Attempt) -> None:
        self.attempts.add(attempt.tag)
        self.starts[attempt.index] += 1
        self._due.discard(attempt.index)

    def finish(self, facts: Set[Fact]) -> None:
        """Skip whatever was due, since the goal holds."""
        self.kernel = len(self.plan.steps) + 1
        self._skip(self._due, facts)

    def supplied(self, index: int, facts: Set[Fact], true: bool) -> Literal | None:
        """Of the true or false literals that a step supplies, the one that is needed latest."""
        supplies = self.supplies[index]
        return next((s for s in supplies if ((s.fact in facts) == s.positive) == true), None)

    def broken(self, state: State) -> Condition | None:
        """A false condition of the kernel that was expected to hold."""
        ahead = {*self._due, len(self.plan.steps)}
        crossing = (each for a, each, b in self.plan.placed_links if a not in ahead and b in ahead)
        return next((each for each in crossing if not state.holds(each)), None)

    def _find(self, false: int) -> Agenda | None:
        kernels = self._kernels
        if cut := kernels.highest(false):
            surplus = has_surplus(kernels, cut.steps, false)
            return (surplus and shortcut(kernels, cut.steps, false)) or cut
        onward = shortcut(kernels, sorted(self._due), false)
        return onward or shortcut(kernels, range(kernels.goal), false)

    def _skip(self, indexes: Set[int], facts: Set[Fact]) -> None:
        for index in sorted(indexes):
            step, fact = self.plan.steps[index].call, self.supplied(index, facts, True)
            self._out.report(
                EventKind.SKIPPED, step=step, index=index, kernel=self.kernel, fact=fact
            )
