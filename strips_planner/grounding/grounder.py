"""Grounding by relaxed reachability (Helmert, 2009): from a task to its operators and axioms."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from strips_planner.grounding.compression import compressed
from strips_planner.grounding.datalog import Fixpoint
from strips_planner.grounding.ground_task import ALWAYS, NEVER, GroundTask
from strips_planner.grounding.normal_form import Case, cases
from strips_planner.grounding.program import Program, Query
from strips_planner.grounding.table import Ints, Table
from strips_planner.model.facts import Binding, Fact, Literal
from strips_planner.model.formulas import (
    TRUE,
    Formula,
    Variable,
    conjuncts,
    disjuncts,
    free_variables,
)
from strips_planner.model.limits import Deadline
from strips_planner.model.numbers import Expression, evaluate, function_terms
from strips_planner.model.task import Action, Task
from strips_planner.model.universe import Universe


class Grounding:
    """The ground form of a task. It serves any later task that it `covers`."""

    def __init__(self, task: Task, deadline: Deadline, also: Iterable[Fact] = ()) -> None:
        """Ground a task, with the fluent facts in `also` taken as reachable too."""
        self._task = task
        self.domain = compressed(task.domain)
        self.universe = Universe(replace(task, domain=self.domain), deadline)
        self.seeds = (task.facts - self.universe.facts).union(also)
        self.ground = GroundTask(list(task.objects), list(self.domain.actions))
        self._program = Program(self.universe, self.seeds)
        self._fixpoint = Fixpoint(deadline)
        self._top = max(self.domain.derived.values(), default=0) + 1
        self._offsets: dict[str, int] = {}
        self._disjunctions: dict[tuple[Formula, int], int] = {}
        self._axioms: list[tuple[list[int], int]] = []
        self._build()

    def shares_statics(self, task: Task) -> bool:
        """Whether `task` differs from the one grounded at most in its fluent facts and its goal."""
        old, static = self._task, self.domain.static
        same = (task.domain, task.objects, task.values) == (old.domain, old.objects, old.values)
        return same and {fact for fact in task.facts if fact[0] in static} == self.universe.facts

    def covers(self, task: Task) -> bool:
        return self.shares_statics(task) and all(
            fact in self.ground.numbers for fact in task.facts - self.universe.facts
        )

    def start(self, task: Task) -> list[int]:
        return [self.ground.numbers[fact] for fact in task.facts - self.universe.facts]

    def literals(self, goal: Formula, deadline: Deadline) -> list[int]:
        """Literals that together mean the goal. Disjunctions in it become new derived facts."""
        self.universe.deadline, self._fixpoint = deadline, Fixpoint(deadline)
        literals = self._encode(self.universe.instantiate(goal, {}), self._top)
        self._write_axioms()
        return literals

    def _build(self) -> None:
        operators = [
            (action, *self._queries(action, case, f"({action.name}) {number}"))
            for action in self.domain.actions.values()
            for number, case in enumerate(cases(action.precondition))
        ]
        axioms = [
            (Query(self._program, _within(rule.parameters, case), [Literal(head)]), head[0])
            for name, rules in self.domain.rules.items()
            for rule in rules
            for head in [(name, *[variable.name for variable in rule.parameters])]
            for case in cases(rule.body)
        ]
        self._number_facts()
        firsts = [self._write_operators(action, query) for action, query, _, _ in operators]
        for first, (_, _, token, effects) in zip(firsts, operators, strict=True):
            for query in effects:
                owners = query.clause.lookup(query.pattern(token), first, 1, 0)
                self.ground.owners.extend(query.clause.count, [owners])
                self._write_units(query, self._top)
        for query, name in axioms:
            self._write_units(query, self.domain.derived[name])
        self._write_axioms()

    def _queries(self, action: Action, case: Case, name: str) -> tuple[Query, Fact, list[Query]]:
        """The query for operators, an atom that names each, and those for conditional effects."""
        self.universe.deadline.check()
        case = _within(action.parameters, case)
        token = (name, *[variable.name for variable in case.variables])
        grouped: dict[tuple[tuple[Variable, ...], Formula], list[Literal]] = defaultdict(list)
        for effect in action.effects:
            grouped[effect.variables, effect.condition] += effect.literals
        plain = grouped.pop(((), TRUE), [])
        effects = [
            Query(self._program, _within(case.variables + variables, way), made, [token])
            for (variables, condition), made in grouped.items()
            for way in cases(condition)
        ]
        named = [Literal(token)] if effects else []
        return Query(self._program, case, plain + named), token, effects

    def _number_facts(self) -> None:
        ground, domain = self.ground, self.domain
        arities = {name: len(domain.predicates[name]) for name in sorted(domain.fluent)}
        arities |= {name: len(rules[0].parameters) for name, rules in domain.rules.items()}
        relations = {name: self._program.relation(name, arity) for name, arity in arities.items()}
        self._program.run(self._fixpoint)
        ground.facts.append(("or",))
        for name, relation in relations.items():
            first = self._offsets[name] = len(ground.facts)
            ground.facts += relation.facts((name,), ground.objects)
            if name in domain.derived:
                numbers = range(first, len(ground.facts))
                ground.strata |= dict.fromkeys(numbers, domain.derived[name])
        ground.numbers.update(zip(ground.facts, range(len(ground.facts)), strict=True))

    def _write_operators(self, action: Action, query: Query) -> int:
        """Write a query's operators, and return the number of the first."""
        ground, count = self.ground, query.clause.count
        first = len(ground.calls)
        name = array("i", [ground.actions.index(action.name)]) * count
        args = [query.clause.column(slot) for slot in range(len(action.parameters))]
        ground.calls.extend(count, [name, *args])
        durations, timed = self._amounts(query, action.duration)
        costs, priced = self._amounts(query, action.cost)
        ground.durations += durations
        ground.costs += costs
        self._write_units(query, self._top, timed + priced)
        return first

    def _amounts(self, query: Query, amount: Expression) -> "tuple[array[float], list[Ints]]":
        """A value for each binding and, if some have none, a condition that rules those out."""
        names = {term for fact in function_terms(amount) for term in fact if term in query.slots}
        bindings, which = self._distinct(query, names)
        values = [evaluate(amount, binding, self.universe.values) for binding in bindings]
        guards = [ALWAYS if 0 <= value < math.inf else NEVER for value in values]
        if len(values) == 1 and NEVER not in guards:
            return array("d", values) * len(which), []
        column = array("i", map(guards.__getitem__, which))
        return array("d", map(values.__getitem__, which)), [column]

    def _write_units(self, query: Query, stratum: int, guards: Iterable[Ints] = ()) -> None:
        conditions = [*guards, *[self._column(query, each) for each in query.conditions]]
        rest, which = Table(), None
        if query.rest is not TRUE:
            bindings, which = self._distinct(query, free_variables(query.rest))
            for binding in bindings:
                rest.append(self._encode(self.universe.instantiate(query.rest, binding), stratum))
            sizes = [len(rest[row]) for row in range(len(rest))]
            self._fixpoint.spend(0, sum(map(sizes.__getitem__, which)))
        self.ground.conditions.extend_sets(query.clause.count, conditions, ALWAYS, rest, which)
        effects = [
            self._column(query, each) for each in query.effects if each.fact[0] in self._offsets
        ]
        self.ground.effects.extend_sets(query.clause.count, effects, ALWAYS)

    def _column(self, query: Query, literal: Literal) -> Ints:
        negative = not literal.positive
        first = 2 * self._offsets[literal.fact[0]] + negative
        return query.clause.lookup(query.pattern(literal.fact), first, 2, negative)

    def _distinct(self, query: Query, names: set[str]) -> tuple[list[Binding], Ints]:
        """The distinct bindings of some variables, and which of them each of the query's has."""
        order = sorted(names)
        relation, which = query.clause.project(tuple([query.slots[name] for name in order]))
        rows = relation.facts((), self.ground.objects)
        return [dict(zip(order, row, strict=True)) for row in rows], which

    def _encode(self, formula: Formula, stratum: int) -> list[int]:
        self.universe.deadline.tick()
        literals = [
            self.ground.encode(part) if isinstance(part, Literal) else self._name(part, stratum)
            for part in conjuncts(formula)
        ]
        self._fixpoint.spend(0, len(literals))
        return [each for each in dict.fromkeys(literals) if each != ALWAYS]

    def _name(self, disjunction: Formula, stratum: int) -> int:
        """The literal of a derived fact that holds just when a ground disjunction does."""
        if (disjunction, stratum) not in self._disjunctions:
            ways = [self._encode(part, stratum) for part in disjuncts(disjunction)]
            ways = [way for way in ways if NEVER not in way]
            if not ways or [] in ways:
                return ALWAYS if ways else NEVER
            self._fixpoint.spend(len(ways), 0)
            fact = len(self.ground.facts)
            self.ground.facts.append(("or", str(fact)))
            self.ground.strata[fact] = stratum
            self._axioms += [(way, 2 * fact) for way in ways]
            self._disjunctions[disjunction, stratum] = 2 * fact
        return self._disjunctions[disjunction, stratum]

    def _write_axioms(self) -> None:
        for conditions, head in self._axioms:
            self.ground.conditions.append(conditions)
            self.ground.effects.append([head])
        self._axioms.clear()


def _within(variables: tuple[Variable, ...], case: Case) -> Case:
    return Case(variables + case.variables, case.parts)
