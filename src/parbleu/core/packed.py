"""Columns of text that lie end to end in one block, and are read with no object for each string."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import cython
from cython import Py_ssize_t, cast, pointer, sizeof
from cython.cimports.cpython.unicode import PyUnicode_FindChar
from cython.cimports.libc.stdint import int64_t, uint8_t
from cython.cimports.parbleu.core import layout
from cython.cimports.parbleu.core.layout import Span
from cython.cimports.parbleu.core.memory import Buffer
from cython.cimports.parbleu.core.scanner import span_of


@cython.cclass
class Packed:
    """String i runs from offsets[i] to offsets[i + 1]."""

    def __cinit__(self) -> None:
        self.memory, self.count = Buffer(), 0
        self.offsets = cast(pointer[int64_t], self.memory.zeros(1, sizeof(int64_t)))

    def __len__(self) -> int:
        return self.count

    def span(self, row: Py_ssize_t) -> Span:
        return Span(data=cython.NULL, length=0, form=layout.UTF8)


@cython.cclass
class Utf8Strings(Packed):
    """Strings in Arrow's layout, with no nulls."""

    def __init__(self, data: Any, offsets: Any) -> None:
        self.data, size = data, len(offsets)
        self.offsets = cast(pointer[int64_t], self.memory.reserve(size, sizeof(int64_t)))
        for i in range(size):
            self.offsets[i] = offsets[i]
            if not (self.offsets[i - 1] if i else 0) <= self.offsets[i] <= self.data.shape[0]:
                raise ValueError("The Arrow column's offsets lie outside its data.")
        self.count = size - 1

    @cython.boundscheck(False)
    @cython.initializedcheck(False)
    def span(self, row: Py_ssize_t) -> Span:
        start, stop = self.offsets[row], self.offsets[row + 1]
        return Span(data=cython.address(self.data[start]), length=stop - start, form=layout.UTF8)


@cython.cclass
class Lines(Packed):
    """What `block.split("\\n")` would hold, less what follows the last line feed."""

    def __init__(self, block: str) -> None:
        self.block, self.whole = block, span_of(block)
        size: Py_ssize_t = len(block)
        while (end := PyUnicode_FindChar(block, ord("\n"), self.offsets[self.count], size, 1)) >= 0:
            self.offsets = cast(
                pointer[int64_t], self.memory.reserve(self.count + 2, sizeof(int64_t))
            )
            self.count += 1
            self.offsets[self.count] = end + 1

    def span(self, row: Py_ssize_t) -> Span:
        form: cython.int = self.whole.form
        start, stop = self.offsets[row], self.offsets[row + 1] - 1
        data = cast(pointer[uint8_t], self.whole.data) + start * form
        return Span(data=data, length=stop - start, form=form)

    def __getitem__(self, index: Any) -> Any:
        rows = range(self.count)[index]
        if isinstance(rows, int):
            row: Py_ssize_t = rows
            return self.block[self.offsets[row] : self.offsets[row + 1] - 1]
        if rows.step != 1:
            return self.to_pylist()[index]
        some: Lines = Lines.__new__(Lines)
        first: Py_ssize_t = rows.start
        some.offsets = cast(pointer[int64_t], some.memory.reserve(len(rows) + 1, sizeof(int64_t)))
        some.block, some.whole, some.count = self.block, self.whole, len(rows)
        for i in range(some.count + 1):
            some.offsets[i] = self.offsets[first + i]
        return some

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_pylist())

    def __str__(self) -> str:
        return self.block[self.offsets[0] : self.offsets[self.count]]

    def to_pylist(self) -> list[str]:
        return str(self).split("\n")[:-1]
