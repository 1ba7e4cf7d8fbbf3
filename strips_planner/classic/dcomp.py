"""DCOMP (Nilsson, 1980): solve the goals as if independent, then mend how their steps interact.

Phase 1 finds solutions of the AND/OR graph, the smallest first. Phase 2 orders the steps of one.
Phase 3 patches steps in where no order works. If that fails too, the next solution is tried.
"""

import math
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count, groupby, islice
from typing import NamedTuple

from strips_planner.classic.operators import Facts, Goal, Operator, listed, unmet
from strips_planner.classic.ordering import START, Analysis, Order, members
from strips_planner.classic.problem import Problem
from strips_planner.classic.regression import regress
from strips_planner.classic.trace import Trace
from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Call, Literal
from strips_planner.planning.dcomp import partial_order

GRAPHS = (48, 4, 2, 1, 1, 1)
"""Solutions of phase 1 to try for the task and each depth of patch. More solve more, slowly."""
RIVALS = 8
"""Solutions of one size, and orders of each, to compare. More give shorter plans, slowly."""


class _Choice(NamedTuple):
    """The operator chosen at an OR node, and the number of the choice that needs its literal."""

    literal: Literal
    operator: Operator
    parent: int | None


_Graph = tuple[_Choice, ...]


class _Attempt(NamedTuple):
    graph: _Graph
    analysis: Analysis
    order: Order | None = None
    steps: list[Operator] | None = None


def dcomp(problem: Problem) -> list[Call]:
    def merit(attempt: _Attempt) -> tuple[int, float]:
        calls = [step.call for step in attempt.steps or ()]
        return len(calls), partial_order(problem.task, calls).makespan

    planner = _Planner(problem)
    attempts = planner.attempts(problem.start, problem.goal, 0)
    best = min((each for each in attempts if each.steps is not None), key=merit, default=None)
    for attempt in attempts[:3]:
        if attempt.steps is None and (best is None or len(attempt.graph) < len(best.graph)):
            _write(problem.trace, problem.goal, attempt)
    if best is None or best.steps is None:
        tried = f"none of the {len(attempts)} solutions of phase 1 that it tried"
        empty = "dcomp's AND/OR graph has no solution"
        raise GaveUp(f"dcomp could order or patch {tried}" if attempts else empty)
    _write(problem.trace, problem.goal, best)
    return [step.call for step in best.steps]


class _Planner:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._patches: dict[tuple[Facts, frozenset[Literal]], list[Operator] | None] = {}

    def attempts(self, state: Facts, goal: Goal, depth: int) -> list[_Attempt]:
        """The attempts made at a goal, until some solutions of one size led to plans."""
        made: list[_Attempt] = []
        for _, alike in groupby(islice(self._graphs(state, goal), GRAPHS[depth]), len):
            while graphs := list(islice(alike, RIVALS)):
                made += [self._attempt(state, goal, graph, depth) for graph in graphs]
                if any(attempt.steps is not None for attempt in made):
                    return made
        return made

    def _graphs(self, state: Facts, goal: Goal) -> Iterator[_Graph]:
        """Phase 1: every literal is solved from `state`, whatever is done for the others."""
        problem, ties = self._problem, count()
        roots: list[tuple[Literal, int | None]] = [(each, None) for each in unmet(goal, state)]
        graph: _Graph = ()
        agenda = [(0.0, 0, 0, graph, roots)] if problem.invariants.allow(goal) else []
        while agenda:
            problem.spend()
            *_, graph, unsolved = heappop(agenda)
            if not unsolved:
                yield graph
                continue
            (literal, parent), above = unsolved[0], {unsolved[0][0]}
            ancestor = parent
            while ancestor is not None:
                above.add(graph[ancestor].literal)
                ancestor = graph[ancestor].parent
            for operator in problem.achievers(literal, state):
                needs = unmet(operator.preconditions, state)
                rest = [*[(need, len(graph)) for need in needs], *unsolved[1:]]
                size = len(graph) + problem.distance([need for need, _ in rest], state)
                if above.isdisjoint(needs) and size < math.inf:
                    larger = (*graph, _Choice(literal, operator, parent))
                    heappush(agenda, (size, -len(larger), next(ties), larger, rest))

    def _attempt(self, state: Facts, goal: Goal, graph: _Graph, depth: int) -> _Attempt:
        analysis = Analysis(self._problem, state, goal, [choice.operator for choice in graph])
        orders = {tuple(order.sequence()): order for order in analysis.orders()}
        best = _Attempt(graph, analysis)
        for sequence, order in islice(orders.items(), RIVALS):
            steps = self._patched(state, goal, [analysis.steps[k] for k in sequence], depth)
            if steps is not None and (best.steps is None or len(steps) < len(best.steps)):
                best = _Attempt(graph, analysis, order, steps)
        return best

    def _patched(
        self, state: Facts, goal: Goal, steps: list[Operator], depth: int
    ) -> list[Operator] | None:
        """Phase 3: before each step that does not apply, insert a plan for what is needed there."""
        plan: list[Operator] = []
        for index in range(len(steps) + 1):
            step = steps[index : index + 1]
            if unmet(step[0].preconditions if step else goal, state):
                patch = self._patch(state, self._kernel(goal, steps[index:]), depth + 1)
                if patch is None:
                    return None
                step = patch + step
            for operator in step:
                state = operator.after(state)
            plan += step
        return plan

    def _kernel(self, goal: Goal, steps: list[Operator]) -> Goal:
        """What the first step needs, and as much of what the rest need as can hold beside that."""
        for step in reversed(steps):
            later = [each for each in goal if regress(each, step) == [(each,)]]
            goal = step.preconditions
            for literal in later:
                if literal not in goal and self._problem.invariants.allow((*goal, literal)):
                    goal += (literal,)
        return goal

    def _patch(self, state: Facts, goal: Goal, depth: int) -> list[Operator] | None:
        key = state, frozenset(goal)
        if key not in self._patches and depth < len(GRAPHS):
            self._patches[key] = None
            plans = [a.steps for a in self.attempts(state, goal, depth) if a.steps is not None]
            self._patches[key] = min(plans, key=len, default=None)
        return self._patches.get(key)


def _write(trace: Trace, goal: Goal, attempt: _Attempt) -> None:
    graph, analysis, order, steps = attempt
    names = ["the start", "the goal", *[f"{k}{c.operator}" for k, c in enumerate(graph, 1)]]
    tree = trace.section("Phase 1: a solution of the AND/OR graph")

    def branch(needs: Goal, parent: int | None, under: int) -> None:
        chosen = {each.literal: k for k, each in enumerate(graph) if each.parent == parent}
        for need in needs:
            if (k := chosen.get(need)) is None:
                tree.add(f"{need} holds at the start", under)
            else:
                entry = tree.add(f"{need} by {names[k + 2]}", under)
                branch(graph[k].operator.preconditions, k, entry)

    def named(bits: int) -> str:
        return ", ".join([names[k] for k in members(bits)]) or "none"

    branch(goal, None, tree.add(f"the goal {listed(goal)}"))
    table = trace.section("Phase 2: adders and deleters")
    for index, step in enumerate(analysis.steps[1:], 1):
        entry = table.add(names[index])
        for need in step.preconditions:
            adders = named(analysis.adders[need] & ~(1 << index))
            deleters = named(analysis.adders[need.negated()] & ~(1 << index | 1 << START))
            table.add(f"{need}: added by {adders}; deleted by {deleters}", entry)
    if order is None or steps is None:
        trace.section("Phase 3: patches", ["no order is safe, and no patch mends one"])
        return
    sequence = order.sequence()
    dropped = [
        f"drop {names[k]}: it is needless" for k in range(2, len(names)) if k not in sequence
    ]
    unsafe = [f"unsafe: {literal} for {names[k]}" for k, literal in sorted(order.waived)]
    trace.section("Phase 2: order", [listed(names[k] for k in sequence), *dropped, *unsafe])
    patches = trace.section("Phase 3: patches")
    for step in steps:
        if sequence and step == analysis.steps[sequence[0]]:
            sequence.pop(0)
        else:
            patches.add(f"patch in {step} before {names[sequence[0] if sequence else 1]}")
    if not patches.entries:
        patches.add("none is needed")
