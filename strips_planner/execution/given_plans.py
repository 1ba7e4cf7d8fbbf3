"""A plan that comes with a goal, made ready to run from wherever in it the world stands."""

from dataclasses import replace

from strips_planner.model.errors import InputError, InvalidPlan
from strips_planner.model.facts import Binding, Fact, Literal, bind, show
from strips_planner.model.formulas import TRUE, Formula, all_of, conjuncts, substitute
from strips_planner.model.plan import Plan, PlanResult, Status
from strips_planner.model.step import net
from strips_planner.model.task import Effect, Task
from strips_planner.model.transition import GroundAction
from strips_planner.model.universe import Universe
from strips_planner.pddl.plan_file import WrittenPlan
from strips_planner.planning.given import given_plan

GIVEN = "the user"
"""What stands for the strategy of such a plan."""


def check(task: Task, written: WrittenPlan) -> None:
    """Raise `InputError` if the plan is wrong in itself, whatever the world is like."""
    try:
        _first_kernel(task, written)
    except InvalidPlan as error:
        raise InputError(f"the given plan: {error}") from None


def runnable(task: Task, written: WrittenPlan) -> PlanResult:
    """The plan with its links, or `InvalidPlan`. It need not be its first kernel that holds."""
    return PlanResult(Status.SOLVED, plan=_linked(task, written), strategy=GIVEN)


def _linked(task: Task, written: WrittenPlan) -> Plan:
    try:
        return given_plan(task, written)
    except InvalidPlan as error:
        kernel = _first_kernel(task, written)
        facts = task.facts.difference(kernel).union(fact for fact in kernel if kernel[fact])
        try:
            return given_plan(replace(task, facts=facts), written)
        except InvalidPlan:
            raise error from None


def _first_kernel(task: Task, written: WrittenPlan) -> dict[Fact, bool]:
    universe, order, kernel = Universe(task), written.order(), _FirstKernel(task)
    if written.has_times:
        order.sort(key=lambda place: written.steps[place].start or 0.0)
    for place in order:
        call = written.steps[place].call
        try:
            false = kernel.take(GroundAction(universe, call))
            if false and not written.has_times:  # or else an outer step may supply it
                raise InvalidPlan(f"the condition {false[0]} cannot hold there")
        except InvalidPlan as error:
            raise InvalidPlan(f"step {place + 1}, {show(call)}: {error}") from None
    kernel.need(task.goal)
    return kernel.literals


class _FirstKernel:
    """The literals that a sequence of steps names outright, and that no earlier step writes."""

    def __init__(self, task: Task) -> None:
        self.literals: dict[Fact, bool] = {}
        self._known: dict[Fact, bool] = {}
        self._unknown = {"=", *task.domain.rules, *(each.literal.fact[0] for each in task.timed)}

    def take(self, ground: GroundAction) -> list[Literal]:
        """Go past a step. Returns its conditions that the steps before it make false."""
        action, binding = ground.action, ground.binding
        false = self.need(substitute(action.precondition, binding))
        self._write(action.effects, binding)
        false += self.need(substitute(all_of([action.invariant, action.end_condition]), binding))
        self._write(action.end_effects, binding)
        return false

    def need(self, formula: Formula) -> list[Literal]:
        literals = [each for each in conjuncts(formula) if isinstance(each, Literal)]
        literals = [each for each in literals if each.fact[0] not in self._unknown]
        for fact, true in literals:
            if fact not in self._known:
                self.literals[fact] = self._known[fact] = true
        return [each for each in literals if self._known[each.fact] != each.positive]

    def _write(self, effects: tuple[Effect, ...], binding: Binding) -> None:
        for effect in effects:
            if effect.variables or all_of([effect.condition, effect.start_condition]) is not TRUE:
                self._unknown.update(fact[0] for fact, _ in effect.literals)
        changes = [Literal(bind(f, binding), true) for e in effects for f, true in e.literals]
        self._known.update(net(changes))
