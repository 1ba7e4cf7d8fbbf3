"""Backward search (Nilsson, 1980): regress the goal, breadth first, until the start meets it.

An operator's variables stay unbound for as long as the goal has a use for them, so one goal stands
for many ground ones. A goal is dropped if none of those is both possible and new.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from strips_planner.classic.invariants import SubsumptionIndex
from strips_planner.classic.operators import Goal, Operator, bind_goal, holds, listed, unmet
from strips_planner.classic.problem import Problem
from strips_planner.classic.regression import regress
from strips_planner.model.errors import Unsolvable
from strips_planner.model.facts import Binding, Call, Literal, bind, show
from strips_planner.model.unification import unify_atoms, variables


class _Node(NamedTuple):
    """A regressed goal: wherever it holds, the calls of `plan` reach that of the task."""

    goal: Goal
    plan: tuple[Call, ...] = ()

    def bound(self, binding: Binding) -> "_Node":
        return _Node(bind_goal(self.goal, binding), tuple([bind(c, binding) for c in self.plan]))


def backward(problem: Problem) -> list[Call]:
    return _Search(problem).run()


class _Search:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._static = problem, problem.task.domain.static
        self._tree = problem.trace.section("Regression tree")
        self._calls: dict[str, list[Call]] = defaultdict(list)
        for operator in problem.operators:
            self._calls[operator.call[0]].append(operator.call)
        self._matches = {operator.call: [dict[str, str]()] for operator in problem.operators}
        self._seen = SubsumptionIndex()
        self._kept: list[tuple[_Node, int]] = []
        self._grounds: list[set[frozenset[Literal]]] = []

    def run(self) -> list[Call]:
        if (plan := self._consider(_Node(self._problem.goal), None)) is not None:
            return plan
        for node, entry in self._kept:
            for child in self._children(node, entry):
                if (plan := self._consider(child, entry)) is not None:
                    return plan
        raise Unsolvable("every regression of the goal is impossible or repeats another")

    def _children(self, node: _Node, entry: int) -> Iterator[_Node]:
        """Regress the goal through each operator, bound so that it achieves one of the literals."""
        for schema in self._problem.schemas.values():
            fresh = schema.on(f"{name}.{len(node.plan) + 1}" for name in schema.call[1:])
            later = _Node(node.goal, (fresh.call, *node.plan))
            children: dict[_Node, None] = {}
            for binding in _relevant_bindings(fresh, node.goal):
                if not (cases := list(self._cases(later.bound(binding)))):
                    call = show(bind(fresh.call, binding))
                    self._tree.add(f"{call}: pruned, it undoes a part of the goal", entry)
                children |= {child: None for case in cases for child in self._settle(case)}
            yield from children

    def _cases(self, node: _Node) -> Iterator[_Node]:
        """Regress through the first call. Where an equality matters, split into equal and not."""
        self._problem.deadline.check()
        operator = self._problem.schemas[node.plan[0][0]].on(node.plan[0][1:])
        apart = {frozenset(fact) for fact, positive in node.goal if fact[0] == "=" and not positive}
        goal = operator.preconditions
        for literal in node.goal:
            cases = regress(literal, operator)
            tests = [part.fact for case in cases for part in case if part != literal]
            if test := next((fact for fact in tests if frozenset(fact) not in apart), None):
                yield from self._cases(node.bound({test[1]: test[2]}))
                yield from self._cases(node._replace(goal=(*node.goal, Literal(test, False))))
                return
            cases = [case for case in cases if all(p == literal or not p.positive for p in case)]
            if not cases:
                return
            goal += (literal,) * all(literal in case for case in cases)
        yield _Node(goal, node.plan)

    def _settle(self, node: _Node) -> Iterator[_Node]:
        """Give values to the variables that no fluent literal has, and drop what is then known."""
        used = set(variables(tuple([fact for fact, _ in self._fluent(node.goal)])))
        idle = tuple(sorted(set(variables(node.plan)) - used))
        for value in dict.fromkeys(bind(idle, b) for b in self._bindings(node)) if idle else [()]:
            goal, plan = node.bound(dict(zip(idle, value, strict=True)))
            yield _Node(tuple([each for each in goal if not self._settled(each)]), plan)

    def _consider(self, node: _Node, parent: int | None) -> list[Call] | None:
        """Prune a goal, keep it, or return the plan if the start state meets it."""
        self._problem.spend()
        text = f"{show(node.plan[0])} from {listed(node.goal)}" if node.plan else listed(node.goal)
        grounds = {
            frozenset(self._fluent(bind_goal(node.goal, b))): b for b in self._bindings(node)
        }
        possible = [ground for ground in grounds if self._problem.invariants.allow(ground)]
        for ground in possible:
            if not unmet(ground, self._problem.start):
                values = "".join(f", {name} = {value}" for name, value in grounds[ground].items())
                self._tree.add(f"{text}: holds at the start{values}", parent)
                return list(node.bound(grounds[ground]).plan)
        owners = [self._seen.subsumer(ground) for ground in possible]
        if None not in owners:
            why = self._repeat(possible, owners) if possible else self._impossible(node, *grounds)
            self._tree.add(f"{text}: pruned, {why}", parent)
            return None
        for ground, owner in zip(possible, owners, strict=True):
            if owner is None:
                self._seen.add(ground, len(self._kept))
        self._grounds.append(set(possible))
        self._kept.append((node, self._tree.add(f"goal {len(self._kept) + 1}: {text}", parent)))
        return None

    def _repeat(self, grounds: list[frozenset[Literal]], owners: list[int | None]) -> str:
        earlier = sorted({owner for owner in owners if owner is not None})
        verb = "repeats" if self._grounds[earlier[0]] == set(grounds) else "specialises"
        return f"it {verb} goal {' or '.join(str(number + 1) for number in earlier)}"

    def _impossible(self, node: _Node, *grounds: frozenset[Literal]) -> str:
        if not grounds:
            return "impossible: no objects fit"
        clash = self._problem.invariants.clash
        general = clash(each for each in node.goal if each in grounds[0])
        pair = " with ".join(map(str, general or clash(sorted(grounds[0]))))
        return f"impossible: no state has {pair}{'' if general else ', and so for any binding'}"

    def _bindings(self, node: _Node) -> list[Binding]:
        """The values of the variables that make every call legal and every static literal true."""
        bindings: list[dict[str, str]] = [{}]
        for call in node.plan:
            bindings = [old | new for old in bindings for new in self._legal(bind(call, old))]
        static = [each for each in node.goal if each.fact[0] in self._static]
        return [b for b in bindings if not unmet(bind_goal(static, b), self._problem.start)]

    def _legal(self, call: Call) -> list[dict[str, str]]:
        self._problem.deadline.tick()
        if call not in self._matches:
            self._problem.deadline.check()
            unifiers = (unify_atoms(call, other) for other in self._calls[call[0]])
            self._matches[call] = [unifier for unifier in unifiers if unifier is not None]
        return self._matches[call]

    def _fluent(self, goal: Goal) -> list[Literal]:
        return [each for each in goal if each.fact[0] not in self._static]

    def _settled(self, literal: Literal) -> bool:
        known = literal.fact[0] in self._static and not any(variables(literal.fact))
        return known and holds(literal, self._problem.start)


def _relevant_bindings(operator: Operator, goal: Goal) -> list[dict[str, str]]:
    """The different bindings under which an effect of the operator is a literal of the goal."""
    ways = []
    for fact, positive in goal:
        for effect in operator.adds if positive else operator.deletes:
            if (binding := unify_atoms(effect, fact)) is not None and binding not in ways:
                ways.append(binding)
    return ways
