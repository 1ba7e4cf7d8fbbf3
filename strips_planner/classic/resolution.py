"""Resolution refutation (Robinson, 1965) on Horn clauses, with answer extraction (Green, 1969).

The denied goal carries an answer literal and is the set of support: each step resolves one
selected literal of a descendant of it with an axiom. The names that the prover or an encoding
reserves are in capitals, which no PDDL name has; all are shown in lower case.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from strips_planner.model.facts import is_variable
from strips_planner.model.unification import Term, substitute, unify

Atom = tuple[Term, ...]

DIFFER = "DIFFER"
"""Holds of two different ground terms. It is evaluated, in place of an axiom for each pair."""


class Clause(NamedTuple):
    """A Horn clause: `head`, or the negation of an atom of `body`."""

    head: Atom
    body: tuple[Atom, ...] = ()
    label: str = ""

    def __str__(self) -> str:
        return text(self.head) + (f" <- {', '.join(map(text, self.body))}" if self.body else "")


class Inference(NamedTuple):
    """A clause, and the clause and the axiom of which it is a resolvent."""

    clause: Clause
    parent: "Inference | None" = None
    axiom: Clause | None = None

    def proof(self) -> list["Inference"]:
        steps = [self]
        while parent := steps[-1].parent:
            steps.append(parent)
        return steps[::-1]


def text(term: Term) -> str:
    """A term as text, such as `do(trans(a,d,b), s0)`."""
    if isinstance(term, str):
        return term.lower()
    comma = ", " if any(isinstance(part, tuple) for part in term) else ","
    return text(term[0]) + (f"({comma.join(map(text, term[1:]))})" if term[1:] else "")


def refute(
    axioms: Sequence[Clause], goal: Clause, select: Callable[[Clause], Atom | None]
) -> Inference | None:
    """Derive a clause with only its answer left, or None when no clause remains to resolve.

    Clauses with a shallower answer go first. `select` picks the atom to resolve on, or deletes the
    clause by returning None. No axiom may have a variable that starts with `?V`.
    """

    @cache
    def partners(atom: Atom) -> list[tuple[Clause, dict[str, Term]]]:
        alike = [axiom for axiom in axioms if axiom.head[0] == atom[0]]
        return [(axiom, mgu) for axiom in alike if (mgu := unify(axiom.head, atom)) is not None]

    agenda = deque([Inference(start) for start in _simplified(goal)])
    while agenda:
        parent = agenda.popleft()
        clause = parent.clause
        if not clause.body:
            return parent
        if (atom := select(clause)) is None:
            continue
        place, depth = clause.body.index(atom), _depth(clause.head)
        level: list[Inference] = []
        for axiom, unifier in partners(atom):
            body = clause.body[:place] + axiom.body + clause.body[place + 1 :]
            for new in _simplified(Clause(*substitute((clause.head, body), unifier))):
                queue = agenda if _depth(new.head) > depth else level
                queue.append(Inference(new, parent, axiom))
        agenda.extendleft(reversed(level))
    return None


def _simplified(clause: Clause) -> Iterator[Clause]:
    """Merge equal atoms, evaluate `DIFFER` and rename the variables. A tautology yields nothing."""
    body = []
    for atom in dict.fromkeys(clause.body):
        if atom[0] == DIFFER and atom[1] == atom[2]:
            return
        if atom[0] != DIFFER or unify(atom[1], atom[2]) is not None:
            body.append(atom)
    names: dict[str, str] = {}
    yield Clause(_renamed(clause.head, names), tuple([_renamed(atom, names) for atom in body]))


def _renamed(atom: Atom, names: dict[str, str]) -> Atom:
    parts = list(atom)
    for place, part in enumerate(atom):
        if isinstance(part, tuple):
            parts[place] = _renamed(part, names)
        elif is_variable(part):
            parts[place] = names.setdefault(part, f"?V{len(names) + 1}")
    return tuple(parts)


def _depth(term: Term) -> int:
    """How deeply the last argument is nested."""
    return 1 + _depth(term[-1]) if isinstance(term, tuple) else 0
