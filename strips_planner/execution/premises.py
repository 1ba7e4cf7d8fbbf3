"""What a plan takes for granted because no action changes it, and what follows when it changes.

Causal links carry what actions change, and what a condition names outright. The planner has
settled all else that it read: static facts and comparisons under a quantifier, an `or`, a `when` or
a derived predicate, and which objects there are. A link for each would cost a plan as much as
grounding it without pruning, so they are watched as a whole.
"""

from strips_planner.execution.kernels import Agenda
from strips_planner.model.errors import InvalidPlan
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE, Comparison, Formula, conjuncts
from strips_planner.model.plan import Plan
from strips_planner.model.state import State
from strips_planner.model.step import Step
from strips_planner.model.task import Domain, Task
from strips_planner.model.transition import apply
from strips_planner.model.universe import Universe


class Premises:
    """The objects, static facts and values of the task that a plan was made for."""

    def __init__(self, task: Task, plan: Plan) -> None:
        domain = task.domain
        actions = [domain.actions[name] for name in {step.call[0] for step in plan.steps}]
        effects = [each for action in actions for each in action.effects + action.end_effects]
        conditions = [task.goal]
        conditions += [f for a in actions for f in (a.precondition, a.invariant, a.end_condition)]
        unlinked = [part for each in conditions for part in unlinked_parts(domain, each)]
        unlinked += [f for e in effects for f in (e.condition, e.start_condition) if f is not TRUE]
        self._any = bool(unlinked) or any(effect.variables for effect in effects)
        self._names = domain.reads(*unlinked)
        self._goal, self._plan = task.goal, plan
        self._planned = self._of(Universe(task))

    def hold(self, universe: Universe) -> bool:
        return not self._any or self._of(universe) == self._planned

    def changed_fact(self, universe: Universe) -> Literal | None:
        """The premise that is false now, if it is the only one."""
        (objects, facts, values), now = self._planned, self._of(universe)
        changed = facts ^ now[1]
        if len(changed) != 1 or (objects, values) != (now[0], now[2]):
            return None
        return Literal(min(changed), changed <= facts)

    def rehearse(self, state: State, agenda: Agenda) -> dict[int, Step]:
        """The agenda's ready steps as they would work now. `InvalidPlan` if it no longer serves."""
        steps: dict[int, Step] = {}
        for index in agenda.steps:
            planned = self._plan.steps[index]
            try:
                steps[index], state = apply(state, planned.call, planned.id)
            except InvalidPlan as error:
                raise InvalidPlan(f"{planned} cannot start: {error}") from None
            if missing := [e for e in planned.effects if (e.fact in state.fluents) != e.positive]:
                raise InvalidPlan(f"{planned} would no longer bring about {min(missing)}")
        if unmet := state.unmet(self._goal):
            raise InvalidPlan(f"the plan would no longer reach {unmet}")
        return {index: steps[index] for index in agenda.ready if self._is_free(index, steps)}

    def _is_free(self, index: int, steps: dict[int, Step]) -> bool:
        """Whether a step can still go before the earlier ones, if it or they now work otherwise."""
        step, planned = steps[index], self._plan.steps
        return not any(
            earlier.interference(step)
            for place, earlier in steps.items()
            if place < index and (earlier, step) != (planned[place], planned[index])
        )

    def _of(self, universe: Universe) -> tuple[object, frozenset[Fact], object]:
        facts = frozenset(fact for fact in universe.facts if fact[0] in self._names)
        values = {term: n for term, n in universe.values.items() if term[0] in self._names}
        return universe.objects, facts, values


def unlinked_parts(domain: Domain, formula: Formula) -> list[Formula]:
    """The conjuncts that are neither a comparison nor a literal of a basic predicate."""
    parts = [part for part in conjuncts(formula) if not isinstance(part, Comparison)]
    return [p for p in parts if not isinstance(p, Literal) or p.fact[0] in domain.rules]
