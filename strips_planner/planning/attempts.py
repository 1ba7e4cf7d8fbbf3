"""Searches that take turns. Work is counted, so the same one wins on every machine."""

import math
from collections.abc import Generator, Iterable, Iterator
from typing import cast

from strips_planner.model.limits import Deadline
from strips_planner.search.best_first import BestFirstSearch
from strips_planner.search.ff_heuristic import FFHeuristic
from strips_planner.search.successors import Successors
from strips_planner.search.width import WidthSearch

TURN = 1_000_000  # work between turns, of about 3 ns each: more overshoots a budget further
MAX_PAIRS = 400_000  # true facts times bytes of a state, past which width search is too slow

type Working[T] = Generator[int, None, T]
"""A computation that now and then yields the work that it has done since it last did."""


def finish[T](working: Working[T]) -> T:
    return cast(T, within(math.inf, working))


def within[T](budget: float, working: Working[T]) -> T | None:
    """The result, unless that takes more work."""
    try:
        while budget > 0:
            budget -= next(working)
    except StopIteration as end:
        result: T = end.value
        return result
    return None


def after[T](work: int, working: Working[T]) -> Working[T]:
    """The same, but it lets the others of a race do so much work first."""
    yield work
    return (yield from working)


def race[T](entrants: Iterable[Working[T | None]]) -> Iterator[T | int]:
    """Give each as much work as the others. Yield that work, and the results that are not None."""
    spent = dict.fromkeys(entrants, 0)
    while spent:
        entrant = min(spent, key=spent.__getitem__)
        try:
            work = next(entrant)
        except StopIteration as end:
            del spent[entrant]
            if end.value is not None:
                yield end.value
        else:
            spent[entrant] += work
            yield work


def greedy(
    heuristic: FFHeuristic, search: BestFirstSearch, evaluations: int = 1 << 62
) -> Working[list[int] | None]:
    """A best-first search, for at most so many evaluations."""
    while True:
        before = heuristic.work + search.walked
        path: list[int] | None = search.run(min(evaluations, search.evaluations + turn(heuristic)))
        yield heuristic.work + search.walked - before
        if path is not None or search.exhausted or search.evaluations >= evaluations:
            return path


def turn(heuristic: FFHeuristic) -> int:
    """The evaluations that make up about one turn."""
    return 1 + TURN // (500 + 2 * int(heuristic.space.units))


def by_width(heuristic: FFHeuristic, start: bytes, deadline: Deadline) -> Working[list[int] | None]:
    if int.from_bytes(start[: heuristic.space.width]).bit_count() * len(start) > MAX_PAIRS:
        return None
    successors = Successors(heuristic.space, start)
    search = WidthSearch(heuristic, successors, start, deadline)
    yield 8 * heuristic.space.operators
    while not search.exhausted:
        before = search.work
        path: list[int] | None = search.run(before + TURN)
        yield search.work - before
        if path is not None:
            return path
    return None
