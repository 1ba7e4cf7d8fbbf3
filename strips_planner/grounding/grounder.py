"""Grounding by relaxed reachability (Helmert, 2009): from a task to its operators and axioms."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from strips_planner.grounding.compression import compressed
from strips_planner.grounding.datalog import Fixpoint
from strips_planner.grounding.focus import Focus
from strips_planner.grounding.ground_task import ALWAYS, NEVER, GroundTask
from strips_planner.grounding.normal_form import Case, cases
from strips_planner.grounding.numeric import NumericPart, can_be_defined
from strips_planner.grounding.parts import Parts
from strips_planner.grounding.program import Program, Query
from strips_planner.grounding.table import Ints, Table
from strips_planner.model.facts import Binding, Fact, Literal, bind
from strips_planner.model.formulas import (
    TRUE,
    Comparison,
    Formula,
    Or,
    Variable,
    conjuncts,
    disjuncts,
    free_variables,
)
from strips_planner.model.limits import Deadline
from strips_planner.model.numbers import Arithmetic, Expression, Update, evaluate, function_terms
from strips_planner.model.task import Action, Domain, Task
from strips_planner.model.universe import Universe
from strips_planner.model.windows import Moment

LEAST_EFFORT = 4_000_000  # steps of joins, which is about a twentieth of a second


class Grounding:
    """The ground form of a task. It serves any later task that it `covers`."""

    def __init__(
        self,
        task: Task,
        deadline: Deadline,
        also: Iterable[Fact] = (),
        split: Set[str] = frozenset(),
        effort: int | None = None,
    ) -> None:
        """Ground a task, with the fluent facts in `also` taken as reachable too.

        With an `effort`, it may leave operators out and be `partial`. The least has a `Focus`, and
        any of them stops after so much work if the goal's facts have been reached.
        """
        self._task, self._parts, self.split = task, Parts(task, split), split
        self.domain = compressed(self._parts.task.domain)
        plain = replace(self._parts.task, domain=self.domain)
        self.universe = Universe(plain, deadline)
        self.seeds = (plain.facts - self.universe.facts).union(also)
        roles = list(self._parts.roles.values())
        ground = self.ground = GroundTask(list(task.objects), [role.action for role in roles])
        ground.roles, ground.timed = roles, bool(split or task.timed)
        if self.domain.changing or task.metric or ground.timed or _has_choices(task.domain):
            ground.numeric = NumericPart(plain)
        focus = Focus(plain, self.universe) if effort == LEAST_EFFORT else None
        self._confined, self._effort = focus.conditions if focus else {}, effort
        self.partial = bool(self._confined)
        self._program = Program(self.universe, self.seeds, focus.facts if focus else [])
        self._fixpoint = Fixpoint(deadline)
        self._top = max(self.domain.derived.values(), default=0) + 1
        self._offsets: dict[str, int] = {}
        self._disjunctions: dict[tuple[Formula, int], int] = {}
        self._bounds: dict[tuple[Expression, bool], int] = {}
        self._windows: dict[tuple[Moment, Literal], int] = {}
        self._axioms: list[tuple[list[int], int]] = []
        self._build()

    def shares_statics(self, task: Task) -> bool:
        """Whether `task` differs from the one grounded at most in its state and its goal.

        With numbers the goal must be the same too, since it says which of them matter.
        """
        old, static = self._task, self.universe.static
        same = (task.domain, task.objects, task.timed) == (old.domain, old.objects, old.timed)
        if not same or (task.metric, self._constants(task)) != (old.metric, self._constants(old)):
            return False
        if self.ground.numeric and task.goal != old.goal:
            return False
        return {fact for fact in task.facts if fact[0] in static} == self.universe.facts

    def covers(self, task: Task) -> bool:
        return self.shares_statics(task) and all(
            fact in self.ground.numbers for fact in task.facts - self.universe.facts
        )

    def start(self, task: Task) -> list[int]:
        facts = (task.facts - self.universe.facts) | self._parts.pending
        return [self.ground.numbers[fact] for fact in facts]

    def literals(self, goal: Formula, deadline: Deadline) -> list[int]:
        """Literals that together mean the goal. Disjunctions in it become new derived facts."""
        self.universe.deadline, self._fixpoint = deadline, Fixpoint(deadline)
        literals = self._encode(self.universe.instantiate(goal, {}), self._top)
        self._write_axioms()
        return literals

    def _constants(self, task: Task) -> Mapping[Fact, float | None]:
        if not (changing := self.domain.changing):
            return task.values
        return {term: None if term[0] in changing else n for term, n in task.values.items()}

    def _build(self) -> None:
        operators = [
            (place, action, *self._queries(action, case, f"({action.name}) {number}"))
            for place, action in enumerate(self.domain.actions.values())
            for number, case in enumerate(cases(action.precondition))
        ]
        axioms = [
            (Query(self._program, _within(rule.parameters, case), [Literal(head)]), head[0])
            for name, rules in self.domain.rules.items()
            for rule in rules
            for head in [(name, *[variable.name for variable in rule.parameters])]
            for case in cases(rule.body)
        ]
        self._reach(not axioms and not any(entry[-1] for entry in operators))
        self._number_facts()
        firsts = [self._write_operators(*entry[:3]) for entry in operators]
        for first, (*_, token, effects) in zip(firsts, operators, strict=True):
            for query in effects:
                owners = query.clause.lookup(query.pattern(token), first, 1, 0)
                self.ground.owners.extend(query.clause.count, [owners])
                self._write_updates(query)
                self._write_units(query, self._top)
        for query, name in axioms:
            self._write_units(query, self.domain.derived[name])
        self._write_axioms()

    def _queries(self, action: Action, case: Case, name: str) -> tuple[Query, Fact, list[Query]]:
        """The query for operators, an atom that names each, and those for conditional effects."""
        self.universe.deadline.check()
        confined = tuple(self._confined.get(action.name, ()))
        case = Case(action.parameters + case.variables, case.parts + confined)
        token = (name, *[variable.name for variable in case.variables])
        grouped: dict[tuple[tuple[Variable, ...], Formula], list[Literal]] = defaultdict(list)
        updates: dict[tuple[tuple[Variable, ...], Formula], list[Update]] = defaultdict(list)
        for effect in action.effects:
            grouped[effect.variables, effect.condition] += effect.literals
            updates[effect.variables, effect.condition] += effect.updates
        plain = grouped.pop(((), TRUE), [])
        effects = [
            Query(self._program, _within(case.variables + variables, way), made, [token], changes)
            for (variables, condition), made in grouped.items()
            for changes in [updates[variables, condition]]
            # An update must happen once, in however many ways its condition holds.
            for way in ([Case((), conjuncts(condition))] if changes else cases(condition))
        ]
        named = [Literal(token)] if effects else []
        return Query(self._program, case, plain + named, [], updates[(), TRUE]), token, effects

    def _reach(self, may_stop: bool) -> None:
        """Run the program. Conditional effects and rules must be complete, so those never stop."""
        program, work = self._program, self._effort
        if work is None or not may_stop:
            program.run(self._fixpoint)
            return
        while not program.run(self._fixpoint, work):
            goals = conjuncts(self._task.goal)
            if all(program.has(g.fact) for g in goals if isinstance(g, Literal) and g.positive):
                self.partial = True
                return
            work += work // 8

    def _number_facts(self) -> None:
        ground, domain = self.ground, self.domain
        arities = {name: len(domain.predicates[name]) for name in sorted(domain.fluent)}
        arities |= {name: len(rules[0].parameters) for name, rules in domain.rules.items()}
        relations = {name: self._program.relation(name, arity) for name, arity in arities.items()}
        ground.facts.append(("or",))
        for name, relation in relations.items():
            first = self._offsets[name] = len(ground.facts)
            ground.facts += relation.facts((name,), ground.objects)
            if name in domain.derived:
                numbers = range(first, len(ground.facts))
                ground.strata |= dict.fromkeys(numbers, domain.derived[name])
        ground.numbers.update(zip(ground.facts, range(len(ground.facts)), strict=True))

    def _write_operators(self, place: int, action: Action, query: Query) -> int:
        """Write a query's operators, and return the number of the first."""
        ground, count = self.ground, query.clause.count
        first = len(ground.calls)
        args = [query.clause.column(slot) for slot in range(len(action.parameters))]
        ground.calls.extend(count, [array("i", [place]) * count, *args])
        durations, timed = self._amounts(query, action.duration)
        costs, priced = self._amounts(query, action.cost)
        ground.durations += durations
        ground.costs += costs
        guards = timed + priced + self._write_updates(query)
        if ground.numeric:
            varies = any(t[0] in self.domain.changing for t in function_terms(action.duration))
            ground.numeric.durations += self._nodes(query, action.duration if varies else None)
            ground.numeric.longest += self._nodes(query, action.longest)
        if ground.timed:
            role = ground.roles[place]
            marks = [self._column(query, role.mark)] if role.mark else []
            ground.marks.extend(count, [array("i", [n >> 1 for n in each]) for each in marks])
            ground.windows.extend(count, [self._window(query, *need) for need in role.windows])
        self._write_units(query, self._top, guards)
        return first

    def _amounts(self, query: Query, amount: Expression) -> "tuple[array[float], list[Ints]]":
        """A value for each binding and, if some have none, a condition that rules those out."""
        if isinstance(amount, float) and 0 <= amount < math.inf:
            return array("d", [amount]) * query.clause.count, []
        terms, numeric = function_terms(amount), self.ground.numeric
        bindings, which = self._bindings(query, terms)
        values = [evaluate(amount, each, self.universe.values) for each in self._ticking(bindings)]
        if numeric and any(term[0] in self.domain.changing for term in terms):  # only a guess
            defined = [can_be_defined(numeric.simplified(amount, each)) for each in bindings]
            pairs = zip(values, defined, strict=True)
            values = [n if 0 < n < math.inf else 1.0 if sound else math.nan for n, sound in pairs]
        guards = [ALWAYS if 0 <= value < math.inf else NEVER for value in values]
        if len(values) == 1 and NEVER not in guards:
            return array("d", values) * len(which), []
        return array("d", map(values.__getitem__, which)), [_spread(guards, which)]

    def _ticking(self, bindings: list[Binding]) -> Iterator[Binding]:
        for binding in bindings:
            self.universe.deadline.tick()
            yield binding

    def _write_updates(self, query: Query) -> list[Ints]:
        """Write each binding's updates. Return conditions that rule out the undefined ones."""
        if (numeric := self.ground.numeric) is None:
            return []
        columns, guards = [], []
        for update in query.updates:
            bindings, which = self._bindings(query, [update.term, *function_terms(update.amount)])
            found = [numeric.update(update, binding) for binding in self._ticking(bindings)]
            columns.append(_spread([number for number, _ in found], which))
            guards.append(_spread([ALWAYS if sound else NEVER for _, sound in found], which))
        numeric.effects.extend(query.clause.count, columns)
        return guards

    def _nodes(self, query: Query, amount: Expression | None) -> Ints:
        if amount is None or (numeric := self.ground.numeric) is None:
            return array("i", [-1]) * query.clause.count
        bindings, which = self._bindings(query, function_terms(amount))
        return _spread([numeric.node(numeric.simplified(amount, each)) for each in bindings], which)

    def _window(self, query: Query, moment: Moment, literal: Literal) -> Ints:
        bindings, which = self._bindings(query, [literal.fact])
        keys = [(moment, Literal(bind(literal.fact, each), literal.positive)) for each in bindings]
        for key in keys:
            if self._windows.setdefault(key, len(self._windows)) == len(self.ground.spans):
                self.ground.spans.append((*key, self._parts.windows.spans(key[1])))
        return _spread([self._windows[key] for key in keys], which)

    def _bindings(self, query: Query, terms: list[Fact]) -> tuple[list[Binding], Ints]:
        return self._distinct(
            query, {name for term in terms for name in term[1:] if name in query.slots}
        )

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
        self.universe.deadline.check()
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
        literals = []
        for part in conjuncts(formula):
            if isinstance(part, Comparison):
                literals += self._compare(part, stratum)
            else:
                plain = isinstance(part, Literal)
                literals.append(self.ground.encode(part) if plain else self._name(part, stratum))  # type: ignore[arg-type]
        self._fixpoint.spend(0, len(literals))
        return [each for each in dict.fromkeys(literals) if each != ALWAYS]

    def _compare(self, comparison: Comparison, stratum: int) -> list[int]:
        """The literals of the bounds that a ground comparison comes to."""
        sense, left, right = comparison.sense, comparison.left, comparison.right
        if sense == "/=":
            return [
                self._name(
                    Or((Comparison("<", left, right), Comparison(">", left, right))), stratum
                )
            ]
        sides = [(left, right)] * (sense[0] != "<") + [(right, left)] * (sense[0] != ">")
        return [self._bound(Arithmetic("-", pair), sense in ("<", ">")) for pair in sides]

    def _bound(self, difference: Expression, strict: bool) -> int:
        numeric = self.ground.numeric
        assert numeric
        difference = numeric.simplified(difference, {})
        if (difference, strict) not in self._bounds:
            terms = function_terms(difference)
            if not terms or not can_be_defined(difference):
                holds = Comparison(">" if strict else ">=", difference, 0.0).holds({}, {})
                return ALWAYS if holds else NEVER
            self._fixpoint.spend(1, len(terms))
            self._bounds[difference, strict] = 2 * len(self.ground.facts)
            numeric.bound(len(self.ground.facts), difference, strict)
            self.ground.facts.append((terms[0][0], *[name for term in terms for name in term[1:]]))
        return self._bounds[difference, strict]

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


def _has_choices(domain: Domain) -> bool:
    return any(action.longest is not None for action in domain.actions.values())


def _spread(items: list[int], which: Ints) -> Ints:
    return array("i", map(items.__getitem__, which))


def _within(variables: tuple[Variable, ...], case: Case) -> Case:
    return Case(variables + case.variables, case.parts)
