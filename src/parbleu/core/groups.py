"""Rows summed by their labels, holding the GIL only to tell the labels apart."""

from collections.abc import Sequence
from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.libc.stdint import int64_t
from cython.cimports.parbleu.core.formulas import as_tuple
from cython.cimports.parbleu.core.memory import Buffer


@cython.final
@cython.cclass
class Grouping:
    """The group of each row. `labels` has each group's, in order of first appearance."""

    memory: Buffer
    numbers: pointer[Py_ssize_t]
    rows: Py_ssize_t
    labels = cython.declare(tuple, visibility="readonly")

    def __init__(self, labels: Sequence[Any]) -> None:
        cells = tuple(labels)
        self.memory = Buffer()
        self.numbers = cast(
            pointer[Py_ssize_t], self.memory.reserve(len(cells), sizeof(Py_ssize_t))
        )
        known: dict[Any, int] = {}
        previous: object = known
        number: Py_ssize_t = 0
        for row in range(len(cells)):
            if cells[row] is not previous:  # labels come in runs, which need no lookup
                previous = cells[row]
                number = known.setdefault(previous, len(known))
            self.numbers[row] = number
        self.rows, self.labels = len(cells), tuple(known)

    def sums(self, table: int64_t[::1]) -> list[tuple[int, ...]]:
        """Each group's sum of a table from `Counter.count`."""
        if not self.rows or table.shape[0] < self.rows or table.shape[0] % self.rows:
            raise ValueError("The array does not fit these groups.")
        width: Py_ssize_t = table.shape[0] // self.rows
        memory: Buffer = Buffer()
        sums = cast(pointer[int64_t], memory.zeros(len(self.labels) * width, sizeof(int64_t)))
        counts: pointer[int64_t] = cython.address(table[0])
        with cython.nogil:
            for row in range(self.rows):
                total = sums + self.numbers[row] * width
                for i in range(width):
                    total[i] += counts[row * width + i]
        totals = []
        for group in range(len(self.labels)):
            totals.append(as_tuple(sums + group * width, width))
        return totals
