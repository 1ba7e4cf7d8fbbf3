# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""A compact list of lists of integers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import cython
from cython.cimports.libcpp.vector import vector

Ints = Any
"""An `array.array` of type "i"."""


@cython.cfunc
def _pointers(columns: list[Ints]) -> vector[cython.p_int]:
    pointers: vector[cython.p_int]
    for column in columns:
        address: cython.size_t = column.buffer_info()[0]
        pointers.push_back(cython.cast(cython.p_int, address))
    return pointers


class Table:
    """Rows of integers, end to end in `items`. Compiled code pushes a row, then calls `close`."""

    if TYPE_CHECKING:
        starts: vector[cython.int]
        items: vector[cython.int]

    def __init__(self) -> None:
        self.starts.push_back(0)

    def __len__(self) -> int:
        return self.starts.size() - 1

    def __getitem__(self, row: cython.int) -> list[int]:
        if not 0 <= row < len(self):
            raise IndexError(row)
        k: cython.int
        return [self.items[k] for k in range(self.starts[row], self.starts[row + 1])]

    def named(self, row: cython.int, heads: list[str], names: list[str]) -> tuple[str, ...]:
        """A row with its first item looked up in `heads`, and the others in `names`."""
        if not 0 <= row < len(self):
            raise IndexError(row)
        k: cython.int
        first: cython.int = self.starts[row]
        return tuple(
            [
                (names if k > first else heads)[self.items[k]]
                for k in range(first, self.starts[row + 1])
            ]
        )

    def append(self, row: Iterable[int]) -> None:
        for item in row:
            self.items.push_back(item)
        self.close()

    def extend(self, count: cython.int, columns: list[Ints]) -> None:
        """Add `count` rows, each with its item of every column."""
        cells: vector[cython.p_int] = _pointers(columns)
        row: cython.int
        k: cython.size_t
        for row in range(count):
            for k in range(cells.size()):
                self.items.push_back(cells[k][row])
            self.close()

    def extend_sets(
        self,
        count: cython.int,
        columns: list[Ints],
        blank: cython.int,
        tails: "Table | None" = None,
        which: Ints | None = None,
    ) -> None:
        """`extend` without repeats and blanks, each with its row `which` of `tails`."""
        cells: vector[cython.p_int] = _pointers(columns if which is None else [*columns, which])
        width: cython.int = len(columns)
        more: Table = self if tails is None else tails
        row: cython.int
        k: cython.int
        for row in range(count):
            if which is not None:
                for k in range(more.starts[cells[width][row]], more.starts[cells[width][row] + 1]):
                    self.items.push_back(more.items[k])
            for k in range(width):
                if cells[k][row] != blank and not self.is_open_with(cells[k][row]):
                    self.items.push_back(cells[k][row])
            self.close()

    def has(self, row: cython.int, item: cython.int) -> cython.bint:
        k: cython.int
        for k in range(self.starts[row], self.starts[row + 1]):
            if self.items[k] == item:
                return True
        return False

    def close(self) -> cython.void:
        self.starts.push_back(self.items.size())

    def is_open_with(self, item: cython.int) -> cython.bint:
        """Whether the row being pushed has the item already."""
        k: cython.size_t
        for k in range(self.starts.back(), self.items.size()):
            if self.items[k] == item:
                return True
        return False

    def inverted(self, columns: cython.int, kept: cython.p_uchar) -> "Table":
        """For each item, the rows that hold it, in order; only those in `kept`, if it is given."""
        rows: cython.int = len(self)
        row: cython.int
        k: cython.int
        inverse: Table = Table()
        inverse.starts.assign(columns + 2, 0)
        for row in range(rows):
            if not kept or kept[row]:
                for k in range(self.starts[row], self.starts[row + 1]):
                    inverse.starts[self.items[k] + 2] += 1
        for k in range(2, columns + 2):
            inverse.starts[k] += inverse.starts[k - 1]
        inverse.items.resize(inverse.starts.back())
        for row in range(rows):
            if not kept or kept[row]:
                for k in range(self.starts[row], self.starts[row + 1]):
                    inverse.items[inverse.starts[self.items[k] + 1]] = row
                    inverse.starts[self.items[k] + 1] += 1
        inverse.starts.pop_back()
        return inverse
