# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Sets of integer tuples, with hash indexes for joins.

A tuple is passed as `terms` and `slots`: its argument `k` is `slots[terms[k]]`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _mix(key: cython.uint, value: cython.int) -> cython.uint:
    key = (key + value + 1) * cython.cast(cython.uint, 0x2C1B3C6D)
    return key ^ (key >> 15)


class Index:
    """A chained hash table of atoms, by their arguments at `places`. Callers check each hit."""

    if TYPE_CHECKING:
        places: vector[cython.int]
        heads: vector[cython.int]
        entries: vector[Any]

    def __init__(self, places: Sequence[int]) -> None:
        self.places = places
        self.heads.assign(16, -1)

    def add(self, atom: cython.int, args: cython.p_int) -> cython.void:
        key: cython.uint = 0
        k: cython.size_t
        for k in range(self.places.size()):
            key = _mix(key, args[self.places[k]])
        first: cython.size_t = self.entries.size()
        self.entries.resize(first + 1)
        self.entries[first].key = key
        self.entries[first].atom = atom
        if first >= self.heads.size():
            self.heads.assign(4 * self.heads.size(), -1)
            first = 0
        for k in range(first, self.entries.size()):
            key = self.entries[k].key & (self.heads.size() - 1)
            self.entries[k].next = self.heads[key]
            self.heads[key] = k

    def key(self, terms: cython.p_int, slots: cython.p_int) -> cython.uint:
        key: cython.uint = 0
        k: cython.size_t
        for k in range(self.places.size()):
            key = _mix(key, slots[terms[self.places[k]]])
        return key

    def first(self, key: cython.uint) -> cython.int:
        return self.heads[key & (self.heads.size() - 1)]


class Relation:
    """One predicate's atoms, numbered as added. The first `settled` of them are in `indexes`."""

    if TYPE_CHECKING:
        args: vector[cython.int]
        indexes: list[Index]
        triggers: list[Any]

    def __init__(self, arity: int) -> None:
        self.arity = arity
        self.count = self.settled = 0
        self.everything = Index(range(arity))
        self.indexes = []
        self.triggers = []

    def fill(self, facts: list[tuple[str, ...]], numbers: dict[str, int]) -> None:
        """Add facts, by the numbers of their objects and in the order of those."""
        rows: vector[vector[cython.int]]
        rows.resize(len(facts))
        n: cython.size_t
        k: cython.int
        for n in range(rows.size()):
            fact: tuple[str, ...] = facts[n]
            rows[n].resize(self.arity)
            for k in range(self.arity):
                rows[n][k] = numbers[fact[k + 1]]
        sort(rows.begin(), rows.end())
        for n in range(rows.size()):
            self.add(self.everything.places.data(), rows[n].data())

    def has(self, args: vector[cython.int]) -> bool:
        return self.find(self.everything.places.data(), args.data()) >= 0

    def facts(self, prefix: tuple[str, ...], names: list[str]) -> list[tuple[str, ...]]:
        """Each atom as `prefix` followed by the names of its arguments."""
        atom: cython.int
        k: cython.int
        facts = []
        for atom in range(self.count):
            fact = list(prefix)
            for k in range(atom * self.arity, (atom + 1) * self.arity):
                fact.append(names[self.args[k]])
            facts.append(tuple(fact))
        return facts

    def find(self, terms: cython.p_int, slots: cython.p_int) -> cython.int:
        """The atom's number, or -1."""
        atom: cython.int = self.everything.first(self.everything.key(terms, slots))
        k: cython.int
        while atom >= 0:
            for k in range(self.arity):
                if self.args[atom * self.arity + k] != slots[terms[k]]:
                    break
            else:
                return atom
            atom = self.everything.entries[atom].next
        return -1

    def add(self, terms: cython.p_int, slots: cython.p_int) -> cython.int:
        """The atom's number, which is a new one if it was not there."""
        atom: cython.int = self.find(terms, slots)
        k: cython.int
        if atom >= 0:
            return atom
        for k in range(self.arity):
            self.args.push_back(slots[terms[k]])
        self.everything.add(self.count, self.args.data() + self.count * self.arity)
        self.count += 1
        return self.count - 1

    def index(self, places: Sequence[int]) -> Index:
        index: Index
        if len(places) == self.arity:
            return self.everything
        for index in self.indexes:
            if list(index.places) == list(places):
                return index
        index = Index(places)
        self.indexes.append(index)
        return index
