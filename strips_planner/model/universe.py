"""The part of a task that no action changes, and what it makes of a formula."""

from collections import defaultdict
from collections.abc import Iterator, Set

from strips_planner.model.errors import GaveUp
from strips_planner.model.facts import Binding, Fact, Literal, bind, is_variable
from strips_planner.model.formulas import (
    FALSE,
    TRUE,
    And,
    Comparison,
    Formula,
    Or,
    Quantified,
    Variable,
    all_of,
    any_of,
    conjuncts,
    disjuncts,
)
from strips_planner.model.limits import MAX_EXPANSION, Deadline
from strips_planner.model.task import Task


class Universe:
    """Objects, static facts and function values. Long expansions end with `deadline`.

    The predicates and functions in `varying` count as fluent, though no action changes them. So
    do the predicates of timed literals.
    """

    def __init__(
        self, task: Task, deadline: Deadline | None = None, varying: Set[str] = frozenset()
    ) -> None:
        self.domain = task.domain
        self.objects = task.objects
        self.values = task.values
        self.deadline = deadline or Deadline()
        timed = {each.literal.fact[0] for each in task.timed}
        static = self.static = self.domain.static - varying - timed
        self.changing = self.domain.changing | (self.domain.functions.keys() & varying)
        self.facts = frozenset([fact for fact in task.facts if fact[0] in static])
        self._members: dict[tuple[str, ...], dict[str, None]] = {}
        self._indexes: dict[tuple[str, tuple[int, ...]], dict[Fact, list[Fact]]] = {}
        self._definitions: dict[Fact, Formula] = {}
        self._nesting = self._expansion = 0

    def members(self, types: tuple[str, ...]) -> dict[str, None]:
        """The objects of any of these types, as an ordered set."""
        if types not in self._members:
            kinds = {kind for kind in set(self.objects.values()) if self.domain.is_a(kind, types)}
            self._members[types] = {name: None for name, of in self.objects.items() if of in kinds}
        return self._members[types]

    def instantiate(self, formula: Formula, binding: Binding) -> Formula:
        """An equivalent of `And`, `Or` and ground conditions alone, none of them static."""
        if isinstance(formula, Literal):
            fact = bind(formula.fact, binding)
            if fact[0] not in self.static:
                return Literal(fact, formula.positive)
            true = fact[1] == fact[2] if fact[0] == "=" else fact in self.facts
            return TRUE if true == formula.positive else FALSE
        if isinstance(formula, And):
            return all_of(self.instantiate(part, binding) for part in formula.parts)
        if isinstance(formula, Or):
            return any_of(self.instantiate(part, binding) for part in formula.parts)
        if isinstance(formula, Comparison):
            if not self.settles(formula):
                return formula.bound(binding)
            return TRUE if formula.holds(self.values, binding) else FALSE
        return self._expand(formula, binding)

    def settles(self, comparison: Comparison) -> bool:
        """Whether a comparison reads only functions that do not change."""
        return not (self.changing and any(t[0] in self.changing for t in comparison.terms()))

    def definition(self, fact: Fact) -> Formula:
        """The ground formula from which a derived fact follows."""
        if fact not in self._definitions:
            self.deadline.tick()
            self._definitions[fact] = any_of(
                self.instantiate(rule.body, {variable.name: arg for variable, arg in pairs})
                for rule in self.domain.rules[fact[0]]
                for pairs in [list(zip(rule.parameters, fact[1:], strict=True))]
                if all(arg in self.members(variable.types) for variable, arg in pairs)
            )
        return self._definitions[fact]

    def bindings(
        self, variables: tuple[Variable, ...], binding: Binding, guard: Formula = TRUE
    ) -> Iterator[Binding]:
        """Extend `binding` to `variables`, passing over objects that a static guard rules out."""
        if not self._nesting:
            self._expansion = 0
        self._nesting += 1
        try:
            yield from self._extend(variables, binding, guard)
        finally:
            self._nesting -= 1

    def _extend(
        self, variables: tuple[Variable, ...], binding: Binding, guard: Formula
    ) -> Iterator[Binding]:
        if not variables:
            yield binding
            return
        candidates = self._candidates(variables[0], binding, guard)
        self._expansion += len(candidates)
        if self._expansion > MAX_EXPANSION:
            raise GaveUp(f"a quantifier expands past the limit of {MAX_EXPANSION:,} cases")
        for name in candidates:
            self.deadline.tick()
            yield from self._extend(variables[1:], {**binding, variables[0].name: name}, guard)

    def _candidates(self, variable: Variable, binding: Binding, guard: Formula) -> list[str]:
        members = self.members(variable.types)
        for part in conjuncts(guard):
            if isinstance(part, Literal) and part.positive and variable.name in part.fact:
                predicate = part.fact[0]
                if predicate in self.static and predicate != "=":
                    place = part.fact.index(variable.name)
                    found = {fact[place]: None for fact in self._matches(bind(part.fact, binding))}
                    return [name for name in found if name in members]
        return list(members)

    def _matches(self, pattern: Fact) -> list[Fact]:
        """The static facts that agree with the pattern wherever it has no variable."""
        places = tuple([place for place, term in enumerate(pattern) if not is_variable(term)])
        if (pattern[0], places) not in self._indexes:
            index = self._indexes[pattern[0], places] = defaultdict(list)
            for fact in sorted([fact for fact in self.facts if fact[0] == pattern[0]]):
                index[tuple([fact[place] for place in places])].append(fact)
        key = tuple([pattern[place] for place in places])
        return self._indexes[pattern[0], places].get(key, [])

    def _expand(self, formula: Quantified, binding: Binding) -> Formula:
        variables, body = formula.variables, formula.body
        while isinstance(body, Quantified) and body.universal == formula.universal:
            variables, body = variables + body.variables, body.body
        guard = body
        if formula.universal:  # only the objects that could break it matter
            guard = all_of(part.negated() for part in disjuncts(body) if isinstance(part, Literal))
        parts = (self.instantiate(body, each) for each in self.bindings(variables, binding, guard))
        return all_of(parts) if formula.universal else any_of(parts)
