"""GPS (Newell and Simon, 1963): means-ends analysis, driven by an operator-difference table.

To transform a state into a goal, reduce the most important difference and transform the result.
To reduce a difference, apply an operator from its row of the table. To apply an operator,
transform the state into its precondition. GPS never goes back on which difference comes first.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

from strips_planner.classic.operators import Facts, Goal, Operator, listed, unmet
from strips_planner.classic.problem import Problem
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Call, Literal

Table = Mapping[str, Sequence[str]]
"""For each predicate, the most important first, the actions that can reduce a difference in it."""

_Outcomes = Iterator[tuple[Facts, list[Call]]]


def gps(problem: Problem, table: Table | None = None) -> list[Call]:
    origin = "given" if table else "derived"
    table = table or derive_table(problem)
    problem.trace.section(
        f"Operator-difference table ({origin}), the most important difference first",
        [f"{predicate}: {', '.join(actions) or 'none'}" for predicate, actions in table.items()],
    )
    analysis = _MeansEndsAnalysis(problem, table)
    for _, calls in analysis.transform(problem.start, problem.goal, (), None, set()):
        return calls
    raise GaveUp("gps found no operator in its table that reduces the differences for good")


def derive_table(problem: Problem) -> Table:
    """An operator-difference table, hardest first: by how many predicates a difference depends on.

    Last are those whose operators use up something that no action gives back.
    """
    schemas = problem.schemas.values()
    needs = [*problem.goal, *[need for schema in schemas for need in schema.preconditions]]
    wanted = {(fact[0], positive) for fact, positive in needs}
    rows: dict[str, list[str]] = {name: [] for name in problem.task.domain.predicates}
    for schema in schemas:
        changes = {(f[0], True) for f in schema.adds} | {(f[0], False) for f in schema.deletes}
        for name in {name for name, _ in changes & wanted}:
            rows[name].append(schema.call[0])

    added = {fact[0] for schema in schemas for fact in schema.adds}

    def importance(predicate: str) -> tuple[bool, int]:
        used = {fact[0] for action in rows[predicate] for fact in problem.schemas[action].deletes}
        below = [predicate]
        for name in below:
            needed = {f[0] for a in rows[name] for f, _ in problem.schemas[a].preconditions}
            below += needed.difference(below, ["="])
        return used <= added, len(below)

    return {name: rows[name] for name in sorted(rows, key=importance, reverse=True) if rows[name]}


class _MeansEndsAnalysis:
    """The goal tree. Each goal yields every way to meet it; `above` is being reduced already."""

    def __init__(self, problem: Problem, table: Table) -> None:
        self._problem, self._table = problem, table
        self._ranks = {predicate: rank for rank, predicate in enumerate(table)}
        self._tree = problem.trace.section("Goal tree")

    def transform(
        self, state: Facts, goal: Goal, above: Goal, under: int | None, seen: set[Facts]
    ) -> _Outcomes:
        """Each way from a state to a goal. `seen` has the states from which it has been tried."""
        self._problem.spend()
        differences = unmet(goal, state)
        obstacle = "this state was tried" if state in seen else ""
        obstacle = obstacle or self._obstacle(state, differences, above)
        remark = f"differs in {listed(differences)}" if differences else "no difference"
        node = self._tree.add(f"transform to {listed(goal)}: {obstacle or remark}", under)
        seen.add(state)
        if obstacle:
            return
        if not differences:
            yield state, []
            return
        first = min(differences, key=lambda difference: self._ranks[difference.fact[0]])
        for nearer, calls in self._reduce(state, first, above, node):
            for end, rest in self.transform(nearer, goal, above, node, seen):
                yield end, calls + rest

    def _obstacle(self, state: Facts, differences: Goal, above: Goal) -> str:
        for difference in differences:
            if difference in above:
                return f"{difference} is already being reduced"
            if difference.fact[0] not in self._ranks:
                return f"the table has no row for {difference}"
            if self._problem.distance([difference], state) == math.inf:
                return f"{difference} is out of reach"
        return ""

    def _reduce(self, state: Facts, difference: Literal, above: Goal, under: int) -> _Outcomes:
        row = self._table[difference.fact[0]]
        node = self._tree.add(f"reduce {difference}, by {' or '.join(row) or 'nothing'}", under)
        for operator in self._problem.achievers(difference, state):
            if operator.call[0] in row:
                yield from self._apply(state, operator, (*above, difference), node)

    def _apply(self, state: Facts, operator: Operator, above: Goal, under: int) -> _Outcomes:
        node = self._tree.add(f"apply {operator}", under)
        for ready, calls in self.transform(state, operator.preconditions, above, node, set()):
            yield operator.after(ready), [*calls, operator.call]
