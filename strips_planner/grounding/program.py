"""A task's conditions as a Datalog program (Helmert, 2009)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

from strips_planner.grounding.datalog import Clause, Fixpoint, Pattern
from strips_planner.grounding.normal_form import Case
from strips_planner.grounding.relations import Relation
from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import TRUE, Formula, Variable, all_of
from strips_planner.model.numbers import Update
from strips_planner.model.universe import Universe

_START = ("(start)",)
_MAX_JOINED = 64  # further fluent conditions would prune little, and make joins deep


class Program:
    """A Datalog program's relations, by predicate. Names that PDDL cannot spell are its own."""

    def __init__(self, universe: Universe, fluents: Iterable[Fact], named: list[Fact]) -> None:
        """`named` are further static facts."""
        self.universe = universe
        self.numbers = dict(zip(universe.objects, count()))
        self._facts: dict[str, list[Fact]] = defaultdict(list)
        for fact in (*universe.facts, *fluents, *named, _START):
            self._facts[fact[0]].append(fact)
        self._masks: dict[tuple[str, ...], bytes] = {}
        self.static = set(universe.static).union([fact[0] for fact in named])
        self.relations: dict[str, Relation] = {}

    def relation(self, predicate: str, arity: int) -> Relation:
        if (relation := self.relations.get(predicate)) is None:
            if predicate == "=":
                self._facts["="] = [("=", name, name) for name in self.numbers]
            relation = self.relations[predicate] = Relation(arity)
            relation.fill(self._facts[predicate], self.numbers)
        return relation

    def run(self, fixpoint: Fixpoint, work: int = 1 << 62) -> bool:
        order = sorted(self.relations, key=lambda predicate: predicate not in self.static)
        return bool(fixpoint.run([self.relations[predicate] for predicate in order], work))

    def has(self, fact: Fact) -> bool:
        return bool(self.relation(fact[0], len(fact) - 1).has([self.numbers[n] for n in fact[1:]]))

    def mask(self, types: tuple[str, ...]) -> bytes:
        if types not in self._masks:
            self._masks[types] = bytes(map(self.universe.members(types).__contains__, self.numbers))
        return self._masks[types]

    def typed(self, variable: Variable) -> Fact:
        """An atom that holds for just the objects of the variable's type."""
        predicate = f"({' '.join(variable.types)}) type"
        if predicate not in self.static:
            self.static.add(predicate)
            self._facts[predicate] = [(predicate, n) for n in self.universe.members(variable.types)]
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
        parts = [part for part in case.parts if isinstance(part, Literal)]
        plain = list(dict.fromkeys(parts))
        self.conditions = [each for each in plain if each[0][0] not in program.static]
        self.rest: Formula = TRUE
        if len(parts) < len(case.parts):
            self.rest = all_of(part for part in case.parts if not isinstance(part, Literal))
        given = given or []
        terms = [
            term for fact in given + [each[0] for each in plain + effects] for term in fact[1:]
        ]
        self.slots = dict(zip(dict.fromkeys([each[0] for each in case.variables] + terms), count()))
        self._patterns: dict[Fact, Pattern] = {}
        dynamic = given + [fact for fact, positive in self.conditions if positive][:_MAX_JOINED]
        static = [each for each in plain if each[0][0] in program.static]
        self.clause = self._compile(dynamic or [_START], static)

    def pattern(self, fact: Fact) -> Pattern:
        if (pattern := self._patterns.get(fact)) is None:
            relation = self._program.relation(fact[0], len(fact) - 1)
            pattern = self._patterns[fact] = relation, tuple([self.slots[t] for t in fact[1:]])
        return pattern

    def _compile(self, dynamic: list[Fact], static: list[Literal]) -> Clause:
        program, objects = self._program, len(self._program.numbers)
        positive = dynamic + [fact for fact, positive in static if positive]
        matched = {term for fact in positive for term in fact}
        static += [Literal(program.typed(v)) for v in self.variables if v.name not in matched]
        body = [(each, True, max(each[0].count, objects)) for each in map(self.pattern, dynamic)]
        body += [(known := self.pattern(fact), sign, known[0].count) for fact, sign in static]
        slots = [program.numbers.get(term, -1) for term in self.slots]
        allowed = b"".join([program.mask(variable.types) for variable in self.variables])
        heads = [self.pattern(fact) for fact, positive in self.effects if positive]
        size = len(slots) + len(self.conditions) + len(self.effects)
        return Clause(slots, allowed.ljust(len(slots) * objects), body, len(dynamic), heads, size)
