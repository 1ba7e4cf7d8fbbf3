"""The triangle table of Fikes, Hart and Nilsson (1972), for a plan's steps in their order."""

from collections import defaultdict
from collections.abc import Set
from functools import cached_property

from strips_planner.model.facts import Fact, Literal
from strips_planner.model.formulas import Comparison
from strips_planner.model.plan import GOAL, Plan


class TriangleTable:
    """A table whose cell `(i, j)` has the literals that step `j` supplies to step `i`.

    Steps count from 1. Column 0 is the start state, and the last row is the goal.
    """

    def __init__(self, plan: Plan) -> None:
        self.rows = len(plan.steps) + 1
        self._plan = plan
        self._cells: dict[int, dict[int, set[Literal]]] = defaultdict(dict)
        for supplier, literal, consumer in sorted(
            plan.placed_links, key=lambda link: link.supplier
        ):
            if isinstance(literal, Literal):
                self._cells[consumer + 1].setdefault(supplier + 1, set()).add(literal)

    def cell(self, row: int, column: int) -> frozenset[Literal]:
        return frozenset(self._cells[row].get(column, ()))

    def kernel(self, number: int) -> frozenset[Literal]:
        """What must hold for the steps from `number` on to reach the goal."""
        return frozenset(
            literal
            for row in range(number, self.rows + 1)
            for column, cell in self._cells[row].items()
            if column < number
            for literal in cell
        )

    def comparisons(self, number: int) -> list[Comparison]:
        """The numeric part of a kernel: each later comparison, regressed to before that step."""
        return self._comparisons[self.rows - number]

    @cached_property
    def _comparisons(self) -> list[list[Comparison]]:
        goal = [c for _, c, to in self._plan.links if to == GOAL and isinstance(c, Comparison)]
        kernels = [_strongest(goal)]
        for step in reversed(self._plan.steps):
            later = [each.regressed(step.updates) for each in kernels[-1]]
            kernels.append(_strongest([*step.comparisons, *later]))
        return kernels

    def highest_kernel(self, facts: Set[Fact]) -> int | None:
        """The highest true kernel, by one scan from the bottom row that tests no cell twice.

        A false cell in column `j` rules out the kernels from `j + 1` to its row. Those above its
        row are out already, so the boundary moves left to `j`.
        """
        boundary = self.rows
        for row in range(self.rows, 0, -1):
            for column, cell in self._cells[row].items():
                if column >= boundary:
                    break
                if any((fact in facts) != positive for fact, positive in cell):
                    boundary = column
            if boundary == row:
                return row
        return None


def _strongest(comparisons: list[Comparison]) -> list[Comparison]:
    """Of several bounds on one expression, the tightest. One that reads no number is left out."""
    kept: dict[object, Comparison] = {}
    for each in [each for each in comparisons if each.terms()]:
        is_bound = isinstance(each.right, float) and each.sense[0] in "<>"
        key = (each.left, each.sense) if is_bound else each
        old = kept.setdefault(key, each)
        if is_bound and Comparison(each.sense[0], each.right, old.right).holds({}, {}):
            kept[key] = each
    return list(kept.values())
