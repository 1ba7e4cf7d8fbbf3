"""A task's conditions as a Datalog program (Helmert, 2009), with a greedy join order for each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from strips_planner.grounding.datalog import Clause, Fixpoint, Join, Pattern
from strips_planner.grounding.normal_form import Case
from strips_planner.grounding.relations import Relation
from strips_planner.model.facts import Fact, Literal, is_variable
from strips_planner.model.formulas import Formula, Variable, all_of
from strips_planner.model.numbers import Update
from strips_planner.model.universe import Universe

_START = ("(start)",)
_MAX_JOINED = 64  # further fluent conditions would prune little, and make joins deep


class Program:
    """A Datalog program's relations, by predicate. Names that PDDL cannot spell are its own."""

    def __init__(self, universe: Universe, fluents: Iterable[Fact]) -> None:
        self.universe = universe
        self.numbers = {name: number for number, name in enumerate(universe.objects)}
        self._atoms: dict[str, list[list[int]]] = defaultdict(list)
        number = self.numbers.__getitem__
        for fact in (*universe.facts, *fluents, _START):
            self._atoms[fact[0]].append(list(map(number, fact[1:])))
        self._atoms["="] = [[each, each] for each in self.numbers.values()]
        self._masks: dict[tuple[str, ...], bytes] = {}
        self._static = set(universe.static)
        self.relations: dict[str, Relation] = {}

    def relation(self, predicate: str, arity: int) -> Relation:
        if predicate not in self.relations:
            self.relations[predicate] = Relation(arity, sorted(self._atoms[predicate]))
        return self.relations[predicate]

    def run(self, fixpoint: Fixpoint) -> None:
        order = sorted(self.relations, key=lambda predicate: predicate not in self._static)
        fixpoint.run([self.relations[predicate] for predicate in order])

    def is_static(self, fact: Fact) -> bool:
        return fact[0] in self._static

    def mask(self, types: tuple[str, ...]) -> bytes:
        if types not in self._masks:
            members = self.universe.members(types)
            self._masks[types] = bytes([name in members for name in self.numbers])
        return self._masks[types]

    def typed(self, variable: Variable) -> Fact:
        """An atom that holds for just the objects of the variable's type."""
        predicate = f"({' '.join(variable.types)}) type"
        if predicate not in self._static:
            self._static.add(predicate)
            mask = self.mask(variable.types)
            self._atoms[predicate] = [[number] for number, fits in enumerate(mask) if fits]
        return (predicate, variable.name)


class Query:
    """One case of a condition, and the literals that follow from it. `clause` gets its bindings.

    The bindings are those that the static and the positive literals allow. Each still has to
    meet the fluent `conditions`, and the `rest`, which is whatever is not a literal.
    """

    def __init__(
        self,
        program: Program,
        case: Case,
        effects: list[Literal],
        given: list[Fact] | None = None,
        updates: Sequence[Update] = (),
    ) -> None:
        self._program = program
        self.variables = case.variables
        self.effects, self.updates = effects, updates
        plain = list(dict.fromkeys(part for part in case.parts if isinstance(part, Literal)))
        self.conditions = [each for each in plain if not program.is_static(each.fact)]
        self.rest: Formula = all_of(part for part in case.parts if not isinstance(part, Literal))
        given = given or []
        self.slots = {variable.name: slot for slot, variable in enumerate(case.variables)}
        for fact in [*given, *[each.fact for each in plain + effects]]:
            for term in fact[1:]:
                self.slots.setdefault(term, len(self.slots))
        dynamic = given + [fact for fact, positive in self.conditions if positive][:_MAX_JOINED]
        static = [each for each in plain if program.is_static(each.fact)]
        self.clause = self._compile(dynamic or [_START], static)

    def pattern(self, fact: Fact) -> Pattern:
        relation = self._program.relation(fact[0], len(fact) - 1)
        return relation, tuple([self.slots[term] for term in fact[1:]])

    def _compile(self, dynamic: list[Fact], static: list[Literal]) -> Clause:
        program = self._program
        body = [*map(Literal, dynamic), *static]
        matched = {term for fact, positive in body if positive for term in fact[1:]}
        body += [Literal(program.typed(v)) for v in self.variables if v.name not in matched]
        slots = [-1 if is_variable(term) else program.numbers[term] for term in self.slots]
        allowed = b"".join(program.mask(variable.types) for variable in self.variables)
        joins = [self._join(body, first) for first in range(len(dynamic))]
        heads = [self.pattern(fact) for fact, positive in self.effects if positive]
        size = len(slots) + len(self.conditions) + len(self.effects)
        return Clause(slots, allowed.ljust(len(slots) * len(program.numbers)), joins, heads, size)

    def _join(self, body: list[Literal], first: int) -> Join:
        """A join order: every mere test, then the pattern that should match the fewest atoms."""
        unbound = {k: set(filter(is_variable, each.fact)) for k, each in enumerate(body)}
        patterns = [self.pattern(each.fact) for each in body]

        def fanout(k: int) -> float:
            relation, terms = patterns[k]
            static = self._program.is_static(body[k].fact)
            size = relation.count if static else max(relation.count, len(self._program.numbers))
            return float(size ** (len(unbound[k]) / len(terms)))

        order, batch = [], [first]
        while batch:
            order += batch
            bound = set().union(*[unbound.pop(k) for k in batch])
            for variables in unbound.values():
                variables.difference_update(bound)
            batch = [k for k, variables in unbound.items() if not variables]
            if unbound and not batch:
                batch = [min((k for k in unbound if body[k].positive), key=fanout)]
        trigger = body[first].fact[0]
        return [
            (patterns[k], not body[k].positive, k < first and body[k].fact[0] == trigger)
            for k in order
        ]
