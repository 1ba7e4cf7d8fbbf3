"""ABSTRIPS (Sacerdoti, 1974) over any base method, with criticalities or postponed conditions.

Each level keeps the steps of the level above as a skeleton, and has the base method plan the way
to the precondition of each. It protects nothing meanwhile, so the last gap may have to redo a goal.
"""

from collections.abc import Mapping, Set
from dataclasses import replace

from strips_planner.classic.operators import Facts, Goal, listed, unmet
from strips_planner.classic.problem import Method, Problem
from strips_planner.classic.trace import Section
from strips_planner.model.errors import GaveUp, Unsolvable
from strips_planner.model.facts import Call, Literal, show
from strips_planner.model.formulas import all_of
from strips_planner.model.plan import Level
from strips_planner.model.task import Action
from strips_planner.planning.criticality import criticalities

Postponed = Mapping[str, tuple[str, ...]]
"""For each action, the predicates that its steps ignore at the level where they enter the plan."""

MAX_LEVELS = 30  # more follows longer chains of postponement, and endless ones for longer
MAX_RETRIES = 30  # more gets past more bad skeletons, at a whole hierarchy each


class _Stuck(Exception):
    """A gap could not be filled. The argument is the step to do without, if there is one."""


def abstrips(
    problem: Problem, base: Method, criticality: Mapping[str, int], postponed: Postponed
) -> list[Call]:
    """Plan level by level. If one fails, start again without the step that it could not reach."""
    ranks = {} if postponed else criticalities(problem.task, criticality)
    given = {name: " ".join(names) for name, names in postponed.items()} or ranks
    title = "Postponed conditions" if postponed else "Criticalities"
    problem.trace.section(title, [f"{name}: {given[name]}" for name in sorted(given)])
    hierarchy = _Hierarchy(problem, base, postponed)
    for _ in range(MAX_RETRIES):
        try:
            levels = hierarchy.by_postponing() if postponed else hierarchy.by_rank(ranks)
        except _Stuck as stuck:
            if not stuck.args:
                break
            hierarchy.allowed.discard(stuck.args[0])
            hierarchy.section.add(f"start again without {show(stuck.args[0])}")
        else:
            problem.trace.levels = tuple(levels)
            return list(levels[-1].steps)
    raise GaveUp("abstrips found no skeleton whose gaps its base method could fill")


class _Hierarchy:
    def __init__(self, problem: Problem, base: Method, postponed: Postponed) -> None:
        self._problem, self._base, self._postponed = problem, base, postponed
        self.allowed = {operator.call for operator in problem.operators}
        self.section = Section("")

    def by_rank(self, ranks: Mapping[str, int]) -> list[Level]:
        static = self._problem.task.domain.static
        levels: list[Level] = []
        for threshold in sorted(set(ranks.values()) or {1}, reverse=True):
            hidden = frozenset(name for name, rank in ranks.items() if rank < threshold) - static
            skeleton = levels[-1].steps if levels else ()
            steps = self._refine(skeleton, hidden, f"Criticality {threshold}")
            levels.append(Level(threshold, steps))
        return levels

    def by_postponing(self) -> list[Level]:
        """The levels, until one adds no step that puts anything off."""
        plans: list[tuple[Call, ...]] = [()]
        for number in range(1, MAX_LEVELS + 1):
            plans.append(self._refine(plans[-1], frozenset(), f"Level {number}"))
            old, new = ([c for c in plan if self._postponed.get(c[0])] for plan in plans[-2:])
            if len(old) == len(new):
                return [Level(number - k, steps) for k, steps in enumerate(plans[1:])]
        raise GaveUp(f"abstrips was still postponing conditions after {MAX_LEVELS} levels")

    def _refine(self, skeleton: tuple[Call, ...], hidden: Set[str], title: str) -> tuple[Call, ...]:
        self.section = self._problem.trace.section(title)
        state, plan = self._problem.start, list[Call]()
        operators = {operator.call: operator for operator in self._problem.operators}
        gaps: list[tuple[Goal, list[Call]]] = [(operators[c].preconditions, [c]) for c in skeleton]
        stages = [self._problem.goal] if skeleton else self._stages()
        for needs, step in gaps + [(stage, []) for stage in stages]:
            goal = tuple([need for need in needs if need.fact[0] not in hidden])
            place = f"before {show(step[0])}" if step else "for the goal"
            missing = unmet(goal, state)
            gap = self._fill(state, goal, hidden) if missing else []
            if gap is None:
                self.section.add(f"{place}, no way to {listed(missing)}")
                raise _Stuck(*step or skeleton[-1:])
            if gap:
                self.section.add(f"{place}, {listed(missing)} by {listed(map(show, gap))}")
            for call in gap + step:
                state = operators[call].after(state)
            plan += gap + step
        self.section.add(f"plan: {listed(map(show, plan))}")
        return tuple(plan)

    def _stages(self) -> list[Goal]:
        """Growing parts of the goal. A literal waits for those that it would shut out."""
        problem = self._problem

        def shuts_out(done: Literal, other: Literal) -> bool:
            ways = problem.achievers(other, problem.start)
            return not any(
                done.negated() not in way.effects
                and problem.invariants.allow((done, *way.preconditions))
                for way in ways
            )

        stages: list[Goal] = [()]
        while rest := [goal for goal in problem.goal if goal not in stages[-1]]:
            problem.deadline.check()
            free = [g for g in rest if not any(shuts_out(g, other) for other in rest if other != g)]
            stages.append((*stages[-1], *(free or rest)))
        return stages

    def _fill(self, state: Facts, goal: Goal, hidden: Set[str]) -> list[Call] | None:
        """Hand the base method a task whose actions lack the conditions that the level ignores."""
        problem = self._problem
        actions = {name: self._abstract(name, hidden) for name in problem.schemas}
        domain = replace(problem.task.domain, actions=actions)
        task = replace(problem.task, domain=domain, facts=state, goal=all_of(goal))
        gap = Problem(task, problem.deadline, lambda call: call not in self.allowed)
        try:
            return self._base(gap)
        except (GaveUp, Unsolvable):
            problem.deadline.check()
            return None
        finally:
            problem.trace.effort += gap.trace.effort

    def _abstract(self, name: str, hidden: Set[str]) -> Action:
        schema, domain = self._problem.schemas[name], self._problem.task.domain
        ignored = {*hidden, *self._postponed.get(name, ())} - domain.static
        needs = tuple([need for need in schema.preconditions if need.fact[0] not in ignored])
        return replace(schema, preconditions=needs).action(domain.actions[name].parameters)
