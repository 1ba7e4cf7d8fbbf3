"""Planning as theorem proving in the situation calculus, after Green (1969) and Kowalski (1979).

Both prove that some situation meets the goal, and read the plan from the answer, a term such as
`do(second, do(first, s0))`. `legal(action)` stands for the conditions that need no situation:
types, equalities and static facts. A negative literal is a predicate of its own, `not p`.
"""

from collections.abc import Callable, Iterator
from typing import cast

from strips_planner.classic.invariants import SubsumptionIndex
from strips_planner.classic.operators import Operator, holds
from strips_planner.classic.problem import Problem
from strips_planner.classic.resolution import DIFFER, Atom, Clause, Inference, refute, text
from strips_planner.model.errors import Unsolvable
from strips_planner.model.facts import Call, Fact, Literal
from strips_planner.model.unification import Term

DO, S0, ANSWER, LEGAL, HOLDS, POSS, PACT = "DO", "S0", "ANSWER", "LEGAL", "HOLDS", "POSS", "PACT"
S, U, FACT = "?S", "?U", "?F"


def green(problem: Problem) -> list[Call]:
    """Plan with a situation in each predicate, and a frame axiom for each action and predicate."""

    def at(term: Term, situation: Term) -> Atom:
        return (*term, situation)

    theory = _Theory(problem, at)
    axioms = theory.facts()
    for schema in problem.schemas.values():
        name, after = schema.call[0], (DO, schema.call, S)
        for made, provisos in theory.effects(schema):
            body = (*theory.precondition(schema), *provisos)
            axioms.append(Clause(at(made, after), body, f"effect of {name}"))
        for predicate, arity in theory.predicates.items():
            any_fact = (predicate, *[f"?F{place + 1}" for place in range(arity)])
            losses = [lost for lost in theory.losses(schema) if lost[0] == predicate]
            axioms.append(theory.frame(schema, any_fact, losses))
    return theory.prove(axioms, theory.goal())


def kowalski(problem: Problem) -> list[Call]:
    """Plan with facts as terms inside `holds`, so that each action needs one frame axiom."""

    def at(term: Term, situation: Term) -> Atom:
        return (HOLDS, term, situation)

    theory = _Theory(problem, at)
    axioms = [
        *theory.facts(),
        Clause((POSS, S0), (), "start"),
        Clause((POSS, (DO, U, S)), ((POSS, S), (PACT, U, S)), "reachability"),
    ]
    for schema in problem.schemas.values():
        name, after = schema.call[0], (DO, schema.call, S)
        body = theory.precondition(schema)
        axioms.append(Clause((PACT, schema.call, S), body, f"precondition of {name}"))
        for made, provisos in theory.effects(schema):
            axioms.append(Clause(at(made, after), provisos, f"effect of {name}"))
        axioms.append(theory.frame(schema, FACT, theory.losses(schema)))
    return theory.prove(axioms, (*theory.goal(), (POSS, S)))


class _Theory:
    """What the formulations share. `at` says that a fact holds in a situation."""

    def __init__(self, problem: Problem, at: Callable[[Term, Term], Atom]) -> None:
        self._problem, self._at = problem, at
        conditions = [need for each in problem.operators for need in each.preconditions]
        self._literals = {_term(literal): literal for literal in (*problem.goal, *conditions)}
        self._meanings = {at(term, S)[:-1]: literal for term, literal in self._literals.items()}
        self.predicates = {term[0]: len(term) - 1 for term in self._literals}
        self._seen = SubsumptionIndex()

    def facts(self) -> list[Clause]:
        problem = self._problem
        true = [term for term, literal in self._literals.items() if holds(literal, problem.start)]
        return [Clause(self._at(term, S0), (), "start") for term in true] + [
            Clause((LEGAL, operator.call), (), "legal") for operator in problem.operators
        ]

    def goal(self) -> tuple[Atom, ...]:
        return tuple([self._at(_term(literal), S) for literal in self._problem.goal])

    def precondition(self, schema: Operator) -> tuple[Atom, ...]:
        static = self._problem.task.domain.static
        fluent = [need for need in schema.preconditions if need.fact[0] not in static]
        return (*[self._at(_term(need), S) for need in fluent], (LEGAL, schema.call))

    def effects(self, schema: Operator) -> Iterator[tuple[Fact, tuple[Atom, ...]]]:
        """What an action makes true, and on which conditions: a delete gives way to an add."""
        yield from ((fact, ()) for fact in schema.adds)
        for fact in schema.deletes:
            if (term := _term(Literal(fact, False)))[0] in self.predicates:
                yield term, tuple([(DIFFER, fact, add) for add in schema.adds if add[0] == fact[0]])

    def frame(self, schema: Operator, fact: Term, losses: list[Fact]) -> Clause:
        body = (self._at(fact, S), *[(DIFFER, fact, lost) for lost in losses])
        return Clause(self._at(fact, (DO, schema.call, S)), body, f"frame of {schema.call[0]}")

    def losses(self, schema: Operator) -> list[Fact]:
        negations = [_term(Literal(fact, False)) for fact in schema.adds]
        return [*schema.deletes, *[term for term in negations if term[0] in self.predicates]]

    def prove(self, axioms: list[Clause], goal: tuple[Atom, ...]) -> list[Call]:
        trace = self._problem.trace
        shown = [f"{axiom.label}: {axiom}" for axiom in axioms if axiom.head[0] != LEGAL]
        legal = f"legal: {len(self._problem.operators)} ground actions"
        trace.section("Axioms", [*shown, legal])
        last = refute(axioms, Clause((ANSWER, S), goal), self._select)
        if last is None:
            raise Unsolvable("resolution ran out of clauses: no situation meets the goal")
        self._write(last)
        calls, situation = [], last.clause.head[1]
        while isinstance(situation, tuple):
            calls.append(cast(Call, situation[1]))
            situation = situation[2]
        answer: Term = S0
        for call in reversed(calls):
            answer = (DO, call, answer)
        trace.section("Answer", [text(answer)])
        return calls[::-1]

    def _select(self, clause: Clause) -> Atom | None:
        """Pick the atom to resolve on: all go back through one action before any goes further.

        All then speak of one situation, and the clause is deleted if an invariant of the domain
        or an earlier clause subsumes it, whatever their answers.
        """
        self._problem.spend()
        atoms = [atom for atom in clause.body if atom[0] != DIFFER]
        later = [atom for atom in atoms if atom[-1] == S0 or _is_do(atom[-1])]
        for atom in (*later, *[a for kind in (PACT, LEGAL) for a in atoms if a[0] == kind]):
            return atom
        goal = frozenset([self._meanings[atom[:-1]] for atom in atoms if atom[0] != POSS])
        if not self._problem.invariants.allow(goal) or self._seen.subsumer(goal) is not None:
            return None
        self._seen.add(goal, 0)
        return atoms[0]

    def _write(self, last: Inference) -> None:
        proof = self._problem.trace.section("Proof")
        previous: list[int] = []
        for number, step in enumerate(last.proof(), 1):
            if step.axiom:
                previous.append(proof.add(f"     with {step.axiom.label}: {step.axiom}"))
            previous = [proof.add(f"{number:>3}. {step.clause}", after=previous)]


def _term(literal: Literal) -> Fact:
    fact = literal.fact
    return fact if literal.positive else (f"not {fact[0]}", *fact[1:])


def _is_do(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] == DO
