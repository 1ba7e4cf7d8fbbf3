# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Which operators do the same job with another arm, tool or machine: this project's own test."""

from typing import TYPE_CHECKING

import cython
from cython.cimports.libcpp.vector import vector

if TYPE_CHECKING:
    from strips_planner.grounding.relations import Relation
    from strips_planner.grounding.table import Table
    from strips_planner.search.state_space import StateSpace
else:
    from cython.cimports.strips_planner.grounding.relations import Relation
    from cython.cimports.strips_planner.grounding.table import Table
    from cython.cimports.strips_planner.search.state_space import StateSpace

MAX_FAMILY = 64  # more variants give a step more choice, and make every schedule slower to play


def families(space: StateSpace, start: bytes) -> Table:
    """For each operator, one number that it shares with its variants.

    Variants differ only in the parameters that are means and not ends: those whose objects no
    open goal names. Where a goal names some of each, the parameter with fewest objects is taken,
    or of several such the one whose goals the work itself undoes, as it does "both hands empty".
    """
    calls: Table = space.ground.calls
    fixed: Table = Table()
    arities = []
    means, workers = _means(space, start, False), _means(space, start, True)
    for action, used in enumerate(_objects_used(space)):
        free = _free_parameters(used, means, workers)
        fixed.append([place + 1 for place in range(len(used)) if place not in free])
        arities.append(len(fixed[action]))
    keys: list[Relation] = [Relation(arity) for arity in arities]
    founders: vector[vector[cython.int]]
    founders.resize(len(keys))
    family: Table = Table()
    operator: cython.int
    key: Relation
    for operator in range(space.operators):
        founder: cython.int = operator
        if space.usable[operator]:
            call: cython.p_int = calls.items.data() + calls.starts[operator]
            key = keys[call[0]]
            number: cython.size_t = key.add(fixed.items.data() + fixed.starts[call[0]], call)
            if number == founders[call[0]].size():
                founders[call[0]].push_back(operator)
            founder = founders[call[0]][number]
        family.items.push_back(founder)
        family.close()
    return family


def _means(space: StateSpace, start: bytes, lasting: bool) -> set[int]:
    """The objects that no open goal names or, if `lasting`, none of those that no step undoes."""
    ground = space.ground
    named: set[str] = set()
    literals = [goal for goal in space.goal if not space.holds(start, goal)]
    if lasting:
        literals = [goal for goal in literals if not _is_undone(space, goal)]
    seen = set(literals)
    for literal in literals:
        fact = ground.facts[literal >> 1]
        if fact[0] != "or":
            named.update(fact[1:])
            continue
        parts = {part for axiom in space.achievers[literal] for part in space.conditions[axiom]}
        literals += sorted(parts - seen)
        seen |= parts
    return {number for number, name in enumerate(ground.objects) if name not in named}


def _is_undone(space: StateSpace, literal: cython.int) -> bool:
    return bool(space.achievers[literal ^ 1])


def _objects_used(space: StateSpace) -> list[list[set[int]]]:
    """For each action and each of its parameters, the objects that usable operators have there."""
    calls: Table = space.ground.calls
    count: cython.int = len(space.ground.objects)
    used: list[list[set[int]]] = [[] for _ in space.ground.actions]
    seen: vector[vector[cython.uchar]]
    seen.resize(len(used))
    operator: cython.int
    place: cython.int
    for operator in range(space.operators):
        if space.usable[operator]:
            call: cython.p_int = calls.items.data() + calls.starts[operator]
            arity: cython.int = calls.starts[operator + 1] - calls.starts[operator] - 1
            if seen[call[0]].empty():
                seen[call[0]].resize(arity * count + 1)
                used[call[0]] = [set() for _ in range(arity)]
            for place in range(arity):
                if not seen[call[0]][place * count + call[place + 1]]:
                    seen[call[0]][place * count + call[place + 1]] = True
                    used[call[0]][place].add(call[place + 1])
    return used


def _free_parameters(used: list[set[int]], means: set[int], workers: set[int]) -> list[int]:
    varying = sorted(
        [(len(objects), place) for place, objects in enumerate(used) if len(objects) > 1]
    )
    chosen = [pair for pair in varying if used[pair[1]] <= means]
    if not chosen and len(varying) > 1 and varying[0][0] < varying[1][0]:
        chosen = varying[:1]
    busy = [pair for pair in varying if used[pair[1]] <= workers]
    if not chosen and len(busy) == 1 < len(varying):
        chosen = busy
    free, size = [], 1
    for objects, place in chosen:
        size *= objects
        if size <= MAX_FAMILY:
            free.append(place)
    return free
