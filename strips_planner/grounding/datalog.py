# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Relaxed reachability by semi-naive Datalog (Helmert, 2009): every binding that could apply."""

from array import array
from typing import TYPE_CHECKING, Optional

import cython
from cython.cimports.libc.math import INFINITY, pow
from cython.cimports.libcpp.vector import vector

from strips_planner.grounding.table import Ints
from strips_planner.model.errors import GaveUp
from strips_planner.model.limits import MAX_GROUND_ACTIONS, MAX_GROUND_LITERALS, Deadline

if TYPE_CHECKING:
    from strips_planner.grounding.relations import Index, Relation
else:
    from cython.cimports.strips_planner.grounding.relations import Index, Relation

LAYERED = cython.declare(cython.int, 200_000)
"""The work after which atoms are taken oldest first, so that to stop early keeps the nearest."""

Pattern = tuple["Relation", tuple[int, ...]]
"""A relation, and for each of its arguments a slot of the clause."""

Condition = tuple[Pattern, bool, int]
"""A pattern, whether it must be there or absent, and about how many atoms its relation has."""


@cython.final
@cython.cclass
class _Match:
    relation: Relation
    terms: vector[cython.int]
    binds: vector[cython.int]
    index: Index
    atoms: cython.double
    absent: cython.bint
    older: cython.bint
    following: "_Match"

    def __init__(self, pattern: Pattern) -> None:
        self.relation, self.terms = pattern

    @cython.cfunc
    def fanout(self, bound: cython.p_int) -> cython.double:
        """About how many atoms it matches, once these slots are bound. A mere test has -1."""
        unbound: cython.double = 0
        term: cython.int
        for term in self.terms:
            unbound += not bound[term]
        if not unbound:
            return -1
        return INFINITY if self.absent else pow(self.atoms, unbound / self.terms.size())

    @cython.cfunc
    def under(self, bound: cython.p_int, indexed: cython.bint) -> _Match:
        """A copy for a place in a join at which these slots are bound. It binds its own."""
        match: _Match = _Match.__new__(_Match)
        match.relation, match.terms, match.absent = self.relation, self.terms, self.absent
        k: cython.size_t
        if indexed:
            match.index = self.relation.index(
                [k for k in range(self.terms.size()) if bound[self.terms[k]]]
            )
        for k in range(self.terms.size()):
            match.binds.push_back(not bound[self.terms[k]])
            bound[self.terms[k]] = True
        return match


@cython.final
@cython.cclass
class Clause:
    """A Datalog rule, which reaches its `heads` under each binding that it finds, and keeps those.

    `slots` has each constant's object and -1 for each variable. `allowed` has, for each slot in
    turn, one byte an object. `size` is how many literals a binding will come to.
    """

    slots: vector[cython.int]
    allowed: vector[cython.uchar]
    objects: cython.int
    heads: list[_Match]
    size: cython.int
    bindings: vector[cython.int]
    count = cython.declare(cython.int, visibility="readonly")

    def __init__(
        self,
        slots: list[int],
        allowed: bytes,
        body: list[Condition],
        triggers: int,
        heads: list[Pattern],
        size: int,
    ) -> None:
        """A new atom of any of the first `triggers` conditions starts a join."""
        self.slots = slots
        bits: cython.p_uchar = allowed
        self.allowed.assign(bits, bits + len(allowed))
        self.objects = len(allowed) // max(1, len(slots))
        self.heads = [_Match(head) for head in heads]
        self.size = size
        patterns: list[_Match] = [_Match(each[0]) for each in body]
        match: _Match
        for match, (_, present, atoms) in zip(patterns, body):  # noqa: B905 (the same length)
            match.absent, match.atoms = not present, atoms
        for trigger in range(triggers):
            match = self._join(patterns, trigger)
            match.relation.triggers.append((self, match))

    @cython.cfunc
    def _join(self, patterns: list[_Match], trigger: cython.int) -> _Match:
        """A chain of matches: each mere test, then the pattern that should match the fewest atoms.

        An atom of an earlier condition must be older than the new one, or a binding is met twice.
        """
        bound: vector[cython.int]
        left: vector[cython.int]
        k: cython.int
        for k in self.slots:
            bound.push_back(k >= 0)
        for k in range(len(patterns)):
            if k != trigger:
                left.push_back(k)
        first: _Match = cython.cast(_Match, patterns[trigger]).under(bound.data(), False)
        last: _Match = first
        while not left.empty():
            best: cython.int = 0
            least: cython.double = INFINITY
            for k in range(left.size()):
                fanout: cython.double = cython.cast(_Match, patterns[left[k]]).fanout(bound.data())
                if fanout < least:
                    best, least = k, fanout
            last.following = cython.cast(_Match, patterns[left[best]]).under(bound.data(), True)
            last = last.following
            last.older = left[best] < trigger and last.relation is first.relation
            left.erase(left.begin() + best)
        return first

    def column(self, slot: cython.int) -> Ints:
        """The slot's object under each binding."""
        column = array("i", [0]) * self.count
        view: cython.int[::1] = column
        row: cython.int
        for row in range(self.count):
            view[row] = self.bindings[row * self.slots.size() + slot]
        return column

    def lookup(
        self, pattern: Pattern, first: cython.int, stride: cython.int, missing: cython.int
    ) -> Ints:
        """Under each binding, `first + stride * n` if the pattern is atom `n`, else `missing`."""
        match: _Match = _Match(pattern)
        column = array("i", [0]) * self.count
        view: cython.int[::1] = column
        row: cython.int
        for row in range(self.count):
            slots: cython.p_int = self.bindings.data() + row * self.slots.size()
            atom: cython.int = match.relation.find(match.terms.data(), slots)
            view[row] = first + stride * atom if atom >= 0 else missing
        return column

    def project(self, slots: tuple[int, ...]) -> tuple[Relation, Ints]:
        """The distinct values of some slots, and which of them each binding has."""
        match: _Match = _Match((Relation(len(slots)), slots))
        row: cython.int
        for row in range(self.count):
            match.relation.add(match.terms.data(), self.bindings.data() + row * self.slots.size())
        return match.relation, self.lookup((match.relation, slots), 0, 1, 0)

    @cython.cfunc
    @cython.exceptval(check=False)
    def unify(self, match: _Match, atom: cython.int) -> cython.bint:
        args: cython.p_int = match.relation.args.data() + atom * match.relation.arity
        k: cython.int
        for k in range(match.relation.arity):
            slot: cython.int = match.terms[k]
            if match.binds[k] and self.allowed[slot * self.objects + args[k]]:
                self.slots[slot] = args[k]
            elif match.binds[k] or self.slots[slot] != args[k]:
                return False
        return True


@cython.final
@cython.cclass
class Fixpoint:
    """The evaluation of the clauses on some relations, within the limits on size and time."""

    deadline: Deadline
    bindings_left: cython.long
    literals_left: cython.long
    look: cython.longlong
    work = cython.declare(cython.longlong, visibility="readonly")

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.bindings_left = MAX_GROUND_ACTIONS
        self.literals_left = MAX_GROUND_LITERALS

    def run(self, relations: list[Relation], work: cython.longlong = 1 << 62) -> bool:
        """Settle the relations, for so much work in all, and say whether that is done.

        Those that start no join must be first. Past `LAYERED`, atoms are taken in layers.
        """
        relation: Relation
        busy: cython.bint = True
        while busy:
            busy = False
            for relation, layer in [(each, each.count) for each in relations]:
                last: cython.int = layer
                while relation.settled < (last if self.work > LAYERED else relation.count):
                    if self.work > work:
                        return False
                    busy = True
                    self._settle(relation)
        return True

    @cython.ccall
    def spend(self, bindings: cython.long, literals: cython.long) -> cython.void:
        self.bindings_left -= bindings
        self.literals_left -= literals
        if self.bindings_left < 0 or self.literals_left < 0:
            limits = f"{MAX_GROUND_ACTIONS:,} ground actions or {MAX_GROUND_LITERALS:,} literals"
            raise GaveUp(f"the task is past the limit of {limits}")

    @cython.cfunc
    def _settle(self, relation: Relation) -> cython.void:
        atom: cython.int = relation.settled
        index: Index
        clause: Clause
        first: _Match
        for index in relation.indexes:
            index.add(atom, relation.args.data() + atom * relation.arity)
        relation.settled += 1
        for clause, first in relation.triggers:
            if clause.unify(first, atom):
                self._join(clause, first.following)

    @cython.cfunc
    def _join(self, clause: Clause, match: Optional[_Match]) -> cython.void:
        if match is None:
            self._emit(clause)
        elif match.absent:
            if match.relation.find(match.terms.data(), clause.slots.data()) < 0:
                self._join(clause, match.following)
        else:
            key: cython.uint = match.index.key(match.terms.data(), clause.slots.data())
            entry: cython.int = match.index.first(key)
            while entry >= 0:
                self.work += 1
                if self.work > self.look:
                    self.look = self.work + 0xFFFF
                    self.deadline.check()
                atom: cython.int = match.index.entries[entry].atom
                seen: cython.bint = atom < match.relation.settled - match.older
                if seen and match.index.entries[entry].key == key and clause.unify(match, atom):
                    self._join(clause, match.following)
                    if match.index is match.relation.everything:
                        break  # the only hit; and new atoms may have rehashed this table
                entry = match.index.entries[entry].next

    @cython.cfunc
    def _emit(self, clause: Clause) -> cython.void:
        head: _Match
        k: cython.size_t
        self.spend(1, clause.size)
        self.work += 8
        for k in range(clause.slots.size()):
            clause.bindings.push_back(clause.slots[k])
        clause.count += 1
        for head in clause.heads:
            head.relation.add(head.terms.data(), clause.slots.data())
